/** Parses Markdown as the hosts do, into a flat list of its tokens with their places. */
import { parse, postprocess, preprocess } from "micromark";
import { gfmAutolinkLiteral } from "micromark-extension-gfm-autolink-literal";
import { gfmFootnote } from "micromark-extension-gfm-footnote";
import { gfmTable } from "micromark-extension-gfm-table";
import { normalizeIdentifier } from "micromark-util-normalize-identifier";
import type { Span } from "./edits.ts";

export interface Token extends Span {
  /** micromark's name for it. */
  type: string;
  text: string;
  parent: Token | undefined;
  children: Token[];
}

/** Tables and bare addresses decide where a code span is. Emphasis hides nothing, and is slow to parse. */
const EXTENSIONS = [gfmTable(), gfmFootnote(), gfmAutolinkLiteral(), { disable: { null: ["attention"] } }];

/** In the order of the text. `rest` is what was cut from its end, whose definitions still count. */
export function tokensOf(text: string, rest: string): Token[] {
  const parser = parse({ extensions: EXTENSIONS });
  const used = rest ? labelsIn(text, /\[([^[\]]{1,999})\]/g) : new Set();
  const later = [...labelsIn(rest, /\[([^[\]]{1,999})\]:/g)].filter((label) => used.has(label));
  parser.defined.push(...later);
  parser.gfmFootnotes = later.flatMap((label) => (label.startsWith("^") ? label.slice(1) : []));

  const tokens: Token[] = [];
  let parent: Token | undefined;
  const events = postprocess(parser.document().write(preprocess()(text, undefined, true)));
  for (const [edge, { type, start: from, end: to }] of events) {
    if (edge === "exit") {
      parent = parent?.parent;
      continue;
    }
    const [start, end] = [from.offset, to.offset];
    const token = { type, start, end, text: text.slice(start, end), parent, children: [] };
    parent?.children.push(token);
    tokens.push(token);
    parent = token;
  }
  return tokens;
}

function labelsIn(text: string, pattern: RegExp): Set<string> {
  return new Set(Array.from(text.matchAll(pattern), ([, label = ""]) => normalizeIdentifier(label)));
}

/** Goes down by the first child of each of these types. */
export function childOf(token: Token | undefined, ...path: string[]): Token | undefined {
  return path.reduce((at, type) => at?.children.find((child) => child.type === type), token);
}

export function ancestorOf(token: Token, isWanted: (token: Token) => boolean): Token | undefined {
  let at = token.parent;
  while (at && !isWanted(at)) at = at.parent;
  return at;
}

/** What a label is matched by. One that runs over lines may have a quote's marks in it. */
export function keyOf(label: Token | undefined): string {
  return normalizeIdentifier(label?.text.replace(/\n[ \t>]*/g, " ") ?? "");
}
