/** The one list of what needs a person. An item stays until what it is about has changed, or it is dismissed. */
import type { RedBase } from "./check.ts";
import { shortHash } from "./hash.ts";
import { unheardAnswers } from "./journey/answers.ts";
import { questionOf } from "./journey/evolve-decision.ts";
import { isWhole, type KnownJourney } from "./journey/summary.ts";
import { itemId } from "./log/claims.ts";
import type { LoggedEntry } from "./log/entry.ts";
import { findingLine } from "./proof/proof.ts";
import { describeItems } from "./proposal/feedback.ts";
import { hasChangedIn, openRoundOf } from "./proposal/rounds.ts";
import type { RunEnd } from "./schedule/schedule.ts";
import type { TaskStatus } from "./status.ts";
import { listed, oneLine, sentence } from "./text.ts";

/** In the order of the list: what holds work up comes first. */
export const NEED_KINDS = [
  "run",
  "question",
  "approval",
  "parked",
  "waiting",
  "unheard",
  "unchecked",
  "refused",
  "tests",
  "unproved",
] as const;

export type NeedKind = (typeof NEED_KINDS)[number];

export interface Need {
  /** What `dismiss` takes. The same thing has a new id if it happens again. */
  id: string;
  /** Null for why the run ended. */
  task: string | null;
  kind: NeedKind;
  text: string;
}

/** The last run in this clone, once it is over. */
export interface LastRun {
  startedAt: string;
  /** Absent if it was killed. */
  end?: RunEnd | "error";
  /** Why it ended with work left that it could have done. */
  why?: string;
}

export interface NeedSources {
  statuses: readonly TaskStatus[];
  /** Oldest first, with the entries of unmerged proposals. They may be abridged. */
  entries: readonly LoggedEntry[];
  journeys: readonly KnownJourney[];
  lastRun?: LastRun;
  redBase?: RedBase;
  dismissed: ReadonlySet<string>;
}

/** `occasion` tells the item from an earlier one with the same words. */
function needOf(kind: NeedKind, task: string | null, text: string, occasion: string): Need {
  const key = `${kind} ${task} ${occasion} ${text}`;
  return { id: shortHash(key) + shortHash(`${key}.`).slice(0, 2), task, kind, text };
}

/** Whether the item is about a task that cannot go on, as opposed to a run or to work that has landed. */
export function holdsTaskUp({ kind }: Pick<Need, "kind">): boolean {
  return kind === "question" || kind === "approval" || kind === "parked" || kind === "waiting";
}

export function needsOf(sources: NeedSources): Need[] {
  const { statuses, journeys, lastRun, dismissed } = sources;
  const ended = whyRunEnded(sources);
  // A spent budget holds every task that was in hand, and is said once.
  const stuck = statuses.filter(({ reason }) => reason !== lastRun?.why);
  return [
    ...(ended ? [needOf("run", null, ended, lastRun?.startedAt ?? "")] : []),
    ...stuck.flatMap(needOfStuckTask),
    ...journeys.flatMap(lateAnswersOf),
    ...leftByLandedTasks(sources),
  ]
    .filter(({ id }) => !dismissed.has(id))
    .sort((a, b) => NEED_KINDS.indexOf(a.kind) - NEED_KINDS.indexOf(b.kind));
}

/** Undefined for a run that did all that it was asked to, or could. */
export function whyRunEnded({
  lastRun,
  redBase,
}: Pick<NeedSources, "lastRun" | "redBase">): string | undefined {
  if (redBase) return `The last run stopped on a red base: ${sentence(redBase.cause)}`;
  switch (lastRun && (lastRun.end ?? "killed")) {
    case "killed":
      return "The last run was killed, or its machine went down. Its work is kept.";
    case "interrupted":
      return "The last run was interrupted. Its work is kept.";
    case "error":
      return `The last run failed: ${lastRun?.why}`;
    default:
      return lastRun?.why;
  }
}

function needOfStuckTask({ task, state, reason, approvable, journey, waitsFor }: TaskStatus): Need[] {
  if ((state !== "parked" && state !== "waiting") || waitsFor) return [];
  const occasion = `${journey?.id} ${journey?.visits.length}`;
  const text = reason ?? `It is ${state}.`;
  if (state === "waiting") return [needOf(approvable ? "approval" : "waiting", task.id, text, occasion)];
  const question = journey && questionOf(journey);
  if (!question)
    return [needOf(journey?.parking?.code === "waits" ? "waiting" : "parked", task.id, text, occasion)];
  // The reason adds any advice on refusals, but cuts a long question.
  return [needOf("question", task.id, text.includes(oneLine(question)) ? text : question, occasion)];
}

function lateAnswersOf(journey: KnownJourney): Need[] {
  if (journey.phase !== "landed") return [];
  const answers = (isWhole(journey) ? unheardAnswers(journey) : (journey.unheard ?? [])).map(({ id, text }) =>
    needOf("unheard", journey.task.id, `It landed before any session heard your answer: ${text}`, id),
  );
  const round = isWhole(journey) && openRoundOf(journey);
  if (!round) return answers;
  const fix = hasChangedIn(journey, round)
    ? ` \`git show ${journey.work?.commit.slice(0, 10)}\` has the work on that.`
    : "";
  const text = `It was merged with ${describeItems(round.items)} unanswered: ${round.url}${fix}`;
  return [...answers, needOf("unheard", journey.task.id, text, journey.id)];
}

/** Newest first. Only this clone's runs count, or every new clone would inherit the whole team's list. */
function leftByLandedTasks({ entries, journeys }: NeedSources): Need[] {
  const own = new Set<string | null>(journeys.map(({ id }) => id));
  const [closed, parked] = [new Set<string>(), new Set<string>()];
  return entries.toReversed().flatMap((entry) => {
    const { kind, task, journey, report } = entry;
    const name = `${task?.backlog?.id} ${task?.id}`;
    // A task that was parked after it landed has been reverted.
    if (kind === "parked") parked.add(name);
    const counts = kind === "landed" && task && own.has(journey) && !parked.has(name);
    const left = counts
      ? leftBy(entry, closed).map(([what, text]) => needOf(what, task.id, text, `${journey}`))
      : [];
    for (const { id } of report.resolves) closed.add(id);
    return left;
  });
}

function leftBy(
  { report, refused, proof, excuses }: LoggedEntry,
  closed: ReadonlySet<string>,
): [NeedKind, string][] {
  const findings = proof?.findings ?? [];
  const undecided = findings.filter(({ decision }) => !decision).map(({ text }) => text);
  const decided = findings.filter(({ decision }) => decision);
  const excused = excuses.filter(({ file }) => !decided.some((finding) => finding.file === file));
  const calls = listed((refused ?? []).map((call) => oneLine(call, 80)));
  const texts: [NeedKind, string[]][] = [
    ["unchecked", report.to_check.filter((text) => !closed.has(itemId("toCheck", text)))],
    [
      "refused",
      [calls && `The builder was not allowed ${calls}. Widen \`allow\`, or set \`sandbox: true\`.`],
    ],
    ["tests", decided.map(findingLine)],
    ["tests", excused.map(({ file, change, why }) => `${file} ${change}. The author's reason: ${why}`)],
    ["unproved", [undecided.join(" ")]],
  ];
  return texts.flatMap(([kind, all]) => all.filter(Boolean).map((text): [NeedKind, string] => [kind, text]));
}
