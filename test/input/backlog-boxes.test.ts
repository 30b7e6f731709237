import { describe, expect, test } from "vitest";
import { tasksIn, withTick } from "../../src/backlog/backlog.ts";
import { parseBacklog } from "../../src/backlog/parse.ts";

const parse = (text, readAs?) => parseBacklog(Buffer.from(text), readAs);
const column = (text, field, readAs?) => parse(text, readAs).tasks.map((task) => task[field]);
const ways = (text) => parse(text).readings?.map(({ name }) => name);
const withTests = (text) =>
  parse(text).tasks.map(({ id, description }) =>
    [id, ...(description.match(/(?<=^- \[.\] )T\d+/gm) ?? [])].join("+"),
  );

const STORY = `# Story 1.2: Tax

## Story

As a buyer, I want to see tax.

## Tasks / Subtasks

- [x] Task 1: Add rates (AC: 1)
  - [x] Load them
- [ ] Task 2: Show tax

## Dev Notes

Rates are in cents.

## Dev Agent Record

- [ ] Reviewed
`;

const SPEC_KIT = `# Tasks: Shop

## Phase 1: User Story 1

### Tests for User Story 1

> Write these tests FIRST, and see them fail

- [ ] T001 [P] [US1] Contract test for POST /orders in tests/orders.py
  - It answers 201
- [ ] T002 [P] [US1] Integration test for orders in tests/buy.py

### Implementation for User Story 1

- [ ] T003 [US1] Create the Order model (depends on T001)
- [ ] T004 [US1] Implement POST /orders (depends on T001, T003)
- [ ] T005 [US1] Add the basket page
- [ ] T006 [US1] Run the quickstart

## Phase 2: Polish

- [ ] T007 Unit tests for totals (depends on T001)
- [ ] T008 Speed up totals
`;

test("a BMAD story's tasks are the boxes under its Tasks heading, with the story as background", () => {
  const { format, tasks, leftOut } = parse(STORY);
  expect([format, ways(STORY)]).toEqual(["BMAD story", ["story", "boxes"]]);
  expect(tasks.map(({ id, description }) => [id, description])).toEqual(
    parse(STORY, "boxes")
      .tasks.slice(0, 2)
      .map(({ id, description }) => [id, description]),
  );
  expect(tasks[1].background).toMatch(/I want to see tax\.\n\n## Dev Notes\n\nRates are in cents\.$/);
  expect(leftOut.map(({ text }) => text)).toEqual(["[ ] Reviewed"]);
  expect(ways(STORY.replace("- [ ] Reviewed", ""))).toEqual(["story"]);
});

describe("Spec Kit's failing tests", () => {
  test("each goes with the task that makes it pass, and a test after its code stays", () => {
    expect(withTests(SPEC_KIT)).toEqual(["T003", "T004+T001", "T005+T002", "T006", "T007", "T008"]);
    expect(column(SPEC_KIT, "description")[1]).toContain("tests/orders.py\n  - It answers 201");
    expect(ways(SPEC_KIT)).toEqual(["joined", "boxes"]);
    expect(column(SPEC_KIT, "id", "boxes")).toHaveLength(8);
  });

  test("a dependency on a test is on its task, unless that would make a cycle", () => {
    expect(column(SPEC_KIT, "dependsOn")).toEqual([
      undefined,
      ["T003"],
      undefined,
      undefined,
      ["T004"],
      undefined,
    ]);
    expect(parse(SPEC_KIT).faults).toEqual([]);
  });

  test("a tick ticks both boxes, and the task is open while either is", () => {
    const bytes = Buffer.from(SPEC_KIT);
    const after = String(withTick(bytes, tasksIn(bytes, "tasks", undefined)[1], undefined));
    expect(after).toBe(SPEC_KIT.replace(/\[ \](?= T00[14])/g, "[x]"));
    expect(column(after, "done")[1]).toBe(true);
    for (const id of ["T001", "T004"])
      expect(column(after.replace(`[x] ${id}`, `[ ] ${id}`), "done")[1]).toBe(false);
  });

  test.for([
    [
      "T002+T001 T003",
      "## Phase 1: Tests First\n1 Contract test GET /a\n## Phase 2: Core\n2 GET /a endpoint\n## Phase 3: Polish\n3 Cache GET /a",
    ],
    [
      "T002+T001 T004+T003",
      "## Phase 1\n1 Write a failing test for tax\n2 Add rates\n3 Write a failing test for fees\n4 Add charges",
    ],
    [
      "T001 T002 T003",
      "## Phase 1\n1 [US1] Add tax\n2 [US1] Unit test for failing payments\n3 [US1] Add fees",
    ],
    [
      "T001 T003+T002",
      "## Phase 1: Tests First\n1 Create test fixtures\n2 Unit test for tax\n## Phase 2: Core\n3 Add tax",
    ],
    ["T001", "## Phase 1: Tests First\n1 Contract test GET /a"],
  ])("%s", ([expected, short]) => {
    expect(withTests(short.replace(/^\d/gm, "- [ ] T00$&")).join(" ")).toBe(expected);
  });
});

test("unindented code and prose after a box are its background, and no part of its wording", () => {
  const code = "Like this:\n\n```js\n  const a = 1;\n```\n\nThen run it.";
  const list = `- [ ] A\n  - [ ] a\n\n${code}\n\n**Later**\n\n- [ ] B\n\nMind the gap.\n\n- Backend\n  - [ ] C\n\n## Notes\n\nOther.\n`;
  expect(column(list, "background")).toEqual([code, "Mind the gap.", undefined]);
  expect(column(list, "description")[0]).toBe("- [ ] a");
  expect(column(`# Tasks: X\n- [ ] T001 A\n\n${code}\n`, "background")).toEqual([undefined]);
});
