/** A pull request's text. Its host acts on what it reads there, and most of it is an agent's or a stranger's. */
import type { Journey } from "../journey/state.ts";
import { DATA_START } from "../log/entry-text.ts";
import { treeOf } from "../tree.ts";
import { treeMermaid } from "../tree-chart.ts";

const START = "<!-- lineage:start -->";
const END = "<!-- lineage:end -->";
/** GitHub takes 65,536 characters, and a person may add some. */
const ROOM = { handoff: 40_000, chart: 15_000 };
const BREAK = "\u200b";

const CLOSING_WORD = /(?<![a-z])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)(?![a-z])/.source;
const REFERENCE = /(?:[\w.-]{1,100}\/[\w.-]{1,100})?#\d|gh-\d|https?:\S{1,300}\/(?:issues|pull)\/\d/.source;
const LINK_TEXT = /\[[^\]\n]{0,300}\]\(<?/.source;
const CLOSING = new RegExp(`${CLOSING_WORD}(?=[\\W_]*(?:${LINK_TEXT})?(?:${REFERENCE}))`, "gi");

/**
 * "Fixes #9" becomes "Fixes issue #9", on which the host does not act. Code is no exception: a squash
 * copies the text into a commit message, where nothing is code.
 */
export function closingNothing(text: string): string {
  return text.replace(CLOSING, "$& issue");
}

/** Text that neither closes an issue nor mentions anybody. It has invisible spaces, so it is not for a commit. */
export function inert(text: string): string {
  return closingNothing(text)
    .replace(/&(?=#?\w+;)/g, `&${BREAK}`)
    .replace(/(?<![A-Za-z0-9])@(?=\S)/g, `@${BREAK}`);
}

function handoffIn(entry: string): string {
  const data = entry.lastIndexOf(DATA_START);
  const text = inert(entry.slice(entry.indexOf("\n"), data < 0 ? undefined : data).trim());
  // A marker in the text would end the block early.
  return text.replaceAll("<!-- lineage:", "<!--lineage:");
}

/** Cut between sections, so that no code block is left open. */
function fitted(handoff: string, path: string): string {
  if (handoff.length <= ROOM.handoff) return handoff;
  const end = Math.max(0, handoff.lastIndexOf("\n## ", ROOM.handoff));
  const kept = handoff.slice(0, end);
  const fences = kept.match(/^`{3,}/gm) ?? [];
  return `${kept}${fences.length % 2 === 1 ? `\n${fences.at(-1)}` : ""}\n\nThe rest is in \`${path}\`.`;
}

/** Lineage's part of the description. `closes` is the number of the task's own issue. */
export function pullText(journey: Journey, entry: { path: string; text: string }, closes?: string): string {
  // The landing stays open until a person merges, and by then nothing redraws the chart.
  const visits = treeOf(journey).map((visit) => ({ ...visit, outcome: visit.outcome ?? "done" }));
  // The chart writes "(" as "#40;", so "Fix (all)" would close an issue.
  const chart = treeMermaid([{ task: journey.task, visits }]).replace(CLOSING, (word) =>
    word.replace(/./, `$&${BREAK}`),
  );
  return [
    START,
    ...(closes === undefined ? [] : [`Closes #${closes}`]),
    fitted(handoffIn(entry.text), entry.path),
    "## Sessions",
    chart.length <= ROOM.chart ? chart : "There are too many to draw here. `lineage tree` shows them.",
    END,
  ].join("\n\n");
}

/** The description with Lineage's part replaced, or added. What a person wrote around it stays. */
export function withPullText(body: string, text: string): string {
  const [start, end] = [body.indexOf(START), body.lastIndexOf(END)];
  if (start < 0 || end < start) return body.trim() ? `${body}\n\n${text}` : text;
  // The host's own editor saves CRLF.
  const before = body.slice(start, end + END.length).replaceAll("\r\n", "\n");
  return before === text ? body : body.slice(0, start) + text + body.slice(end + END.length);
}
