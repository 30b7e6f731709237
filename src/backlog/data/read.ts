/** Any JSON or YAML backlog. The families differ in their keys, so one reader takes them all. */
import { oneLine } from "../../core/text.ts";
import { type Findings, type Item, paragraphs, type Reading } from "../format.ts";
import { MEDIUM } from "../words.ts";
import { appendRecords } from "./append.ts";
import { appendIssues, holdBack, isBeads, link, whyNoIssue } from "./beads.ts";
import { type Entry, itemOf, titleOf } from "./item.ts";
import { ID } from "./keys.ts";
import { type Found, findTasks, type Member } from "./lists.ts";
import { isFlag, type MarkStyle, markOf, tickOf } from "./marks.ts";
import { type Data, fieldOf, textAt, textOf, type Value } from "./value.ts";

const MAX_PURPOSE = 600;

export function readData(data: Data, findings: Findings): Reading {
  const found = findTasks(data.root, findings);
  const all = found.members.flatMap((member) => entryOf(member, findings) ?? []);
  const deleted = all.filter(({ mark }) => mark.standing === "deleted");
  for (const { value, mark } of deleted)
    findings.leftOut.push({
      offset: value.start,
      text: labelOf(value),
      why: `it was deleted ("${mark.word}")`,
    });
  const entries = all.filter(({ mark }) => mark.standing !== "deleted");
  if (data.syntax === "YAML") refuseSharedMarks(entries, findings);

  const format = formatOf(data, found);
  const style = styleOf(entries, format);
  if (entries[0] && format !== "YAML task list" && entries.every(({ mark }) => !mark.field)) {
    const text = `No task has a status, so all are open. A tick adds "${style.key}".`;
    findings.notes.push({ offset: entries[0].value.start, text });
  }
  const records = new Map(
    entries.map((entry) => [
      itemOf(entry, () => tickOf(data, entry.value, entry.mark, style), findings),
      entry.value,
    ]),
  );
  const items = [...records.keys()];
  if (format === "Beads") {
    holdBack(records, Date.now());
    link(records, new Set(deleted.map(({ value }) => textAt(value, ...ID))));
  } else addPurpose(items, data.root);
  addDefaultPriority(records);
  addStages(records);
  return {
    format: found.tag === undefined ? format : `${format}, tag "${found.tag}"`,
    items,
    append: (addition) =>
      format === "Beads" && found.last?.value.kind !== "table" && !data.text.trimStart().startsWith("[")
        ? appendIssues(data.text, items, addition)
        : appendRecords({ data, last: found.last, entries, items, style }, addition),
  };
}

function labelOf(record: Value): string {
  return [textAt(record, ...ID), textOf(titleOf(record)?.value)].filter(Boolean).join(" ");
}

function entryOf(member: Member, findings: Findings): Entry | undefined {
  const { value } = member;
  const why = whyNoIssue(value);
  if (why) findings.leftOut.push({ offset: value.start, text: labelOf(value), why });
  else if (value.kind === "table" && titleOf(value))
    return { ...member, value, mark: markOf(value, findings) };
  else if (value.kind === "table" && value.fields.every(({ key }) => /^(?:_|\/\/|#|\$?comment)/.test(key)))
    findings.leftOut.push({
      offset: value.start,
      text: textOf(value.fields[0]?.value),
      why: "it is only a comment",
    });
  else {
    const fix = 'Make it an object with a "title", "name" or "description".';
    findings.faults.push({ offset: value.start, cause: "This task has no title.", fix });
  }
  return undefined;
}

function formatOf({ syntax, root }: Data, { members, last, tag }: Found): string {
  if (syntax === "YAML") return "YAML task list";
  if (members.some(({ value }) => isBeads(value)) && !last?.key) return "Beads";
  if (syntax === "JSON lines") return "JSON lines";
  if (last?.key?.name === "userstories" || fieldOf(root, ["branchname"])) return "Ralph prd.json";
  const isTaskMaster =
    last?.key?.name === "tasks" && members.some(({ value }) => fieldOf(value, ["teststrategy", "subtasks"]));
  return tag !== undefined || isTaskMaster ? "Task Master" : "Feature list";
}

function styleOf(entries: readonly Entry[], format: string): MarkStyle {
  const own = { Beads: "closed", "Task Master": "done" }[format];
  const finished = entries.find(
    ({ mark }) => mark.standing === "done" && mark.field && !isFlag(mark.field.key),
  );
  const usual = own ? "status" : format === "YAML task list" ? "completed" : "passes";
  const key = entries.find(({ mark }) => mark.field)?.mark.field?.key ?? usual;
  return { key, done: own ?? finished?.mark.word };
}

/** Through a YAML alias, ticking one task could tick another. */
function refuseSharedMarks(entries: readonly Entry[], { faults }: Findings): void {
  const open = entries.filter(({ mark }) => mark.standing !== "done");
  const uses = new Map<unknown, number>();
  for (const {
    mark: { field },
    value,
  } of open) {
    const written = field ? (field.value.origin ?? field.value) : value.fields;
    uses.set(written, (uses.get(written) ?? 0) + 1);
  }
  for (const {
    mark: { field },
    value,
  } of open) {
    if (field?.inherited || (uses.get(field?.value ?? value.fields) ?? 0) < 2) continue;
    const cause =
      "Other tasks take their status from this one through a YAML anchor, so it cannot be ticked alone.";
    faults.push({ offset: value.start, cause, fix: "Give each task a status of its own." });
  }
}

/** What the whole file is for, as Ralph's prd.json says at its top. */
function addPurpose(items: readonly Item[], root: Value): void {
  const purpose =
    items[0]?.offset === root.start ? "" : oneLine(textAt(root, "description", "goal"), MAX_PURPOSE);
  for (const item of items) item.context = paragraphs(purpose && `Part of: ${purpose}`);
}

/** Beside "high" and "low", no priority is the middle one. Beside numbers, it is the last. */
function addDefaultPriority(records: ReadonlyMap<Item, Value>): void {
  const inWords = [...records].some(
    ([{ priority }, record]) => priority !== undefined && !/\d/.test(textAt(record, "priority")),
  );
  if (inWords) for (const item of records.keys()) item.priority ??= MEDIUM;
}

/** Tasks of one `parallel_group` go together, and groups in the order of their first task. Others go alone. */
function addStages(records: ReadonlyMap<Item, Value>): void {
  const groups = [...records.values()].map((record) => textAt(record, "parallelgroup").replace(/^0$/, ""));
  if (!groups.some(Boolean)) return;
  const stages = new Map<string | Item, number>();
  for (const [index, item] of [...records.keys()].entries()) {
    const group = groups[index] || item;
    item.stage = stages.get(group) ?? stages.size + 1;
    stages.set(group, item.stage);
  }
}
