import { describe, expect, test } from "vitest";
import { applySplices } from "../../src/backlog/backlog.ts";
import { parseBacklog } from "../../src/backlog/parse.ts";

const parse = (text, readAs?) => parseBacklog(Buffer.from(text), readAs);
const only = (text, readAs?) => {
  const { items, faults } = parse(text, readAs);
  expect([items.length, faults]).toEqual([1, []]);
  return items[0];
};
const edited = (text, edit, readAs?) => String(applySplices(Buffer.from(text), only(text, readAs)[edit]()));
const ways = (text, readAs?) => parse(text, readAs).readings?.map(({ name }) => name);

const TASK = `---
id: TASK-7
title: 'Add tax: by region'
status: To Do
assignee:
  - @ana
created_date: '2026-01-02'
labels: []
dependencies:
  - TASK-3
references: [docs/tax.md]
parent_task_id: TASK-1
priority: high
ordinal: 2000
---

## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
Charge by region.
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
- [ ] #1 Tax is on the receipt

## Definition of Done
- [ ] #1 Lint passes
`;

describe("a Backlog.md task", () => {
  test("is one task, whose boxes are its steps", () => {
    expect(only(TASK)).toMatchObject({
      id: "TASK-7",
      title: "Add tax: by region",
      done: false,
      owners: ["ana"],
      priority: 1,
      parent: "TASK-1",
      ordinal: 2000,
    });
    expect(only(TASK).description).toBe(
      "## Description\n\nCharge by region.\n\n## Acceptance Criteria\n- [ ] #1 Tax is on the receipt\n\n## Definition of Done\n- [ ] #1 Lint passes\n\nreferences:\n- docs/tax.md",
    );
  });

  test.each([
    ["To Do", "Done", "To Do"],
    ['"In Progress" # since May', '"Done" # since May', '"To Do" # since May'],
  ])("with the status %s is ticked and unticked there alone", (open, done, reopened) => {
    const withStatus = (status) => TASK.replace("To Do", status).replaceAll("\n", "\r\n");
    expect(edited(withStatus(open), "tick")).toBe(withStatus(done));
    expect(edited(withStatus(done), "untick")).toBe(withStatus(reopened));
  });

  test("keeps its wording while it is worked", () => {
    const worked = `${TASK.replace("To Do", "In Progress\nupdated_date: '2026-02-02'")}\n## Implementation Notes\n\nUsed a table.\n`;
    expect(only(worked).description).toBe(only(TASK).description);
    expect(only(worked).background).toContain("Used a table.");
  });

  test("names a dependency on another file, which holds nothing up when it is read alone", () => {
    expect(parse(TASK).tasks[0].onHold).toBeUndefined();
    expect(parse(TASK, "file").items[0].dependencies).toMatchObject([{ name: "TASK-3", kind: "stated" }]);
  });

  test("with an unknown status is on hold, with a note", () => {
    const { tasks, notes } = parse(TASK.replace("To Do", "With Legal"));
    expect(tasks[0].onHold).toBe("With Legal");
    expect(notes.map(({ text }) => text).join()).toContain('"With Legal"');
  });

  test("can still be read by its boxes", () => {
    expect(ways(TASK)).toEqual(["file", "boxes"]);
    expect(parse(TASK, "boxes").tasks.map(({ title }) => title)).toEqual([
      "#1 Tax is on the receipt",
      "#1 Lint passes",
    ]);
  });
});

test.each([
  ["title: Cart\nstatus: draft", false],
  ["id: PLAN-1\ntitle: Cart\nstatus: draft", true],
])("a plan under the front matter %j is still its tasks", (matter, isOffered) => {
  const plan = `---\n${matter}\n---\n\n## Tasks\n\n- [ ] Add totals\n- [ ] Add tax\n`;
  expect(parse(plan).tasks.map(({ title }) => title)).toEqual(["Add totals", "Add tax"]);
  expect(ways(plan)?.includes("file") ?? false).toBe(isOffered);
});

describe("any Markdown file, when it is asked for as one task", () => {
  test.each([
    ["# Add tax\n\nStatus: ready\n\n```yaml\n- name: rate\n```\n", "Status: ready", "Status: done"],
    ["# Add tax\n\n**Status:** 🔄 In Progress (Ana)\n", "🔄 In Progress", "✅ Done"],
    ["# Add tax\n\n## Status\n\nApproved\n\n## Story\n\n- [ ] One\n", "Approved", "Done"],
    ["---\ntitle: Add tax\nstatus:\n---\nBy region.\n", "status:", "status: done"],
    ["---\nstatus: pending\n---\n# Add tax\n", "pending", "completed"],
  ])("%j is ticked at its status", (text, open, done) => {
    const ticked = edited(text, "tick", "file");
    expect(ticked).toBe(text.replace(open, done));
    const { title, description } = only(text, "file");
    expect(title).toBe("Add tax");
    expect(only(ticked, "file")).toMatchObject({ title, description, done: true });
  });

  test("has no mark and no id if it gives none", () => {
    const item = only("Add tax\n\n- [x] One\n- [ ] Two\n\n```\nstatus: done\n```\n", "file");
    expect(item).toMatchObject({ id: undefined, title: "Add tax", markless: true, done: false });
    expect(item.tick()).toEqual([]);
  });
});

describe("a task of Claude Code's", () => {
  const task = (status) =>
    JSON.stringify({ id: "2", subject: "Add tax", status, blocks: ["3"], blockedBy: ["1"] }, null, 2);

  test("is ticked and unticked in the only words that Claude Code takes", () => {
    expect(edited(task("in_progress"), "tick")).toBe(task("completed"));
    expect(edited(task("completed"), "untick")).toBe(task("pending"));
  });

  test("names its links, and is not held up by them when it is read alone", () => {
    expect(only(task("pending"))).toMatchObject({ blocks: ["3"], dependencies: [{ name: "1" }] });
    expect(parse(task("pending")).tasks[0].onHold).toBeUndefined();
  });
});

test("an object with a list inside is one task only when that is asked for", () => {
  const text = JSON.stringify({ title: "Cart", tasks: [{ title: "One" }, { title: "Two" }] });
  expect(parse(text).tasks).toHaveLength(2);
  expect(only(text, "file")).toMatchObject({ title: "Cart", markless: true });
});

test("a YAML object that is asked for as one task is read by its keys", () => {
  const text = "id: 4\ntitle: Add tax\nstatus: todo\n";
  expect(only(text, "file")).toMatchObject({ id: "4", title: "Add tax" });
  expect(edited(text, "tick", "file")).toBe(text.replace("todo", "done"));
});
