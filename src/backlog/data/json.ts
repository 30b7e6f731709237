/** The JSON formats: JSON, which may have comments and trailing commas, and JSON lines. */
import { createScanner, printParseErrorCode, visit } from "jsonc-parser";
import { type BacklogFormat, MAX_TASKS, tooManyTasks, UnreadableBacklog } from "../format.ts";
import { normalizeWord } from "../vocabulary.ts";
import { readData } from "./read.ts";
import { type DataDocument, type DataList, type DataTable, type DataValue, endOfLine } from "./value.ts";

const MAX_DEPTH = 100;

const SYNTAX_ERRORS: Record<string, string> = {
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

export const json: BacklogFormat = {
  recognises: isJson,
  read: (text, remarks, readAs) => readData(parseJsonDocument(text), remarks, readAs),
};

/** Where the first token that is no comment starts. */
function firstTokenOffset(text: string): number {
  const scanner = createScanner(text, true);
  scanner.scan();
  return scanner.getTokenOffset();
}

/** The first character is not enough: "[" also opens a Markdown link or a box, and "{" a template tag. */
export function isJson(text: string): boolean {
  return /^(?:\{(?![{%])|\[\s*(?:[{"/]|\]\s*$|$))/.test(text.slice(firstTokenOffset(text)));
}

/** Parses the part of the file from `start` to `end`. */
export function parseJsonDocument(text: string, start = 0, end = text.length): DataDocument {
  const part = text.slice(start, end);
  const first = firstTokenOffset(part);
  const firstEnd = endOfLine(part, first);
  const isLines =
    part[first] === "{" &&
    part.slice(first, firstEnd).trimEnd().endsWith("}") &&
    /^\s*[{<]/.test(part.slice(firstEnd));
  if (!isLines) return { syntax: "JSON", text, root: parseValue(part, start) };

  const lines = [...part.matchAll(/^[ \t]*(?!\/\/)\S[^\r\n]*/gm)];
  const extra = lines[MAX_TASKS];
  if (extra) throw tooManyTasks(start + extra.index);
  const items = lines.map((line) => parseValue(line[0], start + line.index));
  return { syntax: "JSON lines", text, root: { kind: "list", start, end, items, block: true } };
}

/** `base` is where `text` starts in the file. */
function parseValue(text: string, base: number): DataValue {
  const top: DataList = { kind: "list", start: base, end: base, items: [], block: false };
  const open: (DataList | DataTable)[] = [];
  let key = { key: "", start: 0 };
  const refuse = (offset: number, problem: string): never => {
    const fix = "Fix it at this line or just before it.";
    throw new UnreadableBacklog({ offset: base + offset, cause: `This is not valid JSON: ${problem}.`, fix });
  };
  const add = (value: DataValue): void => {
    const parent = open.at(-1) ?? top;
    if (parent.kind === "table")
      parent.fields.push({ key: key.key, name: normalizeWord(key.key), start: key.start, value });
    else if (parent.items.push(value) > MAX_TASKS) throw tooManyTasks(value.start);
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
        if (code !== "InvalidCharacter") refuse(offset, SYNTAX_ERRORS[code] ?? code);
      },
    },
    { allowTrailingComma: true },
  );
  return top.items[0] ?? top;
}
