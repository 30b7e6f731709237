// "When the work changes after it was judged" in docs/reference/line.md.
import { expect, test } from "vitest";
import { approvalWaitText, changesSincePass } from "../../../src/core/journey/changes.ts";
import { landedEntry } from "../../../src/core/proposal/proposal.ts";
import {
  approach,
  approved,
  blocked,
  breaks,
  built,
  checked,
  conflicts,
  crashes,
  done,
  doneWith,
  during,
  failed,
  finds,
  gate,
  green,
  interrupted,
  landed,
  later,
  lineBecomes,
  overtaken,
  partial,
  play,
  proposed,
  red,
  redOnBase,
  rejected,
  resumed,
  retried,
  table,
  time,
  times,
} from "../support.ts";

const changesNothing = [doneWith({ edits: false }), green];
/** The landing conflicts, and its agent's resolution passes the gate. */
const settled = [conflicts, built];
const BACK_TO_REVIEW = ["land passed", "start review", "work in a new session"];
const ON_TO_LAND = ["review passed", "start land", "land"];

table("a landing's agent", { facts: [built, done] }, [
  {
    name: "has its resolution reviewed",
    facts: [settled],
    follows: BACK_TO_REVIEW,
    memory: "cold: configured",
  },
  { name: "has its repair of a red landing reviewed", facts: [redOnBase, built], follows: BACK_TO_REVIEW },
  { name: "passes the gate first", facts: [conflicts, done, red], follows: ["repair in s3"] },
  { name: "lands once the review passes", facts: [settled, done], follows: ON_TO_LAND },
  { name: "is not needed for a clean rebase, and nor is a review", facts: [overtaken], follows: ["land"] },
  { name: "needs no review if it changed nothing", facts: [redOnBase, changesNothing], follows: ["land"] },
  {
    name: "needs one for a conflict that it left as it was",
    facts: [conflicts, changesNothing],
    follows: BACK_TO_REVIEW,
  },
  {
    name: "needs one when only an earlier turn changed the work",
    facts: [redOnBase, interrupted, changesNothing],
    follows: BACK_TO_REVIEW,
  },
  {
    name: "needs one when only an earlier visit did",
    facts: [redOnBase, partial, green],
    follows: BACK_TO_REVIEW,
  },
  { name: "needs one after a retry", facts: [redOnBase, blocked, retried, green], follows: BACK_TO_REVIEW },
  {
    name: "needs one when its edits could not be saved",
    facts: [redOnBase, blocked, breaks("save"), retried, green],
    follows: BACK_TO_REVIEW,
  },
  {
    name: "is reviewed before a proposal is made again",
    line: "build:, review:, land: { via: branch }",
    facts: [proposed, during("land", { type: "offered", url: null, reason: "Merge it" }), resumed, settled],
    follows: BACK_TO_REVIEW,
  },
]);

table("a review that is asked again", { facts: [built, done, settled] }, [
  {
    name: "follows its on_fail",
    facts: [finds("blocker")],
    follows: ["review failed", "start build", "work in s1"],
  },
  {
    name: "sends back a builder who is briefed, if its files have changed",
    survey: { changed: ["app.js"] },
    facts: [finds("blocker")],
    memory: "brief from s1: files-changed",
  },
  {
    name: "is not asked a third time for the fix that it has passed",
    facts: [finds("blocker"), built, done],
    follows: ON_TO_LAND,
  },
  {
    name: "parks with no on_fail",
    line: "build:, review:, land:",
    facts: [finds("blocker")],
    follows: ["review failed", "park, to retry at build"],
  },
  {
    name: "cannot be got round by an on_fail that leads to the landing",
    line: "build:, review: { on_fail: land }, land:",
    facts: [times(2, finds("blocker"))],
    follows: ["review failed", "park, to retry at land: The same failure"],
  },
  {
    name: "parks when it twice gives no verdict",
    facts: [times(2, crashes())],
    follows: ["review unfinished", "park, to retry at review: no verdict"],
  },
  {
    name: "is dropped when the line drops it",
    facts: [lineBecomes("build:, land:"), done, built],
    follows: ["build passed", "start land", "land"],
  },
]);

const JUDGES = "build:, check: { run: lint }, review:, approve: { on_fail: build }, land:";
const judged = [checked("passed"), done, approved];

table("several judging steps", { line: JUDGES, facts: [built, judged, settled] }, [
  { name: "are asked in the line's order", facts: [], follows: ["land passed", "start check", "check"] },
  {
    name: "include a person",
    facts: [checked("passed"), done],
    follows: ["review passed", "start approve"],
    due: [],
  },
  {
    name: "lead to the landing",
    facts: [judged],
    follows: ["approve passed", "prepare", "start land", "land"],
  },
  {
    name: "follow a rejection back",
    facts: [checked("passed"), done, rejected],
    follows: ["approve failed", "prepare", "start build", "work in s1"],
  },
]);

const POLISH = "build:, review: { max_visits: 1 }, polish: { do: build }, land:";

table("a build after a review", { line: POLISH, facts: [built, done] }, [
  {
    name: "is reviewed",
    facts: [built],
    follows: ["polish passed", "start review", "work in a new session"],
  },
  { name: "is not done again after that", facts: [built, done], follows: ON_TO_LAND },
  {
    name: "nor after a review that had to be tried twice",
    facts: [built, crashes(), done],
    follows: ON_TO_LAND,
  },
  {
    name: "nor after a retry",
    facts: [built, blocked, retried, done],
    follows: ["review passed", "start land", "gate"],
  },
  {
    name: "needs no review if it changed nothing",
    facts: [changesNothing],
    follows: ["polish passed", "start land", "land"],
  },
  {
    name: "goes through the gate first if it failed",
    line: "build:, review:, polish: { do: build, on_fail: land }, land:",
    facts: [failed],
    follows: ["polish failed", "save", "start land", "gate"],
  },
  {
    name: "keeps the memory on its edge to the landing",
    line: "build:, review:, polish: { do: build, next: { to: land, memory: resume, from: polish } }, land:",
    facts: [built, done, conflicts],
    memory: "resume from s3: configured",
  },
  {
    name: "is reviewed when it is a race",
    line: "build:, review:, race: { approaches: [a, b], memory: fresh }, land:",
    facts: [approach("1", built), approach("2", built)],
    journey: { visits: [{}, {}, {}, {}, { step: "review" }] },
  },
]);

table("a step that has passed no work is not asked", {}, [
  {
    name: "when it approved the plan",
    line: "plan:, approve:, build:, land:",
    facts: [done, approved, built, settled],
    follows: ["land"],
  },
  {
    name: "when the line goes round it",
    line: "build: { on_fail: land }, review:, land:",
    facts: [failed, green],
    follows: ["land"],
  },
]);

const nothingLeft = [done, gate({ files: [] })];

table("a task that is approved as already done", {}, [
  {
    name: "lands, though a review once passed other work",
    facts: [built, done, conflicts, nothingLeft, approved],
    follows: ["prepare", "start land", "land"],
  },
  {
    name: "is reviewed if an agent then changes it",
    facts: [nothingLeft, approved, redOnBase, built],
    follows: BACK_TO_REVIEW,
  },
  {
    name: "even after a retry",
    facts: [nothingLeft, approved, redOnBase, blocked, retried, green],
    follows: BACK_TO_REVIEW,
  },
]);

const ONCE = "build:, review: { max_visits: 1 }, land: { max_visits: 1, repairs: 0 }";

table("going back", { line: ONCE, facts: [built, done] }, [
  {
    name: "uses up no max_visits and no repairs",
    facts: [times(16, settled, done), landed],
    follows: ["land passed", "task landed"],
  },
  {
    name: "parks the seventeenth time",
    facts: [times(16, settled, done), settled],
    follows: ["land passed", "park, to retry at review: 16 times"],
    action: { code: "keeps-changing" },
  },
  {
    name: "goes on from there after a retry",
    facts: [times(16, settled, done), settled, retried, done, green],
    follows: ["land"],
  },
  {
    name: "leaves the landing's own limit in force",
    facts: [settled, done, conflicts, partial],
    follows: ["land unfinished", "save", "park, to retry at land: 1 time, which is the limit"],
  },
]);

test("a change spans the visits that made it, and starts from the conflict", () => {
  const { journey } = play({ facts: [built, done, conflicts, partial, red, built] }).state;
  expect(changesSincePass(journey, "review")).toMatchObject([
    { conflict: true, from: { commit: "commit1" }, to: { commit: "commit3" } },
  ]);
});

test.each([
  [[], 'waits for approval at "approve".'],
  [
    [approved, settled],
    'waits for approval at "approve" again. Since it last passed here, "land" settled a conflict with the base in app.js.',
  ],
  [
    [approved, redOnBase, built],
    'waits for approval at "approve" again. Since it last passed here, "land" changed the work, because on the newest base `npm test` failed.',
  ],
])("a person is told why they are asked: %#", (facts, text) => {
  const { journey } = play({ line: "build:, approve:, land:", facts: [built, facts] }).state;
  expect(approvalWaitText(journey, journey.visits.at(-1))).toBe(text);
});

test.each([
  ["counts while its successor is judged", [done], true],
  ["does not once the task has been built again", [finds("blocker"), built, done], false],
])("a merged proposal %s", (_, facts, counts) => {
  const { journey } = play({ facts: [built, done, proposed, later(9), settled, facts] }).state;
  expect(landedEntry(journey, [{ kind: "landed", journey: journey.id, at: time(1) }]) !== undefined).toBe(
    counts,
  );
});
