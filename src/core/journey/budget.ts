/** What a visit has left to spend. */
import type { Budget } from "../line.ts";
import { count, formatSeconds, formatTokens, formatUsd } from "../text.ts";
import type { Limit } from "../turn.ts";
import { requestsOf, usageOf, type Visit } from "./state.ts";

export function remainingBudget(budget: Budget, visit: Visit): Budget {
  // An agent may retry for minutes before it gives up, and time spent being refused is not work.
  const worked = visit.turns.filter(({ end, requests }) => !("detail" in end) || requests > 0);
  return {
    ...budget,
    seconds: budget.seconds - worked.reduce((sum, turn) => sum + turn.seconds, 0),
    turns: budget.turns === undefined ? undefined : budget.turns - requestsOf(visit),
    usd: budget.usd === undefined ? undefined : budget.usd - (usageOf(visit).usd ?? 0),
  };
}

/** The limit that leaves no room for another turn of work, if one does. */
export function spentLimit(budget: Budget, visit: Visit): Limit | undefined {
  const stopped = visit.turns.map(({ end }) => end).find((end) => end.kind === "over-budget");
  if (stopped) return stopped.limit;
  const left = remainingBudget(budget, visit);
  if (left.seconds <= 0) return "time";
  if (left.turns !== undefined && left.turns <= 0) return "turns";
  if (left.usd !== undefined && left.usd <= 0) return "usd";
  const context = visit.turns.at(-1)?.contextTokens ?? 0;
  return budget.contextTokens !== undefined && context >= budget.contextTokens ? "context" : undefined;
}

/** Enough to write a report and no more. It never lasts longer than the visit itself was allowed to. */
export function wrapUpBudget(budget: Budget): Budget {
  const seconds = Math.min(180, Math.max(10, budget.seconds));
  return { seconds, idleSeconds: Math.min(seconds, budget.idleSeconds), turns: 3 };
}

export function describeLimit(limit: Limit, budget: Budget): string {
  switch (limit) {
    case "time":
      return `The step timed out: its time budget is ${formatSeconds(budget.seconds)} (budget.time)`;
    case "idle":
      return `The agent timed out, silent for its idle budget of ${formatSeconds(budget.idleSeconds)} (budget.idle)`;
    case "turns":
      return `The step spent its budget of ${count(budget.turns ?? 0, "turn")} (budget.turns)`;
    case "usd":
      return `The step spent its budget of ${formatUsd(budget.usd ?? 0)} (budget.usd)`;
    case "context":
      return `The context reached its budget of ${formatTokens(budget.contextTokens ?? 0)} tokens (budget.context)`;
  }
}
