import { expect, test } from "vitest";
import { JobSlots } from "../../src/core/schedule/job-slots.ts";
import { EVERY_TASK } from "../../src/core/schedule/schedule.ts";
import { openStatus } from "../../src/core/status.ts";

/** Open tasks from `{ id: title }`. */
const listing = (tasks) =>
  Object.entries<string>(tasks).map(([id, title]) =>
    openStatus({ id, title, description: "", source: "backlog" }),
  );
const started = ({ start }) => start.map(({ task }) => task.title);
const landed = (id, title) => ({
  task: { id, title },
  phase: "landed",
  visits: [],
  held: null,
  parking: null,
});

test("a task that is renamed while in hand holds new tasks back until it ends", () => {
  const roster = new JobSlots(3, EVERY_TASK, new Set());
  expect(started(roster.take(listing({ a: "Login" })))).toEqual(["Login"]);

  const renamed = listing({ b: "Sign in" });
  expect(roster.take(renamed)).toMatchObject({ start: [], unlisted: [{ title: "Login" }] });
  roster.release(landed("a", "Login"));
  expect(started(roster.take(renamed))).toEqual(["Sign in"]);
});

test("an id that now names another task is worked again, and both count among --max-tasks", () => {
  const roster = new JobSlots(3, { ...EVERY_TASK, maxTasks: 2 }, new Set());
  roster.take(listing({ 1: "Login" }));
  roster.release(landed("1", "Login"));
  expect(started(roster.take(listing({ 1: "Logout", 2: "Search" })))).toEqual(["Logout"]);
});

test("there is no room while every job is busy, or while a task waits out a usage limit", () => {
  const roster = new JobSlots(2, EVERY_TASK, new Set());
  roster.take(listing({ a: "Login" }));
  const doing = (kind) => () => ({ due: null, visits: [{ due: { kind } }] });
  expect(roster.hasRoom(doing("turn"))).toBe(true);
  expect(roster.hasRoom(doing("sleep"))).toBe(false);
  roster.take(listing({ a: "Login", b: "Logout", c: "Search" }));
  expect(roster.hasRoom(doing("turn"))).toBe(false);
});

test("a task whose title is corrected while in hand, or edited on a tracker, is the same task", () => {
  for (const [title, reusesIds] of [
    ["Login page", true],
    ["Sign in", false],
  ] as const) {
    const roster = new JobSlots(3, EVERY_TASK, new Set(), { reusesIds });
    roster.take(listing({ a: "Lgoin page" }));
    const taken = roster.take(listing({ a: title, b: "Search" }));
    expect([started(taken), taken.unlisted]).toEqual([["Search"], []]);
  }
});
