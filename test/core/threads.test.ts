import { describe, expect, test } from "vitest";
import { statementsOf } from "../../src/core/gate/kept.ts";
import { itemId } from "../../src/core/log/claims.ts";
import { entryWithoutVisits } from "../../src/core/log/entry.ts";
import { newThreadId, threadNamed, titleOf, unfinishedOf } from "../../src/core/log/thread.ts";
import { reportOf } from "../../src/core/report.ts";
import { threadViewOf } from "../../src/handoff/core/thread-view.ts";
import {
  checkoutThread,
  entriesApartFrom,
  sessionThread,
  threadToAmend,
  threadToCarryOn,
} from "../../src/handoff/core/which-thread.ts";

/** Each row is an entry's own fields, with `says` for its report. Its path is its place in the log. */
function logOf(...rows) {
  return rows.map(({ says, kind = "handoff", task = null, ...fields }, index) => {
    const at = new Date(Date.UTC(2026, 0, 1, 0, index)).toISOString();
    const report = reportOf({ outcome: "partial", state: `State ${index}`, ...says });
    return { ...entryWithoutVisits({ at, kind, task, report }, []), path: String(index), ...fields };
  });
}
const goal = (text, fields = {}, says = {}) => ({
  thread: newThreadId(text),
  says: { goal: text, ...says },
  ...fields,
});
const nameless = (id, fields = {}) => ({ thread: id, ...fields });
const at = (fields) => ({ branch: "main", isBase: true, elsewhere: new Set(), ...fields });
const pickedUp = (path, named) => ({ path, named, at: "2026-06-01T00:00:00.000Z" });
const DONE = { outcome: "done" };

describe("a handoff with no goal carries on", () => {
  test.each([
    [
      "its session's work, and not the newest",
      [goal("A", { session: "1", writtenOn: "main" }), goal("B", { session: "2" })],
      { session: "1" },
      "0",
    ],
    [
      "nothing that it left on another branch",
      [goal("A", { session: "1", writtenOn: "other" })],
      { session: "1" },
      undefined,
    ],
    ["nothing once that is done", [goal("A", { session: "1" }, DONE)], { session: "1" }, undefined],
    [
      "the work that its session picked up by name",
      [goal("A"), goal("B")],
      { session: "1", pickedUp: pickedUp("0", true) },
      "0",
    ],
    [
      "no goal that it was merely shown",
      [goal("A")],
      { session: "1", pickedUp: pickedUp("0", false) },
      undefined,
    ],
    ["a person's earlier one with no goal", [nameless("t-1"), goal("B")], {}, "0"],
    ["an older release's too", [{}], { session: "1" }, "0"],
    ["but not another branch's", [nameless("t-1", { writtenOn: "other" })], {}, undefined],
    ["nor another session's", [nameless("t-1", { session: "2" })], { session: "1" }, undefined],
    [
      "unless it was shown that one",
      [nameless("t-1", { session: "2" })],
      { session: "1", pickedUp: pickedUp("0", false) },
      "0",
    ],
    [
      "and no other fork has carried it on since",
      [nameless("t-1", { session: "2" }), nameless("t-1", { session: "3" })],
      { session: "1", pickedUp: pickedUp("0", false) },
      undefined,
    ],
  ])("%s", (_, rows, here, path) => expect(threadToCarryOn(logOf(...rows), at(here))?.path).toBe(path));
});

describe("an amendment adds to", () => {
  const keep = { keep: [{ what: "The fallback", why: "", paths: [] }] };
  const fact = { verified: [{ fact: "It is up", evidence: "", files: [] }] };
  const refutes = { refuted: [{ claim: "it is up", why: "" }] };
  test.each([
    [
      "the work whose keep it closes",
      [goal("A", {}, keep), goal("A"), goal("B", { session: "1" })],
      { resolves: [{ id: itemId("keep", "The fallback"), evidence: "" }] },
      "1",
    ],
    [
      "its own, of two that state the fact",
      [goal("A", { session: "1" }, fact), goal("B", {}, fact)],
      refutes,
      "0",
    ],
    ["the work whose fact it refutes", [goal("A", {}, fact), goal("B")], refutes, "0"],
    [
      "its session's work, when it adds more than what it closes",
      [goal("A", {}, keep), goal("B", { session: "1" })],
      {
        resolves: [{ id: itemId("keep", "The fallback"), evidence: "" }],
        tried: [{ what: "x", result: "y" }],
      },
      "1",
    ],
    ["its session's work", [goal("A", { session: "1" }), goal("B")], refutes, "0"],
    ["the only unfinished work", [goal("A"), goal("B", {}, DONE)], refutes, "0"],
    ["no work when it could be either", [goal("A"), goal("B")], refutes, undefined],
    ["no work that is another session's", [goal("A", { session: "2" })], refutes, undefined],
  ])("%s", (_, rows, draft, path) =>
    expect(threadToAmend(logOf(...rows), draft, at({ session: "1" }))?.path).toBe(path),
  );
});

describe("a pick-up that names nothing shows", () => {
  const onFeature = { branch: "feature", isBase: false };
  test.each([
    [
      "the newest work on the base",
      [goal("A", { writtenOn: "main" }), goal("B", { writtenOn: "feature" })],
      {},
      "1",
    ],
    [
      "a branch's own, after the base was merged in",
      [goal("A", { writtenOn: "feature" }), goal("B")],
      onFeature,
      "0",
    ],
    [
      "no work from an unmerged branch",
      [goal("A"), goal("A", { writtenOn: "feature", commit: "c" })],
      { elsewhere: new Set(["1"]) },
      "0",
    ],
  ])("%s", (_, rows, here, path) => expect(checkoutThread(logOf(...rows), at(here))?.path).toBe(path));
});

describe("two reports of one goal", () => {
  const othersOf = (log, index, here = {}) =>
    entriesApartFrom(log, log[index], at(here)).others.map(({ kind, entry }) => [kind, entry]);

  test("a fork keeps its own, and is only pointed to the other's", () => {
    const log = logOf(goal("A", { session: "1" }), goal("A", { session: "2" }, DONE));
    expect(sessionThread(log, at({ session: "1" }))).toBe(log[0]);
    expect(othersOf(log, 0, { session: "1" })).toEqual([["later", "1"]]);
  });

  test("a session that picked the work up carries it on for the first one too", () => {
    const log = logOf(goal("A", { session: "1" }), goal("A", { session: "2", pickedUp: "0" }));
    expect(sessionThread(log, at({ session: "1" }))).toBe(log[1]);
  });

  test("a handoff with no goal does not open what another session has finished", () => {
    const log = logOf(goal("A", { session: "1", writtenOn: "main" }), goal("A", { session: "2" }, DONE));
    expect(threadToCarryOn(log, at({ session: "1" }))).toBeUndefined();
  });

  test("a person's later report is the session's state too", () => {
    const log = logOf(goal("A", { session: "1" }), goal("A"));
    expect(sessionThread(log, at({ session: "1" }))).toBe(log[1]);
  });

  test.each([
    [0, [["unseen", "0"]]],
    [1, []],
  ])("one that had seen %i of them names what a merge brought", (reportsSeen, others) => {
    expect(
      othersOf(logOf(goal("A", { writtenOn: "a" }), goal("A", { writtenOn: "b", reportsSeen })), 1),
    ).toEqual(others);
  });
});

test("long goals that begin alike are separate work, and an older release's is ended by its short title", () => {
  const [first, second] = ["users", "orders"].map((table) => `${"Move every column ".repeat(8)}of ${table}`);
  expect(unfinishedOf(logOf(goal(first), goal(second)))).toHaveLength(2);
  const [old] = logOf({ says: { goal: first } });
  expect(threadNamed([old], titleOf(old))).toBe(old);
  expect(unfinishedOf(logOf({ says: { goal: first } }, { says: { goal: titleOf(old), ...DONE } }))).toEqual(
    [],
  );
});

describe("a thread's view", () => {
  const viewOf = (log, index) => threadViewOf(log, log[index], { apart: [], inHand: [], blobsNow: {} });
  const tried = (what) => ({ tried: [{ what, result: "it failed" }] });
  const many = (length, make) => Array.from({ length }, (_, index) => make(index));

  test("has its own lessons however old, and counts the entries whose other items it leaves out", () => {
    const old = { ...tried("A lock"), decisions: [{ what: "Use a queue", why: "" }] };
    const { brief, thread } = viewOf(logOf(goal("A", {}, old), ...many(22, () => goal("A"))), 22);
    expect(brief).toContain("A lock");
    expect(brief).not.toContain("Use a queue");
    expect(thread.left_out.entries).toBe(3);
  });

  test("has other work's lessons on its files, the closest first, and counts the rest", () => {
    const log = logOf(
      goal("Named", {}, tried("A cache in import.js")),
      goal("Same file", { files: ["src/import.js"] }, tried("A lock")),
      ...many(9, (n) =>
        goal(`Sweep ${n}`, { files: ["src/import.js", ...many(50, String)] }, tried(`Sweep ${n}`)),
      ),
      goal("Docs", { files: ["README.md"] }, tried("A table")),
      goal("Mine", { files: ["src/import.js"] }),
    );
    const { brief, thread } = viewOf(log, 12);
    expect(thread.related.slice(0, 3).map(({ work }) => work)).toEqual(["Named", "Same file", "Sweep 8"]);
    expect(thread.left_out).toEqual({ entries: 0, related: 3, unrelated: 1 });
    expect(brief).toBe("Goal: Mine\nState, as last reported: State 12");
  });

  test("keeps its own evidence for a fact that another thread also states, and then refutes", () => {
    const says = (evidence) => ({ verified: [{ fact: "The new test passes", evidence, files: [] }] });
    const refutes = { refuted: [{ claim: "The new test passes", why: "" }] };
    const { brief } = viewOf(
      logOf(goal("A", {}, says("a.test")), goal("B", {}, says("b.test")), goal("B", {}, refutes)),
      0,
    );
    expect(brief).toContain("Evidence: a.test");
    expect(brief).not.toMatch(/b\.test|Superseded/);
  });

  const cache = { refuted: [{ claim: "The cache is to blame", why: "" }] };
  const project = { kind: "amendment" };
  test.each([
    [
      "another thread refutes its sentence",
      "The cache is to blame. I will disable it.",
      goal("B", {}, cache),
      true,
    ],
    ["another thread refutes something else", "Half done.", goal("B", {}, cache), false],
    [
      "the whole project's refutation bears on it",
      "I think that the cache is to blame",
      { ...project, says: cache },
      true,
    ],
    ["the whole project's does not", "Half done.", { ...project, says: cache }, false],
    [
      "its decision is reversed",
      "Half done.",
      goal("B", {}, { decisions: [{ what: "Use pg", why: "", reverses: "Use Redis" }] }),
      true,
    ],
  ])("is superseded, or not, when %s", (_, state, later, isSuperseded) => {
    const own = goal("A", {}, { state, decisions: [{ what: "Use Redis", why: "" }] });
    expect(viewOf(logOf(own, later), 0).brief.includes("Superseded")).toBe(isSuperseded);
  });

  test("marks its state as superseded by a later refutation, and not by its own", () => {
    const refuted = { refuted: [{ claim: "The pool leaks", why: "" }] };
    const log = logOf(goal("A"), goal("A", { kind: "amendment" }, refuted), goal("A"));
    expect(viewOf(log.slice(0, 2), 0).brief).toMatch(/^Superseded: .* before r-\w{6}/m);
    expect(viewOf(log, 2).brief).not.toContain("Superseded");
  });
});

test("a keep that every handoff repeats is compared only where it gained a path, and at the end", () => {
  const keeping = (...paths) => goal("A", {}, { keep: [{ what: "It", why: "", paths }] });
  const log = logOf(keeping("a"), keeping("a"), keeping("a", "b"), keeping("b"), keeping("a"));
  expect(statementsOf(log, { id: itemId("keep", "It") }).map(({ entry }) => entry.path)).toEqual([
    "0",
    "2",
    "4",
  ]);
});
