/** New tasks for a JSON or YAML backlog, with the keys and the layout of those that it has. */
import { stringify } from "yaml";
import { idFromTitle } from "../../core/task-id.ts";
import {
  type BacklogItem,
  insertion,
  lineEndOf,
  linesAtEnd,
  type Splice,
  type TaskAddition,
} from "../format.ts";
import { nextIds } from "../ids.ts";
import { type TaskRecord, titleField } from "./item.ts";
import { DEPENDENCIES, ID, STEPS } from "./keys.ts";
import type { FoundTasks } from "./lists.ts";
import { isFlag, type MarkStyle } from "./marks.ts";
import {
  type DataDocument,
  type DataField,
  type DataList,
  type DataTable,
  endOfLine,
  fieldOf,
  linePrefixAt,
  textOf,
} from "./value.ts";

interface AppendTarget {
  data: DataDocument;
  last: FoundTasks["last"];
  records: readonly TaskRecord[];
  items: readonly BacklogItem[];
  style: MarkStyle;
}

type Row = Record<string, unknown>;

export function appendRecords(target: AppendTarget, addition: TaskAddition): Splice | null {
  const { data, last } = target;
  if (!last) return null;
  const { ids, rows } = rowsOf(target, addition);
  const { text, syntax } = data;
  if (syntax === "JSON lines")
    return linesAtEnd(
      text,
      rows.map((row) => JSON.stringify(row)),
    );
  const { value, key } = last;
  const keyed =
    value.kind === "table" ? Object.fromEntries(rows.map((row, index) => [ids[index], row])) : rows;
  const isEmpty = value.kind === "scalar" || (value.kind === "list" && value.items.length === 0);
  if (value.kind !== "scalar" && !value.block && !(syntax === "YAML" && isEmpty && key))
    return appendInBrackets(text, value, keyed);
  if (syntax !== "YAML") return null;

  const eol = lineEndOf(text);
  const column = isEmpty
    ? linePrefixAt(text, key?.start ?? 0).length + 2
    : linePrefixAt(text, value.start).length;
  const block = stringify(keyed, { lineWidth: 0, aliasDuplicateObjects: false })
    .trimEnd()
    .replace(/^/gm, " ".repeat(column));
  const lines = `\n${block}`.replaceAll("\n", eol);
  const end = endOfLine(text, value.end);
  // The "[]" of an empty list gives way to the tasks.
  return isEmpty
    ? { start: text.slice(0, value.start).trimEnd().length, end, text: text.slice(value.end, end) + lines }
    : insertion(end, lines);
}

function appendInBrackets(text: string, list: DataList | DataTable, added: object): Splice {
  const last = list.kind === "list" ? list.items.at(-1) : list.fields.at(-1)?.value;
  const lead = linePrefixAt(
    text,
    (list.kind === "table" ? list.fields.at(-1)?.start : last?.start) ?? list.start,
  );
  const outer = /^\s*/.exec(linePrefixAt(text, list.start))?.[0] ?? "";
  const margin = last && lead.trim() === "" ? lead : `${outer}  `;
  const isSpread = !last || /[\r\n]/.test(text.slice(last.start, last.end));
  const members = Object.entries(added).map(([key, row]) => {
    const json = JSON.stringify(row, null, isSpread ? margin.slice(outer.length) || 2 : 0);
    return list.kind === "table" ? `${JSON.stringify(key)}: ${json}` : json;
  });
  const lines = `\n${members.join(",\n")}`.replaceAll("\n", lineEndOf(text) + margin);
  if (last) return insertion(last.end, `,${lines}`);
  return insertion(list.start + 1, list.end - list.start > 2 ? lines : lines + lineEndOf(text) + outer);
}

function rowsOf(
  { records, items, style }: AppendTarget,
  { newTasks }: TaskAddition,
): { ids: string[]; rows: Row[] } {
  const newestFirst = records.toReversed();
  const latestField = (
    names: readonly string[],
    accept?: (field: DataField) => boolean,
  ): DataField | undefined => newestFirst.flatMap(({ value }) => fieldOf(value, names, accept) ?? [])[0];
  const [idField, stepsField] = [latestField([...ID, "subtaskid"]), latestField(STEPS)];
  const priority = latestField(["priority"], ({ value }) => /^\d+$/.test(textOf(value)));
  const titleKey = (newestFirst[0] && titleField(newestFirst[0].value)?.key) ?? "title";
  const order = newestFirst[0]?.value.fields.map(({ key }) => key) ?? [];
  const open = newestFirst
    .map(({ mark }) => mark.word)
    .find((word) => /^(?:open|to.?do|pending|not.?started|failing)$/i.test(word));

  const numbered = nextIds(items, newTasks.length);
  const ids = newTasks.map(({ title }, index) => numbered[index] ?? idFromTitle(title));
  const isNumber = idField?.value.kind === "scalar" && idField.value.quote === "";
  const hasIds = items.at(-1)?.id !== undefined;
  const nameOf = (index: number): unknown => {
    const id = ids[index] ?? "";
    return hasIds ? (isNumber && /^[1-9]\d*$/.test(id) ? Number(id) : id) : newTasks[index]?.title;
  };
  const lowest = items.reduce((most, item) => Math.max(most, item.priority ?? 0), 0);
  const isRanked = new Set(items.map((item) => item.priority)).size === items.length;

  const rows = newTasks.map(({ title, description, steps, after }, index) => {
    const isText = stepsField?.value.kind === "scalar";
    const fields: [string | undefined, unknown][] = [
      [idField?.key, nameOf(index)],
      [titleKey, title],
      [/^desc/i.test(titleKey) ? "details" : "description", description || undefined],
      [stepsField?.key ?? "steps", isText ? steps.map((step) => `- ${step}`).join("\n") : steps],
      [priority?.key, isRanked ? lowest + index + 1 : lowest],
      [latestField(DEPENDENCIES)?.key ?? (after.length > 0 ? "depends_on" : undefined), after.map(nameOf)],
      [style.key, isFlag(style.key) ? false : (open ?? "pending")],
    ];
    const rank = (key: string | undefined): number =>
      order.indexOf(key ?? "") + 1 || order.indexOf(titleKey) + 1.5;
    const present = fields.filter(([key, value]) => key !== undefined && value !== undefined);
    return Object.fromEntries(present.sort(([a], [b]) => rank(a) - rank(b))) as Row;
  });
  return { ids, rows };
}
