import type { VisitView } from "../views/task.ts";
import { type Tone, toneOf } from "./glyphs.tsx";

export function nameOf({ step, approach }: VisitView): string {
  return approach ? `${step}/${approach}` : step;
}

/** `live` is whether a run has the task in hand. */
export function resultOf(
  { outcome, kind, race, outrun }: VisitView,
  live: boolean,
): { tone: Tone; text: string } {
  if (outcome === null) {
    if (kind === "approve") return { tone: "paused", text: "waiting" };
    return live ? { tone: "busy", text: "running" } : { tone: "paused", text: "stopped" };
  }
  if (race?.won) return { tone: "good", text: "won" };
  if (outrun && outcome === "done") return { tone: "idle", text: "not taken" };
  return { tone: toneOf(outcome), text: outcome };
}
