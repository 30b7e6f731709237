/**
 * Makes an agent's prose fit for a commit message. Git, hosts and release tools all act on certain words and
 * lines there, so those are reworded.
 */
import { withoutClosingKeywords } from "../proposal/pull-text.ts";
import { MAX_LINE, TYPES, USUAL_WIDTH } from "./convention.ts";

const SKIPS_CI = /\[((?:skip|no)[\s_-]+\w+|\w+[\s_-]+skip)\]|\*{3}(NO_CI)\*{3}/gi;
/** A host notifies whoever a commit names in this way, even in backticks. An address, a link or a package is no mention. */
const MENTION = /(?<![A-Za-z\d/])@(?=\w)(?![\w.-]+\/\w)/g;
const BREAKING = /\b(b)reaking[\s-]+change/gi;
/** A line that credits or vouches for somebody, or that passes for one of Lineage's trailers. */
const FORGED = /^[ \t]*(?:[\w-]+ed(?:-off)?-by|Lineage-[\w-]+)[ \t]*:.*\n?/gim;
/** The start of a line that a tool would read as a trailer, as a further commit, or as a patch. */
const KEY = new RegExp(
  String.raw`^([\s*-]*(?:\w+(?:-\w+)+|(?:${TYPES.join("|")}|index|cc)(?:\(.*?\))?))!?\s*:`,
  "i",
);
/** Git drops a line that starts with "#" whenever the message is edited, and `git am` ends it at the others. */
const CUT_BY_GIT = /^(?:#|---|diff -)/;
const CODE = /^(?: {4}|\t)/;
/** What rewording may add to a line. */
const ROOM = 10;
const PIECE = new RegExp(`.{1,${USUAL_WIDTH}}`, "gu");
const LIST_ITEM = /^ {0,3}(?:[-*+]|\d+[.)]) +/;

/** Text that forges no trailer, closes no issue, mentions nobody, skips no CI and announces no breaking change. */
export function harmless(text: string): string {
  return withoutClosingKeywords(withoutDirectives(printable(text).replace(FORGED, ""))).replace(
    MENTION,
    "(at)",
  );
}

/** Text that skips no CI and announces no breaking change. */
export function withoutDirectives(text: string): string {
  return printable(text)
    .replace(SKIPS_CI, "($1$2)")
    .replace(BREAKING, (_, first) => `${first === "B" ? "C" : "c"}ompatibility break`);
}

function printable(text: string): string {
  return text
    .replace(/\r\n?|[\u0085\u2028\u2029]/g, "\n")
    .replace(/\p{Cc}\[[\d;]*m|(?![\n\t])\p{Cc}|\p{Bidi_Control}/gu, "");
}

/**
 * Markdown or plain text as harmless, wrapped paragraphs. Lists keep their items, and code is indented. A link stays
 * whole however long it is, unless a linter would refuse its line, which `strict` says.
 */
export function bodyFrom(text: string, { strict = false } = {}): string {
  // Joining or splitting lines can make a phrase that was not there, so each is followed by `harmless`.
  const lines = harmless(blocksOf(harmless(text)).join("\n"))
    .split("\n")
    .flatMap((block) => (CODE.test(block) ? block : wrapped(block)))
    .flatMap((line) => {
      const fits = line.length <= MAX_LINE - ROOM || (!strict && /https?:\/\//.test(line));
      return fits ? line : (line.match(PIECE) ?? []);
    });
  return harmless(lines.join("\n"))
    .split("\n")
    .map((line) => (CODE.test(line) ? line : line.replace(KEY, "$1 -").replace(CUT_BY_GIT, " $&")).trimEnd())
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .replace(/^\n+|\n+$/g, "");
}

/** One string for each paragraph, list item, line of code and blank line. */
function blocksOf(text: string): string[] {
  const blocks: string[] = [];
  let [isFenced, isOpen] = [false, false];
  for (const line of text.split("\n")) {
    const isFence = /^\s*(?:```|~~~)[^`]*$/.test(line);
    const heading = /^#{1,6} +(.*)/.exec(line)?.[1];
    const wasOpen: boolean = isOpen;
    isOpen = false;
    if (isFence) isFenced = !isFenced;
    if (isFence || (!isFenced && /^[\s=*_-]*$/.test(line))) blocks.push("");
    else if (isFenced) blocks.push(`    ${line}`);
    else if (heading) blocks.push("", heading, "");
    else if (CODE.test(line) && !wasOpen) blocks.push(line);
    else {
      const continues = wasOpen && !LIST_ITEM.test(line.trimStart()) && !/^\s*\|/.test(line);
      const indent = wasOpen && /^\s{2}/.test(line) ? "  " : "";
      blocks.push(continues ? `${blocks.pop()} ${line.trim()}` : indent + line.trim());
      isOpen = true;
    }
  }
  return blocks;
}

/** A line is not broken before a word that would mean something at the start of one. */
function wrapped(block: string): string[] {
  const marker = LIST_ITEM.exec(block)?.[0] ?? "";
  const indent = " ".repeat(marker.length);
  const lines: string[] = [];
  for (const word of block.slice(marker.length).split(/\s+(?![#\s-]|\S*:(?:\s|$))/)) {
    const last = lines.at(-1);
    if (last === undefined) lines.push(marker + word);
    else if (last.length + 1 + word.length > USUAL_WIDTH) lines.push(indent + word);
    else lines[lines.length - 1] = `${last} ${word}`;
  }
  return lines;
}
