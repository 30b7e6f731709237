/** The artifacts that are made with no look at git, as a prompt shows them. */
import { describeCheck } from "../check.ts";
import { findingsOf, isRival, type Journey, reportsOf, type Visit, visibleTo } from "../journey/state.ts";
import { describeFinding, type Finding, keepLine, refutedLine, waitLine } from "../report.ts";
import { isReview, roleOf } from "../steps/kinds.ts";
import type { Entry } from "./entry.ts";
import { openFindings } from "./from-journey.ts";
import { type Note, openOf, type Standing, unrefuted } from "./standing.ts";

function bullets(lines: readonly string[]): string {
  return lines.map((line) => `- ${line}`).join("\n");
}

function findingsText(groups: readonly { step: string; findings: readonly Finding[] }[]): string {
  return groups
    .filter(({ findings }) => findings.length > 0)
    .map(({ step, findings }) => `From ${step}:\n${bullets(findings.map(describeFinding))}`)
    .join("\n\n");
}

function earlier(journey: Journey, visit: Visit): Visit[] {
  return visibleTo(journey, visit).filter((each) => each !== visit && !isRival(journey, each));
}

/** A reviewer sees every earlier round of judging, so that rounds converge. Anyone else sees what is still open. */
export function findingsFor(journey: Journey, visit: Visit): string {
  if (!isReview(visit.kind)) return findingsText(openFindings(journey, visibleTo(journey, visit)));
  const judged = earlier(journey, visit).filter(
    ({ kind, verdict }) => roleOf(kind) === "judge" && verdict?.kind !== "unfinished",
  );
  return findingsText(
    judged.map((each) => ({ step: `${each.step} (visit ${each.number})`, findings: findingsOf(each) })),
  );
}

/** A journey's first visit is told what an attempt that was parked in another clone left open. */
export function findingsInherited(journey: Journey, visit: Visit, others: readonly Entry[]): string {
  if (journey.visits.length > 1 || isReview(visit.kind)) return "";
  const findings = others.findLast(({ kind }) => kind === "parked")?.report.findings ?? [];
  return findingsText([{ step: "the attempt that was parked", findings }]);
}

/** The newest plan, less what has since been refuted. */
export function planFor(journey: Journey, visit: Visit, standing: Standing): string {
  const planned = earlier(journey, visit).findLast(
    ({ kind, verdict }) => roleOf(kind) === "plan" && verdict?.kind === "passed",
  );
  const plan = (planned && reportsOf(planned).at(-1)?.state) ?? "";
  const rest = unrefuted(plan, standing);
  if (rest === plan.trim()) return plan;
  return [rest, "Parts of the plan were taken out:", ...standing.refuted.map(refutedLine)].join("\n\n");
}

export function checksFor(journey: Journey, visit: Visit): string {
  const checks = [...earlier(journey, visit), visit].flatMap((each) => each.checks);
  const newest = new Map(checks.map((check) => [check.command, check]));
  return bullets(
    [...newest.values()].map((check) => `${describeCheck(check)}, on commit ${check.commit.slice(0, 10)}`),
  );
}

/** The reasons that the author gave for changing tests and kept files, and its files that cannot land. */
export function guardedFor(journey: Journey, visit: Visit): string {
  const gates = earlier(journey, visit).flatMap((each) => each.gates);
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

/** A reviewer also sees the items that the task's own `notes` close, with the evidence. */
export function keepsToReview(entries: readonly Entry[], notes: readonly Note[]): string {
  const unclosed = notes.map(({ report }) => ({ report: { ...report, resolves: [] } }));
  const closing = notes.flatMap(({ report }) =>
    report.resolves.map(({ id, evidence }) => [id, evidence] as const),
  );
  return keepsText(openOf([...entries, ...unclosed]), new Map(closing));
}

/** `closing` has the evidence for each item that this work closes. */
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

/** What the visit's last gate refused, or why its last turn gave no report. */
export function problemsOf({ gates, turns, landings, last }: Visit): string {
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
