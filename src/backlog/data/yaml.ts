/**
 * The YAML format. Aliases share their value and are never copied, and the size that they would expand to is
 * limited.
 */
import { CST, isAlias, isMap, isScalar, isSeq, Lexer, type Pair, type ParsedNode, parseDocument } from "yaml";
import { oneLine } from "../../core/text.ts";
import { type BacklogFormat, MAX_TASKS, tooManyTasks, UnreadableBacklog } from "../format.ts";
import { normalizeWord } from "../vocabulary.ts";
import { readData } from "./read.ts";
import {
  type DataDocument,
  type DataField,
  type DataScalar,
  type DataValue,
  itemsOf,
  textOf,
} from "./value.ts";

/**
 * The most text that aliases may repeat: as much as the largest file that is read. Each value counts
 * VALUE_WEIGHT more.
 */
const MAX_EXPANDED = 20_000_000;
const VALUE_WEIGHT = 10;

/** Tokens that the lexer adds, and that are not in the text. */
const LEXER_MARKS = [CST.DOCUMENT, CST.FLOW_END, CST.SCALAR];

const FIRST_LINE = /^[ \t]*(?!#|---|%)\S.*/m;
const KEY = /^(?:-$|(?:- )?(?:&\S|(?:\{ ?)?["']?[\w$][\w$ -]*["']?:(?: |$)))/;
const TASK_KEY =
  /^(?:[ \t]+|[ \t]*- +(?:\{ *)?)["']?(?:id|title|name|description|task|summary)["']?:|^(?:tasks|features|stories): *(?:$|[[#])|^\w+: +&\w/im;
const BOX = /^[ \t]*(?:(?:[^\s\w#]|\d+[.)])[ \t]*)?\[[ xX]?\] /m;

export const yaml: BacklogFormat = {
  recognises: (text) => isYaml(text) || sprintStatusIn(text) !== undefined,
  read: (text, remarks, readAs) => readData(parseYamlDocument(text), remarks, readAs),
};

/**
 * Where the statuses in BMAD's sprint-status.yaml start. A box shows Markdown that only quotes them, as does a fence
 * that is not the whole file.
 */
export function sprintStatusIn(text: string): number | undefined {
  const offset = text.search(/^development_status:[ \t]*(?:#|$)/m);
  if (offset < 0) return undefined;
  const inside = text.startsWith("```") ? text.trimEnd().slice(3, -3) : text;
  return /^(?:```|~~~|[-*] \[)/m.test(inside) ? undefined : offset;
}

/**
 * Tells YAML from Markdown, though Markdown may start with front matter or "Tasks:", and a YAML description may
 * hold boxes.
 */
function isYaml(text: string): boolean {
  const key = KEY.test(oneLine(FIRST_LINE.exec(text)?.[0] ?? "")) ? text.search(TASK_KEY) : -1;
  const box = key < 0 ? -1 : text.search(BOX);
  if (box < 0) return key >= 0;
  const above = text.slice(0, box);
  return !/\n---/.test(above.slice(key)) && /:[ \t]*[|>]|^[ \t]*- +\w+:/m.test(above) && key < box;
}

/** Parses the part of the file from `start` to `end`. */
export function parseYamlDocument(text: string, start = 0, end = text.length): DataDocument {
  const part = text.slice(start, end);
  refuseTooMany(part, start);
  // The parser does not accept a lone carriage return or a non-breaking space. Neither replacement moves an
  // offset.
  const plain = part.replace(/\r(?!\n)/g, "\n").replaceAll("\u00a0", " ");
  // Checking for repeated keys takes quadratic time.
  const document = parseDocument(plain, { uniqueKeys: false, prettyErrors: false });
  const [error] = document.errors;
  if (error) {
    const problem = error.code === "MULTIPLE_DOCS" ? "It has more than one document" : error.message;
    const fix = "Fix it at this line or just before it. Text with a colon in it needs quotes.";
    throw new UnreadableBacklog({
      offset: start + error.pos[0],
      cause: `This is not valid YAML: ${problem}.`,
      fix,
    });
  }
  return { syntax: "YAML", text, root: new Converter(text, start).toValue(document.contents, start) };
}

/**
 * Parsing over MAX_TASKS tasks would take seconds, so they are counted first, in each way that YAML can list
 * them.
 */
function refuseTooMany(text: string, base: number): void {
  const offset = excessDash(text) ?? excessKey(text) ?? excessInBrackets(text);
  if (offset !== undefined) throw tooManyTasks(base + offset);
}

/** Where the outermost dashes, or braces that start a line, pass the limit. */
function excessDash(text: string): number | undefined {
  let [least, seen] = [Number.POSITIVE_INFINITY, 0];
  for (const { 0: dash, index } of text.matchAll(/^ *(?:-(?=\s)|\{)/gm)) {
    if (dash.length < least) [least, seen] = [dash.length, 0];
    if (dash.length === least && ++seen > MAX_TASKS) return index;
  }
  return undefined;
}

/** Where one table of tasks that are kept by id passes the limit. */
function excessKey(text: string): number | undefined {
  const seenByIndent: number[] = [];
  for (const { 1: margin = "", 2: key, index } of text.matchAll(/^( *)(?:([\w"'.-]+: *(?:\{|$))|[^\s#])/gm)) {
    const seen = (seenByIndent[margin.length] ?? 0) + (key ? 1 : 0);
    if (seen > MAX_TASKS) return index;
    seenByIndent.length = margin.length;
    seenByIndent.push(seen);
  }
  return undefined;
}

/** Where a pair of brackets that holds more than the limit opens. Only the lexer can tell a bracket from text. */
function excessInBrackets(text: string): number | undefined {
  if (text.split(",", MAX_TASKS + 1).length <= MAX_TASKS) return undefined;
  const open: { offset: number; commas: number }[] = [];
  let offset = 0;
  for (const token of new Lexer().lex(text)) {
    const inner = open.at(-1);
    if (token === "[" || token === "{") open.push({ offset, commas: 0 });
    else if (token === "]" || token === "}") open.pop();
    else if (token === "," && inner && ++inner.commas > MAX_TASKS) return inner.offset;
    if (!LEXER_MARKS.includes(token)) offset += token.length;
  }
  return undefined;
}

class Converter {
  readonly #text: string;
  /** Where the parsed part starts in the text. */
  readonly #base: number;
  readonly #anchors = new Map<string, { value: DataValue; weight: number }>();
  /** The size of all that has been read, and of the part that aliases repeat. */
  #weight = 0;
  #repeated = 0;

  constructor(text: string, base: number) {
    this.#text = text;
    this.#base = base;
  }

  /** `at` is where an absent value would go. */
  toValue(node: ParsedNode | null, at: number): DataValue {
    if (isAlias(node)) return this.#resolveAlias(node.source, ...this.#rangeOf(node));
    const before = this.#weight;
    const value = this.#convert(node, at);
    this.#weight += VALUE_WEIGHT + textOf(value).length;
    if (node?.anchor) this.#anchors.set(node.anchor, { value, weight: this.#weight - before });
    return value;
  }

  #rangeOf({ range }: ParsedNode): [number, number] {
    return [this.#base + range[0], this.#base + range[1]];
  }

  #convert(node: ParsedNode | null, at: number): DataValue {
    const [start, stop] = node ? this.#rangeOf(node) : [at, at];
    if (isSeq<ParsedNode>(node)) {
      const items = node.items.map((item) => this.toValue(item, start));
      return {
        kind: "list",
        start,
        end: node.flow ? stop : (items.at(-1)?.end ?? stop),
        items,
        block: !node.flow,
      };
    }
    if (isMap<ParsedNode, ParsedNode | null>(node)) {
      const own = node.items.map((pair) => this.#convertField(pair));
      const end = node.flow ? stop : (own.at(-1)?.value.end ?? stop);
      return { kind: "table", start, end, fields: applyMergeKeys(own), block: !node.flow };
    }
    const written = this.#text.slice(start, stop).trimEnd();
    const empty: DataScalar = { kind: "scalar", start: at, end: at, text: "", quote: "" };
    if (!isScalar(node) || written === "") return empty;
    const text = typeof node.value === "string" ? node.value : node.value === null ? "" : written;
    return { ...empty, start, end: start + written.length, text, quote: /^["']/.exec(written)?.[0] ?? "" };
  }

  #convertField({ key: node, value }: Pair<ParsedNode, ParsedNode | null>): DataField {
    const written = this.toValue(node, this.#base);
    const key = textOf(written);
    return {
      key,
      name: normalizeWord(key),
      start: written.start,
      value: this.toValue(value, this.#text.indexOf(":", written.end) + 1),
    };
  }

  #resolveAlias(name: string, start: number, end: number): DataValue {
    const anchor = this.#anchors.get(name);
    if (!anchor) {
      const cause = `This is not valid YAML: the alias *${name} has no anchor before it.`;
      throw new UnreadableBacklog({ offset: start, cause, fix: "If it is text, put it in quotes." });
    }
    const { value, weight } = anchor;
    this.#weight += weight;
    this.#repeated += weight;
    if (this.#repeated > MAX_EXPANDED) {
      const cause = `Its YAML aliases would expand to more than ${MAX_EXPANDED / 1e6} MB, which is the limit.`;
      throw new UnreadableBacklog({
        offset: start,
        cause,
        fix: "Write the tasks out, without aliases of aliases.",
      });
    }
    return value.kind === "scalar" ? { ...value, start, end, origin: value } : { ...value, start, end };
  }
}

/** Applies "<<". A table's own fields come last, and so win. */
function applyMergeKeys(fields: readonly DataField[]): DataField[] {
  const own = fields.filter(({ key }) => key !== "<<");
  if (own.length === fields.length) return own;
  const names = new Set(own.map(({ name }) => name));
  const inherited = fields
    .flatMap(({ key, value }) => (key === "<<" ? itemsOf(value).toReversed() : []))
    .flatMap((source) => (source.kind === "table" ? source.fields : []))
    .filter(({ name }) => !names.has(name));
  return [...inherited.map((field) => ({ ...field, inherited: true })), ...own];
}
