// What needs no server: what a task does next, what a worker does at once, and when a red base is fixed.
import { expect, test } from "vitest";
import { advance } from "../../src/core/journey/advance.ts";
import { dispatch } from "../../src/fleet/core/dispatch.ts";
import { endingOf } from "../../src/fleet/core/ending.ts";
import { begunBranches, obsoleteRefs } from "../../src/fleet/core/refs.ts";
import { repairFor } from "../../src/fleet/core/repair.ts";
import { newRunState } from "../../src/fleet/core/run-state.ts";
import { INITIAL_TASK_STATE, nextMove } from "../../src/fleet/core/task-state.ts";
import { applyTaskUpdate, applyWorkerStatus } from "../../src/fleet/core/updates.ts";
import { ActivityScheduler } from "../../src/fleet/worker/scheduler.ts";
import { parseConfig } from "../../src/project/config/config.ts";
import { PACKAGE } from "../support/scratch.ts";

const STEPS = "{ race: { approaches: [A, { prompt: B, agent: codex }] }, land: {} }";
const { line } = parseConfig(`test: none\nagent: claude\nsteps: ${STEPS}`, PACKAGE);
const terms = { run: "r", fleet: "f", patienceSeconds: 1, budget: null, rules: { line, abilities: {} } };
const taskNamed = (id) => ({ id, title: id, description: "", source: "backlog" });

/** Both approaches have a survey due. */
const racing = [
  { type: "task-started", journey: "j", definition: taskNamed("a") },
  { type: "prepared", work: { base: "b", commit: "b", tree: "t", files: [] } },
].reduce(
  (journey, fact) => advance(terms.rules, journey, { ...fact, task: "a", at: "2026-01-01" }).journey,
  undefined,
);

test("approaches go side by side on their worker, and the task moves for another agent only once that is idle", () => {
  const [first, second] = racing.visits.map(({ due }) => due);
  const on = (agents) => ({ ...INITIAL_TASK_STATE, holder: { worker: "x", agents, allowance: null } });
  expect(nextMove(terms, on([]), racing, [first])).toMatchObject({ kind: "act", action: second });
  expect(nextMove(terms, on(["codex"]), racing, [])).toMatchObject({ kind: "act", action: second });
  expect(nextMove(terms, on(["codex"]), racing, [second])).toBeUndefined();
  expect(nextMove(terms, on(["other"]), racing, [])).toMatchObject({ kind: "ask", ask: { agent: "claude" } });
  expect(nextMove(terms, INITIAL_TASK_STATE, racing, [first])).toBeUndefined();
});

test("under a budget, a turn joins its rivals only while some of the allowance is left", () => {
  const turns = racing.visits.map(({ number }) => ({ kind: "turn", visit: number, start: { how: "new" } }));
  const journey = {
    ...racing,
    visits: racing.visits.map((visit, index) => ({ ...visit, due: turns[index] })),
  };
  const next = (allowance, underWay) =>
    nextMove(
      terms,
      { ...INITIAL_TASK_STATE, holder: { worker: "x", agents: [], allowance } },
      journey,
      underWay,
    )?.kind;
  expect([next(1, []), next(1, [turns[0]]), next(0, [turns[0]])]).toEqual(["ask", "act", undefined]);
});

test("a parked race's branches stay on the remote only if no approach won", () => {
  const parked = { ...racing, phase: "parked" };
  expect(obsoleteRefs(line, parked)).toEqual(["refs/lineage/queued/a"]);
  expect(obsoleteRefs(line, { ...parked, winners: [2] })).toEqual([
    "refs/lineage/queued/a",
    "refs/heads/lineage/a--1",
    "refs/heads/lineage/a--2",
  ]);
});

test("a local run hands over the branches of a race until one approach has won", () => {
  const branches = (winners) => begunBranches({ ...racing, winners }).map(({ branch }) => branch);
  expect([branches([]), branches([1])]).toEqual([
    ["lineage/a", "lineage/a--1", "lineage/a--2"],
    ["lineage/a"],
  ]);
});

test("a cancelled errand leaves its rival's commands going, and a new claim stops both before it begins", async () => {
  const log = [];
  let shared;
  const scheduler = new ActivityScheduler(new AbortController().signal, (signal) => (shared = signal));
  const until = (name) => (signal) =>
    new Promise((resolve) => signal.addEventListener("abort", () => resolve(log.push(name))));
  const [brake, never] = [new AbortController(), new AbortController().signal];
  const turn = scheduler.runInGroup("a", brake.signal, until("turn"));
  void scheduler.runInGroup("a", never, until("gate"));
  await new Promise((resolve) => setImmediate(resolve));
  const commands = shared;
  brake.abort();
  await turn;
  expect([log, commands.aborted]).toEqual([["turn"], false]);
  await scheduler.runExclusive(never, async () => log.push("claim"));
  expect([log, commands.aborted, shared.aborted]).toEqual([["turn", "gate", "claim"], true, false]);
});

const RED = { commit: "1234567890", cause: "it fails", output: "", advice: "", repairable: true };

function repairing(ids, workers) {
  const tickets = ids.map((id) => ({ task: taskNamed(id), state: "open", mark: "", heard: [] }));
  const runState = {
    ...newRunState(terms, { only: null, maxTasks: null }, tickets),
    repair: repairFor([], true),
  };
  const say = (name, state) => {
    const redBase = state === "unfit" ? RED : undefined;
    applyWorkerStatus(runState, { run: "r", boot: "1", name, owners: [], agents: [], state, redBase }, 0);
  };
  for (const [name, state] of Object.entries(workers)) say(name, state);
  const started = () => dispatch(runState, 0).map(({ ticket }) => ticket.task.id);
  const end = (phase) => {
    const [{ id: hand, task }] = runState.hands;
    applyTaskUpdate(runState, {
      hand,
      after: "",
      events: [],
      end: { phase, task, held: null, parking: null },
    });
    return started();
  };
  return { board: runState, say, started, end };
}

test("a base is fixed first, and alone, only when every worker has found it red", () => {
  expect(repairing(["a", "b"], { x: "unfit", y: "ready" }).started()).toEqual(["a"]);
  const { say, started, end } = repairing(["a", "b"], { x: "unfit", y: "checking" });
  expect(started()).toEqual([]);
  say("y", "unfit");
  expect(started()).toEqual(["repair-1234567"]);
  say("y", "unfit");
  expect(end("landed")).toEqual(["a", "b"]);
});

test("--repair has the base tested with no other task, and a repair that parks ends the run red", () => {
  const { board: runState, say, started, end } = repairing([], {});
  expect([started(), endingOf(runState, 0)]).toEqual([[], undefined]);
  say("x", "unfit");
  expect([started(), end("parked")]).toEqual([["repair-1234567"], []]);
  expect(endingOf(runState, 0).redBase).toEqual(RED);

  const green = repairing([], { x: "ready" });
  expect([green.started(), endingOf(green.board, 0)]).toEqual([[], { taken: [], interrupted: false }]);
});

test.each([
  ["grants what is left of a cap in tokens", { input: 40 }, { kind: "grant", tokenAllowance: 60 }],
  [
    "brakes at that cap",
    { input: 100 },
    { brake: { level: "spent", reason: expect.stringContaining("100 tokens") } },
  ],
  [
    "brakes at a turn that it cannot count",
    { uncounted: "No price." },
    { brake: { level: "spent", reason: "No price." } },
  ],
])("a fleet %s", (_, { input = 0, uncounted }, order) => {
  const ticket = { task: taskNamed("a"), state: "open", mark: "", heard: [] };
  const runState = newRunState({ ...terms, budgetTokens: 100 }, { only: null, maxTasks: null }, [ticket]);
  applyWorkerStatus(runState, { run: "r", name: "x", boot: "b", owners: [], agents: [], state: "ready" }, 0);
  const [{ hand }] = dispatch(runState, 0);
  const turn = { usage: { input, cache_write: 0, cache_read: 0, output: 0, usd: null }, uncounted };
  const ask = { agent: null, home: null, lands: false, paid: true, silent: null };
  applyTaskUpdate(runState, { hand, after: "", events: [{ type: "turn-ended", visit: 1, turn }], ask });
  expect(dispatch(runState, 0)).toMatchObject([order]);
});
