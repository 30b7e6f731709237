/** The ways in which a visit ends short of passing. Each leaves a report: nothing ends silently. */
import type { Ruling } from "../events.ts";
import { shortHash } from "../hash.ts";
import { type Finding, type Report, reportOf } from "../report.ts";
import { oneLine } from "../text.ts";
import { end } from "./rules.ts";
import { reportsOf, type Visit } from "./state.ts";

/** `identity` says what failed, for telling the same failure when it comes again. */
export function failed(visit: Visit, reason: string, identity: string, findings: Finding[]): Ruling[] {
  const verdict = { kind: "failed", reason, signature: shortHash(identity) } as const;
  return end(visit, verdict, { ...harnessReport(visit, reason, false), findings });
}

export function unfinished(visit: Visit, reason: string, findings: Finding[] = []): Ruling[] {
  return end(visit, { kind: "unfinished", reason }, { ...harnessReport(visit, reason, true), findings });
}

export function blocked(visit: Visit, reason: string, { unchanged = false } = {}): Ruling[] {
  return end(
    visit,
    { kind: "blocked", reason, unchanged },
    { ...harnessReport(visit, reason, false), outcome: "blocked" },
  );
}

/** A `failed` report made from what the harness saw: what was attempted, where it broke, what had passed. */
export function harnessReport(visit: Visit, cause: string, retryable: boolean): Report {
  // The turns up to the last report have spoken for themselves.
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
