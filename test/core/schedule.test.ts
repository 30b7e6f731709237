import fc from "fast-check";
import { expect, test } from "vitest";
import { EVERY_TASK, plannedOrder, readyTasks, runEndOf } from "../../src/core/schedule/schedule.ts";
import { withWaiting } from "../../src/core/schedule/waiting.ts";

/** Statuses from `{ id: { state, ...task fields } }`. */
const board = (tasks, scope = EVERY_TASK) =>
  withWaiting(
    Object.entries<object>(tasks).map(([id, { state = "open", ...fields }]) => ({
      task: { id, title: id, description: "", source: "backlog", ...fields },
      state,
      reason: null,
    })),
    scope,
  );
const ids = (statuses) => statuses.map(({ task }) => task.id).join(" ");
const next = (tasks, scope = EVERY_TASK) => ids(readyTasks(board(tasks, scope), scope, new Set()));
const end = (tasks, scope = EVERY_TASK) => runEndOf(board(tasks, scope), scope, {});
const reasons = (tasks, scope = EVERY_TASK) => board(tasks, scope).map(({ reason }) => reason);
const only = (...named) => ({ ...EVERY_TASK, only: new Set(named) });

test("priority comes before the file's order, and a dependency before priority", () => {
  const tasks = { a: {}, b: { priority: 2 }, c: { priority: 1, dependsOn: ["a"] }, d: { priority: 2 } };
  expect(next(tasks)).toBe("b d a");
  expect(next({ ...tasks, a: { state: "running" } })).toBe("b d");
  expect(ids(plannedOrder(board(tasks), EVERY_TASK))).toBe("b d a c");
  expect(ids(plannedOrder(board(tasks), { ...EVERY_TASK, maxTasks: 1 }))).toBe("b");
});

test("a stage starts together, once the stages before it are done, unless a task is named", () => {
  const tasks = { a: { stage: 1, state: "done" }, b: { stage: 2 }, c: { stage: 2 }, d: { stage: 3 } };
  expect(next(tasks)).toBe("b c");
  const parked = { ...tasks, b: { stage: 2, state: "parked" } };
  expect(reasons(parked)).toEqual([null, null, null, "It waits for b (parked)."]);
  expect(ids(readyTasks(withWaiting(board(parked), only("d")), only("d"), new Set()))).toBe("d");
});

test("the dependants of a parked task wait, say for what, and leave the rest to run", () => {
  const tasks = { a: { dependsOn: ["b"] }, b: { dependsOn: ["c"] }, c: { state: "parked" }, d: {} };
  expect(reasons(tasks)).toEqual(["It waits for b (waiting).", "It waits for c (parked).", null, null]);
  expect([next(tasks), end(tasks)]).toEqual(["d", "parked"]);
});

test("a run is paused, not done, when what was asked for depends on what was not", () => {
  const tasks = { a: { owners: ["bo"] }, b: { owners: ["Al"], dependsOn: ["a"] } };
  for (const scope of [only("b"), { ...EVERY_TASK, owner: "@al" }]) {
    expect(reasons(tasks, scope)).toEqual([null, "It waits for a (open, and not part of this run)."]);
    expect([next(tasks, scope), end(tasks, scope)]).toEqual(["", "paused"]);
  }
});

test("an owner's task waits for another owner's earlier stage", () => {
  const tasks = {
    a: { stage: 1, owners: ["al"] },
    b: { stage: 2, owners: ["bo"] },
    c: { stage: 3, owners: ["al"] },
  };
  const scope = { ...EVERY_TASK, owner: "al" };
  expect(ids(plannedOrder(board(tasks, scope), scope))).toBe("a");
  const later = { ...tasks, a: { ...tasks.a, state: "done" } };
  expect([next(later, scope), end(later, scope)]).toEqual(["", "paused"]);
  expect(reasons(later, scope)[2]).toBe("It waits for b (open, and not part of this run).");
});

test("a task on hold is worked only by name, and holds up only its own dependants", () => {
  const tasks = { a: { onHold: "deferred", stage: 1 }, b: { stage: 2 } };
  expect([next(tasks), next(tasks, only("a"))]).toEqual(["b", "a"]);
  expect(end({ ...tasks, b: { state: "done" } })).toBe("done");
  expect(reasons({ ...tasks, b: { dependsOn: ["a"] } })).toEqual([
    'The backlog has it as "deferred".',
    "It waits for a (deferred).",
  ]);
});

test("a run takes every task that is shown as open, in the dry run's order, and never before a dependency", () => {
  const generator = fc.record({
    state: fc.constantFrom("open", "open", "open", "done", "parked"),
    priority: fc.option(fc.nat(2), { nil: undefined }),
    needs: fc.array(fc.nat(), { maxLength: 2 }),
    staged: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(generator, { maxLength: 9 }), (generated) => {
      const tasks = Object.fromEntries(
        generated.map(({ needs, staged, ...fields }, n) => [
          `t${n}`,
          {
            ...fields,
            stage: staged ? n >> 1 : undefined,
            dependsOn: n ? needs.map((k) => `t${k % n}`) : [],
          },
        ]),
      );
      const first = board(tasks);
      const taken = new Set<string>();
      for (let id = next(tasks).split(" ")[0]; id; id = next(tasks).split(" ")[0]) {
        expect(tasks[id].dependsOn.filter((need) => tasks[need].state !== "done")).toEqual([]);
        tasks[id].state = "done";
        taken.add(id);
      }
      expect([...taken].join(" ")).toBe(ids(plannedOrder(first, EVERY_TASK)));
      expect(taken).toEqual(
        new Set(first.filter(({ state }) => state === "open").map(({ task }) => task.id)),
      );
    }),
    { seed: 6, numRuns: 300 },
  );
});
