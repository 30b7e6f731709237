import { expect, test } from "vitest";
import { itemId } from "../../src/core/log/claims.ts";
import { searchEntries } from "../../src/core/log/search.ts";
import { entriesPageOf, entryName } from "../../src/frontends/web/views/log.ts";
import { entryOn } from "./log-support.ts";

const daysOf = (entries) => entries.map(({ at }) => new Date(at).getUTCDate());

const SEARCHED = [
  entryOn(1, {
    state: "The old\n  worker is live.",
    keep: [{ what: "Both columns", why: "", paths: ["db/*.sql"] }],
  }),
  entryOn(
    2,
    { tried: [{ what: "A worker pool", result: "Too old (a+b)" }] },
    { files: ["src/Pool.ts"], answers: [{ text: "Use Redis" }] },
  ),
  entryOn(3, { state: "Cafe\u0301 menu" }, { kind: "landed", task: { id: "t-17", title: "Ünïcode names" } }),
];

test.each([
  ["", [1, 2, 3]],
  [' "" ', [1, 2, 3]],
  ["WORKER old", [1, 2]],
  ["worker live", [1]],
  ['"old worker"', [1]],
  ['"old work', [1]],
  ["(a+b)", [2]],
  [".*", []],
  ["src/pool", [2]],
  ["redis", [2]],
  ["db/*.sql", [1]],
  [itemId("keep", "Both columns"), [1]],
  ["t-17 landed", [3]],
  ["üNÏ café", [3]],
  ["2025-01-02", [2]],
  ["waiting_on", []],
  ["lineage", []],
  ['"pool too"', []],
])("a search for %j finds the entries of days %j", (text, days) => {
  expect(daysOf(searchEntries(SEARCHED, text))).toEqual(days);
});

test("unfinished work is the newest entry of each goal that is not done, and can be searched", () => {
  const stopped = (day, goal) => entryOn(day, { outcome: "partial", goal });
  const log = [stopped(1, "Move"), stopped(2, "Rename"), stopped(3, "Drop"), stopped(4, "Move")];
  log.push(entryOn(5, { goal: "Rename" }), entryOn(6, { goal: "Drop" }, { kind: "amendment" }));
  expect(daysOf(entriesPageOf(log, { only: "unfinished" }).entries)).toEqual([4, 3]);
  const found = entriesPageOf(log, { only: "unfinished", search: "drop" });
  expect([daysOf(found.entries), found.total, found.unfinished]).toEqual([[3], 1, 2]);
});

test("a link finds its entry on whichever page it has moved to", () => {
  const log = Array.from({ length: 51 }, (_, index) => entryOn(index + 1));
  const pageOf = (size, query) => entriesPageOf(log.slice(0, size), query);
  const entry = entryName(log[0]);
  expect([25, 26, 51].map((size) => pageOf(size, { entry, page: 1 }).page)).toEqual([1, 2, 3]);
  expect(pageOf(51, { entry })).toMatchObject({ entries: [log[0]], unknownEntry: false });
  expect(pageOf(51, { entry: "gone" })).toMatchObject({ page: 1, unknownEntry: true });
  expect(pageOf(51, { page: 9 })).toMatchObject({ page: 3, pages: 3, total: 51 });
});
