// A person answers a task, edits it while it is in hand, or takes it over.
import { expect, test } from "vitest";
import { isOutdated, mustInterrupt, unheardAnswers } from "../../../src/core/journey/answers.ts";
import {
  answered,
  approach,
  approved,
  blocked,
  breaks,
  built,
  calledOff,
  conflicts,
  done,
  doneWith,
  during,
  finds,
  gate,
  green,
  happens,
  landed,
  limited,
  overBudget,
  partial,
  play,
  proposed,
  red,
  rejected,
  report,
  reports,
  retried,
  submitted,
  table,
  taken,
  traced,
  turnEnds,
  turnStarts,
} from "../support.ts";

const APPROVAL = "build:, approve: { on_fail: build }, land:";
const RACE =
  "race: { approaches: [{ name: a, prompt: A }, { name: b, prompt: B }], memory: fresh }, review:, land:";
const stopped = turnEnds({ kind: "interrupted" });
const says = (outcome: string) =>
  turnEnds({ kind: "reported", report: report({ outcome, why_stopped: "No key" }) });
const edited = (world) =>
  happens({ type: "reworded", definition: { ...world.task, description: "Pages start at one" } })(world);

table("an answer to a parked task", {}, [
  {
    name: "opens it again, and is kept with its question",
    facts: [blocked, answered()],
    follows: ["prepare", "start build", "work in s1"],
    journey: { answers: [{ text: "Use Adyen", question: "There is no key" }] },
  },
  {
    name: "has auto choose the memory, whatever the step's own",
    line: "build: { memory: fresh }, land:",
    facts: [blocked, answered()],
    follows: ["prepare", "start build", "work in s1"],
    journey: { visits: [{}, { memory: { asked: "auto" } }] },
  },
  {
    name: "costs one visit, and then the line goes on",
    facts: [blocked, answered(), built],
    follows: ["build passed", "start review", "work in a new session"],
  },
  {
    name: "counts once when the inbox delivers it twice",
    facts: [blocked, answered(), blocked, answered()],
    follows: [],
    journey: { phase: "parked", answers: [{ text: "Use Adyen" }] },
  },
  {
    name: "goes straight to a reviewer that asked",
    facts: [built, blocked, answered()],
    follows: ["prepare", "start review", "work in a new session"],
  },
  {
    name: "goes to the builder when a review had no question",
    facts: [built, partial, partial, answered()],
    follows: ["prepare", "start build", "work in s1"],
  },
  {
    name: "parks again, and does not loop, if the visit breaks before it is heard",
    facts: [blocked, answered(), breaks("survey")],
    follows: ["build blocked", "park, to retry at build"],
  },
]);

table("an answer to a running task", {}, [
  {
    name: "is given to the builder's own session, in the same visit",
    facts: [turnStarts, answered(), stopped],
    follows: ["continue in s1"],
  },
  {
    name: "needs no second visit once it is heard",
    facts: [turnStarts, answered(), stopped, built],
    follows: ["build passed", "start review", "work in a new session"],
  },
  {
    name: "that comes as the turn ends sends the work back before any review",
    facts: [turnStarts, answered(), says("done"), green],
    follows: ["build passed", "start build", "work in s1"],
  },
  {
    name: "that comes as the agent asks saves the parking",
    facts: [turnStarts, answered(), says("blocked")],
    follows: ["build blocked", "save", "start build", "work in s1"],
  },
  {
    name: "that comes while the task parks opens it again",
    facts: [blocked, (world) => world.tell("park", () => ({ type: "answered", id: "a", text: "Use Adyen" }))],
    follows: ["prepare", "start build", "work in s1"],
  },
  {
    name: "is heard by a repair",
    facts: [done, answered(), red, built],
    follows: ["build passed", "start review", "work in a new session"],
  },
  {
    name: "is not heard by a turn that only wraps up",
    facts: [overBudget("time"), answered(), built],
    follows: ["build passed", "start build", "work in s1"],
  },
  {
    name: "ends a review, whose work is out of date",
    facts: [built, turnStarts, answered(), stopped],
    follows: ["review unfinished: A person sent an answer", "start build", "work in s1"],
  },
  {
    name: "is not held to max_visits",
    line: "build: { max_visits: 1 }, review:, land:",
    facts: [built, turnStarts, answered(), stopped],
    follows: ["review unfinished", "start build", "work in s1"],
  },
  {
    name: "calls a landing off",
    facts: [built, done, answered(), calledOff],
    follows: ["land unfinished", "start build", "work in s1"],
  },
  {
    name: "ends a wait for approval, which then counts for nothing",
    line: APPROVAL,
    facts: [built, answered(), approved, built],
    follows: ["build passed", "start approve"],
    due: [],
  },
  {
    name: "does not have a finished plan made again",
    line: "plan:, build: { memory: fork, from: plan }, land:",
    facts: [turnStarts, answered(), says("done")],
    follows: ["plan passed", "start build", "work in a fork of s1"],
  },
  {
    name: "has a race run again whose winner never heard it",
    line: RACE,
    facts: [approach("a", built), answered(), approach("b", built)],
    follows: ["race/b passed", "adopt race/a", "start race/a", "start race/b", "work in a fork of s1"],
  },
]);

test("a turn is interrupted only if it began before the answer, or its task is taken", () => {
  const interrupts = (...facts) => {
    const { journey } = play({ facts }).state;
    return mustInterrupt(journey, journey.visits.at(-1).due);
  };
  expect(interrupts(turnStarts)).toBe(false);
  expect(interrupts(turnStarts, answered())).toBe(true);
  expect(interrupts(answered(), turnStarts)).toBe(false);
  expect(interrupts(done, answered())).toBe(false);
  expect(interrupts(turnStarts, taken)).toBe(true);
  expect(interrupts(overBudget("time"), turnStarts, answered())).toBe(false);
});

test("an answer that comes after the landing is known to be unheard, and a heard one is not", () => {
  const { journey } = play({ facts: [blocked, answered(), built, done, landed, answered("Too late")] }).state;
  expect(journey.phase).toBe("landed");
  expect(unheardAnswers(journey).map(({ text }) => text)).toEqual(["Too late"]);
});

test("a request that was refused has not heard the answer", () => {
  const { journey } = play({ facts: [blocked, answered(), limited(60)] }).state;
  expect(unheardAnswers(journey)).toHaveLength(1);
  expect(isOutdated(play({ facts: [built, done] }).state.journey)).toBe(false);
});

const editedTo = (description) => (world) =>
  happens({ type: "reworded", definition: { ...world.task, description } })(world);
const editedInHand = (...texts) => texts.map((text) => [done, editedTo(text), green]);

table("an answer is neither lost nor paid for twice", {}, [
  {
    name: "when the branch cannot be prepared",
    facts: [blocked, answered(), breaks("prepare")],
    follows: ["park, to retry at build"],
    journey: { phase: "parked" },
  },
  {
    name: "when the landing's agent asked",
    facts: [built, done, conflicts, blocked, answered()],
    follows: ["prepare", "start build", "work in s1"],
  },
  {
    name: "when it comes as a proposal is published",
    facts: [
      built,
      done,
      proposed,
      answered(),
      during("land", { type: "offered", url: null, reason: "It waits." }),
    ],
    follows: ["land unfinished", "start build", "work in s1"],
  },
  {
    name: "when a whole race has heard it and is blocked",
    line: RACE,
    facts: [answered(), approach("a", blocked), approach("b", blocked)],
    journey: { phase: "parked" },
  },
]);

table("an edit to a task in hand", {}, [
  { name: "parks it the fourth time", facts: editedInHand("a", "b", "c", "d"), journey: { phase: "parked" } },
  {
    name: "parks it the fourth time on the base too",
    facts: ["a", "b", "c", "d"].map((id) => [
      built,
      done,
      happens({ type: "answered", id, text: id, fromBacklog: true }),
      calledOff,
    ]),
    journey: { phase: "parked", parking: { code: "keeps-changing" } },
  },
  {
    name: "is followed again after a retry",
    facts: [editedInHand("a", "b", "c", "d"), retried, editedInHand("e")],
    follows: ["build unfinished", "start build", "work in a new session"],
  },
  { name: "leaves the action under way alone", facts: [done, edited], follows: [], due: ["gate"] },
  {
    name: "starts the line again once that has ended",
    facts: [done, edited, green],
    follows: ["build unfinished: reworded", "start build", "work in a new session"],
  },
  {
    name: "calls a landing off",
    facts: [built, done, edited, calledOff],
    follows: ["land unfinished: reworded", "start build", "work in a new session"],
  },
]);

table("a task that a person takes over", {}, [
  { name: "has nothing due", facts: [built, taken], follows: [], due: [] },
  { name: "is not opened by an answer", facts: [blocked, taken, answered()], follows: [], due: [] },
  {
    name: "goes to the gate with no builder when it is submitted",
    facts: [blocked, taken, submitted],
    follows: ["prepare", "start build", "gate"],
    journey: { people: ["A <a@example.com>"], taken: null },
  },
  {
    name: "is then reviewed",
    facts: [blocked, submitted, green],
    follows: ["build passed", "start review", "work in a new session"],
  },
  {
    name: "drops the visit that it was taken from",
    facts: [built, done, taken, submitted],
    follows: ["land unfinished: took the task over", "prepare", "start build", "gate"],
  },
  {
    name: "parks when the gate refuses it, with the findings for a builder",
    facts: [blocked, submitted, red],
    follows: [
      "build blocked: The submitted work failed the gate: The tests failed.",
      "park, to retry at build",
    ],
    report: { findings: [{ severity: "blocker" }] },
  },
  {
    name: "parks when the review fails, and pays a builder only on a retry",
    facts: [blocked, submitted, green, finds("blocker")],
    follows: ["review failed", "park, to retry at build: It is wrong"],
  },
  {
    name: "is an agent's again after that retry",
    facts: [blocked, submitted, green, finds("blocker"), retried, built, finds("blocker", "Other")],
    follows: ["review failed", "start build", "work in s1"],
  },
  {
    name: "goes back to its builder on a retry",
    facts: [built, taken, retried],
    follows: ["review unfinished", "prepare", "start build", "work in s1"],
  },
  {
    name: "skips no step that has yet to judge it, on a line with a later build",
    line: "build:, review:, docs: { do: build }, land:",
    facts: [blocked, submitted, green],
    follows: ["build passed", "start review", "work in a new session"],
  },
  {
    name: "goes back to a review that had passed the earlier work",
    line: "build:, review:, docs: { do: build }, land:",
    facts: [built, done, taken, submitted, green],
    follows: ["docs passed", "start review", "work in a new session"],
  },
  {
    name: "stands in for a whole race",
    line: RACE,
    facts: [approach("a", blocked), approach("b", blocked), submitted, green],
    follows: ["race passed", "start review", "work in a new session"],
  },
  {
    name: "cannot be submitted while an agent has it",
    facts: [turnStarts, submitted],
    follows: [],
    due: ["turn"],
  },
]);

table("an approval is of one commit", { line: APPROVAL, facts: [built, rejected, built] }, [
  {
    name: "and counts for no later one",
    facts: [happens({ type: "approved", commit: "commit1" })],
    follows: [],
  },
  {
    name: "and counts for that one",
    facts: [happens({ type: "approved", commit: "commit2" })],
    follows: ["approve passed", "prepare", "start land", "land"],
  },
]);

const waits = reports({
  outcome: "partial",
  why_stopped: "It needs a deployment",
  waiting_on: [{ what: "A deployment" }],
});
const ran = (...results: boolean[]) =>
  doneWith(traced({ commands: results.map((ok) => ({ command: "npm test", ok })) }));

table("a visit is not bought in vain", {}, [
  {
    name: "for work that waits on something outside",
    facts: [waits],
    follows: ["build blocked: It waits on: A deployment.", "save", "park, to retry at build"],
    action: { code: "waits" },
  },
  { name: "but other partial work goes on", facts: [partial], due: ["turn"] },
]);

table("an agent that changed nothing", {}, [
  {
    name: "may be approved if a command worked",
    facts: [ran(false, true), gate({ files: [] })],
    action: { unchanged: true },
  },
  {
    name: "may not if all its commands failed",
    facts: [ran(false, false), gate({ files: [] }), approved],
    journey: { phase: "parked", parking: { unchanged: false, code: "commands-failed" } },
  },
]);
