// Closing keeps and waits, and the exit checks for work by hand: docs/reference/gate.md and docs/reference/handoffs.md.
import { describe, expect, test } from "vitest";
import { commandsToClose, judgeClosing } from "../../../src/core/gate/closing.ts";
import { judgeExit } from "../../../src/core/gate/exit.ts";
import { checkOf } from "../support.ts";

describe("closing an item", () => {
  const item = (id, check?) => ({ id, what: "Old column", check });
  const open = {
    keeps: [
      item("plain"),
      item("keep", "migrated"),
      item("unknown", "rm -r ."),
      item("inherited", "toString"),
    ],
    waits: [item("wait", "migrated")],
  };
  const commands = { migrated: "sh migrated.sh" };
  const resolves = (...ids) => ids.map((id) => ({ id, evidence: "It is done" }));

  test.each([
    ["with no check takes the agent's word", "plain", "failed", null],
    ["that is not open does no harm", "gone", "failed", null],
    ["whose check passes is accepted", "keep", "passed", null],
    ["whose check fails is refused", "keep", "failed", "does not pass"],
    ["that is a wait is held to its check too", "wait", "timed-out", "does not pass"],
    ["whose check is not configured is refused", "unknown", "passed", "is not under `checks`"],
  ])("%s", (_, id, result, refusal) => {
    const checks = [checkOf("passed"), checkOf(result, { command: commands.migrated })];
    expect(judgeClosing(open, resolves(id), commands, checks)).toMatchObject(
      refusal
        ? { closed: [], problems: [{ rule: "note", text: expect.stringContaining(refusal) }] }
        : { closed: resolves(id), problems: [] },
    );
  });

  test("runs each configured command once, and never a command that a note supplies", () => {
    const all = resolves("plain", "keep", "wait", "unknown", "inherited", "gone");
    expect(commandsToClose(open, all, commands)).toEqual([commands.migrated]);
  });
});

describe("the exit checks for work by hand", () => {
  const keep = { id: "k-1", what: "Old column" };
  const secret = { path: "a.env", status: "added", secret: "AWS key" };
  const clean = {
    tests: { ok: true, detail: "`npm test` passed" },
    uncommitted: [],
    changes: [],
    exempt: [],
    kept: [{ keep, edited: [], deleted: [] }],
    entries: 1,
    noted: { path: "entry.md", changedSince: [] },
  };

  test.each([
    ["a clean checkout", {}, "note", true, "entry.md covers the work"],
    ["red tests", { tests: { ok: false, detail: "failed" } }, "tests", false, "failed"],
    ["an uncommitted file", { uncommitted: ["a.js"] }, "committed", false, "not committed: a.js"],
    [
      "an uncommitted entry",
      { unshared: { path: "entry.md" } },
      "committed",
      true,
      "entry.md is not committed",
    ],
    ["an ignored entry", { unshared: { path: "entry.md", ignored: true } }, "committed", true, "is ignored"],
    ["an unfinished rebase", { operation: "rebase" }, "finished", false, "a git rebase is unfinished"],
    ["a secret", { changes: [secret] }, "finished", false, "a.env holds what looks like a secret"],
    ["an exempt secret", { changes: [secret], exempt: ["a.env"] }, "finished", true, "no conflict marker"],
    [
      "a kept file that is deleted",
      { kept: [{ keep, edited: [], deleted: ["old.sql"] }] },
      "finished",
      false,
      "old.sql (k-1",
    ],
    ["no entry", { noted: undefined, entries: 0 }, "note", false, "has no entry. Write one"],
    ["no entry about work", { noted: undefined }, "note", false, "has no entry that reports work"],
    [
      "work since the entry",
      { noted: { path: "entry.md", changedSince: ["a.js"] } },
      "note",
      false,
      "1 file changed",
    ],
  ])("on %s", (_, facts, check, ok, words) => {
    expect(judgeExit({ ...clean, ...facts })).toMatchObject({
      clean: ok,
      checks: { [check]: { ok, detail: expect.stringContaining(words) } },
    });
  });
});
