// Random lines, driven by a random world that answers every action in any way that it could be answered.
import fc from "fast-check";
import { expect, test } from "vitest";
import { misfitOf } from "../../../src/core/event-schema.ts";
import { History } from "../../../src/core/history.ts";
import { advance } from "../../../src/core/journey/advance.ts";
import { isAuthor, isOutdated, mustInterrupt, unheardAnswers } from "../../../src/core/journey/answers.ts";
import { evolve } from "../../../src/core/journey/evolve.ts";
import { awaitedApproval } from "../../../src/core/journey/evolve-decision.ts";
import { MEMORY_MODES } from "../../../src/core/line.ts";
import { lineFaults } from "../../../src/core/line-faults.ts";
import { entryOf, notesOf } from "../../../src/core/log/from-journey.ts";
import { experienceOf } from "../../../src/core/memory/experience.ts";
import { reportOf } from "../../../src/core/report.ts";
import { definitionOf, STEP_KINDS } from "../../../src/core/steps/kinds.ts";
import { treeOf } from "../../../src/core/tree.ts";
import { bareTurn } from "../../../src/core/turn.ts";

const maybe = (arbitrary, freq = 2) => fc.option(arbitrary, { nil: undefined, freq });
const rarely = (arbitrary) => fc.oneof({ weight: 4, arbitrary: fc.constant(undefined) }, arbitrary);
const mode = fc.constantFrom(...MEMORY_MODES);
const edge = fc.record({ to: fc.nat(), memory: rarely(mode) });
const draft = fc.record({
  kind: fc.constantFrom("build", "review", ...STEP_KINDS.filter((kind) => kind !== "land")),
  next: rarely(edge),
  onFail: maybe(edge, 4),
  maxVisits: maybe(fc.integer({ min: 1, max: 3 })),
  memory: rarely(mode),
  from: rarely(fc.nat()),
  repairs: fc.nat(2),
});

function lineOf(drafts) {
  const name = (index) => `s${index % drafts.length}`;
  const edgeOf = (each) => each && { ...each, to: name(each.to) };
  return drafts.map((each, index) => {
    const kind = index === drafts.length - 1 ? "land" : each.kind;
    const defaults = definitionOf(kind).defaults;
    return {
      name: name(index),
      kind,
      next: kind === "land" ? null : (edgeOf(each.next) ?? { to: name(index + 1) }),
      onFail: edgeOf(each.onFail) ?? null,
      maxVisits: each.maxVisits ?? defaults?.maxVisits ?? null,
      memory: each.memory ?? defaults?.memory,
      from: each.from === undefined ? undefined : name(each.from),
      repairs: each.repairs,
      escalate:
        kind === "build" && each.repairs === 1 && each.maxVisits !== 1
          ? { after: 1, model: "large" }
          : undefined,
      agent: "agent",
      budget: { seconds: 100, idleSeconds: 10, turns: 4 },
      maxAgeSeconds: 86_400,
      run: "check",
      score: "score",
      approaches: [{ name: "a" }, { name: "b" }],
    };
  });
}

const rules = fc.record({
  line: fc
    .array(draft, { minLength: 2, maxLength: 6 })
    .map(lineOf)
    .filter((line) => lineFaults(line).length === 0),
  abilities: fc.record({ agent: fc.record({ resume: fc.boolean(), fork: fc.boolean() }) }),
});

const reported = (outcome, more = {}) => ({
  kind: "reported",
  report: reportOf({ outcome, state: "s", why_stopped: "w", ...more }),
});
const DONE = reported("done");
const ENDS = [
  ...Array(12).fill(DONE),
  ...Array(4).fill(reported("done", { findings: [{ severity: "major", text: "f" }] })),
  reported("partial"),
  reported("blocked"),
  reported("failed"),
  reported("failed", { failure: { at: "", cause: "c", retryable: true } }),
  { kind: "no-report", problem: "p" },
  { kind: "over-budget", limit: "time" },
  { kind: "crashed", cause: "c" },
  { kind: "context-full" },
  { kind: "session-lost" },
  { kind: "limited", detail: "d", until: null },
  { kind: "locked-out", detail: "d" },
  { kind: "interrupted" },
];

/**
 * The facts that answer an action. `pick` chooses among the possibilities. `branch` is the truth about the work:
 * how often the base has moved under it, and how often an agent has changed it.
 */
function answer(action, pick, serial, branch, { kind, approach } = {}) {
  const { visit } = action;
  const workNow = () => {
    const tree = approach ? `rival${serial}` : `t${branch.bases}.${branch.edits}`;
    return { base: `b${branch.bases}`, commit: `c${serial}`, tree, files: ["f"] };
  };
  const work = workNow();
  const check = {
    command: "c",
    commit: "c",
    result: pick(["passed", "passed", "failed"]),
    exitCode: 0,
    at: "",
    seconds: 0,
    output: "1",
  };
  if (action.kind !== "park" && pick([...Array(60).fill(false), true]))
    return [{ type: "broke", visit, reason: "git" }];
  switch (action.kind) {
    case "prepare":
      branch.bases += pick([0, 1]);
      return [{ type: "prepared", work: workNow() }];
    case "adopt":
      branch.edits++;
      return [{ type: "adopted", work: workNow() }];
    case "park":
      return [{ type: "parked", entry: "e" }];
    case "sleep":
      return [{ type: "slept", visit }];
    case "check":
    case "score":
      return [{ type: action.kind === "check" ? "checked" : "scored", visit, check }];
    case "save":
      return [{ type: "saved", visit, work, setAside: [], takenOut: [] }];
    case "survey": {
      const survey = {
        changed: pick([[], [], ["f"], null]),
        price: null,
        experience: experienceOf([], "", "", ""),
        logged: false,
        refuted: [],
        reversed: [],
      };
      return [{ type: "surveyed", visit, survey }];
    }
    case "turn": {
      if (kind === "build" || kind === "land") branch.edits += pick([1, 1, 0]);
      const session = action.start.how === "resume" ? action.start.session : `session${serial}`;
      const turn = { ...bareTurn(pick(ENDS)), requests: pick([1, 1, 0]), seconds: pick([1, 1, 60]) };
      return [
        { type: "turn-started", visit, session, directory: "d" },
        { type: "turn-ended", visit, turn },
      ];
    }
    case "gate": {
      const problems = pick([[], [], [{ rule: "tests", text: "red" }]]);
      return [
        {
          type: "gated",
          visit,
          gate: {
            problems,
            work,
            fingerprint: `${serial}`,
            checks: [],
            closed: [],
            excuses: [],
            takenOut: [],
            ignored: [],
            setAside: [],
          },
        },
      ];
    }
    case "land": {
      const landed = { kind: "landed", commit: "c", entry: "e", check: null };
      const landing = pick([
        landed,
        landed,
        { kind: "conflict", conflicts: ["f"] },
        { kind: "red", cause: "", output: "" },
        { kind: "overtaken" },
      ]);
      branch.bases++;
      if (landing.kind === "conflict") branch.edits++;
      return [{ type: "landing-tried", visit, landing: { ...landing, work: workNow() } }];
    }
  }
  throw new Error(`No answer to ${action.kind}`);
}

/** The steps that do not judge the finished work: any ahead of the first build, and a check ahead of the last. */
function aheadOfBuild(line) {
  const path = [];
  for (
    let step = line[0];
    step && !path.includes(step);
    step = line.find(({ name }) => name === step.next?.to)
  )
    path.push(step);
  const isBuild = ({ kind }) => definitionOf(kind).role === "build";
  const lastBuild = path.findLastIndex(isBuild);
  return path
    .filter(({ kind }, index) => index < (kind === "check" ? lastBuild : path.findIndex(isBuild)))
    .map(({ name }) => name);
}

/** Follows a journey, and holds it to the truth about its branch: it lands only what was judged, and asks no more. */
function watchJudges(line, branch) {
  const passedAt = new Map();
  let unmeasured = false;
  return ({ journey, events, actions }) => {
    for (const event of events) {
      const { step, kind, route } = journey.visits[event.visit - 1] ?? {};
      // When git fails, Lineage cannot know that a turn changed nothing.
      unmeasured ||= event.type === "broke";
      if (event.type === "visit-started" && route.returnTo && !unmeasured)
        expect(passedAt.get(step), `${step} is asked again`).toBeLessThan(branch.edits);
      const passed = event.verdict?.kind === "passed" && definitionOf(kind).role === "judge";
      if (passed && !aheadOfBuild(line).includes(step)) passedAt.set(step, branch.edits);
    }
    if (!actions.some(({ kind }) => kind === "land")) return;
    expect(journey.passedGate).toBe(true);
    for (const [step, edits] of passedAt) expect(edits, `${step} passed what lands`).toBe(branch.edits);
  };
}

/** Travels a line to its end, with one retry at most. The choices come round again, so a world that fails one way for ever is tried too. */
function travel(given, choices) {
  const definition = { id: "t", title: "T", description: "", source: "backlog" };
  const log = [];
  const branch = { bases: 0, edits: 0 };
  const expectJudged = watchJudges(given.line, branch);
  let [state, serial, chosen] = [undefined, 0, 0];
  const pick = (options) => options[choices[chosen++ % choices.length] % options.length];
  const record = (fact) => {
    state = advance(given, state?.journey, {
      ...fact,
      task: "t",
      at: new Date(++serial * 1000).toISOString(),
    });
    log.push(...state.events);
    expectJudged(state);
  };
  record({ type: "task-started", journey: "j", definition });
  // A pause is a person's to end, and no fault of the line's, so the world makes only so many.
  let pauses = 0;
  let retries = pick([0, 0, 1]);
  while (state.journey.phase === "moving" || state.actions.length > 0) {
    expect(serial).toBeLessThan(5000);
    if (state.journey.held) record({ type: "task-resumed", definition });
    else if (state.actions.length > 0) {
      const action = pick(state.actions);
      for (const fact of answer(action, pick, serial, branch, state.journey.visits[action.visit - 1])) {
        const pausing = ["limited", "locked-out", "interrupted"].includes(fact.turn?.end.kind);
        record(pausing && ++pauses > 15 ? { ...fact, turn: { ...fact.turn, end: DONE } } : fact);
      }
    } else {
      expect(awaitedApproval(state.journey), "nothing is due, so a person must be").toBeDefined();
      record(pick([{ type: "approved" }, { type: "rejected", why: "no" }]));
    }
    if (state.journey.phase === "parked" && retries-- > 0) {
      expectEndWithinLimits(state.journey, given.line);
      record({ type: "retried" });
    }
  }
  return { journey: state.journey, log };
}

function expectEndWithinLimits(journey, line) {
  expect(journey.visits.filter(({ verdict, unsaved }) => !verdict || unsaved)).toEqual([]);
  for (const { name, kind, maxVisits } of line) {
    const own = journey.visits.slice(journey.forgiven).filter(({ step }) => step === name);
    // Going back to be judged has a limit of its own.
    const again = own.filter(({ route }) => route.returnTo);
    const sentToJudges = own.filter(
      (visit) =>
        kind === "land" && journey.visits[visit.number]?.route.returnTo && visit.verdict.kind === "passed",
    );
    const counted = own.filter((visit) => !again.includes(visit) && !sentToJudges.includes(visit));
    expect(again.length).toBeLessThanOrEqual(16);
    expect(new Set(counted.map(({ round }) => round)).size).toBeLessThanOrEqual(maxVisits ?? Infinity);
  }
  const ending = {
    kind: journey.phase,
    at: journey.now,
    notes: notesOf(journey, journey.visits),
    branch: true,
    files: [],
  };
  expect(entryOf(journey, ending).report.state).not.toBe("");
}

/** Replaying needs no configuration, and takes no sound event for damage. */
function expectSameReplay(journey, log) {
  const history = new History();
  const stored = JSON.parse(JSON.stringify(log));
  expect(stored.filter((event) => misfitOf(event) || !history.apply(event))).toEqual([]);
  expect(history.journeys).toEqual([journey]);
}

/** No reviewer has an author's session, or a fork of one. */
function expectIndependentReviews(journey) {
  const authored = new Set();
  for (const visit of treeOf(journey).filter(({ session }) => session)) {
    const inherited =
      authored.has(visit.session) || (visit.memory.used === "fork" && authored.has(visit.parent));
    if (journey.visits[visit.visit - 1].kind === "review") expect(inherited).toBe(false);
    else authored.add(visit.session);
  }
}

// One property, since making the journeys takes most of the time.
test("any valid line ends within its limits with all work saved, replays the same, is reviewed independently, and lands only what was judged", () => {
  const phases = new Set();
  const judgedAgain = new Set();
  const anyChoices = fc.array(fc.nat(10_000), { minLength: 1, maxLength: 60, size: "max" });
  const holds = (given, choices) => {
    const { journey, log } = travel(given, choices);
    phases.add(journey.phase);
    for (const { kind, route } of journey.visits)
      if (route.returnTo && journey.phase === "landed") judgedAgain.add(kind);
    expectEndWithinLimits(journey, given.line);
    expectSameReplay(journey, log);
    expectIndependentReviews(journey);
  };
  fc.assert(fc.property(rules, anyChoices, holds), { seed: 20_261_225, numRuns: 1000 });
  expect([...phases].toSorted()).toEqual(["landed", "parked"]);
  expect([...judgedAgain].toSorted()).toEqual(["approve", "check", "review"]);
});

/** Travels a line while a person answers, rewords, takes and submits, and runs are killed. `stuck` always breaks. */
function travelWithPerson(given, choices, stuck) {
  let definition = { id: "t", title: "T", description: "", source: "backlog" };
  const log = [];
  const branch = { bases: 0, edits: 0 };
  const begun = new Map();
  let [state, serial, chosen, acts, pauses] = [undefined, 0, 0, 0, 0];
  const pick = (options) => options[choices[chosen++ % choices.length] % options.length];
  const stamp = (fact) => ({ ...fact, task: "t", at: new Date(++serial * 1000).toISOString() });
  const record = (fact) => {
    state = advance(given, state?.journey, stamp(fact));
    log.push(...state.events);
  };
  /** With no run, a decision is only folded. The next run then resumes the task. */
  const post = (fact) => {
    const event = stamp(fact);
    log.push(event);
    state = { ...state, journey: evolve(state.journey, event) };
    if (state.journey.phase === "moving") record({ type: "task-resumed", definition });
  };
  const reword = () => (definition = { ...definition, description: `d${serial}` });
  const answered = () => ({ type: "answered", id: `a${serial}`, text: `a${serial}` });
  const submitted = () => ({ type: "submitted", report: DONE.report, people: ["A <a@example.com>"] });
  record({ type: "task-started", journey: "j", definition });
  for (;;) {
    const { journey, actions } = state;
    expect(serial, `it never stops: ${log.slice(-6).map(({ type }) => type)}`).toBeLessThan(4000);
    const acting = acts < 5 && journey.phase !== "landed";
    if (journey.taken) post(pick([submitted(), { type: "retried" }]));
    else if (journey.held) record({ type: "task-resumed", definition });
    else if (actions.length > 0 && acting && pick([true, ...Array(9).fill(false)])) {
      acts++;
      pick([
        () => record(answered()),
        () => record(answered()),
        () => record({ type: "reworded", definition: reword() }),
        () => record({ type: "task-resumed", definition: reword() }),
        () => record({ type: "taken", folder: "/w" }),
        () => post(answered()),
      ])();
    } else if (actions.length > 0) {
      const action = pick(actions);
      const visit = journey.visits[action.visit - 1];
      if (action.kind === stuck && journey.visits.length > 0)
        record({ type: "broke", visit: action.visit, reason: "git" });
      else if (action.kind === "land" && isOutdated(journey))
        record({
          type: "landing-tried",
          visit: action.visit,
          landing: { kind: "called-off", work: journey.work },
        });
      else if (action.kind === "turn" && visit.turnBegun) {
        let { turn } = begun.get(action.visit);
        const stopped = mustInterrupt(journey, action) && pick([true, true, false]);
        if (stopped) turn = { ...turn, end: { kind: "interrupted" } };
        else if (["limited", "locked-out", "interrupted"].includes(turn.end.kind) && ++pauses > 15)
          turn = { ...turn, end: DONE };
        if (turn.end.kind === "reported") turn = { ...turn, requests: 1 };
        record({ type: "turn-ended", visit: action.visit, turn });
      } else {
        const [first, second] = answer(action, pick, serial, branch, visit);
        if (second) begun.set(action.visit, second);
        record(second ? { ...first, answers: journey.answers.length } : first);
      }
    } else if (journey.phase === "moving") {
      expect(awaitedApproval(journey), "nothing is due, so a person must be").toBeDefined();
      const decisions = [{ type: "approved" }, { type: "rejected", why: "no" }];
      post(pick(acts++ < 5 ? [...decisions, answered(), submitted()] : decisions));
    } else if (acting && ++acts) post(pick([answered(), answered(), submitted(), { type: "retried" }]));
    else return { journey, log };
  }
}

const withPerson = (holds, stuck = undefined) =>
  fc.assert(
    fc.property(
      rules,
      fc.array(fc.nat(10_000), { minLength: 7, maxLength: 80, size: "max" }),
      (given, choices) => {
        holds(travelWithPerson(given, choices, stuck));
      },
    ),
    { seed: 20_261_231, numRuns: 250, endOnFailure: true },
  );
const story = (log) =>
  log
    .filter(({ type }) => !["action-due", "surveyed", "memory-chosen", "prepared", "routed"].includes(type))
    .slice(-28)
    .map((e) =>
      [e.type, e.kind, e.turn?.end.report?.outcome ?? e.turn?.end.kind, e.turn?.requests, e.landing?.kind]
        .filter((x) => x !== undefined)
        .join(":"),
    )
    .join(" ");

test(
  "with a person at work, any journey ends and replays the same",
  () => withPerson(({ journey, log }) => expectSameReplay(journey, log)),
  120_000,
);

test(
  "with a person at work, nothing lands before a session has had each answer",
  () =>
    withPerson(({ journey, log }) => {
      const first = log.findIndex(({ type, kind }) => type === "visit-started" && isAuthor(kind));
      const hadAuthor = first >= 0 && first < log.findIndex(({ type }) => type === "answered");
      // A submission, and a visit that went back for the answer and broke before its turn, are let off.
      const letOff = log.some(({ type }) => type === "submitted" || type === "broke" || type === "taken");
      if (journey.phase === "landed" && hadAuthor && !letOff)
        expect(unheardAnswers(journey), story(log)).toEqual([]);
    }),
  120_000,
);

test(
  "an answered task whose branch cannot be prepared parks",
  () => withPerson(() => {}, "prepare"),
  120_000,
);
