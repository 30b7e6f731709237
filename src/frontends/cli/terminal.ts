/** Writing to the terminal. Results go to stdout, and progress to stderr. */
import { styleText } from "node:util";
import { FORMATS } from "../../core/formats.ts";
import type { Progress } from "../../runner/context.ts";
import { mask } from "../../system/secrets/mask.ts";
import type { Caller } from "../library/caller.ts";
import { jsonOf } from "../library/json.ts";
import { widthOf, wrap } from "./wrap.ts";

const MIN_ROOM = 40;

type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

/**
 * `paint` marks a colour with these private-use characters. `forTerminal` strips every escape code from the
 * text and only then turns the marks into codes, so no agent can send codes of its own.
 */
const [OPEN, MIDDLE, CLOSE] = ["\u{f0000}", "\u{f0001}", "\u{f0002}"];
const PAINTED = /\u{f0000}(bold|dim|red|green|yellow|cyan)\u{f0001}([^\u{f0000}\u{f0002}]*)\u{f0002}/gu;

export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY && stream.hasColors() && text ? `${OPEN}${style}${MIDDLE}${text}${CLOSE}` : text;
}

export function tickOrCross(ok: boolean): string {
  return ok ? paint("green", "✓") : paint("red", "✗");
}

/** Makes text safe to print: strips control characters, masks secrets, and applies the colours from `paint`. */
export function forTerminal(text: string): string {
  return mask(text).replace(PAINTED, (_, style: Style, inner: string) =>
    styleText(style, inner, { validateStream: false }),
  );
}

export function print(text: string): void {
  process.stdout.write(`${forTerminal(text)}\n`);
}

export function printStderr(text: string): void {
  process.stderr.write(`${forTerminal(text)}\n`);
}

export function noteText(text: string): string {
  return beside(`${paint("yellow", "note:", process.stderr)} `, text, process.stderr);
}

export function warn(text: string): void {
  printStderr(noteText(text));
}

/** Prints stages and notices, for a command that has no live view. */
export function printProgress(progress: Progress): void {
  if (progress.type === "stage") printStderr(progress.text);
  if (progress.type === "notice") warn(progress.text);
}

/** The `Caller` for a command: the working directory, with notices on stderr. */
export function commandCaller(): Caller {
  return { directory: process.cwd(), notice: warn };
}

export function printJson(fields: object): void {
  // JSON escapes only the first 32 control characters, and a terminal obeys the others too.
  const escaped = jsonOf(fields).replace(
    /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  process.stdout.write(`${escaped}\n`);
}

/** The page's link, as text or as JSON. Its token is made for the user to see, so it alone is not masked. */
export function printLink(url: string, json = false): void {
  process.stdout.write(`${json ? JSON.stringify({ version: FORMATS.output, url }, null, 2) : url}\n`);
}

export function isInteractive(): boolean {
  return process.stdin.isTTY && process.stdout.isTTY;
}

/** Breaks text at spaces to fit the terminal, and indents it. Piped text is only indented. */
export function wrapped(text: string, indent: string, stream: NodeJS.WriteStream = process.stdout): string {
  // Masking comes first, since a secret that a line break has split would not be found afterwards.
  const lines = stream.columns
    ? wrap(mask(text), Math.max(MIN_ROOM, stream.columns - indent.length - 1))
    : text;
  return lines.includes("\n") ? lines.replace(/^/gm, indent) : indent + lines;
}

/** `lead` and then `text`, which is broken at spaces to fit the terminal. Piped text is left as it is. */
export function beside(
  lead: string,
  text: string,
  stream: NodeJS.WriteStream = process.stdout,
  hang = " ".repeat(widthOf(lead)),
): string {
  if (!stream.columns) return lead + text;
  // After a long lead, the text goes on further left, so that it has room.
  const width = Math.max(MIN_ROOM, stream.columns - 1);
  return wrap(mask(text), width, lead, hang.slice(0, Math.max(width - MIN_ROOM, 8)));
}

/** Text that is broken at spaces to fit the terminal. Piped text is left as it is. */
export function fitted(text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return beside("", text, stream, /^ */.exec(text)?.[0]);
}
