/** A turn's figures, for an agent that keeps a record of each request to the model. */
import { contextFigures, type Turn } from "../core/turn.ts";
import { costOf, sumUsage, totalTokens, type Usage } from "../core/usage.ts";
import type { Prices } from "./agent.ts";

export interface BilledRequest {
  model: string | undefined;
  usage: Usage;
  /** The part of `cache_write` that went to a one-hour cache. */
  writtenForAnHour?: number;
}

export type TurnFigures = Pick<
  Turn,
  "usage" | "requests" | "model" | "contextTokens" | "firstRequest" | "orientationTokens"
>;

/**
 * The request's usage with its cost: by the configuration's price, or else the agent's own figure, or else
 * the price table.
 */
export function usageWithCost({ model, usage, writtenForAnHour }: BilledRequest, prices: Prices): Usage {
  const price = usage.usd === null ? prices.of(model) : prices.overrideOf(model);
  return price && totalTokens(usage) > 0 ? { ...usage, usd: costOf(usage, price, writtenForAnHour) } : usage;
}

export function turnFiguresOf(requests: readonly BilledRequest[], prices: Prices): TurnFigures {
  return {
    usage: sumUsage(requests.map((request) => usageWithCost(request, prices))),
    requests: requests.length,
    model: requests.at(-1)?.model,
    ...contextFigures(requests.map(({ usage }) => usage)),
  };
}

/** The usage between two readings of a running total. */
export function usageBetween(after: Usage, before: Usage): Usage {
  const less = (key: Exclude<keyof Usage, "usd">): number => Math.max(0, after[key] - before[key]);
  const usd =
    after.usd !== null && before.usd !== null && after.usd > before.usd ? after.usd - before.usd : null;
  return {
    input: less("input"),
    cache_write: less("cache_write"),
    cache_read: less("cache_read"),
    output: less("output"),
    usd,
  };
}
