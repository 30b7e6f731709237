import { describe, expect, onTestFinished, test, vi } from "vitest";
import { readBacklog, tasksIn, withTasks, withTick } from "../../src/backlog/backlog.ts";

const backlog = (text) => readBacklog(Buffer.from(text), "backlog");
const read = (text) => backlog(text).tasks;
const column = (text, field) => read(text).map((task) => task[field]);
const ticked = (text, index = 0) => String(withTick(Buffer.from(text), read(text)[index]));
const lines = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
const issue = (id, fields = {}, edges = {}) => ({
  id,
  title: `Do ${id}`,
  status: "open",
  issue_type: "task",
  dependencies: Object.entries(edges).map(([to, type]) => ({ issue_id: id, depends_on_id: to, type })),
  ...fields,
});

const SPEC_KIT = `# Tasks: Notes

## Phase 1: Setup

**Goal**: a server that starts

- [X] T001 Make the folders
- [ ] T002 [P] Add the linter
- [ ] **T003** [P] [US1] Add the model

## Phase 2: Story

- [ ] T004 [P] Add the service (depends on T002-T003)
- [ ] T005 Add the route

## Validation

- [P] tasks are in different files
- [ ] Every entity has a model
`;

const KIRO = `# Implementation Plan

- [x] 1. Storage
- [ ] 1.1 Left open
- [-] 2. Service
  - _Requirements: 2.1_

- [ ] 2.1 Create notes
  - with a title

  - [ ]* 2.2 Property tests
- [ ]* 3. Polish
`;

test("Spec Kit: numbered boxes are tasks, and only neighbours marked [P] share a stage", () => {
  const { format, tasks, leftOut } = backlog(SPEC_KIT);
  expect(format).toBe("Spec Kit");
  expect(tasks.map(({ id, stage }) => `${id}@${stage}`)).toEqual([
    "T001@1",
    "T002@2",
    "T003@2",
    "T004@3",
    "T005@4",
  ]);
  expect(tasks[2]).toMatchObject({
    title: "[US1] Add the model",
    description: "Listed under: Phase 1: Setup\n\n**Goal**: a server that starts",
  });
  expect(tasks[3].dependsOn).toEqual(["T002", "T003"]);
  expect(leftOut).toMatchObject([{ line: 19, why: expect.stringContaining("no task number") }]);
});

test("order binds nobody in a list that is only numbered, or where a task depends on a later one", () => {
  expect(column("- [ ] T001 A\n- [ ] T002 B\n", "stage")).toEqual([undefined, undefined]);
  expect(column("- [ ] 1. A\n- [ ] 2. B\n", "stage")).toEqual([undefined, undefined]);
  const { tasks, notes } = backlog(SPEC_KIT.replace("the linter", "the linter (depends on T005)"));
  expect(tasks.filter(({ stage }) => stage !== undefined)).toEqual([]);
  expect(notes).toMatchObject([{ line: 8, text: expect.stringContaining("comes later") }]);
});

test("Kiro: sub-items describe their task, indented or not, and an open one under a tick is noted", () => {
  const { format, tasks, notes } = backlog(KIRO);
  expect([format, ...tasks.map(({ id, done, stage }) => `${id} ${done} ${stage}`)]).toEqual([
    "Kiro",
    "1 true 1",
    "2 false 2",
    "3 false 3",
  ]);
  expect(tasks[1].description).toMatch(
    /Requirements: 2.1[^]*Create notes\n {2}- with a title[^]*Property tests/,
  );
  expect(notes).toMatchObject([{ line: 4, text: expect.stringContaining("1.1 is open") }]);
  expect(ticked(KIRO, 2)).toBe(KIRO.replace("[ ]* 3.", "[x]* 3."));
});

test("a checklist gives owners, priorities and dependencies where it states them", () => {
  const text = `- [ ] Log in @ana #ui
- [ ] Upgrade @types/node
  - Owner: Bo
  - Priority: high
  - Depends on: "Log in @ana #ui"
- [ ] Tidy, which depends on the weather
- [ ] ~~Old idea~~ no longer
`;
  expect(read(text)).toMatchObject([
    { owners: ["ana"] },
    { owners: ["Bo"], priority: 1, dependsOn: [read(text)[0].id] },
    { owners: undefined, dependsOn: undefined },
    { onHold: "struck out" },
  ]);
});

test.each([
  ["front matter", "---\ntitle: Plan\ntasks:\n  - name: x\n---\n- [ ] A\n"],
  ["a label", "Tasks:\n- [ ] A\n  - description: text\n"],
  ["a fence left open in a list", "- [x] Z\n  ```\n  - [ ] code\n- [ ] A\n"],
  ["indented code", "- [x] Z\n\nLike this:\n\n    - [ ] code\n\n- [ ] A\n"],
  ["a quote", "> - [ ] A\n>   - [ ] step\n"],
  ["no bullets", "[ ] A\n[x] Z\n"],
  ["a label after the box", "- [ ] A\n**File**: a.ts\n"],
])("Markdown with %s has the one open task", (_, text) =>
  expect(read(text).flatMap(({ title, done }) => (done ? [] : [title]))).toEqual(["A"]),
);

test("what looks like a task and is not read as one is named", () => {
  const text = "- [ ] A\n- [WIP] B\n- [T003 [P] C\n- [a link](url) D\n\n## [ ] E\n";
  expect(backlog(text).leftOut.map(({ line }) => line)).toEqual([2, 3, 6]);
});

test("a plan whose boxes are all numbered 1.1 has ids, and is worked in order", () => {
  const text =
    "## 1. Base\n- [ ] 1.1 (P) A\n- [ ] 1.2 (P) B\n## 2. Top\n- [ ] 2.1 C\n  - _Depends: 1.1, 1.2_\n";
  expect(read(text)).toMatchObject([
    { id: "1.1", stage: 1 },
    { id: "1.2", stage: 1 },
    { id: "2.1", stage: 2, title: "C", dependsOn: ["1.1", "1.2"] },
  ]);
  expect(backlog("- [ ] 1.5 GB is the limit\n- [ ] B\n").format).toBe("Markdown checklist");
  expect(column(`${KIRO}- [ ] 3a. Put in later\n`, "id").at(-1)).toBe("3a");
});

test("a sentence that only sounds like a dependency is none", () => {
  const list =
    "- [ ] TASK-B01: Hash, which depends on SHA-256\n- [ ] US-2 - Sign, which depends on task-b01\n";
  expect(read(list)).toMatchObject([
    { id: "TASK-B01", dependsOn: [] },
    { id: "US-2", dependsOn: ["TASK-B01"] },
  ]);
  expect(backlog(list).notes).toMatchObject([{ line: 1, text: expect.stringContaining("SHA-256") }]);
  const plan = `${KIRO}- [ ] 4. Price, which depends on 12 factors\n- [ ] 5. Bill (depends on 2 and 3)\n`;
  expect(column(plan, "dependsOn").slice(3)).toEqual([undefined, ["2", "3"]]);
});

test("a bold line or a bullet without a box heads the boxes under it, and no others", () => {
  const text = `- Server
  - Auth
    - [ ] A
  - [ ] B
- [ ] C

**Client:**

- [ ] D
- [ ] E

**Files:**
- a.ts
- [ ] F
`;
  expect(column(text, "description")).toEqual(
    ["Server > Auth", "Server", "", "Client", "Client", ""].map((path) => path && `Listed under: ${path}`),
  );
});

test("a box or a mark that will not be acted on is named", () => {
  expect(backlog("- [x] A\n  - [ ] B\n\n| C | [ ] |\n")).toMatchObject({
    notes: [{ line: 2 }],
    leftOut: [{ line: 4 }],
  });
  expect(backlog('[{"name": "A", "status": "new",\n"passes": "maybe"}]').notes).toMatchObject([{ line: 2 }]);
});

test("a flag puts a task on hold, and so does what Beads would not offer as ready", () => {
  const flagged = [{ skip: true }, { blocked: false }].map((flag) => ({ name: "A", passes: false, ...flag }));
  expect(column(JSON.stringify(flagged), "onHold")).toEqual(["skip", undefined]);
  const text = lines(
    issue("a", { issue_type: "gate" }),
    issue("b", { is_template: true }),
    issue("c", { defer_until: "2999-01-01T00:00:00Z" }),
    issue("d", { defer_until: "2020-01-01T00:00:00Z" }, { a: "blocks" }),
  );
  expect(column(text, "onHold")).toEqual(["gate", "template", "deferred until 2999-01-01", undefined]);
  expect(column(text, "dependsOn")[3]).toEqual(["a"]);
});

test("Task Master: one tag is read, and subtasks describe their task", () => {
  const subtasks = [{ id: 1, title: "Form", status: "pending", details: "Two fields" }];
  const tasks = [
    { id: 1, title: "A", status: "done", priority: "low", subtasks },
    { id: 2, title: "B", status: "In-Progress", dependencies: ["1.1"], testStrategy: "Click it", subtasks },
    { id: 3, title: "C", status: "cancelled", priority: "HIGH", dependencies: [2, "1"] },
  ];
  const found = backlog(JSON.stringify({ spike: { tasks }, master: { tasks } }));
  expect(found.format).toBe('Task Master, tag "master"');
  expect(found.leftOut).toMatchObject([{ text: '"spike", with 3 items' }]);
  expect(found.tasks).toMatchObject([
    { id: "1", done: true, priority: 3 },
    {
      dependsOn: ["1"],
      priority: 2,
      description: "testStrategy: Click it\n\nsubtasks:\n- 1. Form (pending)\n  - details: Two fields",
    },
    { done: false, onHold: "cancelled", priority: 1, dependsOn: ["2", "1"] },
  ]);
  expect(read(JSON.stringify({ tasks })).map((task) => ({ ...task, readAs: "master" }))).toEqual(found.tasks);
});

test("Beads: a deferred issue comes due while its file stays the same", () => {
  const text = lines(issue("late", { defer_until: "2030-01-02T00:00:00Z" }));
  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime("2030-01-01");
  expect(read(text)[0].onHold).toBe("deferred until 2030-01-02");
  vi.setSystemTime("2030-01-03");
  expect(read(text)[0].onHold).toBeUndefined();
});

test("Beads: only blocking edges hold a task up, an epic comes after its children, and a tombstone is left out", () => {
  const text = lines(
    issue("epic", { issue_type: "epic" }, { base: "blocks", kid: "blocks" }),
    issue("kid", { owner: "a@example.com", assignee: "Ana" }, { epic: "parent-child", gone: "blocks" }),
    issue("gone", { status: "tombstone" }),
    issue("base", {}, { kid: "discovered-from", "external:x:y": "blocks" }),
    { _type: "memory", key: "k", value: "v" },
  );
  const { format, tasks, leftOut } = backlog(text);
  expect([format, leftOut.map(({ line }) => line)]).toEqual(["Beads", [3, 5]]);
  expect(tasks).toMatchObject([
    { dependsOn: ["base", "kid"] },
    {
      dependsOn: ["base"],
      owners: ["a@example.com", "Ana"],
      description: "issue_type: task\n\nListed under: Do epic\n\nissue_type: epic",
    },
    { dependsOn: [] },
  ]);
  expect(ticked(lines(issue("one")))).toBe(lines(issue("one", { status: "closed" })));
});

test("YAML: ids are as written, a description may hold boxes, and a parallel group is a stage", () => {
  const text = `# Plan\ntasks:
  - {id: 1.10, title: A, parallel_group: 1}
  - id: 1.1
    title: B
      wrapped
    description: |
      - [ ] a step
    parallel_group: 1
  - {title: C, depends_on: [B wrapped]}
`;
  expect(read(text)).toMatchObject([
    { id: "1.10", stage: 1 },
    { id: "1.1", stage: 1, title: "B wrapped", description: "- [ ] a step" },
    { stage: 2, dependsOn: ["1.1"] },
  ]);
});

test.each([
  [
    '{"phases": [{"name": "P", "status": "done", "tasks": [{"name": "A", "done": false}]}]}',
    "Listed under: P",
  ],
  ['{"features": [{"category": "P", "items": [{"name": "A", "passes": false}]}]}', "Listed under: P"],
  ['{"features": {"P": [{"name": "A", "passes": false}]}}', "Listed under: P"],
  ['{"features": {"F1": {"name": "A", "passes": false}}}', ""],
  [
    '{"description": "P", "userStories": [{"title": "A", "tasks": [{"name": "s", "done": true}], "passes": false}]}',
    "tasks:\n- s\n  - done: true\n\nPart of: P",
  ],
  ['{"prd": {"work": [{"Title": "A", "STATUS": "To Do"}]}}', "Listed under: work"],
])("the task in %s is found", (text, description) =>
  expect(read(text)).toMatchObject([{ title: "A", done: false, description }]),
);

test.each([
  ['[{"name": "A", "status": "TODO"}]', '[{"name": "A", "status": "DONE"}]'],
  ['[{"name": "A", "state": "failing"}]', '[{"name": "A", "state": "passing"}]'],
  [
    '[{"name":"A"},{"name":"B","status":"Completed"}]',
    '[{"name":"A","status":"Completed"},{"name":"B","status":"Completed"}]',
  ],
  ['[{\r\n\t"name": "A", // why\r\n}]', '[{\r\n\t"name": "A",\r\n\t"passes": true, // why\r\n}]'],
  [
    '[{"name": "A", "status": "new", "passes": "False"}]',
    '[{"name": "A", "status": "new", "passes": "True"}]',
  ],
  [
    "tasks:\n- title: A # why\n\n# next\n- title: B",
    "tasks:\n- title: A # why\n  completed: true\n\n# next\n- title: B",
  ],
  [
    "- title: A\n  steps:\n    - |\n      s\n- title: B\n",
    "- title: A\n  steps:\n    - |\n      s\n  completed: true\n- title: B\n",
  ],
  ["- title: A\n  done: # why\n", "- title: A\n  done: true # why\n"],
  ["- title: A\n  done: 'no'\n", "- title: A\n  done: 'yes'\n"],
  [
    "new: &new {status: todo}\ntasks:\n  - <<: *new\n    title: A\n",
    "new: &new {status: todo}\ntasks:\n  - <<: *new\n    title: A\n    status: done\n",
  ],
])("a tick of %j is in the file's own words and layout", (before, after) => {
  expect(ticked(before)).toBe(after);
  expect(read(after)[0].done).toBe(true);
});

test.each([
  ['[{"id": 1, "name": "A", "depends_on":\n[1]}]', /backlog:2: .*cycle.*1 → 1\./],
  ["- {title: A b, needs: [C d]}\n- {title: C d, needs: [A b]}", /backlog:1: .*cycle.*"A b" → "C d" → "A b"/],
  [
    lines(issue("a"), issue("b", {}, { c: "blocks" }), issue("c", {}, { b: "blocks" })),
    /backlog:2: .*b → c → b/,
  ],
  [`${lines(issue("a"))}<<<<<<< HEAD\n`, /backlog:2: This is not valid JSON/],
  ["tasks:\n  - title: A: B\n", /backlog:2: This is not valid YAML/],
  ["tasks:\n  - {title: A, done: &no false}\n  - {title: B, done: *no}\n", /backlog:2: .*YAML anchor/],
  ["```\n- [ ] A\n", /backlog:2: .*it is in a code block/],
  [`{"tasks":${"[".repeat(101)}`, /nested too deeply/],
])("%j is refused with its line", (text, message) => expect(() => read(text)).toThrow(message));

test("a broken dependency of a finished task is only noted, and another task's fault does not stop a tick", () => {
  const text =
    '[{"id": 1, "name": "A", "passes": false}, {"id": 2, "name": "B", "passes": true, "deps": [9]}]';
  expect(backlog(text).notes).toMatchObject([{ text: expect.stringContaining('"9"') }]);
  const damaged = text.replace('"name": "B", ', "");
  expect(() => read(damaged)).toThrow(/no title/);
  expect(String(withTick(Buffer.from(damaged), read(text)[0]))).toBe(damaged.replace("false", "true"));
});

test("YAML that was pasted with hard spaces is read, and a tick leaves them", () => {
  const text = (done) => `tasks:\n  - title:\u00a0One\n    done:\u00a0${done}\n`;
  const [task] = read(text(false));
  expect(task).toMatchObject({ title: "One", done: false });
  expect(String(withTick(Buffer.from(text(false)), task))).toBe(text(true));
});

describe("limits", () => {
  test.each([
    ["Markdown", "", "- [ ] A\n"],
    ["JSON", "[", '{"name":"A"},'],
    ["JSON lines", "", '{"name":"A"}\n'],
    ["YAML", "tasks:\n", "- title: A\n"],
  ])("%s with over 50,000 tasks is refused", (_, head, task) =>
    expect(() => read(head + task.repeat(50_001))).toThrow(/more than 50,000 tasks/),
  );

  // None of these would parse, so each is refused by a count that comes first.
  test.each([
    ["on one line", `# Mine\ntasks: [${"{title: A},".repeat(50_001)}`, 2],
    ["by id", `tasks:\n${"  a:\n    title: A\n".repeat(50_001)}]`, 100_002],
  ])("YAML with over 50,000 tasks %s is refused before it is parsed", (_, text, line) =>
    expect(() => read(text)).toThrow(`backlog:${line}: It has more than 50,000 tasks`),
  );

  test("an alias bomb is refused", () => {
    const levels = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n}, `.repeat(9)}]`);
    expect(() => read(["a0: &a0 [x]", ...levels].join("\n"))).toThrow(/aliases would expand/);
  });
});

describe("added tasks", () => {
  const newTasks = [
    { title: "New: one", description: "Why", steps: ["It works"], after: [] },
    { title: "Two", description: "", steps: ["It lasts"], after: [0] },
  ];
  const add = (text) =>
    withTasks(Buffer.from(text), "backlog", { goal: "Goal", newTasks, at: "2025-01-01T00:00:00Z" });

  test.each([
    ["", "new-one"],
    ["* [x] Old", "new-one"],
    [SPEC_KIT, "T006"],
    [KIRO, "4"],
    ["## 1. Base\n- [x] 1.1 Old\n", "1.2"],
    ["[]\n", "new-one"],
    ['{"master": {"tasks": [], "metadata": {}}}', "new-one"],
    ['{"userStories": [\r\n\t{"id": "US-009", "title": "Old", "passes": true}, // end\r\n]}', "US-010"],
    ['{"features": {"F1": {"name": "Old", "passes": true}}}', "F2"],
    ["tasks:\n", "new-one"],
    ["tasks:\n- id: 7\n  title: Old\n  done: true # yes\nname: after\n", "8"],
    [lines(issue("app-x1")), "app-"],
  ])("go into %j and leave all of it in place", (text, id) => {
    const { bytes, added } = add(text);
    expect(added).toMatchObject([
      {
        id: expect.stringMatching(`^${id}`),
        title: "New: one",
        done: false,
        description: expect.stringMatching(/Why[^]*It works/),
      },
      { title: "Two", dependsOn: [added[0].id] },
    ]);
    const after = String(bytes);
    const same = [...text].findIndex((character, index) => character !== after[index]);
    expect(same < 0 || after.endsWith(text.slice(same))).toBe(true);
    expect(tasksIn(bytes, "").slice(-2)).toEqual(added);
  });

  test("take the keys, order and indentation of the last task", () => {
    const story = (id, title, acceptanceCriteria, more = {}) => ({
      id,
      title,
      ...more,
      acceptanceCriteria,
      priority: id,
      passes: false,
    });
    const file = (...userStories) => JSON.stringify({ userStories }, null, 4);
    const old = story(1, "Old", []);
    expect(String(add(file(old)).bytes)).toBe(
      file(
        old,
        story(2, "New: one", ["It works"], { description: "Why" }),
        story(3, "Two", ["It lasts"], { depends_on: [2] }),
      ),
    );
    expect(String(add("tasks: [] # none\n").bytes)).toMatch(/^tasks: # none\n {2}- title: "New: one"\n/);
  });

  test("are refused where they would not be read", () => {
    expect(() => add("- [ ] A\n\n```\n")).toThrow(/left as it is/);
    expect(() => add('{"name": "a package"}')).toThrow(/left as it is/);
  });
});
