/** Reads a handoff from JSON, YAML or Markdown. */
import { type ParseError, parse, printParseErrorCode, stripComments } from "jsonc-parser";
import { splitScripts } from "../core/log/scripts.ts";
import { withoutNulls } from "../core/report-schema.ts";
import { checkShape } from "../project/config/shape.ts";
import { YamlSource } from "../project/config/source.ts";
import { InputError, lineAt } from "../system/input-error.ts";
import { readText } from "../system/text-file.ts";
import { draftSchema } from "./core/draft.ts";
import type { ParsedNote } from "./core/imported.ts";
import { isProseList, itemFrom } from "./core/items.ts";
import { hasSectionHeading, parseMarkdown } from "./markdown.ts";

export const MAX_NOTE_BYTES = 500_000;
const YAML_KEY = /^(?:state|why_stopped|outcome|keep|refuted|resolves|waiting_on):/m;

/** Throws an InputError when the file is missing or too large. */
export function readNote(file: string): string {
  const text = readText(file, file, MAX_NOTE_BYTES);
  if (text !== null) return text;
  throw new InputError({ cause: `There is no file ${file}.`, fix: "Check the path." });
}

/**
 * The file's extension decides the format, or else its content does. Throws an InputError that names the
 * line.
 */
export function parseNote(file: string, given: string): ParsedNote {
  // A fence around the whole note goes, and each line keeps its number.
  const text = given.replace(/^(\s*)```\w*(\r?\n.*)\n```\s*$/s, "$1$2");
  if (text.trim() === "")
    throw new InputError({ file, cause: "It is empty.", fix: "Give the handoff as JSON, YAML or Markdown." });
  if (/\.(?:md|markdown)$/i.test(file)) return parseMarkdown(text);
  if (/\.jsonc?$/i.test(file) || /^\s*\{/.test(text))
    return fromData(new YamlSource(file, checkedJson(file, text)));
  const hasKey = splitScripts(text.replaceAll("\r", "")).some(
    (piece) => !piece.isScript && YAML_KEY.test(piece.text),
  );
  const isYaml = /\.ya?ml$/i.test(file) || (!hasSectionHeading(text) && hasKey);
  return isYaml ? fromData(new YamlSource(file, text)) : parseMarkdown(text);
}

/**
 * Validates JSON, and returns it without comments and tabs. That is valid YAML, and the YAML reader knows
 * each value's line.
 */
function checkedJson(file: string, text: string): string {
  const errors: ParseError[] = [];
  parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return stripComments(text, " ").replaceAll("\t", " ");
  throw new InputError({
    file,
    line: lineAt(text, first.offset),
    cause: `This is not valid JSON (${printParseErrorCode(first.error)}).`,
    fix: "Check the quotes, commas and brackets on that line.",
  });
}

function fromData(source: YamlSource): ParsedNote {
  try {
    const draft = checkShape(draftSchema, source, withShorthandExpanded(withoutNulls(source.value())));
    return { draft, leftOut: [], namesState: true };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // The schema's only bound is that a text is not empty.
    throw new InputError(
      ...error.complaints.map((each) =>
        each.fix.startsWith("Too small") ? { ...each, fix: "Give it some text." } : each,
      ),
    );
  }
}

/** Expands shorthand: a single item becomes a list, and a line of prose becomes an item. */
function withShorthandExpanded(value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([field, given]: [string, unknown]) => [
      field,
      isProseList(field)
        ? [given]
            .flat()
            .filter((item) => item !== null && item !== "")
            .map((item) => (typeof item === "string" ? itemFrom(field, item) : item))
        : given,
    ]),
  );
}
