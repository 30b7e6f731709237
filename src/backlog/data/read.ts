/**
 * Reads tasks from parsed JSON or YAML. Ralph, Task Master, Beads and the rest differ mainly in their keys, so
 * one reader takes them all.
 */
import { oneLine, paragraphs } from "../../core/text.ts";
import type { BacklogContents, BacklogItem, ReadAs, Remarks } from "../format.ts";
import { isUnbegun, MEDIUM_PRIORITY } from "../vocabulary.ts";
import { appendRecords } from "./append.ts";
import { appendIssues, holdUnready, isBeads, whyNotAnIssue } from "./beads.ts";
import { linkEdges } from "./edges.ts";
import { itemFromRecord, type TaskRecord, titleField } from "./item.ts";
import { ID } from "./keys.ts";
import type { FoundTasks, TaskCandidate } from "./lists.ts";
import { isFlag, type MarkStyle, readMark, type StatusMark, tickOf, untickOf } from "./marks.ts";
import { linkPhases, whyClosed } from "./phases.ts";
import { chooseTasks, chooseVersions } from "./readings.ts";
import { isCancelled, linkSubtasks } from "./subtasks.ts";
import { type DataDocument, type DataValue, fieldOf, textAt, textOf } from "./value.ts";

const MAX_PURPOSE = 600;

export function readData(data: DataDocument, remarks: Remarks, readAs?: ReadAs): BacklogContents {
  const { found, readings: ways } = chooseTasks(data.root, remarks, readAs);
  const all = found.members.flatMap((member) => recordOf(member, remarks) ?? []);
  const { earlier, readings } = chooseVersions(all, ways, readAs);
  const outdated = new Set([...earlier.values()].flat());
  const deleted = new Set(all.filter((record) => record.mark.meaning === "deleted" && !outdated.has(record)));
  const leaveOut = ({ value }: TaskRecord, why: string): unknown =>
    remarks.leftOut.push({ offset: value.start, text: labelOf(value), why });
  for (const record of outdated) leaveOut(record, "the file has a later version of it");
  for (const record of deleted) leaveOut(record, `it was deleted ("${record.mark.word}")`);
  const records = all.filter((record) => !outdated.has(record) && !deleted.has(record));
  if (data.syntax === "YAML") refuseSharedMarks(records, remarks);

  const format = formatNameOf(data, found);
  const style = styleOf(records, format);
  if (records[0] && format !== "YAML task list" && records.every(({ mark }) => !mark.field)) {
    const text = `No task has a status, so all are open. A tick adds "${style.key}".`;
    remarks.notes.push({ offset: records[0].value.start, text });
  }
  const editsOf = (record: TaskRecord): Pick<BacklogItem, "tick" | "untick"> => ({
    tick: () => [tickOf(data, record.value, record.mark, style)],
    // A finished version that is as late as this one would otherwise take its place.
    untick: () =>
      [record, ...(earlier.get(record) ?? []).filter(({ mark }) => mark.meaning === "done")]
        .map(({ value }) => untickOf(data, value, style))
        .sort((a, b) => a.start - b.start),
  });
  const byItem = new Map(records.map((record) => [itemFromRecord(record, editsOf(record), remarks), record]));
  const values = new Map([...byItem].map(([item, { value }]) => [item, value]));
  const items = [...values.keys()];
  if (format === "Beads") holdUnready(values, Date.now());
  else addPurpose(items, data.root);
  linkEdges(values, format === "Beads");
  linkSubtasks(values);
  linkPhases(byItem, data.root);
  const cancelled = format === "Task Master" ? records.filter(({ mark }) => isCancelled(mark.word)) : [];
  dropDependenciesOn([...deleted, ...cancelled], items);
  addDefaultPriority(values);
  addStages(values);

  const [tag] = found.tags;
  const lastPhase = records.at(-1)?.phase;
  return {
    format: tag === undefined ? format : `${format}, tag "${tag}"`,
    items,
    readings,
    append(addition) {
      if (lastPhase && whyClosed(lastPhase)) return null;
      return format === "Beads" &&
        found.last?.value.kind !== "table" &&
        !data.text.trimStart().startsWith("[")
        ? appendIssues(data.text, items, addition)
        : appendRecords({ data, last: found.last, records, items, style }, addition);
    },
  };
}

/** Nothing waits for a record that will never be done, unless a task that will be has its id too. */
function dropDependenciesOn(gone: readonly TaskRecord[], items: readonly BacklogItem[]): void {
  const ids = new Set<string | undefined>(gone.map(({ value }) => textAt(value, ...ID)));
  if (ids.size === 0) return;
  for (const { id, onHold } of items) if (!onHold) ids.delete(id);
  for (const item of items) item.dependencies = item.dependencies.filter(({ name }) => !ids.has(name));
}

function labelOf(record: DataValue): string {
  return [textAt(record, ...ID), textOf(titleField(record)?.value)].filter(Boolean).join(" ");
}

function recordOf(member: TaskCandidate, remarks: Remarks): TaskRecord | undefined {
  const { value } = member;
  const why = whyNotAnIssue(value);
  if (why) remarks.leftOut.push({ offset: value.start, text: labelOf(value), why });
  else if (value.kind === "table" && titleField(value))
    return { ...member, value, mark: readMark(value, remarks) };
  else if (value.kind === "table" && value.fields.every(({ key }) => /^(?:_|\/\/|#|\$?comment)/.test(key)))
    remarks.leftOut.push({
      offset: value.start,
      text: textOf(value.fields[0]?.value),
      why: "it is only a comment",
    });
  else {
    const fix = 'Make it an object with a "title", "name" or "description".';
    remarks.faults.push({ offset: value.start, cause: "This task has no title.", fix });
  }
  return undefined;
}

function formatNameOf({ syntax, root }: DataDocument, { members, last, tags, phases }: FoundTasks): string {
  if (syntax === "YAML") return "YAML task list";
  if (members.some(({ value }) => isBeads(value)) && !last?.key) return "Beads";
  if (syntax === "JSON lines") return "JSON lines";
  if (phases?.key === "phases" && members.some(({ phase }) => phase)) return "Auto-Claude plan";
  if (last?.key?.name === "userstories" || fieldOf(root, ["branchname"])) return "Ralph prd.json";
  const isTaskMaster =
    last?.key?.name === "tasks" && members.some(({ value }) => fieldOf(value, ["teststrategy", "subtasks"]));
  return tags.length > 0 || isTaskMaster ? "Task Master" : "Feature list";
}

function styleOf(records: readonly TaskRecord[], format: string): MarkStyle {
  const own = { Beads: "closed", "Task Master": "done" }[format];
  const wordFor = (isWanted: (mark: StatusMark) => boolean): string | undefined =>
    records.find(({ mark }) => isWanted(mark) && mark.field && !isFlag(mark.field.key))?.mark.word;
  const isAutoClaude = format === "Auto-Claude plan";
  const usual = own || isAutoClaude ? "status" : format === "YAML task list" ? "completed" : "passes";
  const key = records.find(({ mark }) => mark.field)?.mark.field?.key ?? usual;
  return {
    key,
    done: own ?? wordFor(({ meaning }) => meaning === "done") ?? (isAutoClaude ? "completed" : undefined),
    open: format === "Beads" ? "open" : wordFor(({ word }) => isUnbegun(word)),
  };
}

/** Through a YAML alias, ticking one task could tick another. */
function refuseSharedMarks(records: readonly TaskRecord[], { faults }: Remarks): void {
  const open = records.filter(({ mark }) => mark.meaning !== "done");
  const uses = new Map<unknown, number>();
  for (const { mark, value } of open) {
    const written = mark.field ? (mark.field.value.origin ?? mark.field.value) : value.fields;
    uses.set(written, (uses.get(written) ?? 0) + 1);
  }
  for (const { mark, value } of open) {
    const { field } = mark;
    if (field?.inherited || (uses.get(field?.value ?? value.fields) ?? 0) < 2) continue;
    const cause =
      "Other tasks take their status from this one through a YAML anchor, so it cannot be ticked alone.";
    faults.push({ offset: value.start, cause, fix: "Give each task a status of its own." });
  }
}

/** Gives every task the file's own description as context, such as the one at the top of Ralph's prd.json. */
function addPurpose(items: readonly BacklogItem[], root: DataValue): void {
  const purpose =
    items[0]?.offset === root.start ? "" : oneLine(textAt(root, "description", "goal"), MAX_PURPOSE);
  for (const item of items) item.context = paragraphs(purpose && `Part of: ${purpose}`);
}

/**
 * Where priorities are words, a task with none is medium. Where they are numbers, it keeps none, and so comes
 * last.
 */
function addDefaultPriority(values: ReadonlyMap<BacklogItem, DataValue>): void {
  const inWords = [...values].some(
    ([{ priority }, record]) => priority !== undefined && !/\d/.test(textAt(record, "priority")),
  );
  if (inWords) for (const item of values.keys()) item.priority ??= MEDIUM_PRIORITY;
}

/**
 * Tasks of one `parallel_group` share a stage, and any other task has its own. Stages are in the order of their
 * first task.
 */
function addStages(values: ReadonlyMap<BacklogItem, DataValue>): void {
  const groups = [...values.values()].map((record) => textAt(record, "parallelgroup").replace(/^0$/, ""));
  if (!groups.some(Boolean)) return;
  const stages = new Map<string | BacklogItem, number>();
  for (const [index, item] of [...values.keys()].entries()) {
    const group = groups[index] || item;
    item.stage = stages.get(group) ?? stages.size + 1;
    stages.set(group, item.stage);
  }
}
