/** JSON, with comments and trailing commas, and JSON lines. */
import { createScanner, printParseErrorCode, visit } from "jsonc-parser";
import { MAX_TASKS, tooMany, Unreadable } from "../format.ts";
import { folded } from "../words.ts";
import { type Data, endOfLine, type List, type Table, type Value } from "./value.ts";

const MAX_DEPTH = 100;

const SYNTAX: Record<string, string> = {
  CommaExpected: "a comma is missing",
  ColonExpected: "a colon is missing",
  CloseBraceExpected: "a closing } is missing",
  CloseBracketExpected: "a closing ] is missing",
  UnexpectedEndOfString: "a string has no closing quote",
  InvalidSymbol: "text is not in double quotes",
  InvalidEscapeCharacter: "a backslash is not doubled",
  EndOfFileExpected: "more follows the end of the list",
  ValueExpected: "a value is missing",
  PropertyNameExpected: "a key is missing",
};

/** Where the first token that is no comment starts. */
function startOf(text: string): number {
  const scanner = createScanner(text, true);
  scanner.scan();
  return scanner.getTokenOffset();
}

/** "[" also opens a Markdown link or a box, and "{" a template tag. */
export function isJson(text: string): boolean {
  return /^(?:\{(?![{%])|\[\s*(?:[{"/]|\]\s*$|$))/.test(text.slice(startOf(text)));
}

export function jsonData(text: string): Data {
  const start = startOf(text);
  const firstEnd = endOfLine(text, start);
  const isLines =
    text[start] === "{" &&
    text.slice(start, firstEnd).trimEnd().endsWith("}") &&
    /^\s*[{<]/.test(text.slice(firstEnd));
  if (!isLines) return { syntax: "JSON", text, root: valueIn(text, 0) };

  const lines = [...text.matchAll(/^[ \t]*(?!\/\/)\S[^\r\n]*/gm)];
  const extra = lines[MAX_TASKS];
  if (extra) throw tooMany(extra.index);
  const items = lines.map((line) => valueIn(line[0], line.index));
  return {
    syntax: "JSON lines",
    text,
    root: { kind: "list", start: 0, end: text.length, items, block: true },
  };
}

/** `base` is where `text` starts in the file. */
function valueIn(text: string, base: number): Value {
  const top: List = { kind: "list", start: base, end: base, items: [], block: false };
  const open: (List | Table)[] = [];
  let key = { key: "", start: 0 };
  const refuse = (offset: number, problem: string): never => {
    const fix = "Mend it at this line or just before it.";
    throw new Unreadable({ offset: base + offset, cause: `This is not valid JSON: ${problem}.`, fix });
  };
  const add = (value: Value): void => {
    const parent = open.at(-1) ?? top;
    if (parent.kind === "table")
      parent.fields.push({ key: key.key, name: folded(key.key), start: key.start, value });
    else if (parent.items.push(value) > MAX_TASKS) throw tooMany(value.start);
    if (value.kind !== "scalar" && open.push(value) > MAX_DEPTH)
      refuse(value.start - base, "it is nested too deeply");
  };
  const close = (offset: number): void => {
    (open.pop() ?? top).end = base + offset + 1;
  };
  visit(
    text,
    {
      onObjectBegin: (offset) =>
        add({ kind: "table", start: base + offset, end: 0, fields: [], block: false }),
      onArrayBegin: (offset) => add({ kind: "list", start: base + offset, end: 0, items: [], block: false }),
      onObjectEnd: close,
      onArrayEnd: close,
      onObjectProperty(name, offset) {
        key = { key: name, start: base + offset };
      },
      onLiteralValue(value: unknown, offset, length) {
        const isString = typeof value === "string";
        const written = isString
          ? value
          : value === null
            ? ""
            : text.slice(offset, offset + length).replace(/\.0+$/, "");
        add({
          kind: "scalar",
          start: base + offset,
          end: base + offset + length,
          text: written,
          quote: isString ? '"' : "",
        });
      },
      onError(error, offset) {
        const code = printParseErrorCode(error);
        // A tab in a string is not JSON, but it can mean only one thing.
        if (code !== "InvalidCharacter") refuse(offset, SYNTAX[code] ?? code);
      },
    },
    { allowTrailingComma: true },
  );
  return top.items[0] ?? top;
}
