/** Turns a line of a CI log into what a terminal would show of it, in a bounded size. */

const MAX_LINE = 400;
/** Colours can take many times the room of the text. */
export const MAX_RAW_LINE = MAX_LINE * 10;

/** Colours and cursor moves, titles and links, and any other control character but the tab. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes
const CONTROLS = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)?|[()].)?|[\0-\x08\n-\x1f\x7f]/g; // oxlint-disable-line no-control-regex
/** A progress bar often ends with a return and a wipe, so its last drawing is among the last few. */
const MAX_EMPTY_DRAWINGS = 4;

export function shownLine(raw: string): string {
  let end = raw.length;
  for (let tries = 0; tries < MAX_EMPTY_DRAWINGS && end > 0; tries++) {
    const start = raw.includes("\r") ? raw.lastIndexOf("\r", end - 1) + 1 : 0;
    const text = cutAtWord(raw.slice(start, end), MAX_RAW_LINE).replace(CONTROLS, "").trimEnd();
    if (text) return copyOf(cutAtWord(text, MAX_LINE));
    end = start - 1;
  }
  return "";
}

/** Drops the whole of a word that does not fit, since half a secret would not be recognised and masked. */
function cutAtWord(text: string, max: number): string {
  if (text.length <= max) return text;
  const space = Math.max(text.lastIndexOf(" ", max - 2), text.lastIndexOf("\t", max - 2));
  return `${text.slice(0, space + 1)}…`;
}

/** V8 keeps the whole of a string alive for as long as a slice of it is. Joining makes a new one to slice. */
function copyOf(text: string): string {
  return ` ${text}`.slice(1);
}
