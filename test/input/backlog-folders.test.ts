import { mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { listingOf } from "../../src/backlog/backlog.ts";
import { listDocuments } from "../../src/backlog/documents.ts";
import { readLocalBacklog } from "../../src/backlog/source-file.ts";
import { findBacklog } from "../../src/setup/init/find-backlog.ts";
import { scratchFolder } from "../support/scratch.ts";

function rootWith(files) {
  const root = scratchFolder();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), typeof text === "string" ? text : JSON.stringify(text));
  }
  return root;
}

const list = (root, path = "list") => listingOf(readLocalBacklog(root, path, undefined), path);
const record = (id, fields) => ({
  id,
  subject: `Feature ${id}`,
  status: "pending",
  blocks: [],
  blockedBy: [],
  ...fields,
});

test("files are in the order of their numbers, and either end of an edge gives it", () => {
  const root = rootWith({
    "list/10.json": record("10", { blockedBy: ["2"] }),
    "list/2.json": record("2", { status: "completed" }),
    "list/1.json": record("1", { blocks: ["10"] }),
    "list/.highwatermark": "10",
  });
  expect(list(root).tasks).toMatchObject([
    { id: "1", done: false, file: "list/1.json" },
    { id: "2", done: true },
    { id: "10", dependsOn: ["2", "1"] },
  ]);
});

test("one file with a missing dependency is on hold, and a note beside the tasks is left out, each by its file", () => {
  const root = rootWith({
    "list/1.json": record("1"),
    "list/2.json": record("2", { blockedBy: ["9"] }),
    "list/notes.md": "# Thoughts\n",
  });
  const { tasks, notes, leftOut } = list(root);
  expect(tasks.map(({ onHold }) => onHold !== undefined)).toEqual([false, true]);
  expect([notes, leftOut]).toMatchObject([[{ file: "list/2.json", line: 1 }], [{ file: "list/notes.md" }]]);
});

test("plain files are tasks with no mark, where none has an id or a status", () => {
  const root = rootWith({
    "list/01-cart.md": "# Add a cart\n\nText.\n",
    "list/README.md": "# About\n",
    "list/design.md": "# The design\n",
    "requirements.txt": "flask\n",
  });
  expect(list(root).tasks).toMatchObject([{ title: "Add a cart", markless: true }]);
  expect(listDocuments(root, "list")).toEqual(["list/design.md"]);
});

test("a status in one numbered file does not take its plain neighbours out", () => {
  const root = rootWith({
    "list/01-cart.md": "# Cart\n\nStatus: done\n",
    "list/02-pay.md": "# Pay\n",
    "list/00-template.md": "# Title\n",
    "list/2030-01-02-meeting.md": "# Minutes\n",
    "list/notes-2030.md": "# Thoughts\n",
  });
  expect(list(root).tasks).toMatchObject([
    { title: "Cart", done: true },
    { title: "Pay", done: false },
  ]);
});

test("a damaged file is named with its line, and a folder that is too large is refused unread", () => {
  const root = rootWith({ "list/1.json": record("1"), "list/2.json": '{\n"id": "2"\n"subject": "Two"}' });
  expect(() => list(root)).toThrow("list/2.json:3: ");
  for (const name of ["1", "2"]) truncateSync(join(root, `list/${name}.json`), 11_000_000);
  expect(() => list(root)).toThrow("22.0 MB, and the limit is 20 MB");
});

test.each([
  [
    "specs/001-cart/tasks.md",
    ["specs/001-cart/plan.md", "specs/001-cart/spec.md", "specs/001-cart/contracts/api.yaml"],
    ["specs/002-tax/spec.md"],
  ],
  [
    "docs/plans/2030-01-02-cart.md",
    ["docs/plans/2030-01-02-cart-design.md", "docs/specs/2030-01-02-cart-design.md"],
    ["docs/plans/2030-01-01-tax-design.md"],
  ],
  [".taskmaster/tasks/tasks.json", [".taskmaster/docs/prd.txt"], [".taskmaster/docs/notes.md"]],
  ["TODO.md", ["DESIGN.md"], ["README.md", "specs/cart_spec.rb"]],
])("the documents beside %s", (backlog, beside, others) => {
  const root = rootWith(Object.fromEntries([backlog, ...beside, ...others].map((path) => [path, ""])));
  expect(listDocuments(root, backlog)).toEqual(beside);
});

test("init finds a folder of tasks, and of dated plans the newest that has an open task", () => {
  expect(findBacklog(rootWith({ ".claude/tasks/1.json": record("1") }))).toBe(".claude/tasks");
  const plans = Object.entries({ "01-a": " ", "02-b": " ", "03-c": "x" }).map(([name, mark]) => [
    `docs/plans/2030-01-${name}.md`,
    `### Task 1: One\n\n- [${mark}] Do it\n`,
  ]);
  expect(findBacklog(rootWith(Object.fromEntries(plans)))).toBe("docs/plans/2030-01-02-b.md");
});
