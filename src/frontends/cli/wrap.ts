/** Breaks prose into lines at spaces. A command is never broken, so that it can be copied. */

/** The marks of `paint`, which take no room. */
const MARKS = /\u{f0000}[a-z]+\u{f0001}|\u{f0002}/gu;
const PROGRAM = "(?:\u{f0000}[a-z]+\u{f0001})?(?:lineage|git|gh|npm|npx|sudo) ";
const COMMAND_LINE = new RegExp(`^ *${PROGRAM}`, "u");
/** A word with the spaces before it. Text in backticks is one word, as is a command that follows a label. */
const WORD = new RegExp(`(?<=[:?]) +${PROGRAM}.*| *(?:\`[^\`]*\`|[^ ])+`, "gu");

export function widthOf(text: string): number {
  return text.replace(MARKS, "").length;
}

/**
 * Fits `text` to `width` columns, after `lead` on its first line. The rest of that line goes on after `hang`, and
 * the rest of a later line under its own indentation.
 */
export function wrap(text: string, width: number, lead = "", hang?: string): string {
  return text
    .split("\n")
    .map((line, index) => {
      const indent = /^ */.exec(line)?.[0] ?? "";
      if (index === 0) return wrapLine(line, width, lead, hang ?? indent);
      return COMMAND_LINE.test(line) ? line : wrapLine(line, width, "", indent);
    })
    .join("\n");
}

function wrapLine(line: string, width: number, lead: string, hang: string): string {
  if (widthOf(lead + line) <= width) return lead + line;
  const [first = "", ...words] = line.trimEnd().match(WORD) ?? [];
  const rows: string[] = [];
  let row = lead + first;
  for (const word of words) {
    if (widthOf(row + word) <= width) row += word;
    else {
      rows.push(row);
      row = hang + word.trimStart();
    }
  }
  return [...rows, row].join("\n");
}
