/** Turns one JSON or YAML record into a task, with its other fields as Markdown for the agent's prompt. */
import { oneLine, paragraphs } from "../../core/text.ts";
import { type BacklogItem, type NamedDependency, type Remarks } from "../format.ts";
import { priorityOf } from "../vocabulary.ts";
import { DEPENDENCIES, FLAGS, ID, OWNERS, STATUS, TITLE } from "./keys.ts";
import type { TaskCandidate } from "./lists.ts";
import type { StatusMark } from "./marks.ts";
import {
  type DataField,
  type DataTable,
  type DataValue,
  fieldOf,
  hasText,
  itemsOf,
  textAt,
  textOf,
} from "./value.ts";

export interface TaskRecord extends TaskCandidate {
  value: DataTable;
  mark: StatusMark;
}

/** The field that is the title. "description" wins over "feature", which then names an area that many tasks share. */
export function titleField(table: DataValue): DataField | undefined {
  const title = fieldOf(table, TITLE, hasText);
  return (title?.name === "feature" && fieldOf(table, ["description"], hasText)) || title;
}

export function itemFromRecord(
  { value: table, key, id: given, headings, mark }: TaskRecord,
  edits: Pick<BacklogItem, "tick" | "untick">,
  remarks: Remarks,
): BacklogItem {
  const title = titleField(table);
  const whole = textOf(title?.value);
  const lists = DEPENDENCIES.flatMap((name) => fieldOf(table, [name]) ?? []);
  const id = oneLine(given || textAt(table, ...ID) || (key?.key ?? "")) || undefined;
  const needs = lists.flatMap((list) => dependenciesIn(list, id !== undefined));
  const owners = OWNERS.flatMap((name) => itemsOf(fieldOf(table, [name])?.value))
    .map((owner) => oneLine(textOf(owner) || textAt(owner, "login", "name", "email")))
    .filter(Boolean);
  return {
    offset: key?.start ?? table.start,
    id,
    alias: textAt(table, "name", "slug") || undefined,
    title: oneLine(whole),
    description: paragraphs(
      // A title of several lines loses its layout, so the description keeps it.
      whole.includes("\n") && whole,
      renderDetails(table, [title, ...(needs.every(({ kind }) => kind === "stated") ? lists : [])]),
      headings.length > 0 && `Listed under: ${headings.join(" > ")}`,
    ),
    done: mark.meaning === "done",
    onHold: mark.meaning === "on-hold" ? mark.word : undefined,
    owners: owners.length > 0 ? [...new Set(owners)] : undefined,
    priority: priorityIn(table, remarks),
    dependencies: needs,
    ...edits,
  };
}

function priorityIn(table: DataTable, { notes }: Remarks): number | undefined {
  const field = fieldOf(table, ["priority"], hasText);
  const priority = field && priorityOf(textOf(field.value));
  if (field && priority === undefined)
    notes.push({
      offset: field.start,
      text: `The priority "${oneLine(textOf(field.value), 40)}" is not known, and counts as none.`,
    });
  return priority;
}

/** What a record that is not itself a task, such as a phase, says that it depends on. */
export function dependenciesOf(record: DataValue): NamedDependency[] {
  return DEPENDENCIES.flatMap((name) => fieldOf(record, [name]) ?? []).flatMap((list) =>
    dependenciesIn(list, true),
  );
}

/**
 * Some files list packages or conditions under these keys. So `requires` and `prerequisites` may be prose, and
 * so may a value of several words where tasks have ids.
 */
function dependenciesIn({ name: key, value }: DataField, hasIds: boolean): NamedDependency[] {
  const isPlain = key !== "requires" && key !== "prerequisites";
  return itemsOf(value).flatMap((item) => {
    const text = item.kind === "table" ? textAt(item, ...ID) : textOf(item);
    const names = item === value && /^[^\s,]+(?:,\s*[^\s,]+)+$/.test(text) ? text.split(",") : [text];
    return names
      .map((name) => oneLine(name))
      .filter((name) => !/^(?:|none|n\/a|-)$/i.test(name))
      .map((name) => ({
        name,
        offset: item.start,
        kind: isPlain && !(hasIds && /\D \D/.test(name)) ? "stated" : "prose",
      }));
  });
}

/**
 * Fields that say who does a task and when. They are left out of its description, so that changing one does not
 * count as changing the task.
 */
const SCHEDULING = new Set([...FLAGS, ...STATUS, ...OWNERS, "id", "priority", "parallelgroup"]);
const BOOKKEEPING =
  /^(?:(?:created|updated|started|closed|completed|compacted)(?:at|by)?|(?:dependency|dependent|comment)count|contenthash|sourcerepo|compactionlevel|originalsize)$/;

/**
 * A record's fields as Markdown. `shown` are left out, since the task has them already as its title and
 * dependencies.
 */
export function renderDetails(table: DataTable, shown: readonly (DataField | undefined)[]): string {
  const fields = table.fields.filter(
    (field) =>
      !shown.includes(field) &&
      !SCHEDULING.has(field.name) &&
      !BOOKKEEPING.test(field.name) &&
      field.key !== "_type",
  );
  const description = fields.find((field) => field.name === "description" && hasText(field));
  const rest = fields.filter((field) => field !== description).map((field) => renderField(field));
  return paragraphs(textOf(description?.value), ...rest).replace(/\r\n?/g, "\n");
}

function renderField({ key, value }: DataField): string {
  const text = renderValue(value);
  if (text === "") return "";
  return value.kind === "scalar" && !text.includes("\n") ? `${key}: ${text}` : `${key}:\n${text}`;
}

function renderBullets(texts: readonly string[]): string {
  return texts
    .filter(Boolean)
    .map((text) => `- ${text.replace(/\n(?=.)/g, "\n  ")}`)
    .join("\n");
}

function renderValue(value: DataValue): string {
  if (value.kind === "scalar") return textOf(value);
  if (value.kind === "table") return renderBullets(value.fields.map(renderField));
  return renderBullets(
    value.items.map((item) => (item.kind === "table" ? renderSubItem(item) : renderValue(item))),
  );
}

/** "2. Add the form (pending)", with the rest beneath. */
function renderSubItem(table: DataTable): string {
  const [id, title, status] = [ID, TITLE, STATUS].map((names) => fieldOf(table, names, hasText));
  const rest = table.fields.filter((field) => !BOOKKEEPING.test(field.name));
  if (!title) return rest.map(renderField).filter(Boolean).join("\n");
  const head = `${id ? `${textOf(id.value)}. ` : ""}${textOf(title.value)}${status ? ` (${textOf(status.value)})` : ""}`;
  const below = renderBullets(rest.filter((field) => ![id, title, status].includes(field)).map(renderField));
  return below ? `${head}\n${below}` : head;
}
