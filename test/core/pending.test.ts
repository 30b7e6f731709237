import { expect, test } from "vitest";
import { entryTrailer } from "../../src/core/log/branch.ts";
import { GIVEN_UP, lackedCitation } from "../../src/core/log/citations.ts";
import { entryPath } from "../../src/core/log/entry.ts";
import { landedOf, spentOf } from "../../src/core/log/pending.ts";

function entryOn(day, fields = {}) {
  const at = `2026-01-${String(day).padStart(2, "0")}T00:00:00.000Z`;
  const entry = { at, kind: "landed", task: { id: "one", title: "One" }, journey: "j1", ...fields };
  return { ...entry, path: entryPath(entry) };
}

const [FIRST, SECOND] = [entryOn(1), entryOn(2, { journey: "j2" })];
const CLAIM = { commit: "made", parent: "old", blobs: { a: "a1", b: "b1" }, backlog: "TODO.md" };
const citing = ({ path }) => `One\n\nLineage-Task: one\n${entryTrailer(path)}\n`;
const PARKED = entryOn(2, { kind: "parked" });
const planned = (entry, id) => ({ ...entry, task: { ...entry.task, backlog: { id } } });
const NEXT_PLANS = planned(SECOND, "b");
const EDITED = { a: "a2", b: "b1" };

function landed(commit, { pending = [FIRST], log = [], ticked = false } = {}) {
  const gained = [{ id: "new", message: "Merged", blobs: {}, ...commit }];
  const facts = pending.map((entry) => ({ entry, claim: CLAIM, gained, ticked }));
  return landedOf(facts, log).map(({ journey, commit: id }) => `${journey} ${id}`);
}

test.each([
  ["the commit itself", { id: "made" }, {}, ["j1 made"]],
  ["a rebase", { message: citing(FIRST) }, {}, ["j1 new"]],
  ["a squash that indents the message", { message: citing(FIRST).replace(/^/gm, "    ") }, {}, ["j1 new"]],
  ["a squash with the same files", { blobs: CLAIM.blobs }, {}, ["j1 new"]],
  ["an edited squash with the tick", { blobs: { ...EDITED, "TODO.md": "t" } }, { ticked: true }, ["j1 new"]],
  ["an edit to the same files", { blobs: { ...EDITED, "TODO.md": "t" } }, {}, []],
  ["a tick alone", { blobs: { "TODO.md": "t" } }, { ticked: true }, []],
  ["a part of the work", { blobs: { a: "a1" } }, {}, []],
  ["another task's same change", { blobs: CLAIM.blobs, message: "Lineage-Task: two" }, {}, []],
  [
    "the cited one of two",
    { blobs: CLAIM.blobs, message: citing(FIRST) },
    { pending: [FIRST, SECOND] },
    ["j1 new"],
  ],
  ["the newer of two alike", { blobs: CLAIM.blobs }, { pending: [FIRST, SECOND] }, ["j2 new"]],
  [
    "a commit that has its entry",
    { blobs: CLAIM.blobs },
    { pending: [SECOND], log: [{ ...FIRST, commit: "new" }] },
    [],
  ],
  ["a later landing of the task", { blobs: CLAIM.blobs }, { log: [SECOND] }, []],
  [
    "a declined task done by hand",
    { blobs: { ...EDITED, "TODO.md": "t" } },
    { ticked: true, log: [PARKED] },
    [],
  ],
  ["a declined proposal merged after all", { blobs: CLAIM.blobs }, { log: [PARKED] }, ["j1 new"]],
  [
    "another plan's task",
    { blobs: EDITED, message: citing(NEXT_PLANS) },
    { pending: [planned(FIRST, "a")], log: [NEXT_PLANS] },
    [],
  ],
])("a pending entry, given %s", (_, commit, facts, expected) => {
  expect(landed(commit, facts)).toEqual(expected);
});

test.each([
  ["are all there", [citing(SECOND), citing(FIRST)], [FIRST, SECOND], undefined],
  ["include one that was made anew", [citing(FIRST)], [SECOND], undefined],
  ["lack the newest, such as a revert's", [citing(SECOND), citing(FIRST)], [FIRST], "One"],
  ["lack an older one", [citing(SECOND), citing(FIRST).replace("one", "two")], [SECOND], "One"],
  ["lack one for which a handoff is no stand-in", [citing(FIRST)], [entryOn(2, { kind: "handoff" })], "One"],
  ["were given up", [`Go on\n\n${GIVEN_UP}`, citing(FIRST)], [], undefined],
])("the entries that commits cite %s", (_, messages, entries, lacked) => {
  expect(lackedCitation(messages, entries)).toBe(lacked);
});

test.each([
  ["it still waits", {}, false],
  ["it is in the log", { log: [FIRST], offered: true }, true],
  ["it was made anew", { others: [entryOn(2)] }, true],
  ["it was made anew, and its branch still has it", { others: [entryOn(2)], offered: true }, false],
  ["another clone has made one too", { others: [SECOND] }, false],
  ["another clone's has landed", { log: [SECOND] }, true],
  ["it was declined lately", { log: [PARKED] }, false],
  ["it was declined long ago", { log: [PARKED], now: "2026-03-01" }, true],
])("whether a pending entry is spent when %s", (_, facts, expected) => {
  const { log = [], others = [], offered = false, now = "2026-01-03" } = facts;
  const spent = spentOf([FIRST, ...others], log, new Set(offered ? [FIRST.path] : []), now);
  expect(spent.includes(FIRST)).toBe(expected);
});
