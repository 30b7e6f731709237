/** Finds the parts of Markdown's own syntax that are not drawn. */
import { withInvisibleDecoded } from "./characters.ts";
import { type Edit, removal } from "./edits.ts";
import { ancestorOf, childOf, keyOf, type Token } from "./tokens.ts";

/** GitLab's suggestions add the lines that they replace. */
const LANGUAGE = /^(?:suggestion:-\d+\+\d+|[\w+#.-]{1,20}(?![\w+#.-]))/;
/** cmark-gfm takes a longer run for plain text, so what lies between two of them is not code. */
const MAX_BACKTICKS = 80;
const MAX_ADDRESS = 2000;

export function markdownEdits(tokens: readonly Token[]): Edit[] {
  const addresses = new Map<string, string>();
  for (const token of tokens.filter(({ type }) => type === "definition").toReversed()) {
    const label = childOf(token, "definitionLabel", "definitionLabelString");
    addresses.set(keyOf(label), childOf(token, "definitionDestination")?.text ?? "");
  }
  return [...tokens.flatMap((token) => editsOf(token, addresses)), ...footnoteEdits(tokens)];
}

function editsOf(token: Token, addresses: ReadonlyMap<string, string>): Edit[] {
  const { type, start, end, text } = token;
  switch (type) {
    case "definition":
      return [removal(token)];
    case "link":
    case "image":
      return linkEdits(token, addresses);
    case "codeFencedFenceInfo":
      return [{ start, end: token.parent?.end ?? end, text: LANGUAGE.exec(text)?.[0] ?? "" }];
    case "codeTextSequence":
      return text.length > MAX_BACKTICKS ? [{ start, end, text: text.replaceAll("`", "\\`") }] : [];
    case "characterReference":
      return [{ start, end, text: withInvisibleDecoded(text) }];
    case "table":
      return extraCellsOf(token).map(removal);
    default:
      return [];
  }
}

/** Leaves `[text](address)` or `![](address)`. A link with no text is not drawn at all. */
function linkEdits(link: Token, addresses: ReadonlyMap<string, string>): Edit[] {
  const [label, resource] = [childOf(link, "label"), childOf(link, "resource")];
  const words = childOf(label, "labelText");
  if (!label || (link.type === "link" && !words?.text.trim())) return [removal(link)];
  const address = resource
    ? childOf(resource, "resourceDestination")?.text
    : addresses.get(keyOf(childOf(link, "reference", "referenceString") ?? words));
  const text = `(${plainAddress(address ?? "")})`;
  return [
    ...(link.type === "image" && words ? [removal(words)] : []),
    { start: label.end, end: link.end, text },
  ];
}

export function plainAddress(address: string): string {
  return address.length > MAX_ADDRESS ? "" : withInvisibleDecoded(address);
}

function extraCellsOf(table: Token): Token[] {
  const width = childOf(table, "tableHead", "tableRow")?.children.filter(
    ({ type }) => type === "tableHeader",
  ).length;
  const rows = childOf(table, "tableBody")?.children ?? [];
  return rows.flatMap((row) => row.children.filter(({ type }) => type === "tableData").slice(width));
}

/** A note is drawn if the text leads to it, and under a number in place of its label. */
function footnoteEdits(tokens: readonly Token[]): Edit[] {
  const isNote = ({ type }: Token): boolean => type === "gfmFootnoteDefinition";
  const labelOf = (note: Token): Token | undefined =>
    childOf(note, "gfmFootnoteDefinitionLabel", "gfmFootnoteDefinitionLabelString");
  const notes = tokens.filter(isNote);
  const firstNotes = new Map(notes.toReversed().map((note) => [keyOf(labelOf(note)), note]));
  const callsIn = new Map<Token | undefined, Token[]>();
  for (const call of tokens.filter(({ type }) => type === "gfmFootnoteCallString")) {
    const note = ancestorOf(call, isNote);
    const calls = callsIn.get(note) ?? [];
    calls.push(call);
    callsIn.set(note, calls);
  }

  const numbers = new Map<Token, string>();
  const edits: Edit[] = [];
  const reached = [...(callsIn.get(undefined) ?? [])];
  for (const call of reached) {
    const note = firstNotes.get(keyOf(call));
    if (note && !numbers.has(note)) {
      numbers.set(note, String(numbers.size + 1));
      reached.push(...(callsIn.get(note) ?? []));
    }
    edits.push({ start: call.start, end: call.end, text: (note && numbers.get(note)) ?? "" });
  }
  for (const note of notes) {
    const [label, text] = [labelOf(note), numbers.get(note)];
    edits.push(label && text ? { start: label.start, end: label.end, text } : removal(note));
  }
  return edits;
}
