/** Writes the brief with which a new session takes over from one that a person ran. */
import { briefOf } from "../../../core/log/brief.ts";
import { isSameText } from "../../../core/log/claims.ts";
import { type LoggedEntry, reportsWork } from "../../../core/log/entry.ts";
import {
  type Note,
  openItemsOf,
  type Standing,
  standingOf,
  withoutRefuted,
} from "../../../core/log/standing.ts";
import { ofThread } from "../../../core/log/thread.ts";
import { decisionLine, type Report, refutedLine, reportOf } from "../../../core/report.ts";
import { count, headedList, listed, oneLine, quoted } from "../../../core/text.ts";
import { eventsOfKind, type Story } from "../../../core/transcript/story.ts";
import {
  type Conversation,
  conversationOf,
  cutShortLine,
  goalLine,
  planSection,
  type Refutations,
  requestsSection,
  rulesSection,
  summarySection,
  supersededMark,
  wordsSection,
} from "./account.ts";
import { earlierBriefIn, groupedPaths, LABELS } from "./earlier-brief.ts";
import { commandsSection } from "./last-commands.ts";
import { type OwnWork, ownWorkOf, type SessionInLog } from "./own-work.ts";
import type { Corrections } from "./question.ts";
import { saysSomething } from "./requests.ts";
import { fitting, leftOut, type Section } from "./section.ts";

/** Where a brief's account of the work comes from. Only a report has been checked by anyone. */
export type BriefFrom = "report" | "transcript" | "report-and-transcript" | "fork";

export interface BriefSources extends Corrections, SessionInLog {
  /**
   * Oldest use first, and from the checkout's root unless they lie outside it. `changed` are those that
   * someone else has changed since.
   */
  files: Record<"read" | "edited" | "changed", string[]>;
  blobsNow: Readonly<Record<string, string>>;
  /** Absent outside a repository. */
  now?: { branch: string | null; uncommitted: string[]; halfDone?: string | undefined };
  /** The transcript's path, and the folder in which the session began. */
  transcript?: { path: string; directory: string | null };
  /** What a fork of the session wrote, when one was asked. */
  answer?: string;
}

const FILES = 12;
const FILE_LIST_CHARACTERS = 600;
const HANDOFFS = 6;
const OTHERS_CORRECTIONS = 4;
const ANSWER_CHARACTERS = 6000;

/** What the session was last asked to do, for a title. It is not yet cut to length. */
export function goalOfSession(story: Story): string | undefined {
  return conversationOf(story, earlierBriefIn(story)).goal?.text;
}

export function sessionBrief(sources: BriefSources): { from: BriefFrom; text: string } {
  const { story, blobsNow, answer, transcript } = sources;
  const conversation = conversationOf(story, earlierBriefIn(story));
  const work = ownWorkOf(sources);
  const newest = work.own.findLast(reportsWork);
  const reportedAt = newest ? Date.parse(newest.at) : 0;
  const standing = standingFor(sources, work, conversation);
  const refutations: Refutations = {
    newestAt: newestCorrectionAt(sources, work, standing),
    strike: (text) => withoutRefuted(text, standing),
  };
  const workedSince = !newest || wentOnAfter(conversation, reportedAt);

  const [goal = "", ...logged] = briefOf({
    title: goalFor(conversation, newest),
    standing,
    latest: newest && { ...newest.report, goal: undefined },
    files: [],
    blobsNow,
    rest: newest && `\`${pickupCommand(newest)}\``,
  }).split("\n");
  const local = (text: string): string =>
    transcript?.directory ? text.replaceAll(`${transcript.directory}/`, "") : text;
  const files = filesSection(sources, conversation);
  const parts =
    answer === undefined && workedSince
      ? [
          summarySection(conversation, refutations),
          requestsSection(conversation),
          commandsSection(conversation, local),
          planSection(conversation, refutations),
          wordsSection(conversation, refutations),
        ]
      : [];
  const account = parts.flatMap(({ lines }) => lines);
  const rules = rulesSection(conversation, [goal, ...account].join("\n"));
  const missing = [rules, files, ...parts].flatMap((each) => each.leftOut);
  if (parts.length === 0)
    missing.push(`the conversation (${count(conversation.requests.length, "message")} of the user's)`);
  if (answer && answer.length > ANSWER_CHARACTERS)
    missing.push(`the last ${answer.length - ANSWER_CHARACTERS} characters of its own brief`);

  const head = [
    goal,
    ...cutShortLine(story, local),
    ...handoffLines(work, workedSince, refutations),
    ...logged,
    ...othersLines(work),
    ...checkoutLines(sources).map((line) => oneLine(line)),
    ...files.lines,
    ...(missing.length > 0 ? [`Left out: ${missing.join(", ")}.`] : []),
    ...(transcript ? [`${LABELS.transcript}: ${transcript.path}`] : []),
    ...(conversation.earlier?.transcript
      ? [`That of the session before it: ${conversation.earlier.transcript}`]
      : []),
  ];
  const whole = (...rest: string[]): string => [...head, ...rest].join("\n");
  if (answer !== undefined) {
    // The fork answers now, but knows only what the session knew.
    const mark = supersededMark(story.endedAt < refutations.newestAt);
    const quote = refutations.strike(answer.slice(0, ANSWER_CHARACTERS));
    return { from: "fork", text: whole(...rules.lines, "", `${LABELS.fork}${mark}:`, quote) };
  }
  if (!workedSince) return { from: "report", text: whole(...rules.lines) };
  return {
    from: newest ? "report-and-transcript" : "transcript",
    text: whole("", `${LABELS.account}:`, ...rules.lines, ...account),
  };
}

function wentOnAfter({ story, requests }: Conversation, time: number): boolean {
  const edits = eventsOfKind(story, "file").filter(({ use }) => use !== "read");
  const isLater = ({ at }: { at: number }): boolean => at > time;
  return (
    story.cutShort !== undefined || [...eventsOfKind(story, "prompt"), ...requests, ...edits].some(isLater)
  );
}

/** The handoff's goal, unless the user has asked for something since. */
function goalFor({ goal }: Conversation, newest: LoggedEntry | undefined): string {
  const reported = newest?.report.goal || newest?.task?.title;
  if (newest && reported && !(goal && goal.at > Date.parse(newest.at) && saysSomething(goal.text)))
    return reported;
  return goal ? goalLine(goal) : "The transcript does not say.";
}

function correctionsIn({ refuted, decisions }: Report): Pick<Report, "refuted" | "decisions"> {
  return { refuted, decisions: decisions.filter(({ reverses }) => reverses) };
}

/** A refutation that has since been overturned supersedes nothing. */
function newestCorrectionAt(
  { refuted, reversed }: Corrections,
  { own, related }: OwnWork,
  standing: Standing,
): number {
  if (refuted.length + reversed.length > 0) return Number.POSITIVE_INFINITY;
  const stands = ({ claim }: { claim: string }): boolean =>
    standing.refuted.some((each) => isSameText(each.claim, claim));
  const correcting = [...own, ...related].filter(
    ({ report }) => report.refuted.some(stands) || correctionsIn(report).decisions.length > 0,
  );
  return Math.max(0, ...correcting.map(({ at }) => Date.parse(at)));
}

/** The session's reports, what has since been refuted or reversed of its work, and every open keep and wait. */
function standingFor(
  { entries, refuted, reversed }: BriefSources,
  { own, related }: OwnWork,
  { earlier }: Conversation,
): Standing {
  const noteOf = (fields: Partial<Report>): Note => ({
    report: reportOf({ outcome: "partial", state: "", ...fields }),
  });
  const notes = entries.flatMap((entry) => {
    if (own.includes(entry)) return [entry];
    if (!related.includes(entry)) return [];
    // A person's amendment adds to this work. Another session's plans are its own.
    const isByHand = entry.kind === "amendment" && entry.session === undefined;
    return [isByHand ? entry : noteOf({ ...correctionsIn(entry.report), resolves: entry.report.resolves })];
  });
  notes.unshift(noteOf({ refuted: earlier?.refuted ?? [] }));
  const logged = standingOf(notes);
  const why = "the user says so";
  const fromUser = noteOf({
    refuted: refuted
      .filter((claim) => !logged.refuted.some((each) => isSameText(each.claim, claim)))
      .map((claim) => ({ claim, why })),
    decisions: reversed
      .filter((what) => !logged.decisions.some(({ reverses }) => isSameText(reverses ?? "", what)))
      .map((what) => ({ what: `No longer decided: ${what}`, why, reverses: what })),
  });
  return { ...standingOf([...notes, fromUser]), ...openItemsOf(entries) };
}

function pickupCommand({ task, thread, report }: LoggedEntry): string {
  const name = task?.id ?? thread ?? report.goal;
  return name ? `lineage pickup ${quoted(name)}` : "lineage pickup";
}

/** Where the state below comes from, and how to carry its thread on. */
function handoffLines({ own }: OwnWork, workedSince: boolean, { newestAt }: Refutations): string[] {
  const newest = own.findLast(reportsWork);
  if (!newest) return [];
  const { task, report } = newest;
  const flag = task ? `--task ${quoted(task.id)}` : report.goal && `--goal ${quoted(oneLine(report.goal))}`;
  const carryOn =
    report.outcome === "done" ? "It handed that work off as done. To add to it" : "To carry that work on";
  const since = workedSince ? ", and the session went on after it" : "";
  return [
    `${LABELS.handoffs}: ${listed(own.map(({ path }) => path).toReversed(), HANDOFFS)}`,
    ...(flag ? [`${carryOn}, hand off with \`lineage handoff ${flag}\`.`] : []),
    `The state below is from the newest handoff${since}${supersededMark(Date.parse(newest.at) < newestAt)}.`,
  ];
}

/** Others' handoffs are only pointed to: their state and next steps were written for their own checkout. */
function othersLines({ own, related, unclear, unrelated }: OwnWork): string[] {
  const newest = own.findLast(reportsWork);
  const later = newest
    ? ofThread(related, newest).filter((entry) => reportsWork(entry) && entry.at > newest.at)
    : [];
  const others = [...related, ...unclear, ...unrelated].filter(
    (entry) => reportsWork(entry) && !later.includes(entry),
  );
  const corrections = unclear.flatMap(({ report, path }) => {
    const { refuted, decisions } = correctionsIn(report);
    return [...refuted.map(refutedLine), ...decisions.map(decisionLine)].map(
      (line) => `${oneLine(line, 240)} (${path})`,
    );
  });
  const more = corrections.length - OTHERS_CORRECTIONS;
  const last = later.at(-1);
  return [
    ...(last
      ? [
          `Another session has since handed off on the same thread${last.report.outcome === "done" ? ", as done" : ""}: ${last.path}. That is its own account, and not this session's state. Ask the user before you act on it or undo its work.`,
        ]
      : []),
    ...headedList("Refuted or reversed since in other work, which may or may not bear on this", [
      ...corrections.slice(-OTHERS_CORRECTIONS),
      more > 0 ? `and ${more} more` : "",
    ]),
    ...(others.length > 0
      ? [
          `${count(others.length, "other entry", "other entries")} in the work log since it began, and not part of this brief: see \`lineage pickup\`.`,
        ]
      : []),
  ];
}

function checkoutLines({ story, files, now }: BriefSources): string[] {
  const changed =
    files.changed.length > 0 ? [`Changed by someone else since: ${listed(files.changed, FILES)}`] : [];
  if (!now) return changed;
  const moved = story.branch && story.branch !== "HEAD" && now.branch !== story.branch;
  const own = now.uncommitted.filter((path) => files.edited.includes(path));
  const rest = now.uncommitted.filter((path) => !files.edited.includes(path));
  const named = (paths: string[]): string =>
    groupedPaths(paths.slice(0, FILES)) +
    (paths.length > FILES ? ` and ${paths.length - FILES} more (see git status)` : "");
  return [
    ...(moved
      ? [
          `The session was on the branch ${story.branch}, and this checkout is now on ${now.branch ?? "none"}.`,
        ]
      : []),
    ...(now.halfDone ? [`Git is in the middle of a ${now.halfDone}.`] : []),
    ...(now.uncommitted.length === 0 ? ["Nothing is uncommitted now."] : []),
    ...(own.length > 0 ? [`Uncommitted now: ${named(own)}`] : []),
    ...(rest.length > 0 ? [`Uncommitted now, and perhaps someone else's work: ${named(rest)}`] : []),
    ...changed,
  ];
}

function filesSection({ files }: BriefSources, { earlier }: Conversation): Section {
  const edited = new Set([...files.edited.toReversed(), ...(earlier?.files.edited ?? [])]);
  const read = new Set(
    [...files.read.toReversed(), ...(earlier?.files.read ?? [])].filter((path) => !edited.has(path)),
  );
  const lists = [[LABELS.edited, [...edited]] as const, [LABELS.read, [...read]] as const].map(
    ([label, paths]) => {
      const folders = new Set<string>();
      const shown = fitting(paths, FILE_LIST_CHARACTERS, (path) => {
        const folder = path.slice(0, path.lastIndexOf("/") + 1);
        const size = path.length + 2 - (folders.has(folder) ? folder.length : 0);
        folders.add(folder);
        return size;
      });
      return {
        lines: shown.length > 0 ? [`${label}: ${oneLine(groupedPaths(shown))}`] : [],
        more: paths.length - shown.length,
      };
    },
  );
  return {
    lines: lists.flatMap(({ lines }) => lines),
    leftOut: leftOut(
      lists.reduce((sum, { more }) => sum + more, 0),
      "older file",
    ),
  };
}
