/**
 * The text of a prompt's artifacts (findings, plan, checks, keeps) that come from the journey and the work
 * log, and need no git.
 */
import { describeCheck } from "../check.ts";
import {
  findingsOf,
  isLosingApproach,
  type Journey,
  reportsOf,
  type Visit,
  visibleTo,
} from "../journey/state.ts";
import { claimsOf, proofOf } from "../proof/of-journey.ts";
import { findingLine, proofLine } from "../proof/proof.ts";
import { describeFinding, type Finding, keepLine, refutedLine, waitLine } from "../report.ts";
import { isReview, roleOf } from "../steps/kinds.ts";
import { listed, paragraphs, sentence } from "../text.ts";
import type { Entry } from "./entry.ts";
import { openFindings } from "./from-journey.ts";
import { type Note, openItemsOf, type Standing, withoutRefuted } from "./standing.ts";

const MAX_NAMES_SHOWN = 20;

function bullets(lines: readonly string[]): string {
  return lines.map((line) => `- ${line}`).join("\n");
}

function findingsText(groups: readonly { step: string; findings: readonly Finding[] }[]): string {
  return groups
    .filter(({ findings }) => findings.length > 0)
    .map(({ step, findings }) => `From ${step}:\n${bullets(findings.map(describeFinding))}`)
    .join("\n\n");
}

/** The other visits that `visit` may know of, without the rival approaches of a race. */
function earlierVisits(journey: Journey, visit: Visit): Visit[] {
  return visibleTo(journey, visit).filter((each) => each !== visit && !isLosingApproach(journey, each));
}

/**
 * A reviewer gets the findings of every earlier review, check and approval, so that its rounds converge. Any
 * other step gets only those that are still open.
 */
export function findingsFor(journey: Journey, visit: Visit): string {
  // A pull request's findings are a part of their own, in full.
  const own = visibleTo(journey, visit).filter(
    ({ number }) => !journey.rounds.some((each) => each.visit === number),
  );
  if (!isReview(visit.kind)) return findingsText(openFindings(journey, own));
  const judged = earlierVisits(journey, visit).filter(
    ({ kind, verdict }) => roleOf(kind) === "judge" && verdict?.kind !== "unfinished",
  );
  return findingsText(
    judged.map((each) => ({ step: `${each.step} (visit ${each.number})`, findings: findingsOf(each) })),
  );
}

/** For a journey's first visit: the open findings of an earlier attempt, which was parked in another clone. */
export function inheritedFindingsFor(journey: Journey, visit: Visit, others: readonly Entry[]): string {
  if (journey.visits.length > 1 || isReview(visit.kind)) return "";
  const findings = others.findLast(({ kind }) => kind === "parked")?.report.findings ?? [];
  return findingsText([{ step: "the attempt that was parked", findings }]);
}

/** The newest plan, with the refutations that bear on its words. */
export function planFor(journey: Journey, visit: Visit, standing: Standing): string {
  const planned = earlierVisits(journey, visit).findLast(
    ({ kind, verdict }) => roleOf(kind) === "plan" && verdict?.kind === "passed",
  );
  const plan = (planned && reportsOf(planned).at(-1)?.state) ?? "";
  const rest = withoutRefuted(plan, standing);
  if (rest === plan.trim()) return plan;
  return [
    rest,
    "Since the plan was written, these were proved wrong:",
    ...standing.refuted.map(refutedLine),
  ].join("\n\n");
}

/** The newest result of each check command, up to and including this visit. */
export function checksFor(journey: Journey, visit: Visit): string {
  const checks = [...earlierVisits(journey, visit), visit].flatMap((each) => each.checks);
  const newest = new Map(checks.map((check) => [check.command, check]));
  return bullets(
    [...newest.values()].map((check) => `${describeCheck(check)}, on commit ${check.commit.slice(0, 10)}`),
  );
}

/** For a reviewer: the proof with the author's answers to it, and the real output of each claim's command. */
export function proofFor(journey: Journey, visit: Visit): string {
  const visits = earlierVisits(journey, visit);
  const proof = proofOf(journey, visits);
  const shown = proof?.by_name ? proof.failed_before : [];
  return paragraphs(
    proof && proofLine(proof),
    shown.length > 0 &&
      `Failing without the change: ${listed(
        shown.map((name) => `"${name}"`),
        MAX_NAMES_SHOWN,
      )}`,
    ...(proof?.findings ?? []).map((each) => paragraphs(`Finding: ${findingLine(each)}`, each.output)),
    ...claimsOf(journey, visits).map(({ fact, check }) =>
      paragraphs(
        `The author claims: ${sentence(fact)} When the harness ran it, ${describeCheck(check)}, with this output:`,
        check.output || "(none)",
      ),
    ),
  );
}

/**
 * For a reviewer: the author's reasons for changing tests and kept files, and the files that it wrote but git
 * ignores.
 */
export function guardedChangesFor(journey: Journey, visit: Visit): string {
  const gates = earlierVisits(journey, visit).flatMap((each) => each.gates);
  const ignored = new Set(gates.flatMap((gate) => gate.ignored));
  return bullets([
    ...(gates.at(-1)?.excuses ?? []).map(
      ({ file, change, why }) => `${file} ${change}. The author's reason: ${why}`,
    ),
    ...[...ignored].map(
      (file) => `${file} was written, but git ignores it, so it will not land. Check that nothing needs it.`,
    ),
  ]);
}

/**
 * The open keeps and waits, for a reviewer. Those that the task's own `notes` close are listed too, with the
 * evidence.
 */
export function keepsToReview(entries: readonly Entry[], notes: readonly Note[]): string {
  const unclosed = notes.map(({ report }) => ({ report: { ...report, resolves: [] } }));
  const closing = notes.flatMap(({ report }) =>
    report.resolves.map(({ id, evidence }) => [id, evidence] as const),
  );
  return keepsText(openItemsOf([...entries, ...unclosed]), new Map(closing));
}

/** `closing` maps the id of each item that this work closes to its evidence. */
export function keepsText(
  { keeps, waits }: Pick<Standing, "keeps" | "waits">,
  closing: ReadonlyMap<string, string> = new Map(),
): string {
  const note = (id: string): string =>
    closing.has(id) ? ` This change closes it, on this evidence: ${closing.get(id)}` : "";
  return bullets([
    ...keeps.map((keep) => `Keep: ${keepLine(keep)}${note(keep.id)}`),
    ...waits.map((wait) => `Waiting on: ${waitLine(wait)}${note(wait.id)}`),
  ]);
}

/**
 * What the agent must repair: a missing report, the last gate's problems, or a landing's failed tests or
 * conflicts.
 */
export function problemsText({ gates, turns, landings, last }: Visit): string {
  const ending = turns.findLast(({ end }) => end.kind === "reported" || end.kind === "no-report")?.end;
  if (ending?.kind === "no-report")
    return `${ending.problem}. Finish the task if it is not finished, and give a valid report.`;
  const problems = gates.at(-1)?.problems ?? [];
  if (problems.length > 0 && last?.type !== "landing-tried") {
    return problems.map(({ text, output }) => (output ? `${text}\n\n${output}` : text)).join("\n\n");
  }
  const landing = landings.at(-1);
  if (landing?.kind === "red") return `On the newest base, ${landing.cause}.\n\n${landing.output}`;
  if (landing?.kind !== "conflict") return "";
  return `These files conflict. One with no markers is binary, or was deleted on one side and changed on the other: \`git show ${landing.work.base.slice(0, 10)}:PATH\` gives the base's version, and \`git show ${landing.work.commit.slice(0, 10)}^:PATH\` the task's.\n${bullets(landing.conflicts)}`;
}
