import { expect, test } from "vitest";
import { summarise } from "../../src/core/journey/summary.ts";
import { itemId } from "../../src/core/log/claims.ts";
import { entryOf, notesOf } from "../../src/core/log/from-journey.ts";
import { abridgedEntry, abridgementOf } from "../../src/core/log/outline.ts";
import { needsOf } from "../../src/core/needs-you.ts";
import { deriveStatuses } from "../../src/core/schedule/statuses.ts";
import {
  answered,
  blocked,
  built,
  done,
  failed,
  gate,
  green,
  landed,
  play,
  report,
  reports,
  retried,
  taken,
  time,
  traced,
} from "./support.ts";

function sourcesOf(facts, line = undefined) {
  const { journey } = play({ line, facts }).state;
  const isLanded = journey.phase === "landed";
  const ending = {
    kind: "landed",
    at: time(9),
    notes: notesOf(journey, journey.visits),
    branch: false,
    files: [],
  };
  const entries = isLanded ? [{ ...entryOf(journey, ending), path: "landed.md" }] : [];
  const listed = [{ ...journey.task, done: isLanded }];
  const known = { entries, journeys: [journey] };
  const statuses = deriveStatuses({
    ...known,
    listed,
    onBase: listed,
    commits: new Map(),
    running: new Set(),
  });
  return { ...known, statuses, dismissed: new Set() };
}
const listOf = (sources) => needsOf(sources).map(({ kind, text }) => `${kind}: ${text}`);
const lands = (...build) => [build, done, landed];
const proves = (...findings) => {
  const counts = { failed_before: 0, broken: 0, missing: 0, still_pass: 0 };
  return gate({
    proof: { verdict: "unproved", failed_before: [], broken: [], missing: [], counts, findings },
  });
};
const denied = (state, ok = true) =>
  reports({ state }, traced({ denied: ["Bash(eslint src)"], commands: [{ command: "npm test", ok }] }));
const REFUSED =
  "refused: The builder was not allowed Bash(eslint src). Widen `allow`, or set `sandbox: true`.";

test.each([
  ["a task that landed cleanly", lands(built), []],
  ["a question", [blocked], ["question: The agent is blocked: There is no key."]],
  ["a question that has its answer", [blocked, answered()], []],
  ["a failure", [failed], ["parked: The agent failed: It cannot be done."]],
  ["a task that was taken over", [blocked, taken], ["waiting: You have taken it over, in /work"]],
  [
    "what a builder could not check",
    lands(reports({ to_check: ["Lint it"] }), green),
    ["unchecked: Lint it"],
  ],
  ["a refusal that the report speaks of", lands(denied("I could not run eslint."), green), [REFUSED]],
  ["a refusal when no command worked", lands(denied("Did it.", false), green), [REFUSED]],
  ["a refusal that was worked around", lands(denied("Did it."), green), []],
  [
    "findings, with and without a reason",
    lands(
      done,
      proves({ kind: "no-test", text: "No test." }, { kind: "broken", text: "A fails.", decision: "Wanted" }),
    ),
    ["tests: A fails. The author's reason: Wanted", "unproved: No test."],
  ],
  [
    "a deleted test",
    lands(done, gate({ excuses: [{ file: "a.test.js", change: "was deleted", why: "Gone" }] })),
    ["tests: a.test.js was deleted. The author's reason: Gone"],
  ],
  [
    "an answer that came too late",
    [lands(built), answered()],
    ["unheard: It landed before any session heard your answer: Use Adyen"],
  ],
])("%s", (_, facts, expected) => {
  const sources = sourcesOf(facts);
  expect(listOf(sources)).toEqual(expected);
  // A year later, only a summary of the journey and an abridged entry are read.
  const entries = sources.entries.map((entry) => abridgedEntry(abridgementOf(entry)));
  const journeys = sources.journeys.map((journey) =>
    journey.phase === "landed" ? summarise(journey) : journey,
  );
  expect(needsOf({ ...sources, entries, journeys })).toEqual(needsOf(sources));
});

test("an approval is listed", () => {
  expect(listOf(sourcesOf([built], "build:, approve:, land:"))).toEqual([
    'approval: It waits for approval at "approve".',
  ]);
});

test("a dismissed question comes back if it is asked again", () => {
  const dismissed = new Set(needsOf(sourcesOf([blocked])).map(({ id }) => id));
  expect(needsOf({ ...sourcesOf([blocked]), dismissed })).toEqual([]);
  expect(needsOf({ ...sourcesOf([blocked, retried, blocked]), dismissed })).toHaveLength(1);
});

test("what a landed task left goes when it is resolved or reverted, and is not another clone's", () => {
  const sources = sourcesOf(lands(reports({ to_check: ["Lint it"] }), green));
  const followedBy = (fields) => ({
    ...sources,
    entries: [...sources.entries, { ...sources.entries[0], ...fields }],
  });
  const resolves = [{ id: itemId("toCheck", "Lint it"), evidence: "Linted" }];
  expect(listOf(followedBy({ kind: "handoff", report: report() }))).toEqual(["unchecked: Lint it"]);
  expect(listOf(followedBy({ kind: "handoff", report: report({ resolves }) }))).toEqual([]);
  expect(listOf(followedBy({ kind: "parked", report: report() }))).toEqual([]);
  expect(listOf({ ...sources, journeys: [] })).toEqual([]);
});

test.each([
  [{ end: "done" }, []],
  [{ end: "paused", why: "The budget is spent." }, ["run: The budget is spent."]],
  [{ end: "error", why: "No git." }, ["run: The last run failed: No git."]],
  [{}, ["run: The last run was killed, or its machine went down. Its work is kept."]],
])("why the run ended: %j", (ended, expected) => {
  expect(listOf({ ...sourcesOf(lands(built)), lastRun: { startedAt: time(0), ...ended } })).toEqual(expected);
});
