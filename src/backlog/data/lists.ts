/** Finds the tasks in a tree: at its root, under a key, under a Task Master tag, or in groups. */
import { count, oneLine } from "../../core/text.ts";
import type { Remarks } from "../format.ts";
import { FLAGS, GROUPS, ID, LISTS, STATUS, TITLE } from "./keys.ts";
import { type DataField, type DataValue, fieldOf, textAt } from "./value.ts";

/** A value that is where a task should be. It has not been checked yet. */
export interface TaskCandidate {
  value: DataValue;
  /** Its key, where tasks are kept by id and not in a list. */
  key?: DataField;
  headings: readonly string[];
}

export interface FoundTasks {
  members: TaskCandidate[];
  /** The last list of tasks, with its key. New tasks go there. */
  last?: { value: DataValue; key: DataField | undefined };
  /** The Task Master tag that was read. */
  tag?: string;
}

const STATUS_KEYS = [...FLAGS, ...STATUS];

export function findTasks(root: DataValue, remarks: Remarks): FoundTasks {
  const found: FoundTasks = { members: [] };

  const gather = (value: DataValue, key: DataField | undefined, headings: readonly string[]): void => {
    found.last = { value, key };
    for (const member of membersOf(value, headings)) {
      const isGroup = GROUPS.includes(key?.name ?? "") || !hasStatus(member.value);
      const heading = textAt(member.value, ...TITLE, "category", "phase", ...ID) || member.key?.key;
      const below = heading ? [...headings, oneLine(heading)] : headings;
      if (member.value.kind === "list") gather(member.value, member.key, below);
      else if (isGroup && listsIn(member.value).length > 0) search(member.value, below);
      else if (member.value.kind === "table" || !member.key) found.members.push(member);
    }
  };

  const search = (table: DataValue, headings: readonly string[]): void => {
    const lists = listsIn(table);
    const known = LISTS.flatMap((name) => lists.filter((field) => field.name === name))[0];
    const taken = known && !/^(?:todo|backlog)$/.test(known.name) ? [known] : lists;
    for (const field of lists) {
      if (!taken.includes(field)) leaveOut(field, `the tasks are those under "${known?.key}"`, remarks);
      else gather(field.value, field, known || lists.length === 1 ? headings : [...headings, field.key]);
    }
  };

  const tag = tagOf(root, remarks);
  if (root.kind === "list") gather(root, undefined, []);
  else if (listsIn(tag?.value ?? root).length > 0) search(tag?.value ?? root, []);
  else if (isTask(root)) found.members.push({ value: root, headings: [] });
  else if (membersOf(root, []).some(({ value }) => isTask(value))) gather(root, undefined, []);
  else {
    const key = fieldOf(tag?.value ?? root, LISTS);
    if (key) gather(key.value, key, []);
  }
  return { ...found, tag: tag?.key };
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

/** Task Master keeps a list for each tag, each with ids from 1. The one read is "master", unless it is empty. */
function tagOf(root: DataValue, remarks: Remarks): DataField | undefined {
  if (
    root.kind !== "table" ||
    fieldOf(root, ["tasks"], ({ value }) => value.kind === "list" && value.items.length > 0)
  )
    return undefined;
  const tags = root.fields.filter(({ value }) => fieldOf(value, ["tasks"]));
  if (!tags.some(({ name, value }) => name === "master" || fieldOf(value, ["metadata"]))) return undefined;
  const filled = tags.filter(({ value }) => listsIn(value).length > 0);
  const tag = filled.find(({ name }) => name === "master") ?? filled[0] ?? tags[0];
  const unread = filled.filter((other) => other !== tag);
  for (const other of unread) leaveOut(other, `only the tag "${tag?.key}" is read`, remarks);
  return tag;
}

function leaveOut({ key, start, value }: DataField, why: string, { leftOut }: Remarks): void {
  const size = membersOf(fieldOf(value, ["tasks"])?.value ?? value, []).length;
  leftOut.push({ offset: start, text: `"${key}", with ${count(size, "item")}`, why });
}
