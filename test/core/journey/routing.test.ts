// Where a task goes between visits, and when it parks: docs/reference/line.md, and "Parking" in docs/reference/gate.md.
import { expect } from "vitest";
import {
  blocked,
  breaks,
  built,
  checked,
  checkOf,
  crashes,
  done,
  doneWith,
  failed,
  finds,
  gate,
  green,
  lineBecomes,
  noReport,
  overtaken,
  partial,
  red,
  reports,
  retried,
  table,
  times,
  traced,
  turn,
} from "../support.ts";

const TO_REVIEW = ["start review", "work in a new session"];

table("the default line", {}, [
  {
    name: "a task gets its branch, and starts at the first step",
    facts: [],
    follows: ["prepare", "start build", "work in a new session"],
  },
  { name: "a builder's done is only a claim, for the gate to check", facts: [done], follows: ["gate"] },
  { name: "a green gate leads to the step below", facts: [built], follows: ["build passed", ...TO_REVIEW] },
  {
    name: "a review with no finding passes, with no gate",
    facts: [built, done],
    follows: ["review passed", "start land", "land"],
  },
  {
    name: "a minor finding fails nothing",
    facts: [built, finds("minor")],
    follows: ["review passed", "start land", "land"],
  },
  ...["major", "blocker"].map((severity) => ({
    name: `a ${severity} finding sends the task back to the builder`,
    facts: [built, finds(severity)],
    follows: [`review failed: 1 serious problem: [${severity}] It is wrong`, "start build", "work in s1"],
  })),
  {
    name: "a serious finding fails a review that was not finished, too",
    facts: [built, reports({ outcome: "partial", findings: [{ severity: "major", text: "It is wrong" }] })],
    follows: ["review failed", "start build", "work in s1"],
  },
  {
    name: "a blocked builder's work is saved, and the task parks",
    facts: [blocked],
    follows: ["build blocked", "save", "park, to retry at build: The agent is blocked: There is no key."],
    journey: { phase: "parked", entry: "parked.md" },
    due: [],
  },
  {
    name: "a blocked reviewer parks the task, and does not follow on_fail",
    facts: [built, blocked],
    follows: ["review blocked", "park, to retry at review: The reviewer is blocked: There is no key."],
  },
  {
    name: "a failure with no on_fail parks",
    facts: [failed],
    follows: ["build failed", "save", "park, to retry at build: The agent failed: It cannot be done."],
  },
  {
    name: "a done that changed nothing parks",
    facts: [done, gate({ files: [] })],
    follows: ["build blocked", "park, to retry at build: changed nothing"],
    action: { unchanged: true },
  },
]);

const ANOTHER_VISIT = ["save", "start build", "work in a new session"];

table("a builder that stops short leads to another visit", {}, [
  {
    name: "with a partial report",
    facts: [partial],
    follows: ["build unfinished: The agent stopped part-way: Half is left", ...ANOTHER_VISIT],
  },
  {
    name: "with a retryable failure",
    facts: [reports({ outcome: "failed", failure: { at: "install", cause: "No network", retryable: true } })],
    follows: ["build unfinished", ...ANOTHER_VISIT],
  },
  { name: "by a crash", facts: [crashes()], follows: ["build unfinished: Exit code 9", ...ANOTHER_VISIT] },
  {
    name: "with a full context",
    facts: [turn({ kind: "context-full" })],
    follows: ["build unfinished: context was full", ...ANOTHER_VISIT],
  },
]);

table("a review with no verdict", { facts: [built] }, [
  {
    name: "is tried once more when it leaves no report, and is not asked for a repair",
    facts: [noReport],
    follows: ["review unfinished: It wrote no report", ...TO_REVIEW],
  },
  {
    name: "is tried once more when it reports partial",
    facts: [partial],
    follows: ["review unfinished: not finished: Half is left", ...TO_REVIEW],
  },
  {
    name: "is tried once more when it changed the tree, whatever it found",
    facts: [doneWith({ touched: ["app.js"] })],
    follows: ["review unfinished: The reviewer changed app.js", ...TO_REVIEW],
  },
  {
    name: "parks the second time",
    facts: [noReport, partial],
    follows: ["review unfinished", "park, to retry at review: gave no verdict, twice"],
  },
  {
    name: "is forgotten once a verdict has come between",
    facts: [noReport, finds("major"), built, noReport],
    follows: ["review unfinished", ...TO_REVIEW],
  },
]);

const editsNothing = [doneWith({ edits: false }), green];
const SAME_FAILURE = "park, to retry at build: The same failure came twice, and no file changed in between";
const failsFor = (cause) =>
  reports(
    { outcome: "failed", why_stopped: "No", failure: { at: "", cause, retryable: true } },
    { edits: false },
  );

table("the same failure twice", {}, [
  {
    name: "on the same tree parks",
    facts: [built, finds("major"), editsNothing, finds("major")],
    follows: ["review failed", SAME_FAILURE],
  },
  {
    name: "on a tree that has changed goes on",
    facts: [built, finds("major"), built, finds("major")],
    follows: ["review failed", "start build", "work in s1"],
  },
  {
    name: "is not two different findings on the same tree",
    facts: [built, finds("major"), editsNothing, finds("major", "It is slow")],
    follows: ["review failed", "start build", "work in s1"],
  },
  {
    name: "parks a builder that crashes again with no progress",
    facts: [crashes(), crashes({ edits: false })],
    follows: ["build unfinished", "save", SAME_FAILURE],
  },
  {
    name: "spares a builder that crashes again, but got further",
    facts: [crashes(), crashes()],
    follows: ["build unfinished", ...ANOTHER_VISIT],
  },
  {
    name: "parks a builder that reports the same cause again",
    facts: [failsFor("No network"), failsFor("No network")],
    follows: ["build unfinished", "save", SAME_FAILURE],
  },
  {
    name: "spares a builder that reports another cause",
    facts: [failsFor("No network"), failsFor("No disk")],
    follows: ["build unfinished", ...ANOTHER_VISIT],
  },
  {
    name: "is never a partial report, which is no failure",
    facts: times(2, reports({ outcome: "partial", why_stopped: "Still reading" }, { edits: false })),
    follows: ["build unfinished", ...ANOTHER_VISIT],
  },
]);

table("max_visits", {}, [
  { name: "allows a fourth build by default", facts: [times(3, partial)], due: ["turn"] },
  {
    name: "parks in place of a fifth, and says why the last one stopped",
    facts: [times(4, partial)],
    follows: [
      "build unfinished",
      "save",
      'park, to retry at build: The task has been through "build" 4 times, which is the limit (max_visits). The agent stopped part-way',
    ],
  },
  {
    name: "counts the visits that a review causes",
    line: "build: { max_visits: 2 }, review: { on_fail: build }, land:",
    facts: [times(2, built, finds("major"))],
    follows: ["review failed", "park, to retry at build: (max_visits). The review found 1 serious problem"],
  },
  {
    name: "never undoes a success on the last visit",
    line: "build: { max_visits: 1 }, land:",
    facts: [built],
    follows: ["build passed", "start land", "land"],
  },
  {
    name: "may be set on a review",
    line: "build:, review: { on_fail: build, max_visits: 1 }, land:",
    facts: [built, finds("major"), built],
    follows: ["build passed", "park, to retry at review"],
    action: { reason: 'The task has been through "review" 1 time, which is the limit (max_visits).' },
  },
]);

table("edges", {}, [
  {
    name: "a plan passes with no gate, and has no work to save",
    line: "plan:, build:, land:",
    facts: [done],
    follows: ["plan passed", "start build", "work in a new session"],
  },
  {
    name: "on_fail may lead to a step that next skips",
    line: "build: { next: land, on_fail: rescue }, rescue: { do: build }, land:",
    facts: [failed],
    follows: ["build failed", "save", "start rescue", "work in a new session"],
  },
  {
    name: "next skips that step on a pass",
    line: "build: { next: land, on_fail: rescue }, rescue: { do: build }, land:",
    facts: [built],
    follows: ["build passed", "start land", "land"],
  },
  {
    name: "a review with no on_fail parks, to retry at the step that made the work",
    line: "plan:, build:, review:, land:",
    facts: [done, built, finds("major")],
    follows: ["review failed", "park, to retry at build"],
    action: { retry: { sentBackBy: "review" } },
  },
  {
    name: "a check of a plan parks, to retry at the plan",
    line: "build:, plan:, check: { run: lint }, land:",
    facts: [built, done, checked("failed")],
    follows: ["check failed", "park, to retry at plan"],
  },
  {
    name: "what the gate and a check ran is kept, for the review to read",
    line: "build:, check: { run: lint }, review:, land:",
    facts: [done, gate({ checks: [checkOf("flaky")] }), checked("passed")],
    journey: { visits: [{ checks: [{ result: "flaky" }] }, { checks: [{ command: "lint" }] }, {}] },
  },
]);

table("a check step", { line: "build:, check: { run: lint, on_fail: build }, land:", facts: [built] }, [
  {
    name: "runs its command, with no agent",
    facts: [],
    follows: ["build passed", "start check", "check"],
    action: { command: "lint" },
  },
  ...["passed", "flaky"].map((result) => ({
    name: `passes when the command has ${result === "flaky" ? "been flaky" : result}`,
    facts: [checked(result)],
    follows: ["check passed", "start land", "land"],
  })),
  {
    name: "turns its failing output into a finding",
    facts: [checked("failed", { output: "Unused x" })],
    follows: ["check failed: `lint` failed with exit code 1", "start build", "work in s1"],
    report: { findings: [{ severity: "blocker", text: "`lint` failed with exit code 1\n\nUnused x" }] },
  },
  {
    name: "fails when the command times out",
    facts: [checked("timed-out")],
    follows: ["check failed: timed out", "start build", "work in s1"],
  },
  {
    name: "parks when it fails twice on the same tree",
    facts: [checked("failed"), editsNothing, checked("failed")],
    follows: ["check failed", SAME_FAILURE],
  },
  {
    name: "goes on when it fails twice on different trees",
    facts: [checked("failed"), built, checked("failed")],
    follows: ["check failed", "start build", "work in s1"],
  },
]);

table("an action that breaks parks the task", {}, [
  {
    name: "before any visit",
    facts: [breaks("prepare")],
    follows: ["park, to retry at build: git failed"],
    due: [],
  },
  {
    name: "after the agent's edits are saved",
    facts: [done, breaks("gate")],
    follows: ["build blocked: git failed", "save", "park, to retry at build: git failed"],
    report: { outcome: "blocked" },
  },
  {
    name: "without another try, when saving is what broke",
    facts: [blocked, breaks("save")],
    follows: ["park, to retry at build"],
  },
  {
    name: "to retry at the step where it broke",
    facts: [built, done, breaks("land")],
    follows: ["land blocked", "park, to retry at land: git failed"],
  },
]);

table("a line that changes under a task", {}, [
  {
    name: "ends a visit to a step that is gone, and starts over",
    facts: [built, lineBecomes("build:, land:"), done],
    follows: ["review unfinished: no longer has the step", "start build", "work in s1"],
  },
  {
    name: "does the same when the step is of another kind",
    facts: [built, lineBecomes("build:, review: { do: approve }, land:"), done],
    follows: ["review unfinished: no longer has the step", "start build", "work in s1"],
  },
  {
    name: "starts over when the step to retry at is gone",
    facts: [built, blocked, lineBecomes("make: { do: build }, land:"), retried],
    follows: ["prepare", "start make", "work in a new session"],
  },
  {
    name: "takes the task through a step that is new",
    facts: [done, lineBecomes("build:, approve:, land:"), green],
    follows: ["build passed", "start approve"],
  },
  {
    name: "drops the memory of an edge that led to a step that is gone",
    line: "build: { next: { to: polish, memory: brief } }, polish: { do: build }, land:",
    facts: [built, blocked, lineBecomes("build: { memory: resume }, land:"), retried],
    memory: "resume from s1: configured",
  },
]);

const denied = traced({ denied: ["Bash(make)"] });
const FAILED = "The agent failed: It cannot be done.";
const failsWith = (figures, why = "It cannot be done") =>
  reports({ outcome: "failed", why_stopped: why }, figures);
const reasonHas = (words) => ({ reason: expect.stringContaining(words) });

table("the reason for parking", {}, [
  {
    name: "tells what the agent was denied",
    facts: [failsWith(denied)],
    action: reasonHas("denied a permission"),
  },
  {
    name: "tells what the sandbox kept it from",
    facts: [failsWith({ blocked: "No network." })],
    action: { reason: `${FAILED} No network.` },
  },
  { name: "but not twice", facts: [failsWith({ blocked: "cannot be done" })], action: { reason: FAILED } },
  {
    name: "tells of edits in the user's own checkout",
    facts: [failsWith({ inCheckout: ["a.js"] })],
    action: reasonHas("a.js changed in your own checkout"),
  },
  {
    name: "tells of the author's denials, when a later step failed",
    line: "build:, review:, check: { run: lint }, land:",
    facts: [doneWith(denied), green, done, checked("failed")],
    action: reasonHas("denied a permission"),
  },
  {
    name: "does not tell of those from before a retry",
    facts: [failsWith(denied), retried, breaks("prepare")],
    action: { reason: "git failed" },
  },
]);

table(
  "a park carries a code",
  { line: "build: { max_visits: 1, repairs: 0 }, review:, land:" },
  [
    ["reported", [blocked]],
    ["gate", [done, red]],
    ["no-report", [noReport]],
    ["unchanged", [done, gate({ files: [] })]],
    ["max-visits", [partial]],
    ["review", [built, finds("major")]],
    ["no-verdict", [built, partial, partial]],
    ["overtaken", [built, done, times(10, overtaken)]],
    ["action-failed", [breaks("prepare")]],
  ].map(([code, facts]) => ({ name: code, facts, action: { kind: "park", code } })),
);
