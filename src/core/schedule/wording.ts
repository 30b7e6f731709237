/** Says whether two wordings are one task's: a typo was fixed, or lines were added. When in doubt, they are not. */
import type { Task } from "../task.ts";
import { paragraphs } from "../text.ts";

export type Wording = Pick<Task, "title" | "description">;

/** A plain line under a Markdown box continues the title, so a title of several lines may hold a later addition. */
export interface Written {
  title: string;
  /** Set when there are several. */
  titleLines?: readonly string[];
}

const MAX_SLIPS = 2;
const MAX_TITLE_LINES = 8;

/** The text with its boxes cleared, since ticking a sub-item changes nothing that is asked for. */
export function unticked(text: string): string {
  return text.replace(/\[[xX~/-]\]/g, "[ ]");
}

export function isWordedAlike(a: Wording, b: Wording): boolean {
  return a.title === b.title && unticked(a.description) === unticked(b.description);
}

/** The title, and then what it was before each of its later lines, longest first. */
export function titlesOf({ title, titleLines = [] }: Written): string[] {
  const shorter = titleLines.slice(0, -1).slice(0, MAX_TITLE_LINES);
  return [title, ...shorter.map((_, last) => shorter.slice(0, last + 1).join(" ")).reverse()];
}

/** The one of its `titlesOf` that is `earlier`, or is that with a typo fixed. */
export function titleLike(earlier: string, task: Written): string | undefined {
  const titles = titlesOf(task);
  return titles.find((title) => title === earlier) ?? titles.find((title) => isTypoOf(earlier, title));
}

/** The task under one of its `titlesOf`. The lines that follow open its description. */
export function wordedAs(title: string, task: Written & Wording): Wording {
  let length = -1;
  const added = (task.titleLines ?? []).filter((line) => {
    length += line.length + 1;
    return length > title.length;
  });
  return { title, description: paragraphs(added.join("\n"), task.description) };
}

/** Whether `later` has every line of `earlier`. */
export function keepsLines(earlier: string, later: string): boolean {
  const linesOf = (text: string): string[] => unticked(text).match(/\S.*/g) ?? [];
  const kept = new Set(linesOf(later));
  return linesOf(earlier).every((line) => kept.has(line));
}

function wordsOf(title: string): string[] {
  return title.replace(/[`"'’]|[.,:;](?= |$)/g, "").split(" ");
}

/** What a title has in common with every title that `isTypoOf` it. */
export function initialsOf(title: string): string {
  return wordsOf(title.toLowerCase())
    .map((word) => (/\d/.test(word) ? word : word.charAt(0)))
    .join(" ");
}

/** Whether two titles differ at most in letter case, in punctuation, and by a slip in each of two words. */
export function isTypoOf(a: string, b: string): boolean {
  const [these, those] = [wordsOf(a), wordsOf(b)];
  if (these.length !== those.length) return false;
  const differing = these
    .map((word, index) => [word, those[index] ?? ""] as const)
    .filter(([one, other]) => one.toLowerCase() !== other.toLowerCase());
  return differing.length <= MAX_SLIPS && differing.every(([one, other]) => isSlip(one, other));
}

/**
 * Whether two plain words are one slip of the fingers apart. Numbers, acronyms and names in code never are. Nor
 * are words that one letter commonly tells apart: "sync" and "async", "user" and "users", "black" and "block".
 */
function isSlip(one: string, other: string): boolean {
  if (![one, other].every((word) => /^\p{L}\p{Ll}+$/u.test(word))) return false;
  const [long = "", short = ""] = [one.toLowerCase(), other.toLowerCase()].sort(
    (a, b) => b.length - a.length,
  );
  const at = long.split("").findIndex((letter, index) => letter !== short[index]);
  if (at === 0) return false;
  const isLast = at === long.length - 1;
  if (long.slice(at + 1) === short.slice(at)) {
    const isDoubled = long[at] === long[at - 1];
    return isDoubled || (isLast ? long.length >= 6 && long[at] !== "s" : long.length >= 4);
  }
  const isSwapped = `${long[at + 1]}${long[at]}${long.slice(at + 2)}` === short.slice(at);
  return isSwapped || (long.slice(at + 1) === short.slice(at + 1) && long.length >= 6 && !isLast);
}

/** Whether a text still has every word of an earlier one. */
export function keepsWords(earlier: string, text: string): boolean {
  return shareKept(earlier, text) === 1;
}

/** The headings that two tasks are listed under say nothing of whether they are one. */
export function keepsMostWords(earlier: string, text: string): boolean {
  return shareKept(earlier.replace(/^Listed under: [^]*/m, ""), text) >= 2 / 3;
}

function shareKept(earlier: string, text: string): number {
  const wordsIn = (each: string): string[] => each.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const [before, now] = [wordsIn(earlier), new Set(wordsIn(text))];
  return before.length === 0 ? 1 : before.filter((word) => now.has(word)).length / before.length;
}
