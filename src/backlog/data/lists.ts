/** Finds the tasks in a tree: at its root, under a key, under a Task Master tag, or in groups. */
import { count, oneLine } from "../../core/text.ts";
import type { ReadAs, Remarks } from "../format.ts";
import { FLAGS, GROUPS, ID, LISTS, STATUS, SUBTASKS, TITLE } from "./keys.ts";
import { type DataField, type DataTable, type DataValue, fieldOf, itemsOf, textAt } from "./value.ts";

/** A value that is where a task should be. It has not been checked yet. */
export interface TaskCandidate {
  value: DataValue;
  /** Its key, where tasks are kept by id and not in a list. */
  key?: DataField;
  headings: readonly string[];
  /** The phase that it is a subtask of. */
  phase?: DataTable;
  /** Its id, where its own fields do not give one that will do. */
  id?: string;
}

export interface FoundTasks {
  members: TaskCandidate[];
  /** The last list of tasks, with its key. New tasks go there. */
  last?: { value: DataValue; key: DataField | undefined };
  /** The Task Master tag that was read, and then the others that have tasks. */
  tags: string[];
  /** The first list of phases that was met. `key` is undefined unless it is a word for groups. */
  phases?: { key: string | undefined };
}

export interface Search {
  /** The tag to read, if the file has it. */
  tag?: ReadAs;
  /** Whether a phase's subtasks are the tasks. */
  bySubtask?: boolean;
}

const STATUS_KEYS = [...FLAGS, ...STATUS];

export function findTasks(
  root: DataValue,
  remarks: Remarks,
  { tag: wanted, bySubtask }: Search = {},
): FoundTasks {
  const [tag, ...unread] = tagsOf(root, wanted);
  for (const other of unread) leaveOut(other, `only the tag "${tag?.key}" is read`, remarks);
  const found: FoundTasks = { members: [], tags: tag ? [tag, ...unread].map(({ key }) => key) : [] };

  const gather = (value: DataValue, key: DataField | undefined, headings: readonly string[]): void => {
    found.last = { value, key };
    const areGroups = GROUPS.includes(key?.name ?? "");
    const arePhases = !tag && isListOfPhases(value, areGroups);
    if (arePhases) found.phases ??= { key: areGroups ? key?.name : undefined };
    for (const member of membersOf(value, headings)) {
      const isGroup = areGroups || !hasStatus(member.value);
      const heading = textAt(member.value, ...TITLE, "category", "phase", ...ID) || member.key?.key;
      const below = heading ? [...headings, oneLine(heading)] : headings;
      const subtasks = arePhases && bySubtask ? subtasksOf(member.value) : undefined;
      if (subtasks && member.value.kind === "table" && (areGroups || itemsOf(subtasks.value).length > 0))
        split(member.value, subtasks, below);
      else if (member.value.kind === "list") gather(member.value, member.key, below);
      else if (isGroup && listsIn(member.value).length > 0) search(member.value, below);
      else if (member.value.kind === "table" || !member.key) found.members.push(member);
    }
  };

  const split = (phase: DataTable, key: DataField, headings: readonly string[]): void => {
    const subtasks = itemsOf(key.value);
    if (subtasks.length > 0) found.last = { value: key.value, key };
    else
      remarks.leftOut.push({ offset: phase.start, text: headings.at(-1) ?? "", why: "it has no subtasks" });
    for (const value of subtasks) found.members.push({ value, headings, phase });
  };

  const search = (table: DataValue, headings: readonly string[]): void => {
    const lists = listsIn(table);
    // Beside its phases, Auto-Claude keeps the findings of its reviews, which look like tasks.
    const known =
      LISTS.flatMap((name) => lists.filter((field) => field.name === name))[0] ??
      lists.find(({ name, value }) => bySubtask && name === "phases" && isListOfPhases(value, true));
    const taken = known && !/^(?:todo|backlog)$/.test(known.name) ? [known] : lists;
    for (const field of lists) {
      if (!taken.includes(field)) leaveOut(field, `the tasks are those under "${known?.key}"`, remarks);
      else gather(field.value, field, known || lists.length === 1 ? headings : [...headings, field.key]);
    }
  };

  if (root.kind === "list") gather(root, undefined, []);
  else if (listsIn(tag?.value ?? root).length > 0) search(tag?.value ?? root, []);
  else if (isTask(root)) found.members.push({ value: root, headings: [] });
  else if (membersOf(root, []).some(({ value }) => isTask(value))) gather(root, undefined, []);
  else {
    const key = fieldOf(tag?.value ?? root, LISTS);
    if (key) gather(key.value, key, []);
  }
  return found;
}

function membersOf(value: DataValue, headings: readonly string[]): TaskCandidate[] {
  if (value.kind === "list") return value.items.map((item) => ({ value: item, headings }));
  return value.kind === "table" ? value.fields.map((key) => ({ value: key.value, key, headings })) : [];
}

function hasStatus(value: DataValue): boolean {
  return fieldOf(value, STATUS_KEYS, (field) => field.value.kind === "scalar") !== undefined;
}

function isTask(value: DataValue): boolean {
  return hasStatus(value) && textAt(value, ...TITLE) !== "";
}

/** Its list of subtasks, unless those are plain text. */
function subtasksOf(phase: DataValue): DataField | undefined {
  const isRecord = ({ kind }: DataValue): boolean => kind === "table";
  return fieldOf(phase, SUBTASKS, ({ value }) => value.kind === "list" && value.items.every(isRecord));
}

/**
 * Whether the members' subtasks have the statuses. A member with one of its own is a task, as in Task Master,
 * unless its list is named as groups.
 */
function isListOfPhases(list: DataValue, areGroups: boolean): boolean {
  const parents = membersOf(list, []).filter(({ value }) => itemsOf(subtasksOf(value)?.value).some(isTask));
  return parents.length > 0 && (areGroups || !parents.some(({ value }) => hasStatus(value)));
}

/** Whether there is a task anywhere inside. */
function holdsTasks(value: DataValue): boolean {
  return membersOf(value, []).some((member) => isTask(member.value) || holdsTasks(member.value));
}

/** A table's fields that hold tasks. Under a known key, such as "tasks", a record with no status counts too. */
function listsIn(table: DataValue): DataField[] {
  if (table.kind !== "table") return [];
  const isList = ({ name, value }: DataField): boolean =>
    LISTS.includes(name) &&
    membersOf(value, []).some((member) => textAt(member.value, ...TITLE) !== "" || hasStatus(member.value));
  const isGroups = ({ name, value }: DataField): boolean =>
    GROUPS.includes(name) && membersOf(value, []).some((member) => listsIn(member.value).length > 0);
  const marked = table.fields.filter(
    (field) => !/^(?:subtasks|steps|acceptance\w*)$/.test(field.name) && holdsTasks(field.value),
  );
  return marked.length > 0 ? marked : table.fields.filter((field) => isList(field) || isGroups(field));
}

/**
 * Task Master keeps a list for each tag, each with ids from 1. The first of these is to be read, and the rest have
 * tasks too. An empty "master" is passed over, since it is current until somebody chooses another. Any other empty
 * tag that is wanted is read, or tasks that were set aside would be worked.
 */
function tagsOf(root: DataValue, wanted: ReadAs): DataField[] {
  if (
    root.kind !== "table" ||
    fieldOf(root, ["tasks"], ({ value }) => value.kind === "list" && value.items.length > 0)
  )
    return [];
  const tags = root.fields.filter(({ value }) => fieldOf(value, ["tasks"]));
  if (!tags.some(({ name, value }) => name === "master" || fieldOf(value, ["metadata"]))) return [];
  const filled = tags.filter(({ value }) => listsIn(value).length > 0);
  const tag =
    tags.find(({ key, name }) => key === wanted && name !== "master") ??
    filled.find(({ name }) => name === "master") ??
    filled[0] ??
    tags[0];
  return tag ? [tag, ...filled.filter((other) => other !== tag)] : [];
}

function leaveOut({ key, start, value }: DataField, why: string, { leftOut }: Remarks): void {
  const size = membersOf(fieldOf(value, ["tasks"])?.value ?? value, []).length;
  leftOut.push({ offset: start, text: `"${key}", with ${count(size, "item")}`, why });
}
