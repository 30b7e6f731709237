// How `lineage pickup` scales with the size of the work log.
import assert from "node:assert/strict";
import { logFiles } from "../work-log.mjs";

export const title = "pickup on 2,000 entries, against 200";
export const target = 3;
export const rounds = 7;

export function prepare({ repository }) {
  const pickupOn = (size) => {
    const { lineage } = repository({ "src/app.js": "\n", ...logFiles(size) });
    return () => assert.match(lineage(["pickup"]), new RegExp(`The old column.*\\(${size} entries\\)`, "s"));
  };
  return { subject: pickupOn(2000), baseline: pickupOn(200) };
}
