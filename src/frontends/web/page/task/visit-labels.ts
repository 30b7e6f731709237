/** The names, reasons and results that label a visit on the task's page. */
import { listed } from "../../../../core/text.ts";
import type { TurnView, VisitView } from "../../views/task.ts";
import { type Tone, toneOf } from "../parts/glyphs.tsx";

/** Why a turn has no report. */
export const NO_REPORT_REASONS: Record<NonNullable<TurnView["end"]>, string> = {
  "no-report": "it stopped without a valid one",
  "over-budget": "its budget ran out",
  crashed: "it crashed",
  "context-full": "its context was full",
  "session-lost": "its session could not be taken up",
  limited: "it met a usage limit or an outage",
  "locked-out": "its login or credit was refused",
  interrupted: "the run was stopped",
};

export function visitName({ step, approach, byHand }: VisitView): string {
  if (byHand) return `${step}, by hand`;
  return approach ? `${step}/${approach}` : step;
}

/** Why its agent had the memory that it had, or in a landing, why there was an agent at all. */
export function memoryReasonOf({ memory, landings }: VisitView): string {
  const repaired = landings.find(({ kind }) => kind === "conflict" || kind === "red");
  if (repaired?.kind === "conflict") return `called for a conflict in ${listed(repaired.conflicts)}`;
  if (repaired) return "called because the work was red on the newest base";
  return memory?.reasons.map(({ text }) => text).join("; ") ?? "";
}

/** `live` is whether a run is working on the task. */
export function resultTag(
  { outcome, waitsForPerson, decision, cutShort, race, outrun }: VisitView,
  live: boolean,
): { tone: Tone; text: string } {
  if (cutShort) return { tone: "idle", text: decision ? `${decision}, then changed` : "cut short" };
  if (decision) return { tone: decision === "approved" ? "good" : "bad", text: decision };
  if (outcome === null) {
    if (waitsForPerson) return { tone: "paused", text: "waiting" };
    return live ? { tone: "busy", text: "running" } : { tone: "paused", text: "stopped" };
  }
  if (race?.won) return { tone: "good", text: "won" };
  if (outrun && outcome === "done") return { tone: "idle", text: "not taken" };
  return { tone: toneOf(outcome), text: outcome };
}
