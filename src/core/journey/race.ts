/** Which approach of a race wins. */
import { isGreen } from "../check.ts";
import type { Step } from "../line.ts";
import { branchOf } from "../task.ts";
import { oneLine } from "../text.ts";
import type { Verdict } from "../verdict.ts";
import type { Journey, Visit } from "./state.ts";

/** The last number that a command printed. A hyphen inside a word, as in "run-2", is no minus sign. */
export function lastNumber(output: string): number | null {
  const numbers = output.match(
    /(?:(?<![\w.])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+)?(?:e[+-]?\d+)?/gi,
  );
  const last = numbers?.at(-1);
  return last ? Number(last.replaceAll(",", "")) : null;
}

export function scoreOf(visit: Visit): number | null {
  return visit.last?.type === "scored" && isGreen(visit.last.check)
    ? lastNumber(visit.last.check.output)
    : null;
}

/** A tie, or a race with no `score`, goes to the approach that is listed first. */
export function winnerOf(step: Step<"race">, approaches: readonly Visit[]): Visit | undefined {
  const sign = step.prefer === "lowest" ? 1 : -1;
  const passed = approaches.filter((visit) => visit.verdict?.kind === "passed");
  return passed.toSorted((a, b) => sign * ((scoreOf(a) ?? 0) - (scoreOf(b) ?? 0)))[0];
}

/** An approach by what it was told to try, since a listed one has only a number for a name. */
export function approachOf({ approach = "", approachPrompt }: Visit): string {
  if (!approachPrompt) return `"${approach}"`;
  const tried = oneLine(approachPrompt, 120);
  return /^\d+$/.test(approach) ? `"${tried}"` : `"${approach}" (${tried})`;
}

/** What became of an approach that did not win. */
export function whyNotChosen(journey: Journey, visit: Visit): string {
  if (visit.verdict && visit.verdict.kind !== "passed") return visit.verdict.reason;
  const winner = journey.visits.find(
    ({ round, number }) => round === visit.round && journey.winners.includes(number),
  );
  if (!winner) return "It passed the gate";
  const score = scoreOf(visit);
  if (score === null) return `It passed the gate, but ${approachOf(winner)} is listed before it`;
  return `It passed the gate and scored ${score}, against ${scoreOf(winner)} for ${approachOf(winner)}`;
}

/** Whether the visit ended part-way with work worth going on from. One with a signature failed or crashed. */
export function stoppedShort({ verdict }: Visit): boolean {
  return verdict?.kind === "unfinished" && verdict.signature === undefined;
}

/** The verdict on a race that no approach won. Only those that stopped short are worth going on with. */
export function raceVerdict(journey: Journey, approaches: readonly Visit[]): Verdict {
  const fates = approaches.map(({ approach, verdict }) =>
    verdict && verdict.kind !== "passed" ? `${approach}: ${oneLine(verdict.reason, 160)}` : `${approach}`,
  );
  const branches = approaches.map(({ approach }) => branchOf(journey.task, approach)).join(", ");
  const reason = `No approach got through (their work is on ${branches}). ${fates.join("; ")}`;
  const code = "no-winner";
  if (approaches.some(stoppedShort)) return { kind: "unfinished", code, reason };
  if (approaches.every(({ verdict }) => verdict?.kind === "blocked"))
    return { kind: "blocked", code, reason };
  return { kind: "failed", code, reason, signature: reason };
}
