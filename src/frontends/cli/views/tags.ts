/** Short labels for tasks whose lines are interleaved. */
import { oneLine } from "../../../core/text.ts";

const WIDTH = 16;

/** Gives each id a tag of one width. Ids that start alike are numbered, in the order that they are first seen. */
export function tagger(): (id: string) => string {
  const alike = new Map<string, string[]>();
  return (id) => {
    const cut = oneLine(id, WIDTH);
    const ids = alike.get(cut) ?? [];
    if (!ids.includes(id)) ids.push(id);
    alike.set(cut, ids);
    const number = String(ids.indexOf(id) + 1);
    return (number === "1" ? cut : oneLine(id, WIDTH - number.length) + number).padEnd(WIDTH);
  };
}
