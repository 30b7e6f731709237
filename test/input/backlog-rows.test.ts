import { describe, expect, test } from "vitest";
import { applySplices } from "../../src/backlog/backlog.ts";
import { parseBacklog } from "../../src/backlog/parse.ts";

const parse = (text, readAs?) => parseBacklog(Buffer.from(text), readAs);
const column = (text, field, readAs?) => parse(text, readAs).tasks.map((task) => task[field]);
const states = (text) => parse(text).tasks.map(({ done, onHold }) => onHold ?? (done ? "done" : "open"));
const edited = (text, index, edit = "tick") =>
  String(applySplices(Buffer.from(text), parse(text).items[index][edit]()));
const ways = (text) => parse(text).readings?.map(({ name }) => name) ?? [];
const table = (header, ...rows) =>
  [header, header.replace(/[^|]+/g, "---"), ...rows].map((row) => `| ${row} |\n`).join("");

describe("a Markdown table", () => {
  test.each([
    ["todo", "done", "todo"],
    ["In Progress", "Done", "To Do"],
    ["**PENDING** (needs a key)", "**DONE** (needs a key)", "**TODO** (needs a key)"],
    ["🔄 *In progress*", "✅ *Done*", "⬜ *To Do*"],
    ["⬜", "✅", "⬜"],
    ["[ ]", "[x]", "[ ]"],
    ["☐", "☑", "☐"],
    ["No", "Yes", "No"],
    ["", "done", "todo"],
    ["—", "done", "todo"],
  ])("with the status %j is ticked as %j, and unticked as %j", (open, done, reopened) => {
    const withStatus = (status) => table("Task | Status | Why", `Allow a \\| b | ${status} | ünï`);
    expect(states(withStatus(open))).toEqual(["open"]);
    expect(edited(withStatus(open), 0)).toBe(withStatus(done));
    expect(parse(withStatus(done)).tasks).toEqual([
      { ...parse(withStatus(open)).tasks[0], title: "Allow a | b", done: true },
    ]);
    expect(edited(withStatus(done), 0, "untick")).toBe(withStatus(reopened));
  });

  test.each([
    ["Completed This Phase", "done"],
    ["Done in sprint 3", "done"],
    ["Recently completed", "done"],
    ["Work finished (week 2)", "done"],
    ["Definition of done", "open"],
    ["Not completed", "open"],
    ["To be done", "open"],
    ["Completed in part", "open"],
    ["Done in Q3 (target)", "open"],
    ["Done when", "open"],
    ["Complete this week", "open"],
    ["Done this week and planned for the next", "open"],
  ])("with no status, under the heading %j, is %s", (heading, state) => {
    expect(states(`# Shop\n\n## ${heading}\n\n${table("ID | Task", "T1 | Add tax")}`)).toEqual([state]);
  });

  test.each([
    "Legend: ✅ done | 🚧 in progress | ⬜ todo",
    "> **Key:** ✅ done | 🚧 in progress | ⬜ todo",
    "✅ done | ⬜ todo",
  ])("does not take %j below it for a row", (legend) => {
    const edged = table("ID | Task | Status", "T1 | One | ⬜");
    for (const text of [edged, edged.replace(/^\| | \|$/gm, "")]) {
      expect(column(`${text}\n${legend}\n`, "title")).toEqual(["One"]);
      expect(column(`${text}\n${text.split("\n")[2]?.replace("1 | One", "2 | Two")}\n`, "title")).toEqual([
        "One",
        "Two",
      ]);
    }
  });

  test("takes a row with an id after an empty line, though it has no outer pipes", () => {
    const text = `${table("ID | Task | Status", "T1 | One | ⬜")}\nT2 | Two | ⬜\n`;
    expect(column(text, "title")).toEqual(["One", "Two"]);
  });

  test("is not taken for CSV when its header has no closing pipe", () => {
    expect(column("| ID | Task | Status\n| --- | --- | ---\n| T1 | One | todo\n", "title")).toEqual(["One"]);
  });

  test("is ticked in its own words", () => {
    const text = table("Task | Status", "One | 🟢 Complete", "Two | 🔴 Not started");
    expect(edited(text, 1)).toBe(text.replace("🔴 Not started", "🟢 Complete"));
  });

  test.each([
    [table(" | Task", "[x] | One", "[ ] | Two")],
    [table("Task | Size", "[x] One | S", "[ ] Two | M")],
    [table("Task | Done?", "One | x", "Two | ")],
    ["Task | Status\n--- | ---\nOne | done\nTwo | todo\n"],
    ["| Task | Size | Status |\n|-|-|-|\n| One | `a|b` | done |\n\n| Two | M |\n"],
  ])("%j has one task done, and takes a tick for the other", (text) => {
    expect(column(text, "title")).toEqual(["One", "Two"]);
    expect(states(text)).toEqual(["done", "open"]);
    expect(states(edited(text, 1))).toEqual(["done", "done"]);
  });

  test("holds a row whose status is not known, and works the rest", () => {
    const text = table(
      "Task | Status",
      "One | With legal",
      "Two | todo",
      "Three | Blocked on a key",
      "Four | ✅ Partly",
    );
    expect(states(text)).toEqual(["With legal", "open", "Blocked", "Partly"]);
    expect(parse(text).notes[0].text).toContain('"With legal"');
    expect(parse(text).faults).toEqual([]);
  });

  test("with no status has no marks, and takes its state from its heading", () => {
    const text = `## Next\n\n${table("ID | Task", "T2 | Two")}\n## Done\n\n${table("ID | Task", "T1 | One")}`;
    expect(states(text)).toEqual(["open", "done"]);
    expect(column(text, "markless")).toEqual([true, true]);
  });

  const PLAN = `# Cart

${table("Phase | Status", "Model | done", "Screen | todo")}
## Model

${table("Task | Description | Status | Depends on | Owner", "T1 | Add totals | done | - | @ana", "T2 | Add tax | todo | T1 | ")}
## Screen

${table("Task | Description | Status | Depends on | Owner", "T3 | Show it | todo | T1–T2, a design | ")}
\`\`\`
${table("Task | Description | Status", "T9 | An example | todo")}\`\`\`

### T3: Show it

On the receipt.

## Risks

${table("ID | Issue | Status", "R1 | Rates change | open")}`;

  test("is joined with others like it, and not with a summary, an example or a table of risks", () => {
    expect(parse(PLAN).tasks).toMatchObject([
      { id: "T1", title: "Add totals", owners: ["ana"], description: "Listed under: Model" },
      { id: "T2", dependsOn: ["T1"] },
      {
        id: "T3",
        dependsOn: ["T1", "T2"],
        onHold: undefined,
        background: "### T3: Show it\n\nOn the receipt.",
      },
    ]);
  });

  test("keeps the link to a task's own file, and may have a column of risks", () => {
    const text = table("# | Task | Status | Risk", "1 | [Add tax](tasks/tax.md) | todo | low");
    expect(parse(text).tasks).toMatchObject([
      { title: "Add tax", description: "Link: tasks/tax.md\n\nRisk: low" },
    ]);
  });

  test("whose rows are numbered afresh gives no ids", () => {
    const text = `${table("# | Task | Status", "1 | Add totals | todo")}\nThen:\n\n${table("# | Task | Status", "1 | Add tax | todo")}`;
    expect(column(text, "id")).toEqual(["add-totals", "add-tax"]);
  });
});

test.each([
  ["a table of counts", table("Phase | Tasks | Status", "Model | 4 | done")],
  [
    "a short table in a long document",
    `${"A line of prose.\n".repeat(30)}\n${table("Milestone | Status", "Beta | todo")}`,
  ],
])("%s is not taken for tasks, even where there are no others", (_, text) => {
  expect(parse(text).tasks).toEqual([]);
});

describe("beside a checklist", () => {
  const BOXES = "- [ ] First\n- [ ] Second\n";
  const TASKS = table("ID | Task | Status", "T1 | One | todo");

  test.each([[table("Phase | Status", "Model | done")], [table("ID | Risk | Status", "R1 | Late | open")]])(
    "%j changes nothing",
    (other) => {
      const text = `${other}\n## Work\n\n${BOXES}`;
      expect(column(text, "title")).toEqual(["First", "Second"]);
      expect(ways(text)).not.toContain("rows");
    },
  );

  test("a table of tasks is only offered", () => {
    const text = `${TASKS}\n## Work\n\n${BOXES}`;
    expect(ways(text)).toEqual(["boxes", "rows"]);
    expect(column(text, "title", "rows")).toEqual(["One"]);
  });

  test("of criteria, a table of tasks is taken", () => {
    const text = `${TASKS}\n## Completion criteria\n\n${BOXES}`;
    expect(ways(text)).toEqual(["rows", "boxes"]);
    expect(column(text, "title", "boxes")).toEqual(["First", "Second"]);
  });
});

test.each([
  ["Phase", ["rows", "headings"]],
  ["Task", ["headings", "rows"]],
])("tables under %s headings that have a status are read as %j", (label, expected) => {
  const part = (n) =>
    `## ${label} ${n}: Part\n\nStatus: todo\n\n${table("ID | Task | Status", `A${n} | One | todo`, `B${n} | Two | todo`)}\n`;
  expect(ways(part(1) + part(2))).toEqual(expected);
});

describe("a CSV file", () => {
  const JIRA = `Summary,Issue key,Issue id,Issue Type,Description,Status,Status Category,Resolution,Labels,Labels,Parent,Inward issue link (Blocks),Inward issue link (Blocks),Outward issue link (Blocks)
Checkout,C-1,101,Epic,Take money,To Do,To Do,,,,,,,
Add totals,C-2,102,Story,,Live,Done,Done,,,101,,,
Add tax,C-3,103,Story,"By région, at ""checkout"":
To Do","In Progress",In Progress,,money,law,101,C-2,C-6,
Find the rates,C-4,104,Sub-task,From the state,To Do,To Do,,,,103,,,
Send a receipt,C-5,105,Task,,Selected for Development,To Do,,,,,C-1,,
Round it,C-6,106,Bug,,With QA,In Progress,,,,,,,C-5
`;

  test("from Jira has its stories, with sub-tasks as their steps and epics left out", () => {
    expect(column(JIRA, "id")).toEqual(["C-2", "C-3", "C-5", "C-6"]);
    expect(states(JIRA)).toEqual(["done", "open", "open", "With QA"]);
    expect(column(JIRA, "dependsOn")).toEqual([undefined, ["C-2", "C-6"], ["C-2", "C-3", "C-6"], undefined]);
    const { description, background } = parse(JIRA).tasks[1];
    expect(description).toContain('By région, at "checkout":\nTo Do');
    expect(description).toContain("- [ ] C-4 Find the rates");
    expect(background).toMatch(/Checkout[^]*money[^]*law/);
    expect(parse(JIRA).leftOut).toMatchObject([{ text: "C-1 Checkout" }]);
  });

  test.each([
    ["as it is", (text) => text],
    ["with CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["with tabs", (text) => text.replaceAll(",", "\t")],
    ["with semicolons under a title", (text) => `Our export\n\n${text.replaceAll(",", ";")}`],
    ["under comments", (text) => `# Exported: in May\n${text}`],
    ["with a sep line", (text) => `sep=~\n${text.replaceAll(",", "~")}`],
  ])("%s is ticked in one cell", (_, saved) => {
    expect(edited(saved(JIRA), 1)).toBe(saved(JIRA.replace('"In Progress"', '"Done"')));
    expect(states(edited(saved(JIRA), 1))).toEqual(["done", "done", "open", "With QA"]);
  });

  test.each([
    ["Title,Status\nOne,todo", "Title,Status\nOne,done"],
    ['Title,Status\nOne,""\n', 'Title,Status\nOne,"done"\n'],
    ["Title,Size,Status\nOne\n", "Title,Size,Status\nOne,,done\n"],
  ])("%j is ticked in its last cell", (open, done) => {
    expect(edited(open, 0)).toBe(done);
  });

  test("from Linear has each issue, a parent after its sub-issues", () => {
    const text = `ID,Title,Status,Priority,Completed,Canceled,Parent issue,Blocked by
E-1,Cart,Todo,No priority,,,,
E-2,Totals,Live,High,2026-01-02,,E-1,
E-3,Tax,Backlog,Low,,,E-1,"E-2, E-5"
E-4,Coupons,Binned,Low,,2026-01-03,E-1,
E-5,Rates,In Progress,Urgent,,,,
`;
    expect(states(text)).toEqual(["open", "done", "open", "canceled", "open"]);
    expect(column(text, "dependsOn")).toEqual([
      ["E-2", "E-3"],
      undefined,
      ["E-2", "E-5"],
      undefined,
      undefined,
    ]);
    expect(column(text, "priority")).toEqual([2, 1, 3, 3, 0]);
    expect(parse(text).notes).toEqual([]);
  });

  test("with no status has no marks", () => {
    expect(column("Issue Type,Summary\nStory,One\n", "markless")).toEqual([true]);
  });

  test("with a quote left open is refused at its row", () => {
    const { faults, lineAt } = parse('Title,Status\nOne,todo\n"Two,todo\nThree,todo\n');
    expect(faults.map(({ offset }) => lineAt(offset))).toEqual([3]);
  });

  test("with no column of titles does not take a row for its header", () => {
    expect(parse("Key,Type,Status\nC-1,Story,Done\nC-2,Story,To Do\n").tasks).toEqual([]);
  });

  test("is not a checklist that starts with a line of names", () => {
    expect(column("Format: id, title, status\n\n- [ ] One\n", "title")).toEqual(["One"]);
  });
});
