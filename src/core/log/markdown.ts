/** Escapes untrusted text for Markdown, so that it shows as plain text. */
import { oneLine } from "../text.ts";

/** The source of a pattern for a code span: a whole run of backticks, up to the next run of that length. */
export const CODE_SPAN = "(?<!`)(?<ticks>`+)(?!`).+?(?<!`)\\k<ticks>(?!`)";

const outsideCode = ({ source }: RegExp): RegExp => new RegExp(`${CODE_SPAN}|${source}`, "gi");
const OPENS_HTML = outsideCode(/<|!\[|(?<!\\)\\+(?=[<!`])/);
const MARKUP = outsideCode(/[\\`*[<~$&]|(?<![a-z0-9])_|_(?![a-z0-9])/);

/** Text on one line that cannot open HTML or a comment, or load an image. Code spans are left as they are. */
export function inline(text: string): string {
  return escapedWhere(OPENS_HTML, text);
}

/** As `inline`, for text that was not written as Markdown, such as a test's name. It has no emphasis or link. */
export function literal(text: string): string {
  return escapedWhere(MARKUP, text);
}

function escapedWhere(pattern: RegExp, text: string): string {
  const escaped = oneLine(text).replace(pattern, (match, ticks) =>
    ticks ? match : match.replace(/^.|\\/g, "\\$&"),
  );
  // At the start of a line or list item, these would begin a heading, a fence, a quote or a checkbox.
  return escaped.replace(/^(?=#|```|~~~|>|\[[ xX]\]|[-=_*]{3,}$|[-=]+$)/, "\\");
}

/** As `inline`, for text whose lines are kept. */
export function multiline(text: string): string {
  return text
    .trim()
    .split(/\r\n?|\n/)
    .map(inline)
    .join("\n")
    .replace(/\n{3,}/g, "\n\n");
}

function fenceFor(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(least, longest + 1));
}

export function code(text: string): string {
  const fence = fenceFor(text, 1);
  const pad = text.includes("`") ? " " : "";
  return `${fence}${pad}${oneLine(text)}${pad}${fence}`;
}

export function fenced(text: string): string {
  const fence = fenceFor(text, 3);
  return `${fence}text\n${text.replace(/[ \t\r]+$/gm, "").trimEnd()}\n${fence}`;
}
