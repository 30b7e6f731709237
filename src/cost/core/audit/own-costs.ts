/** An agent's own figure for what a session cost, which stands in where a model has no price. */

import type { Request, Transcript } from "../../../core/transcript/transcript.ts";
import { costOf } from "../../../core/usage.ts";
import { STAND_IN } from "./charges.ts";

/**
 * The dollars, by the agent's figure, for each dollar that a request weighs at the stand-in price. So the figure
 * is shared among a session's requests by their tokens, and a fork is not charged for its parent's.
 * Undefined for a request that no figure covers.
 */
export type OwnRate = (request: Request) => number | undefined;

/** By session, since a sub-agent's file has no figure of its own. */
export function ownRates(transcripts: readonly Transcript[]): Map<string, OwnRate> {
  const rates = new Map<string, OwnRate>();
  for (const { session, ownCost } of transcripts) {
    if (!ownCost) continue;
    const byModel = new Map(
      ownCost.models.map((each) => [each.model, each.usd / costOf(each, STAND_IN, each.writtenForAnHour)]),
    );
    rates.set(session, ({ model, at }) => (at <= ownCost.until ? byModel.get(model) : undefined));
  }
  return rates;
}
