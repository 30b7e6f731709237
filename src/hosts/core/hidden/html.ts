/**
 * Finds what a host does not draw of the HTML in Markdown. The host passes that HTML on as it is, parses the whole
 * page and then sanitises it, so something that is left open can hide the Markdown after it.
 */
import { withInvisibleDecoded } from "./characters.ts";
import { type Edit, removal } from "./edits.ts";
import { plainAddress } from "./markdown.ts";
import { ancestorOf, type Token } from "./tokens.ts";

const names = (list: string): ReadonlySet<string> => new Set(list.split(" "));

/** The hosts draw these, or their content. */
const DRAWN = names(
  "a abbr b bdo blockquote br caption center cite code dd del details dfn div dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p picture pre q rt ruby s samp small source span strike strong sub summary sup table tbody td tfoot th thead time tr tt u ul var wbr",
);
/** The sanitiser drops these with their content, or the browser does not draw it. */
const HIDING = names(
  "audio iframe math noembed noframes noscript plaintext rp script style svg template video xmp",
);
/** Of those, the ones that end with the paragraph that they are in. */
const ENDING_WITH_BLOCK = names("audio math rp svg video");
/** GitHub shows these tags as text, and so their content too. */
const TEXT_ON_GITHUB = names("iframe noembed noframes plaintext script style xmp");
/** Versions of CommonMark disagree on which block these begin. Without the tag, the next pass reads it as Markdown. */
const DISPUTED = names("search textarea");
const ADDRESS_ATTRIBUTES = new Map([
  ["a", "href"],
  ["img", "src"],
  ["source", "src"],
]);

/** A tag of no known name is not drawn, but is mostly a word, as in `Array<string>`. There is room for a few. */
const MAX_UNKNOWN_NAME = 24;
const MAX_UNKNOWN_CHARACTERS = 60;

const OPENING = /<(?:(\/?)([a-z][^\t\n\f />]*)|!--|!\[CDATA\[|[!?/])/gi;
const ATTRIBUTE =
  /[\t\n\f /]*(?:>|([^\t\n\f />][^\t\n\f />=]*)(?:[\t\n\f ]*=[\t\n\f ]*(?:"([^"]*)"?|'([^']*)'?|([^\t\n\f >]*)))?)/y;
const ENDINGS: Record<string, string> = { "<!--": "-->", "<![CDATA[": "]]>", "<?": "?>" };

/** A tag, or with no name a comment or the like. */
interface Markup {
  start: number;
  /** Undefined if its block ends first. */
  end: number | undefined;
  name?: string;
  isClosing?: boolean;
  address?: string;
  token: Token;
}

export interface HtmlEdits {
  edits: Edit[];
  /** Whether something that is never closed took the rest of the text with it. */
  hidesRest: boolean;
}

export function htmlEdits(text: string, tokens: readonly Token[], isGitHub: boolean): HtmlEdits {
  const blocks = tokens.filter(({ type }) => type === "htmlFlow" || type === "htmlText");
  const all = blocks.flatMap(markupIn);
  const edits = blocks.flatMap(entityEdits);
  const unknown = new Set<string>();
  let at = 0;
  for (const [index, markup] of all.entries()) {
    const { start, name, isClosing } = markup;
    if (start < at) continue;
    const key = name?.toLowerCase() ?? "";
    const hides = HIDING.has(key) && !isClosing && !(isGitHub && TEXT_ON_GITHUB.has(key));
    const end = hides
      ? endOfElement(text, markup, all.slice(index + 1))
      : (markup.end ?? endOfComment(text, markup, blocks));
    if (end === undefined) {
      edits.push(removal({ start, end: text.length }));
      return { edits, hidesRest: text.slice(markup.token.end).trim() !== "" || hides };
    }
    const isKept = name && !hides && !DISPUTED.has(key) && (DRAWN.has(key) || takeRoomFor(name, unknown));
    edits.push({ start, end, text: isKept ? bareTag(markup) : "" });
    at = end;
  }
  return { edits, hidesRest: false };
}

function takeRoomFor(name: string, kept: Set<string>): boolean {
  const fits = name.length <= MAX_UNKNOWN_NAME && [...kept, name].join("").length <= MAX_UNKNOWN_CHARACTERS;
  if (fits && /^[\w-]+$/.test(name)) kept.add(name);
  return kept.has(name);
}

function bareTag({ name = "", isClosing, address }: Markup): string {
  if (isClosing) return `</${name}>`;
  const isAddress = address && !/[\s"<>]/.test(address);
  return isAddress
    ? `<${name} ${ADDRESS_ATTRIBUTES.get(name.toLowerCase())}="${plainAddress(address)}">`
    : `<${name}>`;
}

function entityEdits({ start, text }: Token): Edit[] {
  return Array.from(text.matchAll(/&#?\w+;?/g), ({ 0: entity, index }) => ({
    start: start + index,
    end: start + index + entity.length,
    text: withInvisibleDecoded(entity),
  }));
}

/** The token's text with spaces for the marks of the quotes that it is in, which would seem to end a tag. */
function htmlOf(token: Token): string {
  let html = "";
  for (const { type, start, text } of token.children)
    if (type === "htmlFlowData" || type === "htmlTextData") html = html.padEnd(start - token.start) + text;
  return html;
}

/** Reads as a browser does, which takes much for a tag that Markdown does not. */
function markupIn(token: Token): Markup[] {
  const html = htmlOf(token);
  const found: Markup[] = [];
  const opening = new RegExp(OPENING);
  for (let match = opening.exec(html); match; match = opening.exec(html)) {
    const [mark, slash, name] = match;
    const { end, address } = name
      ? readAttributes(html, opening.lastIndex, ADDRESS_ATTRIBUTES.get(name.toLowerCase()))
      : { end: endOfRemark(html, match.index, mark), address: undefined };
    const start = token.start + match.index;
    found.push({ start, end: end && token.start + end, name, isClosing: slash === "/", address, token });
    if (end === undefined) break;
    opening.lastIndex = end;
  }
  return found;
}

function readAttributes(
  html: string,
  from: number,
  wanted: string | undefined,
): { end?: number; address?: string } {
  const attribute = new RegExp(ATTRIBUTE);
  attribute.lastIndex = from;
  let address: string | undefined;
  for (let match = attribute.exec(html); match; match = attribute.exec(html)) {
    if (match[1] === undefined) return { end: attribute.lastIndex, address };
    if (match[1].toLowerCase() === wanted) address ??= match[2] ?? match[3] ?? match[4];
  }
  return {};
}

/** Where a comment, an instruction or a declaration ends. */
function endOfRemark(html: string, start: number, mark: string): number | undefined {
  const ending = ENDINGS[mark] ?? ">";
  // A browser ends all but a comment at the first ">". Going further is safe only over plain text.
  const [first, own] = [html.indexOf(">", start + 2), html.indexOf(ending, start + 2)];
  if (mark === "<!--") {
    const abrupt = html.slice(start + 4, own < 0 ? undefined : own).indexOf("--!>");
    if (abrupt >= 0) return start + abrupt + 8;
  } else if (first >= 0 && (own < 0 || html.slice(first, own).includes("<"))) return first + 1;
  return own < 0 ? undefined : own + ending.length;
}

/** A comment that outlasts its block ends only in later HTML, since Markdown's own text is escaped. */
function endOfComment(text: string, { start, token }: Markup, blocks: readonly Token[]): number | undefined {
  if (!text.startsWith("<!--", start)) return undefined;
  const later = blocks.find(
    (block) => block.start > token.start && htmlOf(block).includes("-->") && canClose(block, token),
  );
  if (!later) return undefined;
  const end = later.start + htmlOf(later).indexOf("-->") + 3;
  // What was taken for markup there was read from the wrong place.
  const isInMarkup = markupIn(later).some((each) => each.start < end && (each.end ?? text.length) > end);
  return isInMarkup ? undefined : end;
}

function endOfElement(text: string, opening: Markup, later: readonly Markup[]): number | undefined {
  const key = opening.name?.toLowerCase() ?? "";
  if (opening.end === undefined || key === "plaintext") return undefined;
  if (
    (key === "svg" || key === "math") &&
    /[\s"'][/]>$|^<\w+[/]>$/.test(text.slice(opening.start, opening.end))
  )
    return opening.end;
  let depth = 1;
  for (const { name, isClosing, end, token } of later) {
    if (end === undefined) return undefined;
    if (name?.toLowerCase() !== key) continue;
    if (!isClosing) depth++;
    else if (canClose(token, opening.token)) depth--;
    if (depth === 0) return end;
  }
  const block =
    ENDING_WITH_BLOCK.has(key) &&
    opening.token.type === "htmlText" &&
    ancestorOf(opening.token, ({ parent }) => !parent);
  // Another tag in the block may keep the paragraph's end from closing it.
  return block && !(later[0] && later[0].start < block.end) ? block.end : undefined;
}

/** HTML in an image's text, a footnote or a table's cell may never reach the page, or not at this place. */
function canClose(closing: Token, opening: Token): boolean {
  const isApart = ({ type }: Token): boolean =>
    ["image", "gfmFootnoteDefinition", "tableData"].includes(type);
  return ancestorOf(closing, isApart) === ancestorOf(opening, isApart);
}
