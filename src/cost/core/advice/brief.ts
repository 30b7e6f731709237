/** Writes the brief with which a new session takes over from one that a person ran. */
import { briefOf } from "../../../core/log/brief.ts";
import type { LoggedEntry } from "../../../core/log/entry.ts";
import { openItemsOf, type Standing, standingOf, withoutRefuted } from "../../../core/log/standing.ts";
import { type Report, reportOf } from "../../../core/report.ts";
import { headedList, listed, oneLine } from "../../../core/text.ts";
import { type CommandRun, eventsOfKind, type Story } from "../../../core/transcript/story.ts";
import type { Corrections } from "./question.ts";

/** Where a brief's account of the work comes from. Only a report has been checked by anyone. */
export type BriefFrom = "report" | "transcript" | "report-and-transcript" | "fork";

export interface BriefSources extends Corrections {
  story: Story;
  entries: readonly LoggedEntry[];
  /** From the checkout's root. `changed` are those that someone else has changed since. */
  files: Record<"read" | "edited" | "changed", string[]>;
  blobsNow: Readonly<Record<string, string>>;
  /** What a fork of the session wrote, when one was asked. */
  answer?: string;
}

const COMMANDS = 6;
const LATER_PROMPTS = 3;
const FILES = 12;
const ANSWER_CHARACTERS = 6000;

/** The handoffs made since the session began, of the same task as the newest. */
export function handoffsSince(story: Story, entries: readonly LoggedEntry[]): LoggedEntry[] {
  const since = entries.filter(({ kind, at }) => kind === "handoff" && Date.parse(at) > story.startedAt);
  return since.filter(({ task }) => task?.id === since.at(-1)?.task?.id);
}

export function sessionBrief(sources: BriefSources): { from: BriefFrom; text: string } {
  const { story, entries, files, blobsNow, answer } = sources;
  const reports = handoffsSince(story, entries);
  const newest = reports.at(-1);
  const prompts = eventsOfKind(story, "prompt");
  const workedSince = !newest || prompts.some(({ at }) => at > Date.parse(newest.at));
  const standing = standingFor(sources, reports);
  const clean = (text: string, max: number): string => oneLine(withoutRefuted(text, standing), max);

  const logged = briefOf({
    title: newest?.task?.title ?? clean(prompts[0]?.text ?? "The transcript does not say.", 320),
    standing,
    latest: newest?.report,
    files: files.edited,
    blobsNow,
  });
  const stale =
    files.changed.length > 0 ? [`Changed by someone else since: ${listed(files.changed, FILES)}`] : [];
  const whole = (...account: string[]): string => [logged, ...stale, ...account].join("\n");
  if (answer !== undefined) {
    const quote = withoutRefuted(answer.slice(0, ANSWER_CHARACTERS), standing);
    return { from: "fork", text: whole("", "In the session's own words, and unverified:", quote) };
  }
  if (!workedSince) return { from: "report", text: whole() };
  return {
    from: newest ? "report-and-transcript" : "transcript",
    text: whole("", "Taken from the session's transcript, and unverified:", ...accountOf(sources, clean)),
  };
}

/** The session's reports, what anyone has refuted or reversed since it began, and every open keep and wait. */
function standingFor(
  { story, entries, refuted, reversed }: BriefSources,
  reports: readonly LoggedEntry[],
): Standing {
  const corrections = (fields: Pick<Report, "refuted" | "decisions">): { report: Report } => ({
    report: reportOf({ outcome: "partial", state: "", ...fields }),
  });
  const notes = entries
    .filter(({ at }) => Date.parse(at) > story.startedAt)
    .map((entry) =>
      reports.includes(entry) || entry.kind === "amendment"
        ? entry
        : corrections({
            refuted: entry.report.refuted,
            decisions: entry.report.decisions.filter(({ reverses }) => reverses),
          }),
    );
  const why = "the user says so";
  const fromUser = corrections({
    refuted: refuted.map((claim) => ({ claim, why })),
    decisions: reversed.map((what) => ({ what: `No longer decided: ${what}`, why, reverses: what })),
  });
  return { ...standingOf([...notes, fromUser]), ...openItemsOf(entries) };
}

function accountOf({ story, files }: BriefSources, clean: (text: string, max: number) => string): string[] {
  const commandLine = ({ command, ok, output }: CommandRun): string => {
    const result = ok === null ? "result unknown" : ok ? "passed" : "failed";
    const quote = clean(output, 200);
    return `${oneLine(command, 160)} (${result}${quote && `: ${quote}`})`;
  };
  const [first, ...later] = eventsOfKind(story, "prompt").map(({ text }) => clean(text, 1200));
  // Of a command that was run again, only the last result still counts.
  const commands = eventsOfKind(story, "command").filter(
    ({ command }, index, all) => all.findLastIndex((each) => each.command === command) === index,
  );
  const lastWords = clean(eventsOfKind(story, "words").at(-1)?.text ?? "", 1200);
  const open = eventsOfKind(story, "plan").at(-1)?.steps ?? [];
  return [
    ...(first && first.length > 320 ? [`The first request, at more length: ${first}`] : []),
    ...headedList(
      "Later requests",
      later.slice(-LATER_PROMPTS).map((text) => oneLine(text, 320)),
    ),
    ...(files.read.length > 0 ? [`Also read: ${listed(files.read, FILES)}`] : []),
    ...headedList("Last commands", commands.slice(-COMMANDS).map(commandLine)),
    ...headedList(
      "Still on its to-do list",
      open.slice(0, COMMANDS).map((step) => clean(step, 160)),
    ),
    ...headedList("Last state, in its own words", [lastWords]),
  ];
}
