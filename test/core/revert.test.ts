import { expect, test } from "vitest";
import { revertMessage, revertSubjectOf } from "../../src/core/commit/revert.ts";
import { entryWithoutVisits } from "../../src/core/log/entry.ts";
import { keepsBinding, revertEntry, revertOf } from "../../src/core/log/revert.ts";
import { openItemsOf, standingOf } from "../../src/core/log/standing.ts";
import { evidenceEntry, isUnblocked } from "../../src/core/log/waits.ts";
import { reportOf } from "../../src/core/report.ts";

const timeOf = (day) => `2026-01-0${day}T00:00:00.000Z`;
const keepOf = (what) => ({ what, why: "", paths: [what] });
const decision = (what) => ({ what, why: "" });
const fact = (text) => ({ fact: text, evidence: "", files: [] });

function landing(day, id, fields) {
  const report = reportOf({ outcome: "done", state: "Did it.", ...fields });
  const entry = entryWithoutVisits({ at: timeOf(day), kind: "landed", task: { id, title: id }, report }, []);
  return { ...entry, journey: `${id}-${day}`, path: `${day}.md` };
}

const before = landing(1, "before", {
  keep: [keepOf("closed"), keepOf("shared"), keepOf("earlier")],
  waiting_on: [{ what: "a deploy", check: "deployed" }],
  decisions: [decision("Said by both")],
});
const open = openItemsOf([before]);
const landed = landing(2, "one", {
  keep: [keepOf("own"), keepOf("shared")],
  waiting_on: [{ what: "its own wait" }],
  resolves: [open.keeps[0], open.waits[0]].map(({ id }) => ({ id, evidence: "Done" })),
  verified: [fact("The cache is warm")],
  decisions: [decision("Use a cache"), decision("Said by both")],
  to_check: ["The cache's size"],
});
const log = [before, landed, landing(3, "after", { keep: [keepOf("later")] })];
const revertOn = (day) => ({
  ...revertEntry(log, { landed, commit: "a".repeat(40), why: "Too slow", files: [], now: timeOf(day) }),
  path: "revert.md",
});

test("a revert leaves standing just what would stand had the task never landed", () => {
  const sorted = (entries) =>
    Object.values(standingOf(entries)).map((items) => items.map(({ id }) => id).sort());
  expect(sorted([...log, revertOn(4)])).toEqual(sorted(log.filter((entry) => entry !== landed)));
  expect(revertOn(4).report.waiting_on).toEqual([{ what: "a deploy", check: "deployed" }]);
});

test.each([[[0, 1]], [[1, 0]]])(
  "a keep that one task adds and another closes is gone once both are reverted: %j",
  (order) => {
    const one = landing(1, "one", { keep: [keepOf("own")] });
    const resolves = [{ id: openItemsOf([one]).keeps[0].id, evidence: "Replaced" }];
    const entries = [one, landing(2, "two", { resolves })];
    for (const index of order) {
      const revert = {
        landed: entries[index],
        commit: "a",
        why: "No",
        files: [],
        now: timeOf(entries.length + 1),
      };
      expect(keepsBinding(entries, revert.landed)).toEqual([]);
      entries.push({ ...revertEntry(entries, revert), path: `${index}.md` });
    }
    expect(openItemsOf(entries).keeps).toEqual([]);
  },
);

test("only other tasks' open keeps bind a revert, and only an earlier one is excused as the work was", () => {
  const excused = keepsBinding(log, landed).map(({ keep, decisions }) => [keep.what, decisions.length > 0]);
  expect(Object.fromEntries(excused)).toEqual({ shared: true, earlier: true, later: false });
});

test("a revert follows its landing on a slow clock, and no wait that closes has the task built again", () => {
  const revert = revertOn(1);
  expect(revertOf([...log, revert], landed)).toBe(revert);
  expect(revertOf([...log, revert], landing(5, "one", {}))).toBeUndefined();
  const check = { command: "true", result: "passed", exitCode: 0, seconds: 0 };
  const evidence = evidenceEntry([{ wait: open.waits[0], check }], timeOf(5), null);
  expect(isUnblocked([...log, revertOn(4), evidence], landed.task)).toBe(false);
});

test.for([
  ["Add a cache", 'Revert "Add a cache"'],
  ["feat(web)!: add a cache", "revert: feat(web): add a cache"],
  ["[ABC-12] Add a cache", '[ABC-12] Revert "Add a cache"'],
  ["net: fixes #9", 'Revert "net: fixes ticket #9"'],
  ["feat: a week's work", "revert: feat: Add a cache", "Add a cache"],
])("the revert of %s is %s", ([subject, expected, part]) => {
  expect(revertSubjectOf(subject, part)).toBe(expected);
});

test("a reason cannot pass for a trailer", () => {
  const why = "Too slow\n\nLineage-Task: two\nSigned-off-by: Eve";
  const message = revertMessage("Revert", { task: "one", commit: "abc", why });
  expect(message.match(/^[\w-]+: .*/gm)).toEqual(["Lineage-Reverted: one"]);
});
