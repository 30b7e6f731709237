import fc from "fast-check";
import { expect, test } from "vitest";
import { tasksIn, withTick } from "../../src/backlog/backlog.ts";
import { withoutTick } from "../../src/backlog/untick.ts";

const quoted = JSON.stringify;
const box = (done) => (done ? "[x]" : "[ ]");
const json = (value, { indent }) => JSON.stringify(value, null, indent);

/** Each writes a whole file. What a tick should leave is that file written again, with the task done. */
const FAMILIES = {
  checklist: (tasks, { bullet, indent }) =>
    `# Plan\n\n${tasks.map(({ title, done }) => `${bullet} ${box(done)} ${title}\n${indent}- [ ] step\n<!-- ${box(false)} -->\n`).join("")}`,
  "Spec Kit": (tasks, { bullet }) =>
    `# Tasks: X\n\n${tasks.map(({ n, title, done }) => `${bullet} ${box(done)} T00${n} [P] ${title}\n`).join("")}\n## Checks\n- [ ] Not a task\n`,
  Kiro: (tasks, { bullet }) =>
    tasks
      .map(
        ({ n, title, done }) =>
          `${bullet} ${box(done)} ${n}. ${title}\n\n${bullet} [ ] ${n}.1 step\n  - _Requirements: 1_\n`,
      )
      .join(""),
  "feature list": (tasks, { indent, key }) =>
    `// list\n[${tasks.map(({ title, done }) => `\n${indent}{ ${quoted(key("name"))}: ${quoted(title)}, /* false */ ${quoted(key("passes"))}: "${done}", },`).join("")}\n]`,
  Ralph: (tasks, style) =>
    json(
      {
        userStories: tasks.map(({ n, title, done }) => ({
          id: `US-${n}`,
          title,
          passes: done,
          notes: '"passes": false',
        })),
      },
      style,
    ),
  "Task Master": (tasks, style) => {
    const subtasks = [{ id: 1, title: "step", status: "pending" }];
    const list = tasks.map(({ n, title, done }) => ({
      id: n,
      title,
      subtasks,
      [style.key("status")]: done ? "done" : "in-progress",
    }));
    return json({ master: { tasks: list }, other: { tasks: subtasks } }, style);
  },
  YAML: (tasks, { key }) =>
    `# plan\n${key("tasks")}:\n${tasks.map(({ title, done }) => `  - ${key("title")}: ${quoted(title)}\n    ${key("completed")}:  ${done} # false\n\n`).join("")}`,
  "YAML with no marks": (tasks) =>
    tasks
      .map(({ title, done }) => `- title: ${quoted(title)} # why\n${done ? "  completed: true\n" : ""}`)
      .join(""),
  Beads: (tasks) =>
    tasks
      .map(
        ({ n, title, done }) =>
          `${quoted({ id: `b-${n}`, title, status: done ? "closed" : "open", issue_type: "task" })}\n`,
      )
      .join(""),
};

const style = fc.record({
  bullet: fc.constantFrom("-", "*", "+", "•"),
  indent: fc.constantFrom("  ", "    ", "\t"),
  key: fc.constantFrom(
    (key) => key,
    (key) => key.toUpperCase(),
  ),
  eol: fc.constantFrom("\n", "\r\n", "\r"),
  encode: fc.constantFrom(
    (text) => Buffer.from(text),
    (text) => Buffer.from(`\ufeff${text}`),
    (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
    (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  ),
});
// Few numbers and short titles, so that both repeat.
const task = fc.record({
  n: fc.integer({ min: 1, max: 6 }),
  title: fc.stringMatching(/^[aA]([a2"#:$é😀登]| a){0,2}$/u),
  done: fc.boolean(),
});

test.each(Object.entries(FAMILIES))(
  "%s, however it is saved: all is read, ids hold, and a tick or an untick changes one mark",
  (_, write) => {
    fc.assert(
      fc.property(fc.array(task, { minLength: 1, maxLength: 6 }), style, fc.nat(), (tasks, saved, pick) => {
        const file = (list) => saved.encode(write(list, saved).replaceAll("\n", saved.eol));
        const read = tasksIn(file(tasks), "backlog");
        expect(read.map(({ title, done }) => [title, done])).toEqual(
          tasks.map(({ title, done }) => [title, done]),
        );

        const ids = read.map(({ id }) => id);
        const named = (list) => list.map(({ id, title }) => `${id} ${title}`).sort();
        expect(new Set(ids).size).toBe(tasks.length);
        expect(named(tasksIn(file(tasks.toReversed()), "backlog"))).toEqual(named(read));

        const index = pick % tasks.length;
        const ticked = withTick(file(tasks), read[index]);
        expect(ticked.equals(file(tasks.with(index, { ...tasks[index], done: true })))).toBe(true);
        expect(tasksIn(ticked, "backlog").map(({ id }) => id)).toEqual(ids);

        // A copy from before the tick gives the old mark back. Without one, the task is open all the same.
        const open = file(tasks.with(index, { ...tasks[index], done: false }));
        expect(withoutTick(ticked, read[index], open).equals(open)).toBe(true);
        expect(tasksIn(withoutTick(ticked, read[index], null), "backlog")).toEqual(tasksIn(open, "backlog"));
      }),
      { seed: 6, numRuns: 60 },
    );
  },
);

test.for([
  ['[{"title":"A","passes":true,"status":"Done"}]', '[{"title":"A","passes":false,"status":"Pending"}]'],
  [
    "- {title: A, status: done}\n- {title: B, status: todo}",
    "- {title: A, status: todo}\n- {title: B, status: todo}",
  ],
  [
    '{"id":"b-1","title":"A","status":"closed","issue_type":"task"}',
    '{"id":"b-1","title":"A","status":"open","issue_type":"task"}',
  ],
  ["- {title: A, done: &both yes}\n- {title: B, done: *both}", "null"],
])("with no older copy, %s is unticked in its own words, or not at all", ([text, expected]) => {
  const bytes = Buffer.from(text);
  expect(String(withoutTick(bytes, tasksIn(bytes, "backlog")[0], null))).toBe(expected);
});
