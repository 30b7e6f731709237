/** Writes the brief with which a new session takes over from one that a person ran. */
import { briefOf } from "../../../core/log/brief.ts";
import { withoutRefuted } from "../../../core/log/standing.ts";
import { titleOf } from "../../../core/log/thread.ts";
import { count, listed, oneLine } from "../../../core/text.ts";
import { eventsOfKind } from "../../../core/transcript/story.ts";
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
import { handoffLines, newestCorrectionAt, othersLines, pickupCommand, standingFor } from "./logged.ts";
import { type OwnWork, ownWorkOf, type SessionInLog } from "./own-work.ts";
import type { Corrections } from "./question.ts";
import { asksToCarryOn, isInquiry, saysSomething } from "./requests.ts";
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
const ANSWER_CHARACTERS = 6000;

/** What the session was last asked to do, for a title. It is not yet cut to length. */
export function goalOfSession(log: SessionInLog): string | undefined {
  const conversation = conversationOf(log.story, earlierBriefIn(log.story));
  const work = ownWorkOf(log);
  return (work.takenUp && reportedGoal(conversation, work)) || conversation.goal?.text;
}

export function sessionBrief(sources: BriefSources): { from: BriefFrom; text: string } {
  const { story, blobsNow, answer, transcript } = sources;
  const conversation = conversationOf(story, earlierBriefIn(story));
  const work = ownWorkOf(sources);
  const newest = work.latest;
  const reportedAt = newest ? Date.parse(newest.at) : 0;
  const standing = standingFor(sources, work, conversation);
  const refutations: Refutations = {
    newestAt: newestCorrectionAt(sources, work, standing),
    strike: (text) => withoutRefuted(text, standing),
  };
  const workedSince = !newest || !!work.takenUp || wentOnAfter(conversation, reportedAt);
  const reported = reportedGoal(conversation, work);
  const { goal: request, asked } = conversation;
  const isAskedSince = asked && asked.at > reportedAt && (reported || asked !== request);

  const [goal = "", ...logged] = briefOf({
    title: reported ?? (request ? goalLine(request) : "The transcript does not say."),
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
          requestsSection(reported && work.takenUp ? { ...conversation, goal: undefined } : conversation),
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
    ...(isAskedSince
      ? [`The user's last question, which came after that request: ${oneLine(asked.text)}`]
      : []),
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

/** The goal of the work that it handed off or picked up, unless the user has asked for other work since. */
function reportedGoal({ goal }: Conversation, { latest, takenUp }: OwnWork): string | undefined {
  const reported = latest?.report.goal || latest?.task?.title || (takenUp && titleOf(takenUp.entry));
  if (!latest || !reported) return undefined;
  const isReplaced =
    goal &&
    goal.at >= (takenUp?.askedAt ?? Date.parse(latest.at) + 1) &&
    saysSomething(goal.text) &&
    !isInquiry(goal.text) &&
    !asksToCarryOn(goal.text, reported);
  return isReplaced ? undefined : reported;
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
