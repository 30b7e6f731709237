/** YAML. Aliases are shared and never expanded, and what they would expand to is counted. */
import { CST, isAlias, isMap, isScalar, isSeq, Lexer, type Pair, type ParsedNode, parseDocument } from "yaml";
import { oneLine } from "../../core/text.ts";
import { MAX_TASKS, tooMany, Unreadable } from "../format.ts";
import { folded } from "../words.ts";
import { type Data, type Field, itemsOf, type Scalar, textOf, type Value } from "./value.ts";

/** As much text as the largest file that is read. Each value counts as some characters more than it has. */
const MAX_EXPANDED = 20_000_000;
const VALUE_WEIGHT = 10;

/** Tokens that the lexer adds, and that are not in the text. */
const LEXER_MARKS = [CST.DOCUMENT, CST.FLOW_END, CST.SCALAR];

const FIRST_LINE = /^[ \t]*(?!#|---|%)\S.*/m;
const KEY = /^(?:-$|(?:- )?(?:&\S|(?:\{ ?)?["']?[\w$][\w$ -]*["']?:(?: |$)))/;
const TASK_KEY =
  /^(?:[ \t]+|[ \t]*- +(?:\{ *)?)["']?(?:id|title|name|description|task|summary)["']?:|^(?:tasks|features|stories): *(?:$|[[#])|^\w+: +&\w/im;
const BOX = /^[ \t]*(?:(?:[^\s\w#]|\d+[.)])[ \t]*)?\[[ xX]?\] /m;

/** Markdown may start with front matter or "Tasks:", and a YAML description may hold boxes. */
export function isYaml(text: string): boolean {
  const key = KEY.test(oneLine(FIRST_LINE.exec(text)?.[0] ?? "")) ? text.search(TASK_KEY) : -1;
  const box = key < 0 ? -1 : text.search(BOX);
  if (box < 0) return key >= 0;
  const above = text.slice(0, box);
  return !/\n---/.test(above.slice(key)) && /:[ \t]*[|>]|^[ \t]*- +\w+:/m.test(above) && key < box;
}

export function yamlData(text: string): Data {
  refuseTooMany(text);
  // The parser knows no lone carriage return or hard space. Neither replacement moves an offset.
  const plain = text.replace(/\r(?!\n)/g, "\n").replaceAll("\u00a0", " ");
  // Checking for repeated keys takes quadratic time.
  const document = parseDocument(plain, { uniqueKeys: false, prettyErrors: false });
  const [error] = document.errors;
  if (error) {
    const problem = error.code === "MULTIPLE_DOCS" ? "It has more than one document" : error.message;
    const fix = "Mend it at this line or just before it. Text with a colon in it needs quotes.";
    throw new Unreadable({ offset: error.pos[0], cause: `This is not valid YAML: ${problem}.`, fix });
  }
  return { syntax: "YAML", text, root: new Converter(text).valueOf(document.contents, 0) };
}

/** Parsing so many would take seconds, so they are counted first, in each way that YAML can list them. */
function refuseTooMany(text: string): void {
  const offset = excessDash(text) ?? excessKey(text) ?? excessInBrackets(text);
  if (offset !== undefined) throw tooMany(offset);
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
  readonly #anchors = new Map<string, { value: Value; weight: number }>();
  /** The size of all that has been read, and of the part that aliases repeat. */
  #weight = 0;
  #repeated = 0;

  constructor(text: string) {
    this.#text = text;
  }

  /** `at` is where an absent value would go. */
  valueOf(node: ParsedNode | null, at: number): Value {
    if (isAlias(node)) return this.#aliased(node.source, node.range[0], node.range[1]);
    const before = this.#weight;
    const value = this.#written(node, at);
    this.#weight += VALUE_WEIGHT + textOf(value).length;
    if (node?.anchor) this.#anchors.set(node.anchor, { value, weight: this.#weight - before });
    return value;
  }

  #written(node: ParsedNode | null, at: number): Value {
    const [start, stop] = node?.range ?? [at, at];
    if (isSeq<ParsedNode>(node)) {
      const items = node.items.map((item) => this.valueOf(item, start));
      return {
        kind: "list",
        start,
        end: node.flow ? stop : (items.at(-1)?.end ?? stop),
        items,
        block: !node.flow,
      };
    }
    if (isMap<ParsedNode, ParsedNode | null>(node)) {
      const own = node.items.map((pair) => this.#field(pair));
      const end = node.flow ? stop : (own.at(-1)?.value.end ?? stop);
      return { kind: "table", start, end, fields: merged(own), block: !node.flow };
    }
    const written = this.#text.slice(start, stop).trimEnd();
    const empty: Scalar = { kind: "scalar", start: at, end: at, text: "", quote: "" };
    if (!isScalar(node) || written === "") return empty;
    const text = typeof node.value === "string" ? node.value : node.value === null ? "" : written;
    return { ...empty, start, end: start + written.length, text, quote: /^["']/.exec(written)?.[0] ?? "" };
  }

  #field({ key: node, value }: Pair<ParsedNode, ParsedNode | null>): Field {
    const written = this.valueOf(node, 0);
    const key = textOf(written);
    return {
      key,
      name: folded(key),
      start: written.start,
      value: this.valueOf(value, this.#text.indexOf(":", written.end) + 1),
    };
  }

  #aliased(name: string, start: number, end: number): Value {
    const anchor = this.#anchors.get(name);
    if (!anchor) {
      const cause = `This is not valid YAML: the alias *${name} has no anchor before it.`;
      throw new Unreadable({ offset: start, cause, fix: "If it is text, put it in quotes." });
    }
    const { value, weight } = anchor;
    this.#weight += weight;
    this.#repeated += weight;
    if (this.#repeated > MAX_EXPANDED) {
      const cause = `Its YAML aliases would expand to more than ${MAX_EXPANDED / 1e6} MB, which is the limit.`;
      throw new Unreadable({ offset: start, cause, fix: "Write the tasks out, without aliases of aliases." });
    }
    return value.kind === "scalar" ? { ...value, start, end, origin: value } : { ...value, start, end };
  }
}

/** Applies "<<". A table's own fields come last, and so win. */
function merged(fields: readonly Field[]): Field[] {
  const own = fields.filter(({ key }) => key !== "<<");
  if (own.length === fields.length) return own;
  const names = new Set(own.map(({ name }) => name));
  const inherited = fields
    .flatMap(({ key, value }) => (key === "<<" ? itemsOf(value).toReversed() : []))
    .flatMap((source) => (source.kind === "table" ? source.fields : []))
    .filter(({ name }) => !names.has(name));
  return [...inherited.map((field) => ({ ...field, inherited: true })), ...own];
}
