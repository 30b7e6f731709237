/** Turns a journey's reports into notes for a brief, and into one entry for the work log. */
import { isGreen } from "../check.ts";
import { findingOf } from "../gate/result.ts";
import { refOf } from "../identity.ts";
import { approachOf, whyNotChosen } from "../journey/race.ts";
import {
  closedBy,
  findingsOf,
  isLosingApproach,
  type Journey,
  reportsOf,
  usageOf,
  type Visit,
} from "../journey/state.ts";
import { claimsOf, proofOf } from "../proof/of-journey.ts";
import { shortClaim, shortProof } from "../proof/shorten.ts";
import { describeItems } from "../proposal/feedback.ts";
import {
  type FieldWith,
  type Finding,
  mergeReports,
  type Outcome,
  type Report,
  reportOf,
} from "../report.ts";
import { couldRunNothing } from "../steps/agent-work.ts";
import { isBuild, isReview } from "../steps/kinds.ts";
import { branchOf } from "../task.ts";
import { count, listed, oneLine } from "../text.ts";
import { sumUsage } from "../usage.ts";
import { itemId, plainText, withoutClaims } from "./claims.ts";
import type { Entry } from "./entry.ts";
import { type Note, standingFields, standingOf } from "./standing.ts";

/** A note, with the commit on which its facts were true. */
export interface VisitNote extends Note {
  commit: string | undefined;
}

/**
 * The visits' reports as notes. A keep, wait or fact that one of `entries` closed or refuted after its visit began
 * is left out, or it would stand again.
 */
export function notesOf(
  journey: Journey,
  visits: readonly Visit[],
  entries: readonly Entry[] = [],
): VisitNote[] {
  // A fact whose command failed when Lineage last ran it is not handed on.
  const run = visits.flatMap(({ gates }) => gates.flatMap(({ claims = [] }) => claims));
  const holds = ({ command }: Report["verified"][number]): boolean => {
    const newest = run.findLast(({ check }) => check.command === command);
    return !newest || isGreen(newest.check);
  };
  return visits.flatMap((visit) => {
    const later = entries.filter(({ at }) => at > visit.startedAt).map(({ report }) => report);
    const closed = new Set(later.flatMap(({ resolves }) => resolves.map(({ id }) => id)));
    const refuted = new Set(later.flatMap((report) => report.refuted.map(({ claim }) => plainText(claim))));
    const rival = isLosingApproach(journey, visit) && visit.verdict !== null;
    const reports = rival
      ? [losingApproachReport(journey, visit)]
      : reportsOf(visit).map((report) => ({ ...report, resolves: closedBy([visit]) }));
    const tried = visit.turns
      .flatMap((turn) => turn.trace.failedSubagents)
      .map(({ what, result }) => ({ what: `A sub-agent: ${what}`, result }));
    if (tried.length > 0)
      reports.unshift(reportOf({ outcome: "failed", state: "A sub-agent failed.", tried }));
    return reports.map((report) => {
      const keep = report.keep.filter(({ what }) => !closed.has(itemId("keep", what)));
      const waits = report.waiting_on.filter(({ what }) => !closed.has(itemId("wait", what)));
      const verified = report.verified.filter((each) => holds(each) && !refuted.has(plainText(each.fact)));
      return {
        report: { ...report, verified, keep, waiting_on: waits },
        commit: visit.work?.commit,
      };
    });
  });
}

/**
 * The report of an approach that lost a race. Its facts, refutations and attempts still count. Its decisions
 * and keeps do not, since its code is not taken.
 */
function losingApproachReport(journey: Journey, visit: Visit): Report {
  const reports = reportsOf(visit);
  const state = reports.at(-1)?.state ?? "";
  return reportOf({
    outcome: "failed",
    state,
    verified: reports
      .flatMap((report) => report.verified)
      .map((each) => ({
        ...each,
        fact: `With approach ${approachOf(visit)}, whose code was not taken: ${each.fact}`,
      })),
    refuted: reports.flatMap((report) => report.refuted),
    tried: [
      ...reports.flatMap((report) => report.tried),
      {
        what: `Approach ${approachOf(visit)}: ${oneLine(state, 200)}`,
        result: oneLine(whyNotChosen(journey, visit), 300),
      },
    ],
  });
}

/** The newest report by a session that worked on the task, as opposed to one that judged it. */
export function latestReport(journey: Journey, visits: readonly Visit[]): Report | undefined {
  const worked = visits.filter(
    (visit) =>
      !isReview(visit.kind) &&
      (visit.turns.length > 0 || visit.route.byHand) &&
      !isLosingApproach(journey, visit),
  );
  return worked.flatMap(reportsOf).at(-1);
}

/** The findings of each step whose newest visit did not pass. */
export function openFindings(
  journey: Journey,
  visits: readonly Visit[],
): { step: string; findings: Finding[] }[] {
  const judged = visits.filter(
    ({ kind, verdict }) => verdict && (!isReview(kind) || verdict.kind !== "unfinished"),
  );
  const newest = new Map(judged.map(({ step, round }) => [step, round]));
  const wonIn = (round: number): boolean =>
    judged.some((each) => each.round === round && journey.winners.includes(each.number));
  return judged
    .filter(
      ({ step, round, verdict }) => newest.get(step) === round && verdict?.kind !== "passed" && !wonIn(round),
    )
    .map((visit) => ({
      step: visit.approach === undefined ? visit.step : `approach ${approachOf(visit)}`,
      // A visit that was stopped during a repair has no findings, so its last gate's problems stand in.
      findings:
        findingsOf(visit).length > 0 || visit.verdict?.kind !== "unfinished"
          ? findingsOf(visit)
          : (visit.gates.at(-1)?.problems ?? []).map(findingOf),
    }))
    .filter(({ findings }) => findings.length > 0);
}

export function outcomeOf(visit: Visit): Outcome | null {
  if (!visit.verdict) return null;
  switch (visit.verdict.kind) {
    case "passed":
      return "done";
    case "unfinished":
      return reportsOf(visit).at(-1)?.outcome === "partial" ? "partial" : "failed";
    default:
      return visit.verdict.kind;
  }
}

export interface JourneyEnding {
  kind: "landed" | "parked";
  at: string;
  /** Why it parked. */
  reason?: string;
  /** The journey's notes, with the blobs under their facts. */
  notes: readonly Note[];
  /** Whether the work is kept on the task's branch. */
  branch: boolean;
  /** The files that the work changed. */
  files: string[];
  /** The commit that the work lands on top of. */
  base?: string;
}

export function entryOf(journey: Journey, ending: JourneyEnding): Entry {
  const { task, visits } = journey;
  const standing = standingOf(ending.notes);
  const own = visits.filter((visit) => !isLosingApproach(journey, visit));
  const built = own.filter((visit) => isBuild(visit.kind));
  // Prefer the builder's report. A session that resolved a merge conflict reports only on the conflict.
  const latest = latestReport(journey, built) ?? latestReport(journey, visits);
  const gates = own.flatMap((visit) => visit.gates);
  const lastReview = visits.findLast((visit) => isReview(visit.kind) && visit.verdict?.kind === "passed");
  const reports = ending.notes.map((note) => note.report);
  const stopped = visits.at(-1);
  const fromEnding = {
    outcome:
      ending.kind === "landed" ? "done" : stopped && outcomeOf(stopped) === "blocked" ? "blocked" : "failed",
    state:
      withoutClaims(
        stateOf(built, latest),
        standing.refuted.map(({ claim }) => claim),
      ) || (ending.kind === "landed" ? "Done." : "No work was finished."),
    why_stopped: ending.reason,
    // Work that did not land closes nothing.
    resolves: ending.kind === "landed" ? closedBy(own) : [],
    failure: ending.kind === "parked" ? latest?.failure : undefined,
    findings:
      ending.kind === "landed"
        ? lastReview
          ? findingsOf(lastReview)
          : []
        : openFindings(journey, visits).flatMap(({ findings }) => findings),
  } satisfies Partial<Report> & Record<FieldWith<{ merge: "ending" }>, unknown>;
  const checks = own.flatMap((visit) => visit.checks);
  const newestChecks = new Map(
    checks.map((check) => [`${check.command} ${check.result === "flaky"}`, check]),
  );
  const [proof, claims] = [proofOf(journey), claimsOf(journey)];
  const answers = journey.answers.map(({ id: _id, ...answer }) => answer);
  const refused = [...new Set(built.flatMap(refusalsThatMattered))];
  // The commits that were tested go with the task's branch, so no clone could look them up.
  const cite = <Tested extends { commit: string }>(tested: Tested): Tested =>
    ending.kind === "landed" ? { ...tested, commit: "" } : tested;
  return {
    at: ending.at,
    kind: ending.kind,
    task: refOf(task),
    journey: journey.id,
    branch: ending.branch ? branchOf(task) : null,
    ...(ending.kind === "landed" && ending.base && { base: ending.base }),
    report: mergeReports(reports, latest, { ...standingFields(standing), ...fromEnding }),
    checks: [...newestChecks.values()].map(({ output: _output, ...check }) => cite(check)),
    ...(proof && { proof: cite(shortProof(proof)) }),
    ...(claims.length > 0 && {
      claims: claims.map(({ fact, check }) => shortClaim({ fact, check: cite(check) })),
    }),
    ...(answers.length > 0 && { answers }),
    ...(refused.length > 0 && { refused }),
    files: ending.files,
    blobs: Object.fromEntries(
      standing.facts.flatMap(({ files, blobs }) =>
        Object.entries(blobs).filter(([file]) => files.includes(file)),
      ),
    ),
    excuses: gates.at(-1)?.excuses ?? [],
    takenOut: [...new Map(journey.takenOut.map((each) => [each.file + each.text, each])).values()],
    remarks: remarksOn(journey),
    visits: visits.map((visit) => ({
      step: visit.approach ? `${visit.step}/${visit.approach}` : visit.step,
      memory: visit.memory?.used ?? null,
      outcome: outcomeOf(visit) ?? "done",
    })),
    usage: sumUsage(visits.map(usageOf)),
  };
}

/**
 * The first finished report's state, followed by the newest one's, because a later visit describes only its
 * own fix.
 */
function stateOf(built: readonly Visit[], latest: Report | undefined): string {
  const first = built.flatMap(reportsOf).find(({ outcome }) => outcome === "done");
  if (!first || !latest || latest.state.includes(first.state)) return latest?.state ?? "";
  return `${first.state}\n\nSince then: ${latest.state}`;
}

/** Agents work around most refusals. One mattered if no command worked, or if the report still speaks of its program. */
function refusalsThatMattered(visit: Visit): string[] {
  const denied = [...new Set(visit.turns.flatMap(({ trace }) => trace.denied))];
  const report = reportsOf(visit).at(-1);
  const said = [report?.state, report?.why_stopped, ...(report?.to_check ?? [])].join(" ");
  const words = new Set(said.toLowerCase().split(/[^\w.-]+|\.(?!\w)/));
  const programOf = (call: string): string =>
    /^(?:Bash\()?(?:\w+=\S* )*(?:\S*\/)?([\w.-]+)/.exec(call)?.[1] ?? call;
  return couldRunNothing(visit) ? denied : denied.filter((call) => words.has(programOf(call).toLowerCase()));
}

function remarksOnPeople({ visits, people }: Journey): string[] {
  if (!visits.some(({ route }) => route.byHand)) return [];
  const isLast = visits.findLast(({ kind }) => isBuild(kind))?.route.byHand;
  return [
    `${isLast ? "Finished" : "Worked on"} by hand${people.length > 0 ? `: ${people.join(", ")}` : "."}`,
  ];
}

function remarksOn(journey: Journey): string[] {
  const denied = [
    ...new Set(journey.visits.flatMap((visit) => visit.turns.flatMap((turn) => turn.trace.denied))),
  ];
  const aside = journey.setAside;
  return [
    ...remarksOnPeople(journey),
    ...journey.rounds.map(({ items }) => `Its pull request sent it back with ${describeItems(items)}.`),
    ...(journey.alreadyDone ? ["A person approved the task as already done."] : []),
    ...(denied.length > 0
      ? [
          `The agent was denied ${count(denied.length, "permission")}: ${listed(denied.map((rule) => oneLine(rule, 80)))}`,
        ]
      : []),
    ...(aside.length > 0
      ? [`Kept out of git, in the git folder of the clone that ran the task: ${listed(aside, 10)}`]
      : []),
  ];
}
