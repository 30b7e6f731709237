/** Shortens long ids for display. A command accepts what is shown, since any unique prefix names a task. */
import { caseless } from "./task.ts";

const MAX_SHOWN = 24;
/** Matches just after a word that something follows. */
const WORD_END = /(?<=[\p{L}\p{N}])(?=[^\p{L}\p{M}\p{N}])/gu;

export function isLongId(id: string): boolean {
  return id.length > MAX_SHOWN;
}

/**
 * Gives a long id as a prefix that ends with a word and that no other of `ids` has. An id that has no such prefix,
 * or is not among `ids`, stays whole.
 */
export function shortIdsOf(ids: readonly string[]): (id: string) => string {
  // Once they are sorted, an id shares its longest prefix with a neighbour.
  const sorted = [...new Set(ids)]
    .map((id) => ({ id, key: caseless(id) }))
    .sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)));
  const places = new Map(sorted.map(({ id }, index) => [id, index]));
  return (id) => {
    const place = places.get(id);
    if (!isLongId(id) || place === undefined) return id;
    const neighbours = [sorted[place - 1], sorted[place + 1]];
    const unique = Array.from(id.matchAll(WORD_END), ({ index }) => id.slice(0, index)).filter(
      (prefix) => !neighbours.some((other) => other?.key.startsWith(caseless(prefix))),
    );
    return unique.findLast((prefix) => !isLongId(prefix)) ?? unique[0] ?? id;
  };
}
