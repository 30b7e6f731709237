/** Decides what a person's decision does to a task, given its status. */
import type { HumanDecision } from "./events.ts";
import { awaitsMerge } from "./proposal/proposal.ts";
import type { TaskStatus } from "./status.ts";
import { quoted } from "./text.ts";

/** The most characters in one answer. Every later prompt of its task holds it. */
export const MAX_ANSWER = 20_000;

/** The command that acts on a recorded decision, with the address of a fleet's server if there is one. */
export function runCommand(temporal?: string): string {
  return temporal === undefined ? "lineage run" : `lineage run --temporal ${quoted(temporal)}`;
}

export type DecisionEffect =
  /** The task's journey goes on with the decision. */
  | { kind: "heard" }
  /** This clone has no journey to go on with, so a new one begins, and hears the decision. */
  | { kind: "begins-anew" }
  | { kind: "refused"; cause: string; fix: string };

/** `ticks` says whether the backlog has ticks. If so, a done task is redone by unticking, not by `retry`. */
export function decisionEffectOf(
  decision: HumanDecision,
  status: TaskStatus,
  { ticks }: { ticks: boolean },
): DecisionEffect {
  const { task, state, journey, approvable } = status;
  const refused = (cause: string, fix: string): DecisionEffect => ({
    kind: "refused",
    cause: `Task ${task.id} is ${state}, ${cause}.`,
    fix,
  });
  // A parked task with no journey was parked in another clone.
  const accepted: DecisionEffect = { kind: journey ? "heard" : "begins-anew" };
  const isTaken = Boolean(journey?.taken) && state === "waiting";

  switch (decision.type) {
    case "approved":
    case "rejected": {
      if (!approvable || (decision.type === "rejected" && state !== "waiting")) {
        const fix =
          state === "parked"
            ? "To try it again, use `lineage retry`."
            : "`lineage status` shows what each task waits for.";
        return refused("and is not waiting for approval", fix);
      }
      const [shown, now] = [decision.commit, journey?.work?.commit ?? ""];
      if (shown === undefined || (shown.length >= 4 && now.startsWith(shown))) return accepted;
      const cause = `and its work is now ${now.slice(0, 10)}, not the ${shown.slice(0, 10)} that you were shown`;
      return refused(cause, "Read the change as it now is, and decide again.");
    }
    case "retried":
      if (state === "parked" || isTaken) return accepted;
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
    default:
      if (state === "done")
        return refused(
          "so no agent is at work on it",
          "Add a task for the change, or take its work out with `lineage revert`.",
        );
      if (awaitsMerge(journey) || (!journey && status.branch !== null && state === "waiting"))
        return refused(
          "and its work is finished",
          "Comment on its pull request, which `lineage run --watch` follows, or change it on its branch.",
        );
      if (decision.type === "answered" && !journey && state !== "parked")
        return refused(
          "and has not begun",
          "Add your text under the task in the backlog, where the agent will read it.",
        );
      if (decision.type === "submitted" && !(state === "parked" || isTaken || approvable))
        return refused("and is not yours to submit", "Take it over first, with `lineage take`.");
      return accepted;
  }
}
