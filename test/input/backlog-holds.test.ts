import { expect, test } from "vitest";
import { readBacklog, withTick } from "../../src/backlog/backlog.ts";

const backlog = (text) => readBacklog(Buffer.from(text), "backlog");

test.each([
  ["- [ ] A\n- [!] B\n", "[!]", /The mark is \[!\].*Write \[ \] for a task to do/],
  ['[{"name": "A"},\n{"name": "B", "status": "soonish"}]', "soonish", /"status" is "soonish".*Write "open"/],
  ['[{"name": "A"},\n{"name": "B", "passes": "maybe"}]', "maybe", /"passes" is "maybe".*true or false/],
  ["- {title: A}\n- {title: B, status: [new]}\n", "of unknown status", /"status" is not one word/],
  [
    '[{"id": 1, "name": "A"}, {"id": 2, "name": "B", "depends_on":\n[9]}]',
    "blocked by 9, which is missing",
    /Task 2 depends on "9".*on hold until you correct/,
  ],
  [
    "- [ ] AB-1: A\n- [ ] AB-2: B (depends on AB-7)",
    "blocked by AB-7, which is missing",
    /Task AB-2 depends on "AB-7"/,
  ],
])("in %j only the second task is on hold, with a note, and it still takes a tick", (text, why, note) => {
  const { tasks, notes } = backlog(text);
  expect(tasks.map(({ done, onHold }) => [done, onHold])).toEqual([
    [false, undefined],
    [false, why],
  ]);
  expect(notes).toContainEqual({ line: 2, text: expect.stringMatching(note) });
  const after = backlog(withTick(Buffer.from(text), tasks[1])).tasks;
  expect(after.map(({ done }) => done)).toEqual([false, true]);
});

test("a tracker's own status is noted once, however many tasks have it", () => {
  const statuses = ["with_legal", "open", "with_legal", "with_sales", "with_legal"];
  const { tasks, notes } = backlog(
    statuses.map((status, id) => `- {title: T${id}, status: ${status}}\n`).join(""),
  );
  expect(tasks.filter(({ onHold }) => onHold)).toHaveLength(4);
  expect(notes.map(({ line }) => line)).toEqual([1, 4]);
});

test("every missing dependency of an open task is said to hold it", () => {
  const { notes } = backlog('[{"id": 1, "name": "A", "passes": false, "needs": [8, 9]}]');
  expect(notes.map(({ text }) => /on hold/.test(text))).toEqual([true, true]);
});
