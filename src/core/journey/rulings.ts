/**
 * The rulings that ask for an action or end a visit. A visit that fails with no report from an agent is
 * given one by the harness, so that nothing ends silently.
 */
import type { Action } from "../actions.ts";
import type { Ruling } from "../events.ts";
import { shortHash } from "../hash.ts";
import { type Finding, type Report, reportOf } from "../report.ts";
import { oneLine } from "../text.ts";
import type { Cause, Verdict } from "../verdict.ts";
import { reportsOf, type Visit } from "./state.ts";

export function actionDue(action: Action): Ruling[] {
  return [{ type: "action-due", action }];
}

/** `written` is the harness's report, for a visit that does not end on an agent's. */
export function endVisit(
  visit: Visit,
  verdict: { kind: "passed" } | (Verdict & Cause),
  written?: Report,
): Ruling[] {
  return [{ type: "visit-ended", visit: visit.number, verdict, written }];
}

export function endPassed(visit: Visit): Ruling[] {
  return endVisit(visit, { kind: "passed" });
}

/** Two failures with the same `identity` count as the same failure. */
export function endFailed(
  visit: Visit,
  cause: Cause,
  findings: Finding[],
  identity = cause.reason,
): Ruling[] {
  const verdict = { kind: "failed", ...cause, signature: shortHash(identity) } as const;
  return endVisit(visit, verdict, { ...harnessReport(visit, cause.reason, false), findings });
}

export function endUnfinished(visit: Visit, cause: Cause, findings: Finding[] = []): Ruling[] {
  const report = { ...harnessReport(visit, cause.reason, true), findings };
  return endVisit(visit, { kind: "unfinished", ...cause }, report);
}

export function endBlocked(visit: Visit, cause: Cause): Ruling[] {
  const verdict = { kind: "blocked", ...cause, unchanged: cause.code === "unchanged" } as const;
  return endVisit(visit, verdict, { ...harnessReport(visit, cause.reason, false), outcome: "blocked" });
}

/** A `failed` report made from what the harness saw: what was attempted, where it broke, what had passed. */
export function harnessReport(visit: Visit, cause: string, retryable: boolean): Report {
  // The agent's last report already covers the turns up to it.
  const traces = visit.turns
    .slice(visit.turns.findLastIndex((turn) => turn.end.kind === "reported") + 1)
    .map((turn) => turn.trace);
  const newest = new Map(traces.flatMap((trace) => trace.commands).map(({ command, ok }) => [command, ok]));
  const commands = (ok: boolean | null): string[] =>
    [...newest]
      .filter(([, result]) => result === ok)
      .map(([command]) => `\`${oneLine(command, 120)}\``)
      .slice(-4);
  const running = commands(null).at(-1);
  const claim = reportsOf(visit).at(-1)?.state;
  const lastWords = traces.findLast((trace) => trace.lastWords)?.lastWords;
  const unreported = lastWords
    ? `The agent left no report. Its last words were: "${oneLine(lastWords, 300)}"`
    : "The agent left no report.";
  return reportOf({
    outcome: "failed",
    state: claim ?? (visit.turns.length > 0 ? unreported : cause),
    why_stopped: cause,
    verified: commands(true).map((command) => ({
      fact: `${command} succeeded`,
      evidence: "seen in the agent's output",
      files: [],
    })),
    tried: commands(false).map((what) => ({ what, result: "It failed" })),
    failure: { at: running ? `${visit.step}, while running ${running}` : visit.step, cause, retryable },
  });
}
