/**
 * Leaves of a Markdown text what GitHub or GitLab shows to a reader, since whoever approved it saw no more. What is
 * shown stays as it was written. It brings a Markdown parser with it, so load it with `import()`.
 */
import { paragraphs } from "../../core/text.ts";
import { withoutInvisible } from "./hidden/characters.ts";
import { type Edit, removal, withEdits } from "./hidden/edits.ts";
import { htmlEdits } from "./hidden/html.ts";
import { affordableStart } from "./hidden/limit.ts";
import { markdownEdits } from "./hidden/markdown.ts";
import { type Token, tokensOf } from "./hidden/tokens.ts";

/** Taking one thing out can join its neighbours into another, so the text is read again until nothing changes. */
const MAX_PASSES = 5;

const TOO_LONG = "[The rest is left out: it is too long, or has too much markup.]";
const LEFT_OPEN = "[The rest is left out: it follows HTML that is never closed.]";
const TOO_TANGLED = "[The text is left out: its markup hides other markup too many times over.]";

/** Without `host`, it leaves out what either one hides. */
export function visibleText(markdown: string, host?: "github" | "gitlab"): string {
  let text = markdown.replace(/\r\n?/g, "\n").replace(/^\ufeff/, "");
  let note: string | undefined;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const start = affordableStart(text);
    const rest = text.slice(start.length);
    // The parser would skip a byte order mark at the very start, and count its places from after that.
    const source = `\n${start}`;
    const tokens = tokensOf(source, rest);
    const { edits, hidesRest } = htmlEdits(source, tokens, host === "github");
    const all = [...edits, ...markdownEdits(tokens), ...(rest ? unfinishedMarkup(source, tokens) : [])];
    const shown = withoutInvisible(withEdits(source, all).slice(1));
    if (hidesRest || rest) note = hidesRest ? LEFT_OPEN : TOO_LONG;
    if (shown === start) return note ? paragraphs(shown.trimEnd(), note) : shown;
    text = shown;
  }
  return TOO_TANGLED;
}

/** For a text that is not Markdown, such as a title or a line of a log. It loses only its invisible characters. */
export function visibleLine(text: string): string {
  return withoutInvisible(text);
}

/** A cut through a paragraph can turn the start of a comment or of a link into plain text. */
function unfinishedMarkup(text: string, tokens: readonly Token[]): Edit[] {
  const last = tokens.findLast(
    ({ type }) => type === "paragraph" || type === "tableRow" || type === "atxHeading",
  );
  const offset = last && last.end >= text.trimEnd().length ? last.text.search(/[<[`]/) : -1;
  return last && offset >= 0 ? [removal({ start: last.start + offset, end: text.length })] : [];
}
