/** One turn's usage. Claude Code's totals accumulate across resumes, and a fork starts with its parent's. */
import { inputTokens, sumUsage, type Usage } from "../../core/usage.ts";
import type { Prices } from "../agent.ts";
import { usageBetween, usageWithCost } from "../requests.ts";
import type { ModelUsage } from "./messages.ts";
import type { ClaudeStream } from "./stream.ts";

export function usageOfTurn(
  stream: ClaudeStream,
  before: Usage | undefined,
  prices: Prices,
): { usage: Usage; runningTotal?: Usage } {
  const last = stream.results.at(-1);
  const seen = usageSoFar(stream, prices);
  // A killed run prints no result, and what it spent never enters the later totals.
  if (!last || Object.keys(last.modelUsage).length === 0) return { usage: seen };

  const runningTotal = totalOf(last.modelUsage, prices);
  const deltas = stream.results
    .map((result) => result.model_usage_since_last_result)
    .filter((delta) => delta !== undefined);
  if (deltas.length > 0)
    return { usage: sumUsage(deltas.map((delta) => totalOf(delta, prices))), runningTotal };

  // Older versions give no delta, and some restart the total at each run. A total that has accumulated
  // is at least the earlier total plus the requests just seen.
  const hasAccumulated = before && inputTokens(runningTotal) >= inputTokens(before) + inputTokens(seen);
  return { usage: hasAccumulated ? usageBetween(runningTotal, before) : runningTotal, runningTotal };
}

/** From the requests in the stream. Their output counts are low until the transcript has corrected them. */
export function usageSoFar(stream: ClaudeStream, prices: Prices): Usage {
  const calls = [...stream.requests.values()].flatMap((request) => [request, ...request.further]);
  return sumUsage(calls.map((call) => usageWithCost(call, prices)));
}

function totalOf(byModel: ModelUsage, prices: Prices): Usage {
  return sumUsage(
    Object.entries(byModel).map(([model, spent]) => {
      const usage = {
        input: spent.inputTokens,
        cache_write: spent.cacheCreationInputTokens,
        cache_read: spent.cacheReadInputTokens,
        output: spent.outputTokens,
        usd: spent.costBasis === "unknown" || spent.costUSD === 0 ? null : spent.costUSD,
      };
      return usageWithCost(
        { model, usage, writtenForAnHour: spent.cacheCreationEphemeral1hInputTokens },
        prices,
      );
    }),
  );
}
