// Random lines, driven by a random world that answers every action in any way that it could be answered.
import fc from "fast-check";
import { expect, test } from "vitest";
import { History } from "../../../src/core/history.ts";
import { advance } from "../../../src/core/journey/advance.ts";
import { awaitedApproval } from "../../../src/core/journey/evolve.ts";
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

/** The facts that answer an action. `pick` chooses among the possibilities. */
function answer(action, pick, serial) {
  const { visit } = action;
  const work = { base: "base", commit: `c${serial}`, tree: `t${serial}`, files: ["f"] };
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
      return [{ type: "prepared", work }];
    case "adopt":
      return [{ type: "adopted", work }];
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
        { kind: "conflict", work, conflicts: ["f"] },
        { kind: "red", work, cause: "", output: "" },
        { kind: "overtaken", work },
      ]);
      return [{ type: "landing-tried", visit, landing }];
    }
  }
  throw new Error(`No answer to ${action.kind}`);
}

/** Travels a line to its end. The choices come round again, so a world that fails one way for ever is tried too. */
function travel(given, choices) {
  const definition = { id: "t", title: "T", description: "", source: "backlog" };
  const log = [];
  let [state, serial, chosen] = [undefined, 0, 0];
  const pick = (options) => options[choices[chosen++ % choices.length] % options.length];
  const record = (fact) => {
    state = advance(given, state?.journey, {
      ...fact,
      task: "t",
      at: new Date(++serial * 1000).toISOString(),
    });
    log.push(...state.events);
    if (state.actions.some(({ kind }) => kind === "land")) expect(state.journey.proved).toBe(true);
  };
  record({ type: "task-started", journey: "j", definition });
  // A pause is a person's to end, and no fault of the line's, so the world makes only so many.
  let pauses = 0;
  while (state.journey.phase === "moving" || state.actions.length > 0) {
    expect(serial).toBeLessThan(5000);
    if (state.journey.held) record({ type: "task-resumed", definition });
    else if (state.actions.length > 0) {
      for (const fact of answer(pick(state.actions), pick, serial)) {
        const pausing = ["limited", "locked-out", "interrupted"].includes(fact.turn?.end.kind);
        record(pausing && ++pauses > 15 ? { ...fact, turn: { ...fact.turn, end: DONE } } : fact);
      }
    } else {
      expect(awaitedApproval(state.journey), "nothing is due, so a person must be").toBeDefined();
      record(pick([{ type: "approved" }, { type: "rejected", why: "no" }]));
    }
  }
  return { journey: state.journey, log };
}

function expectEndWithinLimits(journey, line) {
  expect(journey.visits.filter(({ verdict, unsaved }) => !verdict || unsaved)).toEqual([]);
  for (const { name, maxVisits } of line.filter((step) => step.maxVisits !== null)) {
    expect(
      new Set(journey.visits.filter(({ step }) => step === name).map(({ round }) => round)).size,
    ).toBeLessThanOrEqual(maxVisits);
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

/** Replaying needs no configuration. */
function expectSameReplay(journey, log) {
  const history = new History();
  for (const event of log) history.apply(JSON.parse(JSON.stringify(event)));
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
test("any valid line ends within its limits with all work saved, replays the same, and is reviewed independently", () => {
  const phases = new Set();
  const anyChoices = fc.array(fc.nat(10_000), { minLength: 1, maxLength: 60, size: "max" });
  const holds = (given, choices) => {
    const { journey, log } = travel(given, choices);
    phases.add(journey.phase);
    expectEndWithinLimits(journey, given.line);
    expectSameReplay(journey, log);
    expectIndependentReviews(journey);
  };
  fc.assert(fc.property(rules, anyChoices, holds), { seed: 20_261_225, numRuns: 1000 });
  expect([...phases].toSorted()).toEqual(["landed", "parked"]);
});
