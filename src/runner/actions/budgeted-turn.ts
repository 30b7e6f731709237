/** A turn within the run's budget. One that reaches the cap is stopped politely, and the next run carries it on. */
import type { TurnAction } from "../../core/actions.ts";
import type { Fact } from "../../core/events.ts";
import { type Journey, visitNumbered } from "../../core/journey/state.ts";
import { describeUncounted, STOP_ASKED } from "../../core/schedule/run-budget.ts";
import { NeedsHumanError } from "../../repo/needs-human-error.ts";
import type { Progress, Run } from "../context.ts";
import { takeTurn } from "./turn.ts";

export async function takeTurnWithinBudget(
  run: Run,
  journey: Journey,
  action: TurnAction,
  record: (fact: Fact) => void,
): Promise<Fact> {
  const { limits } = run;
  const { budget } = limits;
  const visit = visitNumbered(journey, action.visit);
  // A turn that a killed run began is only recorded, and was that run's to pay for.
  if (!budget.isCapped || visit.turnBegun) return takeTurn(run, journey, action, record);

  const key = `${journey.id} ${visit.number}`;
  const pricesItself = run.agents.get(visit.assignee?.agent ?? "")?.pricedBy === "itself";
  const onProgress = (progress: Progress): void => {
    run.onProgress(progress);
    if (progress.type !== "spending") return;
    budget.recordRunning(key, progress.usage);
    if (budget.cannotCount(progress, pricesItself))
      budget.uncountedReason ??= describeUncounted({ ...visit.assignee });
    limits.checkBudget();
    if (!budget.uncountedReason && budget.mayOverspend(progress.usage)) {
      run.notice(
        `The run's budget cannot follow agent "${visit.assignee?.agent}" during a turn, so each job may spend what is left. Set its model's price under \`prices\`.`,
      );
    }
  };
  const signal = AbortSignal.any([run.signal, limits.spent]);
  // Lineage can stop a turn at the cap only when it knows the price. Otherwise the agent is given the cap to keep.
  const allowance =
    budget.cap === null || run.prices.of(visit.assignee?.model) ? undefined : budget.allowance;
  const fact = await takeTurn({ ...run, signal, onProgress }, journey, action, record, allowance).catch(
    (error: unknown) => {
      throw error === limits.spent.reason
        ? new NeedsHumanError(budget.stopReason ?? STOP_ASKED, { pausesRun: true, code: "limit" })
        : error;
    },
  );
  if (fact.type !== "turn-ended") return fact;
  const { end, usage, model = visit.assignee?.model } = fact.turn;
  const usedUp = end.kind === "interrupted" && !signal.aborted ? allowance : undefined;
  budget.recordFinal(key, { ...usage, usd: Math.max(usage.usd ?? 0, usedUp ?? 0) });
  const uncounted = budget.cannotCount(fact.turn, pricesItself)
    ? describeUncounted({ ...visit.assignee, model })
    : undefined;
  budget.uncountedReason = uncounted ?? budget.uncountedReason;
  limits.checkBudget();
  if (uncounted) return { ...fact, turn: { ...fact.turn, uncounted } };
  const missed = budget.uncountedWarning(visit.assignee?.agent, fact.turn);
  if (missed) run.notice(missed);
  return fact;
}
