/** Decides what a person's `approve`, `reject` or `retry` does to a task, given its status. */
import type { HumanDecision } from "./events.ts";
import type { TaskStatus } from "./status.ts";
import { quoted } from "./text.ts";

/** The command that acts on a recorded decision, with the address of a fleet's server if there is one. */
export function runCommand(temporal?: string): string {
  return temporal === undefined ? "lineage run" : `lineage run --temporal ${quoted(temporal)}`;
}

export type DecisionEffect =
  /** The task's journey goes on with the decision. */
  | { kind: "heard" }
  /** This clone has no journey to go on with, so a new one begins. */
  | { kind: "begins-anew" }
  | { kind: "refused"; cause: string; fix: string };

/** `ticks` says whether the backlog has ticks. If so, a done task is redone by unticking, not by `retry`. */
export function decisionEffectOf(
  decision: HumanDecision,
  { task, state, journey, approvable }: TaskStatus,
  { ticks }: { ticks: boolean },
): DecisionEffect {
  const refused = (cause: string, fix: string): DecisionEffect => ({
    kind: "refused",
    cause: `Task ${task.id} is ${state}, ${cause}.`,
    fix,
  });
  if (decision.type !== "retried") {
    if (approvable && (decision.type === "approved" || state === "waiting")) return { kind: "heard" };
    const fix =
      state === "parked"
        ? "To try it again, use `lineage retry`."
        : "`lineage status` shows what each task waits for.";
    return refused("and is not waiting for approval", fix);
  }
  // A parked task with no journey was parked in another clone.
  if (state === "parked") return { kind: journey ? "heard" : "begins-anew" };
  if (state !== "done")
    return refused(
      "not parked",
      approvable ? "Use `lineage approve` or `lineage reject`." : "`lineage run` goes on with it.",
    );
  if (task.source === "text" || !ticks) return { kind: "begins-anew" };
  return refused(
    "so there is nothing to retry",
    "To have it done again, untick it in the backlog and commit that.",
  );
}
