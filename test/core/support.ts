// Tables of facts and rulings. A row gives a line, the facts that happen to a task on it, and what must
// follow from the last of them. Each is played through `advance`, with no process, disk or clock.
import { describe, expect, test } from "vitest";
import type { Action } from "../../src/core/actions.ts";
import type { Event, Fact, Survey } from "../../src/core/events.ts";
import { type Advance, advance } from "../../src/core/journey/advance.ts";
import type { Line } from "../../src/core/line.ts";
import { experienceOf } from "../../src/core/memory/experience.ts";
import { reportOf } from "../../src/core/report.ts";
import { bareTurn, NO_TRACE, type Turn, type TurnEnd } from "../../src/core/turn.ts";
import { NO_USAGE } from "../../src/core/usage.ts";
import { parseConfig } from "../../src/project/config/config.ts";

/** One thing that happens to a task, or several in order. */
type Happening = ((world: World) => void) | Happening[];

export interface Scene {
  /** What lineage.yaml has under `steps`, on one line. By default: build, review and land. */
  line?: string;
  facts: Happening[];
  /** What the agents cannot do with their sessions. */
  cannot?: ("resume" | "fork")[];
  /** What every survey finds. By default, nothing has changed and the journal has no figures. */
  survey?: Partial<Survey>;
}

interface Row extends Scene {
  name: string;
  /**
   * Every ruling from the last fact on, in the words of `World.describe`. A reason after a colon is
   * optional, and need only be a part of the real one.
   */
  follows?: string[];
  /** The newest choice of memory: the mode used, its source session and its reasons' codes. */
  memory?: string;
  /** The kinds of action that are due in the end. */
  due?: Action["kind"][];
  /** Fields of the last action asked for, of the last report that Lineage wrote, and of the journey. */
  action?: object;
  report?: object;
  journey?: object;
}

/** Makes a test of each row. `shared` holds what all the rows have in common. */
export function table(title: string, shared: Partial<Scene>, rows: Row[]): void {
  describe(title, () => {
    for (const row of rows) {
      test(row.name, () => {
        const world = play({ ...shared, ...row, facts: [shared.facts ?? [], row.facts] });
        const { follows } = row;
        if (follows) expect(world.rulings.map((each, n) => shorten(each, follows[n]))).toEqual(follows);
        if (row.memory) expect(describeMemory(world.newest("memory-chosen").memory)).toBe(row.memory);
        if (row.due) expect(world.state.actions.map(({ kind }) => kind)).toEqual(row.due);
        if (row.action) expect(world.newest("action-due").action).toMatchObject(row.action);
        if (row.report) expect(world.newest("visit-ended").written).toMatchObject(row.report);
        if (row.journey) expect(world.state.journey).toMatchObject(row.journey);
      });
    }
  });
}

/** Gives `expected` back if the ruling fits it, so that a failure's diff shows only the wrong lines. */
function shorten(ruling: string, expected = ""): string {
  const [head, reason = ""] = expected.split(/: (.*)/s);
  return ruling.split(": ")[0] === head && ruling.slice(head.length).includes(reason) ? expected : ruling;
}

function describeMemory({ used, source, reasons }): string {
  return `${used}${source ? ` from ${source}` : ""}: ${reasons.map(({ code }) => code).join(", ")}`;
}

export function play(scene: Scene): World {
  const world = new World(scene);
  world.record({ type: "task-started", journey: "journey", definition: world.task });
  for (const happen of [scene.facts].flat(10)) happen(world);
  world.answerRoutine();
  return world;
}

/** What a survey would learn of an agent's builds from these earlier tasks, each given by its facts. */
export function experienceAfter(
  tasks: Happening[][],
  { agent = "claude", seconds = 0, line = undefined } = {},
) {
  const journeys = tasks.map((facts) => play({ line, facts }).state.journey);
  return experienceOf(journeys, agent, "build", time(seconds));
}

const lines = new Map<string | undefined, Line>();

function loadLine(steps: string | undefined): Line {
  const text = `test: npm test\n${steps ? `steps: { ${steps} }` : ""}`;
  if (!lines.has(steps)) lines.set(steps, parseConfig(text, "/no/such/project").line);
  return lines.get(steps);
}

/** The time, so many seconds after the task started. */
export const time = (seconds: number) => new Date(Date.UTC(2030, 0, 1, 0, 0, seconds)).toISOString();

/** Stands in for the runner. Sessions are named s1, s2 and so on, in the order in which they begin. */
class World {
  task = { id: "one", title: "One", description: "", source: "backlog" as const };
  line: Line;
  state: Advance;
  events: Event[] = [];
  /** What has followed from the newest fact of the row. */
  rulings: string[] = [];
  seconds = 0;
  sessions = 0;
  /** How often the work has been edited, which names its tree. */
  edits = 0;
  directory = "/clone";
  worker: string | undefined;
  /** The approach of a race that the next facts are about. */
  approach: string | undefined;
  #scene: Scene;

  constructor(scene: Scene) {
    this.#scene = scene;
    this.line = loadLine(scene.line);
  }

  get work() {
    return { base: "base", commit: `commit${this.edits}`, tree: `tree${this.edits}`, files: ["app.js"] };
  }

  newest(type: Event["type"], visit?: number) {
    return this.events.findLast((event) => event.type === type && event.visit === (visit ?? event.visit));
  }

  record(fact: Fact): void {
    const { cannot = [] } = this.#scene;
    const able = { resume: !cannot.includes("resume"), fork: !cannot.includes("fork"), move: true };
    const rules = { line: this.line, abilities: { claude: able, codex: able } };
    const before = this.state?.journey;
    this.state = advance(rules, before, { ...fact, task: this.task.id, at: time(this.seconds) });
    this.events.push(...this.state.events);
    this.rulings.push(...this.state.events.slice(1).flatMap((event) => this.describe(event) ?? []));
    if (this.state.journey.phase === "landed" && before?.phase !== "landed") this.rulings.push("task landed");
  }

  /** Records a fact of the row. With a `kind`, the fact answers the action of that kind that is due. */
  tell(kind: Action["kind"] | null, factFor: (action) => Fact): void {
    const action = this.answerRoutine(kind);
    if (kind && !action) throw new Error(`No ${kind} is due after: ${this.rulings.join(", ")}`);
    const fact = factFor(action);
    this.rulings = [];
    this.record(fact);
  }

  /** Answers the actions that rows seldom care about, until none is left or one of `wanted` is due. */
  answerRoutine(wanted?: Action["kind"] | null): Action | undefined {
    const isWanted = ({ kind, visit }) =>
      kind === wanted && (!this.approach || this.newest("visit-started", visit).approach === this.approach);
    for (;;) {
      const found = this.state.actions.find(isWanted);
      const answer = this.state.actions.map((action) => this.#routineAnswer(action)).find(Boolean);
      if (found || !answer) return found;
      this.record(answer);
    }
  }

  #routineAnswer({ kind, visit, source, winner }): Fact | undefined {
    const { work } = this;
    const experience = experienceAfter([]);
    const nothing = { changed: [], price: null, experience, logged: false, refuted: [], reversed: [] };
    // Files have changed only in comparison with some session.
    const survey = { ...nothing, ...this.#scene.survey, ...(source ? {} : { changed: [] }) };
    return {
      prepare: { type: "prepared", work },
      survey: { type: "surveyed", visit, survey },
      save: { type: "saved", visit, work, setAside: [], takenOut: [] },
      adopt: { type: "adopted", work: this.state.journey.visits[winner - 1]?.work },
      park: { type: "parked", entry: "parked.md" },
    }[kind];
  }

  /** A ruling in a few words. Routes, surveys and the choice of memory are left out. */
  describe(event: Event): string | undefined {
    const nameOf = (visit: number) => {
      const { step, approach } = this.newest("visit-started", visit);
      return approach ? `${step}/${approach}` : step;
    };
    if (event.type === "visit-started") return `start ${nameOf(event.visit)}`;
    if (event.type === "visit-ended")
      return `${nameOf(event.visit)} ${event.verdict.kind}: ${event.verdict.reason ?? ""}`;
    if (event.type === "handed-over") return `hand over to ${event.assignee.agent}: ${event.why}`;
    if (event.type === "paused") return `pause the run: ${event.reason}`;
    if (event.type !== "action-due" || event.action.kind === "survey") return undefined;
    const { action } = event;
    switch (action.kind) {
      case "turn": {
        const { how, session } = action.start;
        const where = { new: "a new session", resume: session, fork: `a fork of ${session}` }[how];
        return `${action.purpose} in ${where}`;
      }
      case "sleep":
        return `sleep ${(Date.parse(action.until) - Date.parse(event.at)) / 1000}s: ${action.why}`;
      case "adopt":
        return `adopt ${nameOf(action.winner)}`;
      case "park":
        return `park, to retry at ${action.retry.to}: ${action.reason}`;
      default:
        return action.kind;
    }
  }
}

export const times = (count: number, ...facts: Happening[]): Happening => Array(count).fill(facts);

/** Changes the world between two facts. */
const meanwhile = (change: (world: World) => unknown) => (world: World) => {
  world.answerRoutine();
  change(world);
};
export const later = (seconds: number) => meanwhile((world) => (world.seconds += seconds));
export const lineBecomes = (steps: string) => meanwhile((world) => (world.line = loadLine(steps)));
export const onWorker = (name: string | undefined) => meanwhile((world) => (world.worker = name));

/** Facts about one approach of a race. */
export const approach = (name: string, ...facts: Happening[]): Happening => [
  (world) => void (world.approach = name),
  facts,
  (world) => void (world.approach = undefined),
];

// What an agent does

/** The agent starts its turn. A row needs this only to put another fact before the turn's end. */
export const turnStarts = (world: World) =>
  world.tell("turn", ({ visit, start }) => ({
    type: "turn-started",
    visit,
    session: start.how === "resume" ? start.session : `s${++world.sessions}`,
    directory: world.directory,
    machine: world.worker,
    answers: world.state.journey.answers.length,
  }));

type Figures = Partial<Turn> & { edits?: boolean };

/** The turn ends. Unless `figures` differ, it made one request, took no time, and edited if it could. */
export const turnEnds =
  (end: TurnEnd, { edits = true, ...figures }: Figures = {}) =>
  (world: World) =>
    world.tell("turn", ({ visit }) => {
      const turn = { ...bareTurn(end), requests: 1, ...figures };
      const readOnly = ["plan", "review"].includes(world.newest("visit-started", visit).kind);
      if (edits && !readOnly && turn.requests > 0) world.edits++;
      world.seconds += turn.seconds;
      // The runner commits the work of a paused turn as the turn ends.
      const saved = !readOnly && ["interrupted", "limited", "locked-out"].includes(end.kind);
      return { type: "turn-ended", visit, turn, work: saved ? world.work : undefined };
    });

export const turn = (end: TurnEnd, figures?: Figures): Happening => [turnStarts, turnEnds(end, figures)];
export const report = (fields = {}) => reportOf({ outcome: "done", state: "Did it.", ...fields });
export const reports = (fields: object, figures?: Figures) =>
  turn({ kind: "reported", report: report(fields) }, figures);

export const done = reports({});
export const doneWith = (figures: Figures) => reports({}, figures);
export const partial = reports({ outcome: "partial", why_stopped: "Half is left" });
export const blocked = reports({ outcome: "blocked", why_stopped: "There is no key" });
export const failed = reports({ outcome: "failed", why_stopped: "It cannot be done" });
export const finds = (severity: string, text = "It is wrong") => reports({ findings: [{ severity, text }] });
export const noReport = turn({ kind: "no-report", problem: "It wrote no report" });
export const crashes = (figures?: Figures) => turn({ kind: "crashed", cause: "Exit code 9" }, figures);
export const overBudget = (limit: string) => turn({ kind: "over-budget", limit });
export const interrupted = turn({ kind: "interrupted" });
export const sessionLost = (why?: string) => turn({ kind: "session-lost", why }, { requests: 0 });

/** A usage limit, which by default refuses the first request. `reset` is in seconds from the task's start. */
export const limited = (reset?: number, figures: Figures = { requests: 0 }) =>
  turn({ kind: "limited", detail: "Out of quota", until: reset === undefined ? null : time(reset) }, figures);

export const costing = (usd: number | null, tokens = {}) => ({ usage: { ...NO_USAGE, usd, ...tokens } });
export const traced = (trace: object) => ({ trace: { ...NO_TRACE, ...trace } });

// What the runner finds

export const checkOf = (result: string, fields = {}) => {
  const exitCode = result === "failed" ? 1 : 0;
  return {
    command: "npm test",
    commit: "commit",
    result,
    exitCode,
    at: time(0),
    seconds: 1,
    output: "",
    ...fields,
  };
};

export const gate =
  ({ files = ["app.js"], ...fields }) =>
  (world: World) =>
    world.tell("gate", ({ visit }) => {
      const work = { ...world.work, files };
      const nothing = { checks: [], closed: [], excuses: [], takenOut: [], ignored: [], setAside: [] };
      return {
        type: "gated",
        visit,
        gate: { problems: [], work, fingerprint: work.tree, ...nothing, ...fields },
      };
    });
export const green = gate({});
export const redWith = (text: string) => gate({ problems: [{ rule: "tests", text, output: "1 failing" }] });
export const red = redWith("The tests failed.");
/** A building visit that passes. */
export const built = [done, green];

export const checked = (result: string, fields?: object) => (world: World) =>
  world.tell("check", ({ visit, command }) => ({
    type: "checked",
    visit,
    check: checkOf(result, { command, ...fields }),
  }));

export const scored =
  (output: string, result = "passed") =>
  (world: World) =>
    world.tell("score", ({ visit, command }) => ({
      type: "scored",
      visit,
      check: checkOf(result, { command, output }),
    }));

/** Any other fact about the visit whose action of this kind is due. */
export const during = (kind: Action["kind"], fact: object) => (world: World) =>
  world.tell(kind, ({ visit }) => ({ visit, ...fact }));

const landing = (fields: object) => (world: World) =>
  during("land", { type: "landing-tried", landing: { work: world.work, ...fields } })(world);
export const landed = landing({ kind: "landed", commit: "landed", entry: "landed.md", check: null });
export const proposed = landing({ kind: "proposed", commit: "proposed", entry: "landed.md", check: null });
export const overtaken = landing({ kind: "overtaken" });
export const calledOff = landing({ kind: "called-off" });
export const conflicts = landing({ kind: "conflict", conflicts: ["app.js"] });
export const redOnBase = landing({ kind: "red", cause: "`npm test` failed", output: "1 failing" });

export const breaks = (kind: Action["kind"]) => during(kind, { type: "broke", reason: "git failed" });
export const cacheWarmed = during("turn", { type: "cache-warmed" });
export const slept = (world: World) =>
  world.tell("sleep", ({ visit, until }) => {
    world.seconds = (Date.parse(until) - Date.parse(time(0))) / 1000;
    return { type: "slept", visit };
  });

// What people and later runs do

export const happens = (fact: Fact) => (world: World) => world.tell(null, () => fact);
export const approved = happens({ type: "approved" });
export const rejected = happens({ type: "rejected", why: "Wrong colour" });
export const retried = happens({ type: "retried" });
export const answered = (text = "Use Adyen", id = text) => happens({ type: "answered", id, text });
export const taken = happens({ type: "taken", folder: "/work" });
export const submitted = happens({ type: "submitted", report: report(), people: ["A <a@example.com>"] });
export const workerLost = (machine: string) => happens({ type: "stranded", machine });

/** A run takes the task up again, with these fields changed in the backlog. */
export const resumedWith =
  (fields: object, when: Action["kind"] | null = null) =>
  (world: World) => {
    world.task = { ...world.task, ...fields };
    world.tell(when, () => ({ type: "task-resumed", definition: world.task }));
  };
export const resumed = resumedWith({});
export const reworded = resumedWith({ title: "Another" });
