/** An agent's own figure for what a session cost, which stands in where a model has no price. */

import type { ModelRequest, Transcript } from "../../../core/transcript/transcript.ts";
import { costOf } from "../../../core/usage.ts";
import { FALLBACK_PRICE } from "./charges.ts";

/**
 * The factor that turns a request's cost at `FALLBACK_PRICE` into dollars by the agent's own figure. That shares
 * the figure among a session's requests by their tokens, so a fork is not charged for its parent's.
 * Undefined for a request that no figure covers.
 */
export type OwnRate = (request: ModelRequest) => number | undefined;

/** By session, since a sub-agent's file has no figure of its own. */
export function ownRates(transcripts: readonly Transcript[]): Map<string, OwnRate> {
  const rates = new Map<string, OwnRate>();
  for (const { session, ownCost } of transcripts) {
    if (!ownCost) continue;
    const byModel = new Map(
      ownCost.models.map((each) => [
        each.model,
        each.usd / costOf(each, FALLBACK_PRICE, each.writtenForAnHour),
      ]),
    );
    rates.set(session, ({ model, at }) => (at <= ownCost.until ? byModel.get(model) : undefined));
  }
  return rates;
}
