/** A backlog that is a folder, with one file for each task. */
import { caseless } from "../core/task.ts";
import { decode } from "../system/text-file.ts";
import { isDocument } from "./documents.ts";
import type { BacklogItem, Remarks } from "./format.ts";
import { countBelow, lineFinder, type ParsedBacklog, readContents, tasksOf } from "./parse.ts";

export interface TaskFile {
  /** From the repository's root. */
  path: string;
  bytes: Buffer;
}

/** The reading in which a whole file is one task. */
export const AS_FILE = "file";

const byName = new Intl.Collator("en", { numeric: true }).compare;

/** The names that may be tasks, in the order of their numbers, so that 2 comes before 10. */
export function taskFileNames(names: readonly string[]): string[] {
  return names
    .filter((name) => /^[^._].*\.(?:md|markdown|json|ya?ml)$/i.test(name))
    .filter((name) => !/^(?:readme|index|(?:0+[-_])?template|claude|agents)\.\w+$/i.test(name))
    .sort(byName);
}

interface ReadFile {
  path: string;
  /** Where its text would start if all the files were one, which makes each offset the folder's own. */
  start: number;
  lineAt: (offset: number) => number;
  items: BacklogItem[];
}

/**
 * Never throws for bad input. `finished` has the caseless ids of tasks that the folder's tool has moved elsewhere, on
 * which nothing need wait.
 */
export function parseFolder(
  files: readonly TaskFile[],
  finished: ReadonlySet<string> = new Set(),
): ParsedBacklog {
  const remarks: Remarks = { leftOut: [], notes: [], faults: [] };
  let end = 0;
  const read = files.map((file) => {
    const start = end;
    const { text } = decode(file.bytes);
    end += text.length + 1;
    return readFile(file.path, text, start, remarks);
  });
  const isDeclared = ({ id, markless }: BacklogItem): boolean => id !== undefined || !markless;
  const declared = new Set(read.flatMap(({ path, items }) => (items.some(isDeclared) ? seriesOf(path) : [])));
  // A plain file that is numbered as the declared ones are is a task that nobody has given a status yet.
  const isPlainTask = (path: string): boolean =>
    declared.size === 0 ? !isDocument(path) : seriesOf(path) !== "" && declared.has(seriesOf(path));
  const chosen = read.flatMap(({ path, start, items: [item, ...others] }) => {
    if (item && others.length === 0 && (isDeclared(item) || isPlainTask(path))) return [{ path, item }];
    const plain = declared.size === 0 ? "it is a document" : "it has no id or status, as the tasks here do";
    const why = others.length > 0 ? "it lists several tasks" : plain;
    remarks.leftOut.push({ offset: start, text: path.slice(path.lastIndexOf("/") + 1), why });
    return [];
  });
  const placeOf = ({ item }: { item: BacklogItem }): number => item.ordinal ?? Number.MAX_VALUE;
  chosen.sort((a, b) => placeOf(a) - placeOf(b));
  const items = chosen.map(({ item }) => item);
  link(items, finished);
  const fileAt = fileFinder(read);
  return {
    ...remarks,
    format: "folder of tasks",
    readings: [{ name: AS_FILE, tasks: "each file" }],
    items,
    tasks: tasksOf(items, remarks).map((task, index) => ({
      ...task,
      file: chosen[index]?.path,
      readAs: AS_FILE,
    })),
    append: () => null,
    fileAt: (offset) => fileAt(offset)?.path,
    lineAt(offset) {
      const file = fileAt(offset);
      return file?.lineAt(offset - file.start) ?? 1;
    },
  };
}

/** What numbered files have in common, such as "task-#". Empty for a name with no number. */
function seriesOf(path: string): string {
  const [, prefix, date] = /^(\D*)(?:(\d{4}-\d\d-\d\d)|\d)/.exec(path.replace(/.*\//, "")) ?? [];
  return prefix === undefined ? "" : prefix + (date ? "date" : "#");
}

function readFile(path: string, text: string, start: number, remarks: Remarks): ReadFile {
  const own: Remarks = { leftOut: [], notes: [], faults: [] };
  const moved = <Placed extends { offset: number }>(each: Placed): Placed => ({
    ...each,
    offset: each.offset + start,
  });
  const alias = path.replace(/.*\//, "").replace(/\.\w+$/, "");
  const items = (text.trim() === "" ? [] : readContents(text, own, AS_FILE).items).map((item) => ({
    ...moved(item),
    alias: item.alias ?? alias,
    dependencies: item.dependencies.map(moved),
  }));
  remarks.notes.push(...own.notes.map(moved));
  remarks.faults.push(...own.faults.map(moved));
  return { path, start, items, lineAt: lineFinder(text) };
}

/** A task comes after its children, and after whatever says that it blocks it. */
function link(items: readonly BacklogItem[], finished: ReadonlySet<string>): void {
  const byId = new Map(items.flatMap((item) => (item.id === undefined ? [] : [[caseless(item.id), item]])));
  for (const item of items)
    item.dependencies = item.dependencies.filter(
      ({ name }) => byId.has(caseless(name)) || !finished.has(caseless(name)),
    );
  for (const { id: name, parent, blocks = [] } of items) {
    for (const later of [parent ?? [], blocks].flat().flatMap((id) => byId.get(caseless(id)) ?? []))
      if (name !== undefined) later.dependencies.push({ name, offset: later.offset, kind: "inferred" });
  }
}

function fileFinder(files: readonly ReadFile[]): (offset: number) => ReadFile | undefined {
  const starts = files.map(({ start }) => start);
  return (offset) => files[countBelow(starts, offset + 1) - 1];
}
