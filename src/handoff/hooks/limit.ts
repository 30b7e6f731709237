/** Keeping a hook's text whole: Claude Code turns one of over about 10 kB into a 2 kB preview. */
import type { Standing } from "../../core/log/standing.ts";
import { listed, oneLine, paragraphs } from "../../core/text.ts";

const MAX_BYTES = 9000;
/** What the keeps and waits may take of it. */
const ITEM_BYTES = 5000;

export function fits(text: string): boolean {
  return Buffer.byteLength(text) <= MAX_BYTES;
}

/** One line an item, as short as it takes to name them all. The reason is what gives way first. */
export function compactItems({ keeps, waits }: Pick<Standing, "keeps" | "waits">): string {
  const lines = [
    ...keeps.map(
      ({ id, what, why, paths }) =>
        `Keep ${id}: ${oneLine(what, 100)}${paths.length > 0 ? ` (${listed(paths)})` : ""}${why && `. Why: ${why}`}`,
    ),
    ...waits.map(({ id, what }) => `Waiting on ${id}: ${what}`),
  ];
  const width = Math.max(60, Math.floor(ITEM_BYTES / lines.length));
  return lines.map((line) => `- ${oneLine(line, width)}`).join("\n");
}

/** As much of the parts as fits, in order, and then how to get the rest. */
export function cutToFit(parts: readonly string[], lineage: string): string {
  const pointer = `\n\nThis is cut short: run \`${lineage} pickup\` for the rest.`;
  const room = MAX_BYTES - Buffer.byteLength(pointer);
  const text = paragraphs(...parts);
  if (Buffer.byteLength(text) <= room) return text + pointer;
  return `${Buffer.from(text)
    .toString("utf8", 0, room - 3)
    .replace(/\ufffd$/, "")}…${pointer}`;
}
