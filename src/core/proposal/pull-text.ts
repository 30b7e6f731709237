/**
 * Writes a pull request's description. A host acts on phrases such as "Fixes #9", on @mentions and on lines such as
 * "/merge". Most of the text comes from an agent or an issue's author, so those are disabled.
 */
import type { Journey } from "../journey/state.ts";
import { proofMarkdown } from "../log/checked-text.ts";
import { parseEntry } from "../log/entry-schema.ts";
import { DATA_START } from "../log/entry-text.ts";
import { treeOf } from "../tree.ts";
import { treeMermaid } from "../tree-chart.ts";

const START = "<!-- lineage:start -->";
const END = "<!-- lineage:end -->";
/** GitHub allows 65,536 characters in all. These limits leave room for what a person adds. */
const MAX_LENGTH = { handoff: 40_000, chart: 15_000 };
const ZERO_WIDTH_SPACE = "\u200b";

/** GitLab has more such words than GitHub, and lets "issue" follow them. */
const CLOSING_WORD =
  /(?<![a-z])((?:clos|resolv)(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|implement(?:s|ed|ing)?)(?::?\s+issues?)?(?![a-z])/
    .source;
/** The start of a reference to an issue. On GitLab, a project's path may have one part or many. */
const REFERENCE = [
  /(?:[\w.-]{1,255}(?:\/[\w.-]{1,255}){1,20}|(?<= )[\w.-]{1,255})?#\d/,
  /g[hl]-\d|(?:issue|work_item):[\w./-]{0,300}\d\]/,
  /https?:\S{1,300}\/(?:issues|issues\/incident|work_items|pull)\/\d/,
]
  .map(({ source }) => source)
  .join("|");
/** GitLab reads on through a list of links and other trackers' keys, as in "Fixes ABC-1 and #9". */
const LISTED_BEFORE = /(?:(?:https?:[^\s,]{1,300}|[a-z]\w{1,50}-\d+)[ ,]+(?:and +)?(?:issues? +)?){0,20}/
  .source;
const LINK_TEXT = /\[[^\]\n]{0,300}\]\(<?/.source;
const CLOSING = new RegExp(
  `${CLOSING_WORD}(?=[\\W_]*${LISTED_BEFORE}(?:${LINK_TEXT})?(?:${REFERENCE}))`,
  "gi",
);
/** GitLab drops each carriage return before it looks for these. */
const QUICK_ACTION = /^[ \t]*(?=\/[\p{L}\d_\r-]+(?:\s|$))/gmu;

/**
 * "Fixes #9" and "Fixes issue #9" become "Fixes ticket #9", which closes nothing on any host. Code blocks are changed
 * too: a squash merge copies the text into a commit message, where backticks protect nothing.
 */
export function withoutClosingKeywords(text: string): string {
  return text.replace(CLOSING, (found, word: string, at: number) => {
    // "ticket#9" would name an issue of a project called "ticket".
    const gap = /[\w./#-]/.test(text.charAt(at + found.length)) ? " " : "";
    return `${word} ticket${gap}`;
  });
}

/**
 * GitLab runs a line such as "/merge" with the rights of whoever posts it. Code blocks are changed too, since its
 * versions disagree on where one ends.
 */
export function withoutQuickActions(text: string): string {
  return text.replace(QUICK_ACTION, `$&${ZERO_WIDTH_SPACE}`);
}

/** Disables closing keywords, quick actions and @mentions. It adds zero-width spaces, so keep the result out of commits. */
export function withoutHostTriggers(text: string): string {
  return withoutQuickActions(withoutClosingKeywords(text))
    .replace(/&(?=#?\w+;)/g, `&${ZERO_WIDTH_SPACE}`)
    .replace(/(?<![A-Za-z0-9])@(?=\S)/g, `@${ZERO_WIDTH_SPACE}`);
}

function handoffIn(entry: string): string {
  const data = entry.lastIndexOf(DATA_START);
  return harmless(entry.slice(entry.indexOf("\n"), data < 0 ? undefined : data).trim());
}

function harmless(text: string): string {
  // A marker in the text would end the block early.
  return withoutHostTriggers(text).replaceAll("<!-- lineage:", "<!--lineage:");
}

/** Shortens a long handoff at the start of a section, and closes any code block that this leaves open. */
function truncated(handoff: string, path: string): string {
  if (handoff.length <= MAX_LENGTH.handoff) return handoff;
  const end = Math.max(0, handoff.lastIndexOf("\n## ", MAX_LENGTH.handoff));
  const kept = handoff.slice(0, end);
  const fences = kept.match(/^`{3,}/gm) ?? [];
  return `${kept}${fences.length % 2 === 1 ? `\n${fences.at(-1)}` : ""}\n\nThe rest is in \`${path}\`.`;
}

/** Lineage's part of the description. `closes` is the number of the task's own issue. */
export function pullText(journey: Journey, entry: { path: string; text: string }, closes?: string): string {
  // The landing's visit has no outcome until the merge, and the chart is not redrawn then, so it is drawn as
  // done.
  const visits = treeOf(journey).map((visit) => ({ ...visit, outcome: visit.outcome ?? "done" }));
  // The chart writes "(" as "#40;", so "Fix (all)" would close an issue.
  const chart = treeMermaid([{ task: journey.task, visits }]).replace(CLOSING, (word) =>
    word.replace(/./, `$&${ZERO_WIDTH_SPACE}`),
  );
  // The proof leads, since its section comes after the author's account, and may be cut off with it.
  const proof = parseEntry(entry.path, entry.text).entry?.proof;
  const parts = [
    START,
    ...(closes === undefined ? [] : [`Closes #${closes}`]),
    ...(proof ? [harmless(proofMarkdown(proof))] : []),
    truncated(handoffIn(entry.text), entry.path),
    "## Sessions",
    chart.length <= MAX_LENGTH.chart ? chart : "There are too many to draw here. `lineage tree` shows them.",
    END,
  ];
  // GitLab would drop a carriage return, and the description would then seem out of date on every run.
  return withoutQuickActions(parts.join("\n\n").replace(/\r\n?/g, "\n"));
}

/** The description with Lineage's part replaced, or added. What a person wrote around it stays. */
export function withPullText(body: string, text: string): string {
  const [start, end] = [body.indexOf(START), body.lastIndexOf(END)];
  if (start < 0 || end < start) return body.trim() ? `${body}\n\n${text}` : text;
  // GitHub's editor saves the description with CRLF, which is not a change.
  const before = body.slice(start, end + END.length).replaceAll("\r\n", "\n");
  return before === text ? body : body.slice(0, start) + text + body.slice(end + END.length);
}
