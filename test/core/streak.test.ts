import { describe, expect, test } from "vitest";
import { failingStreakReason } from "../../src/core/schedule/streak.ts";

const parked = (id, reason = "The agent exited with code 1") => ({
  phase: "parked",
  task: { id, title: `The ${id} page` },
  parking: { reason },
});
const [landed, waiting] = [{ phase: "landed" }, { phase: "moving" }];
const [a, b, c] = ["login", "cart", "help"].map((id) => parked(id));

describe("three tasks in a row that fail the same way", () => {
  test.each([
    ["three alike", [landed, a, b, c], true],
    ["three with a waiting task between", [a, waiting, b, c], true],
    ["three whose parking is held", [a, b, c].map((each) => ({ ...each, phase: "moving" })), true],
    ["two", [a, b], false],
    ["three with a landing between", [a, b, landed, c], false],
    ["three that differ", [a, b, parked("help", "The review found a problem")], false],
    ["three landings", [landed, landed, landed], false],
  ])("%s: %s", (_, ended, pauses) => expect(failingStreakReason(ended) !== undefined).toBe(pauses));

  test("may differ in their own names, and in ids and figures", () => {
    const ended = ["login", "cart", "help"].map((id, n) =>
      parked(id, `No src/${id}.txt for "The ${id} page" after ${n}.5s (req_${n}f, ${crypto.randomUUID()})`),
    );
    expect(failingStreakReason(ended)).toMatch(/^3 tasks in a row failed the same way.*src\/help\.txt/);
  });
});
