/**
 * Cuts a text to what the Markdown parser reads in about half a second. Its time grows with the square of some marks,
 * so length alone is no limit. The work is estimated and not timed, since a task must be worded the same each time.
 */

/** The most that GitHub takes in an issue or a comment. */
const MAX_CHARACTERS = 65_536;
/** Lines, and the marks that open quotes, list items and footnotes. */
const MAX_BLOCKS = 4000;
/** Bounds how deeply those nest. */
const MAX_MARGIN = 200;
const MAX_WORK = 500_000_000;

const OPENING = /[ \t]*(?:>|(?:[-+*]|\d{1,9}[.)])(?![^ \t])|\[\^[^\]\s]{1,999}\]:)/gy;
/** Each can send the parser over its whole paragraph. The number is roughly its nanoseconds for each character. */
const WEIGHTS: [mark: RegExp, weight: number][] = [
  [/\]/g, 8],
  [/<[!?]|\\`/g, 20],
  [/!\[/g, 130],
];
/** How many characters the end of a line is worth. */
const LINE_ENDING = 80;
/** A bare address can do the same with the rest of its word. */
const ADDRESS = /(?:www\.|https?:\/\/)[^ \t<]*/gi;
const ADDRESS_WEIGHT = 20;

export function affordableStart(whole: string): string {
  const text = whole.slice(0, MAX_CHARACTERS);
  let [end, blocks, work] = [0, 0, 0];
  let paragraph = { length: 0, weight: 0 };
  for (const line of text.split("\n")) {
    if (/^[ \t]*$/.test(line)) {
      work += paragraph.length * paragraph.weight;
      paragraph = { length: 0, weight: 0 };
    }
    const openings = line.match(OPENING) ?? [];
    blocks += 1 + openings.length;
    paragraph.length += line.length + LINE_ENDING;
    for (const [mark, weight] of WEIGHTS) paragraph.weight += weight * (line.match(mark)?.length ?? 0);
    for (const address of line.match(ADDRESS) ?? []) work += ADDRESS_WEIGHT * address.length ** 2;
    const isTooDeep = openings.join("").replaceAll("\t", "    ").length > MAX_MARGIN;
    if (isTooDeep || blocks > MAX_BLOCKS || work + paragraph.length * paragraph.weight > MAX_WORK)
      return text.slice(0, end);
    end += line.length + 1;
  }
  // Half a secret would not be masked.
  return text === whole ? text : text.slice(0, Math.max(text.lastIndexOf(" "), text.lastIndexOf("\n"), 0));
}
