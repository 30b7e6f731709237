/** Any Markdown backlog: the first dialect that claims the file says which of its boxes are tasks. */
import { oneLine } from "../../core/text.ts";
import { type Addition, type Item, linesAtEnd, type Reading, type Remarks } from "../format.ts";
import { nextIds } from "../ids.ts";
import { checklist } from "./checklist.ts";
import type { Dialect } from "./dialect.ts";
import { type Chosen, itemOf, seriesOf } from "./item.ts";
import { kiro, numberedPlan } from "./kiro.ts";
import { type Outline, outlineOf } from "./outline.ts";
import { specKit } from "./spec-kit.ts";

export function readMarkdown(text: string, remarks: Remarks): Reading {
  const outline = outlineOf(text, remarks);
  let [dialect, chosen]: [Dialect, Chosen[]] = [checklist, []];
  for (dialect of [specKit, kiro, numberedPlan, checklist]) {
    chosen = dialect.choose(outline, text, remarks);
    if (chosen.length > 0) break;
  }
  const series = new Set(chosen.flatMap(({ id }) => (id === undefined ? [] : [seriesOf(id)])));
  const items = chosen.map((each) => itemOf(text, each, { shape: dialect.idShape, series }, remarks));
  const style = { text, outline, dialect, items, last: chosen.at(-1) };
  return { format: dialect.name, items, append: (addition) => linesAtEnd(text, newLines(addition, style)) };
}

interface Style {
  text: string;
  outline: Outline;
  dialect: Dialect;
  items: readonly Item[];
  last: Chosen | undefined;
}

/** Where the file has headings they get their own, or they would be listed under "Done" or "Notes". */
function newLines({ goal, newTasks }: Addition, { text, outline, dialect, items, last }: Style): string[] {
  const endsWithTask = last !== undefined && text.slice(last.end).trim() === "";
  const levels = outline.sections
    .filter(({ level }, index) => index > 0 || level > 1)
    .map(({ level }) => level);
  const heading = levels.length > 0 ? [`${levels.includes(1) ? "#" : "##"} ${oneLine(goal, 80)}`, ""] : [];
  const gap =
    text.trim() === "" || /\n\s*\n$/.test(text.slice(-8)) || (endsWithTask && heading.length === 0)
      ? []
      : [""];

  const ids = items.at(-1)?.id === undefined ? [] : nextIds(items, newTasks.length);
  const bullet = last?.box.bullet.replace(/^[\s>]+/, "") || "- ";
  const nested = `${" ".repeat(bullet.length)}${/^\d/.test(bullet) ? "- " : bullet}`;
  const tasks = newTasks.flatMap(({ title, description, steps, after }, index) => {
    const id = ids[index];
    const needs = after.map((each) => ids[each] ?? `"${newTasks[each]?.title}"`).join(", ");
    return [
      `${bullet.replace(/\d+/, (number) => String(Number(number) + index + 1))}[ ] ${id ? dialect.label(id, title) : title}`,
      ...[description, ...steps, needs && `Depends on: ${needs}`]
        .filter(Boolean)
        .map((line) => nested + line),
    ];
  });
  return [...gap, ...heading, ...tasks];
}
