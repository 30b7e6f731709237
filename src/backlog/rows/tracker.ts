/**
 * What Jira and Linear mean by their rows. An epic only groups tasks. A Jira sub-task is a step of its parent, while a
 * Linear sub-issue is an issue of its own, which its parent comes after.
 */
import { oneLine, paragraphs } from "../../core/text.ts";
import type { BacklogItem, NamedDependency, Remarks } from "../format.ts";
import { isUnbegun, statusMeaningOf } from "../vocabulary.ts";
import { itemsFromRows, type TaskRow } from "./items.ts";
import { cellsAt, type Row, type TaskSheet } from "./sheet.ts";

const TYPE = ["issuetype", "worktype", "workitemtype", "type"];
const PARENT = ["parent", "parentid", "parentkey", "parentissue", "epiclink", "customfield(epiclink)"];
/** What a parent may be named by, besides its key and its title. */
const OTHER_NAMES = ["issueid", "workitemid", "epicname", "customfield(epicname)"];

interface Issue {
  item: BacklogItem;
  kind: "epic" | "step" | "task";
  parent?: Issue;
  children: Issue[];
}

export function readTracker(sheet: TaskSheet, remarks: Remarks): { format: string; items: BacklogItem[] } {
  const rows = sheet.rows.filter(({ cells }) => cells[sheet.title]);
  for (const { offset, cells } of sheet.rows.filter((row) => !row.cells[sheet.title]))
    remarks.leftOut.push({ offset, text: oneLine(cells.join(" ")), why: "it has no title" });
  const items = itemsFromRows(
    rows.map((row) => ({ sheet, row, settle: settler(sheet, row) })),
    remarks,
  );
  const issues = issuesOf(sheet, rows, items);
  for (const issue of issues) if (issue.kind === "step") foldIntoParent(issue, remarks);
  const tasks = issues.filter(({ kind }) => kind === "task");
  if (tasks.length === 0) return { format: formatOf(sheet), items };
  for (const { item } of issues.filter(({ kind }) => kind === "epic"))
    remarks.leftOut.push({ offset: item.offset, text: labelOf(item), why: "it is an epic" });
  link(tasks, issues);
  return { format: formatOf(sheet), items: tasks.map(({ item }) => item) };
}

function formatOf({ names }: TaskSheet): string {
  if (names.includes("summary") && names.some((name) => /^(?:issue|work(?:item)?)(?:key|type)$/.test(name)))
    return "Jira CSV";
  return names.includes("parentissue") || names.includes("cyclenumber") ? "Linear CSV" : "CSV";
}

function labelOf({ id, title }: BacklogItem): string {
  return id === undefined ? title : `${id} ${title}`;
}

/**
 * Each team names its own statuses, so other columns say what an unusual one means. A usual one decides alone, since a
 * tick changes no other cell.
 */
function settler(sheet: TaskSheet, row: Row): TaskRow["settle"] {
  const at = (...names: string[]): string => cellsAt(sheet, row, names)[0] ?? "";
  return ({ meaning, words }) => {
    if (meaning === "done") return { meaning };
    if (/\d/.test(at("archived"))) return { meaning: "on-hold", word: "archived" };
    if (words && (meaning === "on-hold" || isUnbegun(words.text))) return { meaning };
    const resolution = at("resolution").replace(/^(?:unresolved|none)$/i, "");
    if (statusMeaningOf(resolution) === "on-hold") return { meaning: "on-hold", word: resolution };
    if (/\d/.test(at("canceled"))) return { meaning: "on-hold", word: "canceled" };
    if (/^done$/i.test(at("statuscategory"))) return { meaning: "done" };
    if (meaning && words) return { meaning };
    if (resolution || /^\d{2}|\d{4}/.test(at("completed", "done"))) return { meaning: "done" };
    return { meaning: /^to do$/i.test(at("statuscategory")) ? "open" : meaning };
  };
}

function issuesOf(sheet: TaskSheet, rows: readonly Row[], items: readonly BacklogItem[]): Issue[] {
  const issues = items.map((item): Issue => ({ item, kind: "task", children: [] }));
  const at = (index: number, names: readonly string[]): string[] => {
    const row = rows[index];
    return row ? cellsAt(sheet, row, names) : [];
  };
  const byName = new Map([
    ...issues.toReversed().map((issue) => [issue.item.title, issue] as const),
    ...issues.flatMap((issue, index) => at(index, OTHER_NAMES).map((name) => [name, issue] as const)),
    ...issues.map((issue) => [issue.item.id, issue] as const),
  ]);
  for (const [index, issue] of issues.entries()) {
    const parents = at(index, PARENT).map((name) => byName.get(name));
    issue.parent = parents.find((parent) => parent !== undefined && parent !== issue);
    issue.parent?.children.push(issue);
    if (/^(?:epic|initiative)$/i.test(at(index, TYPE)[0] ?? "")) issue.kind = "epic";
  }
  // A sub-task with no task above it in the file has nothing to be a step of.
  const isSubTask = new Set(issues.filter((_, index) => /^sub-? ?task$/i.test(at(index, TYPE)[0] ?? "")));
  for (const issue of isSubTask)
    if (issue.parent?.kind === "task" && !isSubTask.has(issue.parent)) issue.kind = "step";
  return issues;
}

function foldIntoParent({ item, parent }: Issue, { notes }: Remarks): void {
  if (!parent) return;
  const details = item.description.replace(/^(?=.)/gm, "  ");
  const step = `- [${item.done ? "x" : " "}] ${labelOf(item)}${item.onHold ? ` (${item.onHold})` : ""}`;
  parent.item.description += `${parent.item.description && "\n\n"}${paragraphs(step, details)}`;
  for (const need of item.dependencies) parent.item.dependencies.push(need);
  if (parent.item.done && !item.done && !item.onHold)
    notes.push({
      offset: item.offset,
      text: "This sub-task is open, but its parent is done, so it will not be worked.",
    });
}

/** A dependency on an epic is one on its tasks, and a dependency on a step is one on its parent. */
function link(tasks: readonly Issue[], issues: readonly Issue[]): void {
  const byId = new Map(issues.map((issue) => [issue.item.id ?? issue.item.title, issue]));
  const nameOf = ({ item }: Issue): string => item.id ?? item.title;
  const tasksOf = (issue: Issue): Issue[] =>
    issue.kind === "epic" ? issue.children.filter(({ kind }) => kind === "task") : [issue.parent ?? issue];
  for (const issue of tasks) {
    const { item, parent, children } = issue;
    const epic = parent?.kind === "epic" ? parent.item : undefined;
    const guess = (other: Issue): NamedDependency => ({
      name: nameOf(other),
      offset: item.offset,
      kind: "inferred",
    });
    item.dependencies = [
      ...[...item.dependencies, ...(epic?.dependencies ?? [])].flatMap((need) => {
        const named = byId.get(need.name);
        return named && named.kind !== "task" ? tasksOf(named).map(guess) : [need];
      }),
      // A sub-issue that was cancelled would hold its parent up for ever.
      ...children.filter((child) => child.kind === "task" && !child.item.onHold).map(guess),
    ];
    if (parent) {
      const purpose = oneLine(parent.item.description, 600);
      item.background = paragraphs(`Part of: ${labelOf(parent.item)}`, purpose, item.background);
    }
  }
}
