// A heading in double quotes on the troubleshooting page is a message, with "…" for each part that varies.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE } from "../support/project.ts";
import { read } from "./support.ts";

const modules = readdirSync(join(PACKAGE, "src"), { recursive: true }).filter((name) => name.endsWith(".ts"));
// A comment is no message. The install's own script has one that users meet.
const lines = [...modules.map((name) => `src/${name}`), "scripts/prepare.mjs"]
  .flatMap((path) => read(path).replaceAll("\\`", "`").split("\n"))
  .filter((line) => !/^\s*(\/\/|\/?\*)/.test(line));

function isInSource(message: string): boolean {
  const parts = message.split("…").map((part) => part.trim().replace(/[.*+?^${}()|[\]\\]/g, "\\$&"));
  const pattern = new RegExp(parts.filter(Boolean).join(".*"));
  return lines.some((line) => pattern.test(line));
}

test("every message that the troubleshooting page quotes is still in the source", () => {
  const quoted = [...read("docs/troubleshooting.md").matchAll(/^### "(.*)"$/gm)].map(([, text]) => text);
  expect(quoted.length).toBeGreaterThan(30);
  expect(quoted.filter((message) => !isInSource(message))).toEqual([]);
  expect(isInSource("The sandbox blocked … for no reason")).toBe(false);
});
