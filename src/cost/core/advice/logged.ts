/** The part of a brief that comes from the work log. */
import { isSameText } from "../../../core/log/claims.ts";
import { type LoggedEntry, reportsWork } from "../../../core/log/entry.ts";
import { type Note, openItemsOf, type Standing, standingOf } from "../../../core/log/standing.ts";
import { isUnfinished, ofThread, threadIdOf, titleOf } from "../../../core/log/thread.ts";
import { decisionLine, type Report, refutedLine, reportOf } from "../../../core/report.ts";
import { count, headedList, listed, oneLine, quoted } from "../../../core/text.ts";
import { type Conversation, type Refutations, supersededMark } from "./account.ts";
import { LABELS } from "./earlier-brief.ts";
import { isByHand, type OwnWork, type SessionInLog } from "./own-work.ts";
import type { Corrections } from "./question.ts";

const HANDOFFS = 6;
const OTHERS_CORRECTIONS = 4;
const NEARBY = 3;

function correctionsIn({ refuted, decisions }: Report): Pick<Report, "refuted" | "decisions"> {
  return { refuted, decisions: decisions.filter(({ reverses }) => reverses) };
}

/** A refutation that has since been overturned supersedes nothing. */
export function newestCorrectionAt(
  { refuted, reversed }: Corrections,
  { own, history, related }: OwnWork,
  standing: Standing,
): number {
  if (refuted.length + reversed.length > 0) return Number.POSITIVE_INFINITY;
  const stands = ({ claim }: { claim: string }): boolean =>
    standing.refuted.some((each) => isSameText(each.claim, claim));
  const correcting = [...history, ...own, ...related].filter(
    ({ report }) => report.refuted.some(stands) || correctionsIn(report).decisions.length > 0,
  );
  return Math.max(0, ...correcting.map(({ at }) => Date.parse(at)));
}

/** The thread's reports, what has since been refuted or reversed of its work, and every open keep and wait. */
export function standingFor(
  { entries, refuted, reversed }: SessionInLog & Corrections,
  { own, history, related }: OwnWork,
  { earlier }: Conversation,
): Standing {
  const noteOf = (fields: Partial<Report>): Note => ({
    report: reportOf({ outcome: "partial", state: "", ...fields }),
  });
  const all = standingOf(history.length > 0 ? entries : []);
  const notes = entries.flatMap((entry): Note[] => {
    if (history.includes(entry)) return [withoutClosed(entry, all)];
    if (own.includes(entry)) return [entry];
    if (!related.includes(entry)) return [];
    // A person's amendment adds to this work. Another session's plans are its own.
    const adds = entry.kind === "amendment" && isByHand(entry);
    return [adds ? entry : noteOf({ ...correctionsIn(entry.report), resolves: entry.report.resolves })];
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

/** An older entry without the facts and decisions that any work has closed since. */
function withoutClosed({ report, blobs }: LoggedEntry, { facts, decisions }: Standing): Note {
  return {
    blobs,
    report: {
      ...report,
      verified: report.verified.filter(({ fact }) => facts.some((each) => each.fact === fact)),
      decisions: report.decisions.filter(({ what }) => decisions.some((each) => each.what === what)),
    },
  };
}

export function pickupCommand(entry: LoggedEntry): string {
  return `lineage pickup ${quoted(threadIdOf(entry))}`;
}

/** Where the state below comes from, and how to carry its thread on. */
export function handoffLines(
  { own, latest: newest, takenUp }: OwnWork,
  workedSince: boolean,
  { newestAt }: Refutations,
): string[] {
  if (!newest) return [];
  const { task, report } = newest;
  const flag = task ? `--task ${quoted(task.id)}` : report.goal && `--goal ${quoted(oneLine(report.goal))}`;
  const carryOn =
    report.outcome === "done" ? "That work was handed off as done. To add to it" : "To carry that work on";
  const since = workedSince ? ", and the session went on after it" : "";
  return [
    ...(own.length > 0
      ? [`${LABELS.handoffs}: ${listed(own.map(({ path }) => path).toReversed(), HANDOFFS)}`]
      : []),
    ...(takenUp ? [`${LABELS.pickedUp}: ${newest.path}`] : []),
    ...(flag ? [`${carryOn}, hand off with \`lineage handoff ${flag}\`.`] : []),
    `The state below is from ${takenUp ? "that" : "the newest"} handoff${since}${supersededMark(Date.parse(newest.at) < newestAt)}.`,
  ];
}

/** Others' handoffs are only pointed to: their state and next steps were written for their own checkout. */
export function othersLines({ latest: newest, related, unclear, unrelated, nearby }: OwnWork): string[] {
  const named = nearby.slice(-NEARBY);
  const later = newest
    ? ofThread(related, newest).filter((entry) => reportsWork(entry) && entry.at > newest.at)
    : [];
  const others = [...new Set([...related, ...unclear, ...unrelated, ...nearby])].filter(
    (entry) => reportsWork(entry) && !later.includes(entry) && !named.includes(entry),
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
          `${isByHand(last) ? "A person" : "Another session"} has since handed off on the same thread${last.report.outcome === "done" ? ", as done" : ""}: ${last.path}. That is their own account, and not this session's state: \`${pickupCommand(last)}\` shows it. Ask the user before you act on it or undo its work.`,
        ]
      : []),
    ...headedList(
      "Other work that this session left, or that a person has handed off since it began (ask before you take it up)",
      named.map(
        (entry) => `${titleOf(entry)}${isUnfinished(entry) ? "" : " (done)"}: \`${pickupCommand(entry)}\``,
      ),
    ),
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
