/** One JSON or YAML record as a task. */
import { oneLine, paragraphs } from "../../core/text.ts";
import { type Item, type Need, type Remarks } from "../format.ts";
import { priorityOf } from "../words.ts";
import { detailsOf } from "./details.ts";
import { ID, NEEDS, OWNERS, TITLE } from "./keys.ts";
import type { Member } from "./lists.ts";
import type { Mark } from "./marks.ts";
import { type Field, fieldOf, hasText, itemsOf, type Table, textAt, textOf, type Value } from "./value.ts";

export interface TaskRecord extends Member {
  value: Table;
  mark: Mark;
}

/** Where its record has both, "feature" names an area that many tasks share, and "description" says what to do. */
export function titleField(table: Value): Field | undefined {
  const title = fieldOf(table, TITLE, hasText);
  return (title?.name === "feature" && fieldOf(table, ["description"], hasText)) || title;
}

export function itemOf(
  { value: table, key, headings, mark }: TaskRecord,
  tick: Item["tick"],
  remarks: Remarks,
): Item {
  const title = titleField(table);
  const whole = textOf(title?.value);
  const lists = NEEDS.flatMap((name) => fieldOf(table, [name]) ?? []);
  const id = oneLine(textAt(table, ...ID) || (key?.key ?? "")) || undefined;
  const needs = lists.flatMap((list) => needsIn(list, id !== undefined));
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
      detailsOf(table, [title, ...(needs.every(({ kind }) => kind === "stated") ? lists : [])]),
      headings.length > 0 && `Listed under: ${headings.join(" > ")}`,
    ),
    done: mark.meaning === "done",
    onHold: mark.meaning === "on-hold" ? mark.word : undefined,
    owners: owners.length > 0 ? [...new Set(owners)] : undefined,
    priority: priorityIn(table, remarks),
    needs,
    tick,
  };
}

function priorityIn(table: Table, { notes }: Remarks): number | undefined {
  const field = fieldOf(table, ["priority"], hasText);
  const priority = field && priorityOf(textOf(field.value));
  if (field && priority === undefined)
    notes.push({
      offset: field.start,
      text: `The priority "${oneLine(textOf(field.value), 40)}" is not known, and counts as none.`,
    });
  return priority;
}

/** Some lists name packages or conditions under these keys. Where tasks have ids, several words may be such prose. */
function needsIn({ name: key, value }: Field, hasIds: boolean): Need[] {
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
