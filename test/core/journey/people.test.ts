// What a person can do to a task: approve, reject, retry and reword it.
import {
  approved,
  blocked,
  breaks,
  built,
  conflicts,
  crashes,
  done,
  doneWith,
  during,
  gate,
  green,
  landed,
  partial,
  red,
  rejected,
  resumed,
  resumedWith,
  retried,
  reworded,
  table,
  times,
  turnEnds,
  turnStarts,
} from "../support.ts";

const APPROVAL = "build:, approve: { on_fail: build }, land:";

table("an approve step", { line: APPROVAL, facts: [built] }, [
  { name: "waits, with nothing due", facts: [], follows: ["build passed", "start approve"], due: [] },
  {
    name: "passes on approval, and brings the branch up to date first",
    facts: [approved],
    follows: ["approve passed", "prepare", "start land", "land"],
  },
  {
    name: "fails on a rejection, whose reason is a finding",
    facts: [rejected],
    follows: ["approve failed: Wrong colour", "prepare", "start build", "work in s1"],
    report: { findings: [{ severity: "blocker", text: "Wrong colour" }] },
  },
  {
    name: "takes a second rejection of the same tree as a new decision",
    facts: [rejected, doneWith({ edits: false }), green, rejected],
    follows: ["approve failed", "prepare", "start build", "work in s1"],
  },
  {
    name: "with no on_fail parks on a rejection, to retry at the builder",
    line: "plan: { do: build }, build:, approve:, land:",
    facts: [built, rejected],
    follows: ["approve failed", "prepare", "park, to retry at build: Wrong colour"],
  },
  { name: "is not passed by a retry", facts: [retried], follows: [], due: [] },
]);

table("a decision that does not apply changes nothing", { line: APPROVAL }, [
  {
    name: "an approval before its step",
    facts: [approved, built],
    follows: ["build passed", "start approve"],
  },
  { name: "a second approval", facts: [built, approved, approved], follows: [], due: ["land"] },
  { name: "a rejection after an approval", facts: [built, approved, rejected], follows: [], due: ["land"] },
  { name: "a retry of a task that is moving", facts: [done, retried], follows: [], due: ["gate"] },
  { name: "a retry of a task that has landed", facts: [built, approved, landed, retried], follows: [] },
  { name: "an approval of a blocked task", facts: [blocked, approved], follows: [], due: [] },
  { name: "a rejection of a parked task", facts: [blocked, rejected], follows: [], due: [] },
  { name: "a new run, to a parked task", facts: [blocked, resumed], follows: [], due: [] },
  {
    name: "a retry of a task that is still being parked",
    facts: [blocked, during("park", { type: "retried" })],
    follows: [],
    journey: { phase: "parked" },
  },
]);

table("a done that changed nothing", { facts: [done, gate({ files: [] })] }, [
  {
    name: "may be approved as already done, and then goes straight to land",
    facts: [approved],
    follows: ["prepare", "start land", "land"],
  },
  { name: "is built again on a retry", facts: [retried], follows: ["prepare", "start build", "work in s1"] },
  {
    name: "follows the line from there, if that landing fails",
    line: "build:, land: { repairs: 0, on_fail: build }",
    facts: [approved, conflicts, done, red],
    follows: ["land failed", "start build", "work in s1"],
  },
]);

table("a retry", {}, [
  {
    name: "takes the task up on the newest base, at the step where it parked",
    facts: [built, blocked, retried],
    follows: ["prepare", "start review", "work in a new session"],
    journey: { phase: "moving" },
  },
  {
    name: "starts the count of visits again",
    facts: [times(4, partial), retried, times(3, partial)],
    due: ["turn"],
  },
  {
    name: "grants no more than that count",
    facts: [times(4, partial), retried, times(4, partial)],
    follows: ["build unfinished", "save", "park, to retry at build: 4 times, which is the limit"],
  },
  {
    name: "forgets the failure that came twice",
    facts: [times(2, crashes({ edits: false })), retried, crashes({ edits: false })],
    follows: ["build unfinished", "save", "start build", "work in a new session"],
  },
  {
    name: "gates the work again before it lands, since a person may have committed to its branch",
    facts: [built, done, breaks("land"), retried],
    follows: ["prepare", "start land", "gate"],
  },
  {
    name: "fixes a task whose branch could not be made",
    facts: [breaks("prepare"), retried],
    follows: ["prepare", "start build", "work in a new session"],
  },
]);

const STARTS_OVER = ["start build", "work in a new session"];

table("a stopped task that is reworded", {}, [
  {
    name: "starts along the line again, and does not land",
    facts: [built, done, reworded],
    follows: ["land unfinished: The task was reworded", ...STARTS_OVER],
    memory: "brief from s1: unfinished",
  },
  {
    name: "does so for a new description too",
    facts: [built, resumedWith({ description: "In blue" })],
    follows: ["review unfinished", ...STARTS_OVER],
  },
  {
    name: "does not for a new priority",
    facts: [built, done, resumedWith({ priority: 1 })],
    follows: [],
    due: ["land"],
  },
  {
    name: "keeps the edits that were waiting for the gate",
    facts: [done, reworded],
    follows: ["build unfinished", "save", ...STARTS_OVER],
  },
  { name: "lets a turn that began end first", facts: [turnStarts, reworded], follows: [], due: ["turn"] },
  {
    name: "starts over once that turn has ended",
    facts: [turnStarts, reworded, turnEnds({ kind: "interrupted" })],
    follows: ["build unfinished", ...STARTS_OVER],
  },
  {
    name: "needs a new approval",
    line: APPROVAL,
    facts: [built, reworded],
    follows: ["approve unfinished", "prepare", ...STARTS_OVER],
  },
  {
    name: "is no longer already done",
    facts: [done, gate({ files: [] }), approved, reworded],
    follows: ["land unfinished", ...STARTS_OVER],
  },
  {
    name: "gets its visits afresh",
    line: "build: { max_visits: 1 }, land:",
    facts: [built, reworded],
    follows: ["land unfinished", ...STARTS_OVER],
  },
  {
    name: "before its first visit just starts",
    facts: [resumedWith({ title: "Another" }, "prepare")],
    memory: "fresh: no-source",
  },
  {
    name: "while parked starts over on its retry, wherever it parked",
    facts: [built, blocked, reworded, retried],
    follows: ["prepare", ...STARTS_OVER],
  },
  {
    name: "saves its edits only once",
    facts: [partial, resumedWith({ title: "Another" }, "save")],
    follows: STARTS_OVER,
  },
]);
