/** Finds the fenced scripts in an item's text. Unlike prose, a script must keep its line breaks. */

import { oneLine } from "../text.ts";
import { code } from "./markdown.ts";

const FENCE = /^[ \t]*(`{3,}|~{3,})[^`\n]*\n(.*?)\n[ \t]*\1[`~]*[ \t]*$/gms;

/** The prose and the scripts, in order, with the fences taken off. */
export function splitScripts(text: string): { text: string; isScript: boolean }[] {
  // Splitting gives prose, fence, script, prose, and so on.
  return text
    .split(FENCE)
    .flatMap((part, index) =>
      index % 3 !== 1 && part.trim() ? [{ text: part, isScript: index % 3 === 2 }] : [],
    );
}

export function hasScript(text: string): boolean {
  return splitScripts(text).some(({ isScript }) => isScript);
}

/** The text on one line, with "⏎" between the lines of each script. */
export function flattenScripts(text: string): string {
  const lines = (script: string): string =>
    script
      .split("\n")
      .filter((line) => line.trim())
      .map(code)
      .join(" ⏎ ");
  return oneLine(
    splitScripts(text)
      .map((piece) => (piece.isScript ? lines(piece.text) : piece.text))
      .join(" "),
  );
}
