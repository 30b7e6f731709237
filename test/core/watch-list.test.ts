import { expect, test } from "vitest";
import { JobSlots } from "../../src/core/schedule/job-slots.ts";
import { EVERY_TASK } from "../../src/core/schedule/schedule.ts";
import { isWatchOver, WatchList } from "../../src/core/schedule/watch-list.ts";

function waiting(id, held = { code: "offered" }) {
  const task = { id, title: id, description: "", source: "backlog" };
  const visits = [{ offer: { url: `pull/${id}` } }];
  return {
    task,
    state: "waiting",
    journey: {
      task,
      phase: "moving",
      held: { pausesRun: false, ...held },
      visits,
      rounds: [],
      answers: [],
      steered: 0,
    },
  };
}

function takeWoken(list) {
  const ids = [...list.woken];
  list.woken.clear();
  return ids.join("");
}

test("a task is woken when its pull request is first seen, changes or closes, and at no other time", () => {
  const [list, statuses] = [new WatchList(), [waiting("a"), waiting("b")]];
  const poll = (stamps) => {
    list.notePoll(statuses);
    list.noteStamps(statuses, new Map(Object.entries(stamps).map(([id, stamp]) => [`pull/${id}`, stamp])));
    for (const { journey } of statuses) list.noteEnd(journey);
    return takeWoken(list);
  };
  expect([{ a: 1, b: 1 }, { a: 1, b: 1 }, { a: 1, b: 2 }, { b: 2 }, { b: 2 }].map(poll)).toEqual([
    "ab",
    "",
    "b",
    "a",
    "",
  ]);
  statuses[1].task = { ...statuses[1].task, title: "Reworded" };
  expect(poll({ b: 2 })).toBe("b");
});

test("held tasks are tried one a poll, ever more seldom, and first the one that pauses the run", () => {
  const [list, statuses] = [
    new WatchList(),
    [waiting("a", { code: "host" }), waiting("b", { pausesRun: true })],
  ];
  for (const { journey } of statuses) list.noteEnd(journey);
  const tries = Array.from({ length: 16 }, () => {
    list.notePoll(statuses);
    const id = takeWoken(list);
    if (id) list.noteEnd(statuses.find(({ task }) => task.id === id).journey);
    return id || ".";
  });
  expect(tries.join("")).toBe("baba..ba......ba");
});

test("no task starts beside one whose push was refused, in that run or the next, until it has got through", () => {
  const refused = waiting("a", { code: "host", pausesRun: true });
  const statuses = [refused, { task: waiting("b").task, state: "open" }];
  const slots = new JobSlots(2, EVERY_TASK, new Set());
  const take = (woken = []) =>
    slots.take(statuses, { woken: new Set(woken), onlyBegun: false }).start.map(({ task }) => task.id);
  expect(new JobSlots(2, EVERY_TASK, new Set()).take(statuses).start).toEqual([refused]);
  expect([take(), take()]).toEqual([["a"], []]);
  slots.release(refused.journey);
  expect([take(), take(["a"])]).toEqual([[], ["a"]]);
  statuses[0] = waiting("a");
  expect(take()).toEqual([]);
  slots.release(statuses[0].journey);
  expect(take()).toEqual(["b"]);
});

test("a watch ends by itself only when it was limited to some tasks, and they are done", () => {
  const statuses = [{ ...waiting("a"), state: "done" }, waiting("b")];
  const isOver = (scope, ...taken) => isWatchOver(statuses, { ...EVERY_TASK, ...scope }, new Set(taken));
  expect([isOver({ only: new Set(["a"]) }), isOver({ maxTasks: 1 }, "a")]).toEqual([true, true]);
  expect([
    isOver({ only: new Set(["b"]) }),
    isOver({ maxTasks: 1 }, "b"),
    isOver({ maxTasks: 2 }, "a"),
  ]).not.toContain(true);
  expect(isWatchOver([statuses[0]], EVERY_TASK, new Set(["a"]))).toBe(false);
});

test("a streak takes three tasks: not one that is tried three times, nor three whose pull requests were closed", () => {
  const parked = (id, visits) => ({
    ...waiting(id).journey,
    phase: "parked",
    held: null,
    visits,
    parking: { reason: "No", code: "action-failed" },
  });
  const haltAfter = (...journeys) => {
    const slots = new JobSlots(1, EVERY_TASK, new Set());
    return journeys.map((journey) => slots.release(journey)).at(-1);
  };
  const [a, b, c] = ["a", "b", "c"].map((id) => parked(id, []));
  expect(haltAfter(a, b, c)).toContain("3 tasks in a row");
  expect(haltAfter(a, a, a)).toBeUndefined();
  expect(haltAfter(a, b, waiting("d").journey, c)).toBeUndefined();
  expect(haltAfter(...["a", "b", "c"].map((id) => parked(id, [{ offer: {} }])))).toBeUndefined();
});

test("a held task is tried again after the backlog has left it out, and is woken once for an answer", () => {
  const [list, status] = [new WatchList(), waiting("a", { code: "host" })];
  const poll = (...statuses) => {
    list.notePoll(statuses);
    const id = takeWoken(list);
    if (id) list.noteEnd(status.journey);
    return id || ".";
  };
  list.noteEnd(status.journey);
  expect([poll(), poll(status), poll(status), poll(status)].join("")).toBe(".a.a");
  status.journey.answers = [{ id: "1" }];
  expect([poll(status), poll(status)].join("")).toBe("a.");
});
