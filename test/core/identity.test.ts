// Which records are a task's, which backlog a listing is, and what a landed entry says without a tick.
import { describe, expect, test } from "vitest";
import { History } from "../../src/core/history.ts";
import { ofTask } from "../../src/core/identity.ts";
import { beginJourney } from "../../src/core/journey/evolve.ts";
import { entryWithoutVisits } from "../../src/core/log/entry.ts";
import { parseEntry } from "../../src/core/log/entry-schema.ts";
import { entryText } from "../../src/core/log/entry-text.ts";
import { unfinishedOf } from "../../src/core/log/thread.ts";
import { reportOf } from "../../src/core/report.ts";
import { withAliases } from "../../src/core/schedule/aliases.ts";
import { withCarried } from "../../src/core/schedule/carried.ts";
import { landedTasksOf, ownCommitsOf } from "../../src/core/schedule/landings.ts";
import { identifyBacklog, knownBacklogs } from "../../src/core/schedule/which-backlog.ts";
import { openStatus } from "../../src/core/status.ts";
import { branchOf } from "../../src/core/task.ts";
import { missingEvents } from "../../src/fleet/core/sharing.ts";
import { time } from "./support.ts";

const [A, B] = ["a", "b"].map((id) => ({ id, name: `${id}.md`, sample: "" }));
const taskIn = (backlog, more = {}) => ({
  id: "T2",
  title: "Two",
  description: "",
  source: "backlog",
  backlog,
  ...more,
});
const entryOf = (kind, task, minute = 0, more = {}) => ({
  ...entryWithoutVisits(
    {
      at: time(minute),
      kind,
      task,
      report: reportOf({ outcome: kind === "landed" ? "done" : "blocked", state: "So far" }),
    },
    [],
  ),
  path: `${minute}.md`,
  ...more,
});

test.each([
  ["its own backlog's", [A, B, A], A, [0, 2]],
  ["an older release's", [undefined], B, [0]],
  ["not an older release's that another backlog has carried on", [undefined, A], B, []],
  ["an older release's that it has carried on", [undefined, A, B], A, [0, 1]],
  ["no backlog's, if it was given as text", [A, undefined], undefined, [1]],
])("a task's records are %s", (_, backlogs, backlog, expected) => {
  const records = backlogs.map((each, index) => ({ index, task: taskIn(each) }));
  const other = { index: -1, task: taskIn(backlog, { id: "T3" }) };
  expect(ofTask([...records, other], taskIn(backlog)).map(({ index }) => index)).toEqual(expected);
});

test("a task with no mark stays done under a new number, though another task lands under its old one", () => {
  const task = (id, title) => taskIn(A, { id, title, markless: true });
  const landed = [task("1", "Totals"), task("2", "Check"), task("1", "Set up")];
  const listed = ["Set up", "Totals", "Check", "Tax", "Check"].map((title, index) =>
    task(`${index + 1}`, title),
  );
  const entries = landed.map((each, index) => entryOf("landed", each, index));
  const doneOf = (all) => landedTasksOf(listed, all, []).map((each) => each.task.title);
  expect(doneOf(entries)).toEqual(["Set up", "Totals"]);
  expect(doneOf([...entries, entryOf("parked", task("2", "Totals"), 9)])).toEqual(["Set up"]);
});

test.each([
  ["is carried when the user reads the file otherwise", { readAs: "boxes" }, "headings", true],
  ["is left when the user turns to another tag", { readAs: "master" }, "v1", false],
  ["is carried from the tag that an older release read", {}, "v1", true],
  ["is left to its host if it is a failing test", {}, "joined", false],
])("a parked task %s", (_, more, readAs, isCarried) => {
  const definition = taskIn(A, more);
  const journey = { ...beginJourney({ journey: "j", definition, at: "" }), phase: "parked" };
  const listed = [taskIn(A, { id: "T3", title: "Three", readAs })];
  const tasks = withCarried(listed, [journey], () => [definition], ["v1", "master"]);
  expect(tasks.map(({ id }) => id)).toEqual(isCarried ? ["T3", "T2"] : ["T3"]);
});

describe("a backlog", () => {
  const listOf = (titles) => titles.split(" ").map((title, index) => ({ id: `T${index + 1}`, title }));
  const nowOf = (name, titles, more = {}) => ({
    name,
    listed: listOf(titles),
    reusesIds: true,
    exists: (each) => each === name,
    ...more,
  });
  /** The first task of `titles` has landed, and the second is parked. */
  function worked(titles, name = "old.md", earlier = []) {
    const backlog = identifyBacklog(nowOf(name, titles), knownBacklogs(earlier, []));
    const entries = listOf(titles)
      .slice(0, 2)
      .map((task, index) =>
        entryOf(index === 0 ? "landed" : "parked", { ...task, backlog }, earlier.length + index),
      );
    return { backlog, entries: [...earlier, ...entries] };
  }

  test.each([
    ["is itself", true, "old.md", "init pay ship tax"],
    ["is itself with a task reworded", true, "old.md", "init charge ship tax"],
    ["is itself with all but its parked task replaced", true, "old.md", "x pay y z"],
    ["is itself when moved", true, "new.md", "init pay ship tax"],
    ["is itself when moved and edited", true, "new.md", "init pay ship vat more"],
    ["is a tracker whose issues were all retitled", true, "old.md", "w x y z", { reusesIds: false }],
    ["is itself when its tag is renamed", true, "old.md", "init pay ship tax", { tag: "v1" }],
    [
      "is not another tag of its file",
      false,
      "old.md",
      "init pay ship",
      { tag: "v1", otherTags: ["master"] },
    ],
    ["is not a tag that begins as a deleted one did", false, "old.md", "init", { tag: "v1" }],
    ["is not a copy beside it", false, "new.md", "init pay ship tax", { exists: () => true }],
    [
      "is not the next plan, though it is deleted and they share titles",
      false,
      "new.md",
      "init page ship tax",
    ],
    ["is not one that shares only its first tasks", false, "new.md", "init pay sort find"],
    ["is not the plan that is written over it", false, "old.md", "init page sort find"],
    [
      "is not a short plan that is written over it, and begins alike",
      false,
      "old.md",
      "init page sort",
      {},
      "init pay ship",
    ],
  ])("%s", (_, same, name, titles, more = {}, before = "init pay ship tax") => {
    const { backlog, entries } = worked(before);
    expect(identifyBacklog(nowOf(name, titles, more), knownBacklogs(entries, [])).id === backlog.id).toBe(
      same,
    );
  });

  test("of one task is only reworded, and each of two plans in one file is found again", () => {
    const alone = worked("pay");
    expect(identifyBacklog(nowOf("old.md", "page"), knownBacklogs(alone.entries, [])).id).toBe(
      alone.backlog.id,
    );
    const first = worked("init pay ship");
    const second = worked("start page sort", "old.md", first.entries);
    const idOf = (titles) => identifyBacklog(nowOf("old.md", titles), knownBacklogs(second.entries, [])).id;
    expect([idOf("init pay ship"), idOf("start page sort more")]).toEqual([
      first.backlog.id,
      second.backlog.id,
    ]);
    expect(first.backlog.id).not.toBe(second.backlog.id);
  });
});

test.each([
  ["the usual one", {}, "lineage/T2"],
  ["the usual one after another's has landed", { entries: [entryOf("landed", taskIn(A))] }, "lineage/T2"],
  [
    "not what another's merge has left",
    { entries: [entryOf("landed", taskIn(A))], branches: ["lineage/T2"] },
    "lineage/T2-b",
  ],
  [
    "not one that is parked in another clone",
    { entries: [entryOf("parked", taskIn(A), 0, { branch: "lineage/T2" })] },
    "lineage/T2-b",
  ],
  [
    "not a parked task's, though a third plan's has landed since",
    {
      entries: [
        entryOf("parked", taskIn(A), 0, { branch: "lineage/T2" }),
        entryOf("landed", taskIn({ id: "c" }, { alias: "T2-c" }), 1),
      ],
    },
    "lineage/T2-b",
  ],
  [
    "not a stopped task's, in any letter case",
    { journeys: [{ task: taskIn(A, { id: "t2" }), phase: "moving" }] },
    "lineage/T2-b",
  ],
  [
    "the one that it was parked on",
    { own: [entryOf("parked", taskIn(B, { alias: "T2-x" }), 0, { branch: "lineage/T2-x" })] },
    "lineage/T2-x",
  ],
  ["its journey's", { journey: { task: taskIn(B, { alias: "T2-x" }) } }, "lineage/T2-x"],
])("a task's branch is %s", (_, { own = [], journey, ...others }, branch) => {
  const [{ task }] = withAliases([openStatus(taskIn(B), journey)], own, {
    entries: [],
    journeys: [],
    branches: [],
    ...others,
  });
  expect(branchOf(task)).toBe(branch);
});

test.each([
  ["has landed", true, [entryOf("landed", taskIn(A))]],
  ["has been reverted", false, [entryOf("landed", taskIn(A)), entryOf("parked", taskIn(A), 1)]],
  [
    "has been begun again",
    false,
    [entryOf("landed", taskIn(A))],
    [{ id: "j", task: taskIn(A), startedAt: time(1) }],
  ],
  ["has been reworded", false, [entryOf("landed", taskIn(A, { title: "Other" }))]],
  ["may be another plan's, in an older release's entry", false, [entryOf("landed", taskIn(undefined))]],
])("an entry stands in for the tick of a task that %s: %s", (_, stands, entries, journeys = []) => {
  expect(landedTasksOf([taskIn(A)], entries, journeys).length === 1).toBe(stands);
});

test("each plan's task has its own commit, and its own place among the unfinished", () => {
  const [first, second] = [entryOf("landed", taskIn(A)), entryOf("landed", taskIn(B), 1)];
  const commitOf = (own, others) => ownCommitsOf(new Map([["T2", ["c1", "c2"]]]), own, others).get("T2");
  expect([commitOf([first], [second]), commitOf([second], [first]), commitOf([], [first, second])]).toEqual([
    "c1",
    "c2",
    undefined,
  ]);
  const parked = entryOf("parked", taskIn(A));
  expect(unfinishedOf([entryOf("parked", taskIn(undefined), -1), parked, second])).toEqual([parked]);
});

test("events reach the journey that was resumed or decided on, in a journal and between a fleet's clones", () => {
  const events = [
    { type: "task-started", journey: "ja", definition: taskIn(A) },
    { type: "task-started", journey: "jb", definition: taskIn(B, { alias: "T2-b" }) },
    { type: "retried", journey: "ja" },
    { type: "held", reason: "b's" },
    { type: "task-resumed", journey: "ja", definition: taskIn(A) },
    { type: "held", reason: "a's" },
  ].map((event, index) => ({ ...event, task: "T2", at: time(index) }));
  for (const journal of [events, [...events.slice(0, 2), ...missingEvents(events.slice(0, 2), events)]]) {
    const history = new History();
    for (const event of journal) history.apply(event);
    expect(history.journeys.map(({ held }) => held?.reason)).toEqual(["a's", "b's"]);
  }
});

describe("an entry's file", () => {
  const path = ".lineage/log/20300101-000000000-T2-parked.md";
  const text = entryText(entryOf("parked", taskIn(A)));
  const other = entryText(entryOf("parked", taskIn(B)));

  test.each([
    ["with other line ends", text.replaceAll("\n", "\r"), false],
    ["indented", text.replace(/^/gm, "  "), false],
    ["empty", "", true],
    ["cut short", text.slice(0, -40), true],
    ["with two versions from a merge", `<<<<<<< HEAD\n${text}=======\n${other}>>>>>>> theirs\n`, true],
  ])("%s is unreadable: %#", (_, content, unreadable) => {
    const { entry, damage } = parseEntry(path, content);
    expect([entry === undefined, damage?.unreadable === true]).toEqual([unreadable, unreadable]);
  });

  test("is told from a stray file by its name or its data", () => {
    expect(parseEntry(".lineage/log/README.md", "# Notes\n").damage.unreadable).toBeUndefined();
    expect(parseEntry(".lineage/log/renamed.md", text.slice(0, -40)).damage.unreadable).toBe(true);
  });
});
