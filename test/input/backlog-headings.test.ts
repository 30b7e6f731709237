import { describe, expect, test } from "vitest";
import { tasksIn, withTasks, withTick } from "../../src/backlog/backlog.ts";
import { MAX_BACKGROUND } from "../../src/backlog/markdown/background.ts";
import { parseBacklog } from "../../src/backlog/parse.ts";
import { withoutTick } from "../../src/backlog/untick.ts";
import { unticked } from "../../src/core/schedule/wording.ts";

const parse = (text, readAs?) => parseBacklog(Buffer.from(text), readAs);
const column = (text, field, readAs?) => parse(text, readAs).tasks.map((task) => task[field]);
const ways = (text, readAs?) => parse(text, readAs).readings?.map(({ name }) => name);
const summary = (text, readAs?) =>
  parse(text, readAs).tasks.map(({ id, title, done }) => `${id}|${title}${done ? "|done" : ""}`);
const ticked = (text, index) =>
  String(withTick(Buffer.from(text), tasksIn(Buffer.from(text), "plan", undefined)[index], undefined));
const FENCE = "```";

const PLAN = `# Cart

> **For agents:** REQUIRED SUB-SKILL: work every task.

**Goal:** a cart that adds up.

## Part one

Only the first two care.

### Task 1: Add totals

- [x] Write it

### Task 2: Add tax

- [x] **Step 1: Write the test**

${FENCE}md
### Task 9: A sample
- [ ] a sample box
${FENCE}

#### Rounding

- [] Round half up
  - [ ] in cents

## Part two

### Task 3: Tell people

Write the page.

## Success criteria

- [ ] Works on a phone
`;

const ROADMAP = `# Roadmap

<details>
<summary>v1 - SHIPPED</summary>

### Phase 2: Shop
**Plans**: 2 plans

</details>

## Phases

- [x] **Phase 3: Cart** - totals (completed 2026-01-05)
- [ ] **Phase 4: Tax** - by region
- [ ] **Phase 5: Receipts** - by mail

## Phase Details

### Phase 3: Cart
**Depends on**: Phase 2

Plans:
- [ ] 03-01-PLAN.md — totals

### Phase 3.1: Rounding (INSERTED)
**Depends on**: Phase 3

Plans:
- [ ] 03.1-01: cents

### Phase 4: Tax
**Goal**: Receipts show tax
**Depends on**: Phase 1 (archived), Phase 3.1
**Plans**: TBD
`;

describe("a heading beside Task headings", () => {
  const beside = (heading: string): string =>
    `# Shop\n\n## Tasks\n\n### Task 1: Add totals\n\n- [x] Sum\n\n### ${heading}\n\n- [ ] Look\n`;

  test.each([
    ["Task 2–4", "2-4", 5],
    ["Task 2-4", "2-4", 5],
    ["Tasks 2-4", "2-4", 5],
    ["Tasks 2 and 3", "2-3", 4],
    ["Tasks 5, 6", "5-6", 7],
    ["Tasks 2, 3, and 4", "2-3-4", 5],
    ["Final task", "final", 2],
  ])("that starts %j is the task %j, and a new task is numbered %i", (lead, id, next) => {
    const text = beside(`${lead}: Design`);
    expect(summary(text)).toEqual(["1|Add totals|done", `${id}|Design`]);
    expect(ticked(text, 1)).toBe(text.replace("[ ]", "[x]"));
    expect(summary(ticked(text, 1))).toEqual(["1|Add totals|done", `${id}|Design|done`]);
    const newTasks = [{ title: "Ship", description: "", steps: [], after: [] }];
    expect(parse(text).append({ newTasks })?.text).toContain(`### Task ${next}: Ship`);
  });

  test.each(["Tasks", "Task summary", "Tasks 1–3 at a glance", "Final task list", "Example task: Paint"])(
    "such as %j is no task",
    (heading) => expect(column(beside(heading), "id")).toEqual(["1"]),
  );

  test.each(["Task 3", "Tasks 2–4"])("is what a dependency on %j names", (name) => {
    const text = `${beside("Tasks 2–4: Design")}\n### Task 5: Ship\n\nDepends on: ${name}\n`;
    expect(column(text, "dependsOn")[2]).toEqual(["2-4"]);
  });

  test("that groups them is no task", () => {
    const text = "## Tasks 1–2: Money\n\n### Task 1: Add totals\n\n### Task 2: Add tax\n";
    expect(column(text, "id")).toEqual(["1", "2"]);
  });
});

describe("a plan of Task headings", () => {
  test("each heading is a task, in order, and a closing checklist is left out", () => {
    expect(summary(PLAN)).toEqual(["1|Add totals|done", "2|Add tax", "3|Tell people"]);
    expect(column(PLAN, "stage")).toEqual([1, 2, 3]);
    expect(column(PLAN, "markless")).toEqual([undefined, undefined, true]);
    expect(parse(PLAN).leftOut.map(({ text }) => text)).toEqual(["[ ] Works on a phone"]);
  });

  test("its section is its description, and the rest of the plan its background", () => {
    const [, tax, page] = parse(PLAN).tasks;
    expect(tax.description).toMatch(/a sample box\n```\n\n#### Rounding[^]*Listed under: Part one$/);
    expect(tax.background).toMatch(/a cart that adds up[^]*Works on a phone[^]*Only the first two care/);
    expect(page.background).not.toMatch(/first two|Round half|SUB-SKILL/);
  });

  test("a long introduction is cut, and says so", () => {
    const [background] = column(
      `# P\n\n${"A line of context.\n".repeat(2000)}\n### Task 1: A\n`,
      "background",
    );
    expect(background.length).toBeLessThan(MAX_BACKGROUND + 100);
    expect(background).toMatch(/context\.\n\n\(The rest is in the backlog file\.\)$/);
  });

  test("a tick ticks its open steps, and nothing in code", () => {
    expect(ticked(PLAN, 1)).toBe(
      PLAN.replace("[] Round", "[x] Round").replace("[ ] in cents", "[x] in cents"),
    );
  });

  test("the released reading is still there", () => {
    expect(ways(PLAN)).toEqual(["headings", "boxes"]);
    expect(ways(PLAN, "boxes")).toEqual(["boxes", "headings"]);
    expect(column(PLAN, "id", "boxes")).toEqual([
      "write-it",
      "step-1-write-the-test-8b872f",
      "round-half-up",
      "works-on-a-phone",
    ]);
  });

  test("a fence in a fence hides no task, and a rule under a line makes no heading", () => {
    const nested = `### Task 1: A\n${FENCE}md\n${FENCE}sh\nls\n${FENCE}\n${FENCE}\n### Task 2: B\n${FENCE}sh\nls\n${FENCE}\n`;
    expect(column(nested, "title")).toEqual(["A", "B"]);
    expect(column("### Task 1: A\n\nStatus: done\n---\n### Task 2: B\n", "done")).toEqual([true, false]);
  });

  test("dependencies replace stages when every task gives them", () => {
    const plan =
      "## Task 1: A\n## Task 2: B\nDepends on: none\n## Task 3: C\n**Depends on:** Tasks 1-2 (the models), OAuth2\n";
    expect(column(plan, "stage")).toEqual([undefined, undefined, undefined]);
    expect(column(plan, "dependsOn")[2]).toEqual(["1", "2"]);
    expect(parse(plan).faults).toEqual([]);
  });

  test("an unknown status holds its task, and a cancelled task holds up no other", () => {
    const plan =
      "## Task 1: A\nStatus: Cancelled\n## Task 2: B\nStatus: Done except tax\n## Task 3: C\n\nIt has:\n- status: done\n";
    expect(parse(plan).tasks.map(({ onHold, stage, done }) => [onHold, stage, done])).toEqual([
      ["cancelled", undefined, false],
      ["done except tax", 2, false],
      [undefined, 3, false],
    ]);
    expect(parse(plan).notes[0].text).toMatch(/"Done except tax" is not known/);
  });
});

test.for([
  ["a passes line", "#### F1.1 - A\n- **passes:** true\n#### F1.2 - B\n- **passes:** «false|true»\n"],
  [
    "the file's word for done",
    "## A\n**Status**: ✅ Complete (May)\n## B\n**Status**: «🚧 In Progress|✅ Complete» - half\n",
  ],
  [
    "no word for done yet",
    "## Stage 1: A\nStatus: [Not Started]\n## Stage 2: B\nStatus: [«Not Started|Done»]\n",
  ],
  [
    "a status among fields",
    "## 1. A\nSize: S | Status: DONE\n## 2. B\nSize: M | Status: «TODO|DONE» | Owner: kim\n",
  ],
  [
    "a status and steps",
    "### US-001: A\nStatus: done\n### US-002: B\nStatus: «todo|done»\n\n- [« |x»] It adds up\n",
  ],
  ["a box in the heading", "## [x] A\n## [« |x»] B\n\nMore.\n"],
  ["a box after the number", "### T001: [X] A\n### T002: «|[X] »B\n"],
  ["an emoji", "## ✅ Add a cart\n## «⬜|✅» Add tax\n"],
  ["an emoji that open headings lack", "## Add a cart ✅ (May)\n## Add tax«| ✅»\n"],
  ["a word in brackets", "## 1. A [DONE]\n## 2. B [«TODO|DONE»]\n"],
  [
    "a list of the tasks",
    "- [x] Task 1: A\n- [« |x»] Task 2: B\n## Task 1: A\n- [x] a\n## Task 2: B\n- [« |x»] b\n",
  ],
])("%s is ticked and unticked, with any line ends, and no wording changes", ([, written]) => {
  for (const eol of ["\n", "\r\n", "\r"]) {
    const [open, done] = ["$1", "$2"].map((side) =>
      written.replace(/«(.*?)\|(.*?)»/g, side).replaceAll("\n", eol),
    );
    const wording = (text) =>
      parse(text).tasks.map(({ id, title, description }) => [id, title, unticked(description)]);
    expect(ticked(open, 1)).toBe(done);
    expect(wording(done)).toEqual(wording(open));
    expect([column(open, "done")[1], column(done, "done")[1]]).toEqual([false, true]);
    const task = tasksIn(Buffer.from(done), "plan", undefined)[1];
    expect(String(withoutTick(Buffer.from(done), task, Buffer.from(open), undefined))).toBe(open);
    expect(column(String(withoutTick(Buffer.from(done), task, null, undefined)), "done")).toEqual(
      column(open, "done"),
    );
  }
});

test.for([
  ["boxes", "phases of boxes", "## Phase 1\n- [ ] A\n- [ ] B\n## Phase 2\n- [ ] C\n"],
  ["boxes", "numbered groups", "## 1. Model\n- [ ] A\n## 2. View\n- [ ] B\n"],
  ["boxes", "OpenSpec", "## 1. Model\n- [ ] 1.1 A\n## 2. View\n- [ ] 2.1 B\n"],
  [
    "boxes",
    "Spec Kit's stories",
    "# Tasks: X\n## User Story 1\n- [ ] T001 A\n## User Story 2\n- [ ] T002 B\n",
  ],
  ["boxes", "columns", "## ✅ Done\n- [x] A\n## 🚧 In progress\n- [ ] B\n"],
  ["boxes", "finished groups", "## Backend ✅\n- [x] A\n## Frontend\n- [ ] B\n"],
  [
    "boxes",
    "a status under each box",
    "## 1. API\n- [ ] A\n  - Status: open\n## 2. UI\n- [ ] B\n  - Status: open\n",
  ],
  ["boxes", "one Task heading beside a list", "## Now\n- [ ] A\n- [ ] B\n## Task 7: notes\nProse.\n"],
  [
    "boxes,headings",
    "phases with a status",
    "## Phase 1\nStatus: done\n- [x] A\n## Phase 2\nStatus: todo\n- [ ] B\n",
  ],
  ["boxes,headings", "Step headings", "## Step 1: A\n- [ ] a\n## Step 2: B\n- [ ] b\n"],
  ["boxes,headings", "boxes with ids", "## Task 1: A\n- [ ] 1.1 a\n## Task 2: B\n- [ ] 2.1 b\n"],
  ["headings,boxes", "user stories", "### US-001: A\n- [ ] a\n### US-002: B\n- [ ] b\n"],
  ["headings,boxes", "tickets", "## ABC-7: A\n- [ ] a\n## ABC-9: B\n- [ ] b\n"],
  [
    "headings,boxes",
    "only criteria",
    "## Phase 1: A\n### Success Criteria\n- [ ] a\n## Phase 2: B\n**Acceptance:**\n- [ ] b\n",
  ],
  [
    "headings,boxes",
    "numbers with files",
    "### 1. A\n**Files:** a.ts\n- [ ] a\n### 2. B\n**Files:** b.ts\n- [ ] b\n",
  ],
  ["headings", "numbers alone", "# Order\n## 1. Add a cart\n## 2. Add tax\n"],
])("%s: %s", ([expected, , text]) => {
  expect(ways(text)?.join()).toBe(expected);
});

test("a document's chapters are not tasks, unless that is asked for", () => {
  const design = "# Design\n## 1. Product goal\n## 2. Storage\n## 3. Screens\n";
  expect(summary(design)).toEqual([]);
  expect(summary(design, "headings")).toHaveLength(3);
  expect(summary("# List\n## Notes\n## API\n- [x] A\n## UI\n- [ ] B\n", "headings")).toEqual([
    "api|API|done",
    "ui|UI",
  ]);
  expect(ways("- [ ] A\n", "headings")).toEqual(["boxes"]);
});

test("a heading with no mark is done under a heading that says so", () => {
  expect(column("## Completed\n### 1. Add a cart\n## Next\n### 2. Add tax\n", "done")).toEqual([true, false]);
});

test("a list whose boxes have sections keeps its ids, and each gets its section", () => {
  const [first] = parse(
    "- [ ] Task 1: A\n- [ ] Task 2: B\n## Task 1: A\nSum it.\n## Task 2: B\nTax it.\n",
  ).tasks;
  expect(first).toMatchObject({ id: "task-1-a-e371dd", background: "## Task 1: A\nSum it." });
});

test("GSD: phases are the tasks, by their own boxes, with their details and dependencies", () => {
  expect(summary(ROADMAP)).toEqual([
    "2|Shop|done",
    "3|Cart|done",
    "3.1|Rounding (INSERTED)",
    "4|Tax",
    "5|Receipts",
  ]);
  expect(parse(ROADMAP).tasks[3]).toMatchObject({
    dependsOn: ["3.1"],
    description: expect.stringMatching(/^by region\n\n.*Receipts show tax/),
  });
  expect(parse(ROADMAP).faults).toEqual([]);
  expect(ticked(ROADMAP, 3)).toBe(ROADMAP.replace("[ ] **Phase 4", "[x] **Phase 4"));
});

test.for([
  [PLAN, ["4", "5"], "Write the page.\n\n### Task 4: Add coupons\n"],
  [ROADMAP, ["6", "7"], "### Phase 7: Add gifts\n"],
  [
    "#### F1.1 - A\n- **passes:** true\n",
    ["F1.2", "F1.3"],
    "#### F1.2 - Add coupons\n\n- **passes:** false\n",
  ],
  ["## [x] A\n## [ ] B\n", ["add-coupons", "add-gifts"], "## [ ] Add coupons\n"],
  ["## 1. A\n## 2. B\n", ["3", "4"], "\n- One code an order\n"],
] as const)("new tasks are added in a plan's own style: %#", ([text, ids, written]) => {
  const newTasks = [
    { title: "Add coupons", description: "Take money off.", steps: ["One code an order"], after: [] },
    { title: "Add gifts", description: "", steps: [], after: [0] },
  ];
  const { bytes, added } = withTasks(
    Buffer.from(text),
    "plan",
    { goal: "More", newTasks, at: "" },
    undefined,
  );
  expect(added.map(({ id, done }) => [id, done])).toEqual(ids.map((id) => [id, false]));
  expect(added[1].dependsOn).toEqual([ids[0]]);
  expect(String(bytes)).toContain(written);
});
