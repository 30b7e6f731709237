/** The summary: the whole work log in about 30 lines, however long it grows. */

import { ofBacklog, ofTask } from "../identity.ts";
import {
  decisionLine,
  keepLine,
  type Report,
  reportOf,
  shortRefutedLine,
  UNREPORTED_STATE,
  waitLine,
} from "../report.ts";
import type { TaskRef } from "../task.ts";
import { count, oneLine, sentence } from "../text.ts";
import { itemId } from "./claims.ts";
import { LOG_FOLDER, type LoggedEntry } from "./entry.ts";
import { inline } from "./markdown.ts";
import { flattenScripts } from "./scripts.ts";
import { fitSections, type ListSection } from "./sections.ts";
import { openItemsOf, standingOf, withoutRefuted } from "./standing.ts";
import { isProjectWide, ofThread, threadIdOf, titleOf, unfinishedOf } from "./thread.ts";

const LINES = 28;
const WIDTH = 240;
/** Lessons and recent work come from this many entries. Keeps, waits and unfinished work come from all. */
export const RECENT = 20;
const RECENT_LINES = 5;

const SUMMARY_START = "<!-- lineage:start -->";
const SUMMARY_END = "<!-- lineage:end -->";

/**
 * The ids of the decisions that a later task needs. Most of a landed task's are settled in its code, so they
 * count only if their author said that they last, or if they undo an earlier one.
 */
function lastingDecisionsOf(entries: readonly LoggedEntry[]): Set<string> {
  const decisions = entries.flatMap(({ kind, report }) =>
    report.decisions.filter(({ lasting, reverses }) => kind !== "landed" || lasting || reverses),
  );
  return new Set(decisions.map(({ what }) => itemId("decision", what)));
}

function sectionsOf(
  entries: readonly LoggedEntry[],
  keepAllUnfinished: boolean,
  room: number,
  { refuted = [], reader, only }: Pick<SummaryOptions, "refuted" | "reader" | "only"> = {},
): ReturnType<typeof fitSections> {
  const recent = only ? [] : entries.slice(-RECENT);
  const standing = standingOf([
    ...(only ?? recent),
    { report: reportOf({ outcome: "done", state: "", refuted }) },
  ]);
  const { keeps, waits } = openItemsOf(entries);
  const lasting = lastingDecisionsOf(recent);
  const clean = (text = ""): string => oneLine(withoutRefuted(text, standing), WIDTH);
  const isNamesake = (entry: LoggedEntry): boolean =>
    reader !== undefined && entry.task?.id === reader.id && ofTask([entry], reader).length === 0;
  const own = (reader?.backlog ? ofBacklog(entries, reader.backlog) : entries).filter(
    (entry) => !isNamesake(entry),
  );
  const hasSeveral = new Set(own.flatMap(({ task }) => task?.backlog?.id ?? [])).size > 1;
  const unfinished = unfinishedOf(only ?? own).map((entry) => {
    const plan = hasSeveral && entry.task?.backlog ? ` of ${entry.task.backlog.name}` : "";
    const where = [
      entry.task && `task ${entry.task.id}${plan}`,
      !entry.task && !entry.report.goal && threadIdOf(entry),
      entry.branch && `on ${entry.branch}`,
    ]
      .filter(Boolean)
      .join(", ");
    const given = entry.report.why_stopped ?? "";
    const why =
      oneLine(withoutRefuted(given, standing), 2 * WIDTH) ||
      (given.trim() ? "for a reason that has since been refuted" : "no reason was given");
    const next = clean(flattenScripts(entry.report.next[0] ?? ""));
    return `${titleOf(entry)}${where ? ` (${where})` : ""}. Stopped: ${next ? `${sentence(why)} Next: ${next}` : why}`;
  });
  const sections: ListSection[] = [
    { heading: "Keep in place", lines: keeps.map(keepLine), whole: true },
    { heading: "Waiting on", lines: waits.map(waitLine), whole: true },
    { heading: "Unfinished", lines: unfinished, whole: keepAllUnfinished },
    {
      heading: "Learned",
      lines: only
        ? []
        : [
            ...standing.decisions
              .filter(({ id }) => lasting.has(id))
              .map((each) => clean(decisionLine(each))),
            ...standing.refuted.map((each) => shortRefutedLine(each, WIDTH)),
          ]
            .filter(Boolean)
            .slice(-6),
    },
    {
      heading: "Recent",
      lines: own
        .slice(-RECENT_LINES)
        .filter((entry) => recent.includes(entry))
        .map((entry) => {
          const title = isProjectWide(entry) ? "the whole project" : titleOf(entry);
          const state =
            entry.kind === "amendment" || entry.report.state === UNREPORTED_STATE
              ? ""
              : oneLine(clean(entry.report.state), 160);
          return `${entry.at.slice(0, 10)} ${entry.kind}: ${title}${state && !state.startsWith(title.replace(/…$/, "")) ? `. ${state}` : ""}`;
        }),
    },
  ];
  return fitSections(sections, room);
}

/** Where a reader finds the entries, if not only in the checkout's folder. */
export interface RecordPlace {
  /** The log's branch, as the reader's git knows it. */
  revision?: string;
  /** Whether the reader's checkout has entries too. */
  alsoHere?: boolean;
  /** A file of the reader's whose summary is no longer rewritten. */
  oldSummary?: string;
}

function placeText({ revision, alsoHere }: RecordPlace): string {
  if (!revision) return `in ${LOG_FOLDER}/`;
  return `${alsoHere ? `in ${LOG_FOLDER}/ and ` : ""}on the log's branch, listed by \`git show ${revision}:${LOG_FOLDER}\``;
}

interface SummaryOptions {
  /** No unfinished task is then dropped for lack of room. */
  forAgent?: boolean;
  /** Refutations that are in no entry yet. */
  refuted?: Report["refuted"];
  /** The task that it is for. Other backlogs' tasks are left out, but not what they keep, wait on or have learned. */
  reader?: TaskRef;
  place?: RecordPlace;
  /** One thread's entries, whose lessons the reader is shown elsewhere. Other work is then only counted. */
  only?: readonly LoggedEntry[];
}

/** The summary for a prompt or a terminal. */
export function summaryOf(
  entries: readonly LoggedEntry[],
  { forAgent = false, place = {}, only, ...view }: SummaryOptions = {},
): string {
  if (entries.length === 0) return "";
  const body = sectionsOf(entries, forAgent, LINES, { ...view, only }).sections.flatMap(
    ({ heading, lines }) => [`${heading}:`, ...lines.map((line) => `- ${line}`)],
  );
  const footer = `The full record is ${placeText(place)} (${count(entries.length, "entry", "entries")}).`;
  const warning = place.oldSummary ? [`The work log's block in ${place.oldSummary} is out of date.`] : [];
  const others = only
    ? unfinishedOf(entries).filter((entry) => ofThread(only, entry).length === 0).length
    : 0;
  if (others > 0)
    body.push(
      `Left out: ${count(others, "other piece", "other pieces")} of unfinished work, which \`lineage search --unfinished\` lists.`,
    );
  return [...body, footer, ...warning].join("\n");
}

export function hasSummary(notes: string): boolean {
  return notes.includes(SUMMARY_START);
}

/** The notes file with its summary block rewritten, or added. The rest of the file is the user's. */
export function withSummary(notes: string, entries: readonly LoggedEntry[], place: RecordPlace = {}): string {
  // A marker inside an item would end the block early, even in a code span.
  const item = (line: string): string => `- ${inline(line).replaceAll("<!-- lineage:", "<!--lineage:")}`;
  const body = sectionsOf(entries, false, LINES - 8).sections.map(
    ({ heading, lines }) => `### ${heading}\n\n${lines.map(item).join("\n")}`,
  );
  const eol = notes.includes("\r\n") ? "\r\n" : "\n";
  const block = [
    SUMMARY_START,
    "## Work log",
    ...body,
    // With no count of entries here, a plain landing changes one line of the block.
    `The full record is ${placeText(place)}. Lineage rewrites this block.`,
    SUMMARY_END,
  ]
    .join("\n\n")
    .replaceAll("\n", eol);

  const end = notes.lastIndexOf(SUMMARY_END);
  const start = end < 0 ? -1 : notes.lastIndexOf(SUMMARY_START, end);
  if (start >= 0) return notes.slice(0, start) + block + notes.slice(end + SUMMARY_END.length);
  if (notes.trim() === "") return `# Progress${eol}${eol}${block}${eol}`;
  return `${notes}${notes.endsWith("\n") ? "" : eol}${eol}${block}${eol}`;
}
