/** What a visit to a step is likely to cost, take and lead to: from the journal, or else from stated assumptions. */
import { type Journey, usageOf, type Visit } from "../../core/journey/state.ts";
import type { Assignee, Step } from "../../core/line.ts";
import { breakEven } from "../../core/memory/break-even.ts";
import { USUAL_FRESH_START } from "../../core/memory/choose.ts";
import { isAgentStep, isReview, lands } from "../../core/steps/kinds.ts";
import { ASSUMED_PRICE, costOf, type Price, sumUsage, totalTokens } from "../../core/usage.ts";
import { secondsOf } from "./measure.ts";
import { sum } from "./statistics.ts";
import { pricedAs } from "./tiers.ts";

/** The cost of a new session of the usual length, at the assumed price. */
export const ASSUMED_USD =
  breakEven({
    contextTokens: 0,
    cachedShare: 0,
    requests: 11,
    fresh: USUAL_FRESH_START,
    price: { write: 1.25, read: 0.1, output: 5 },
  }).fresh *
  (ASSUMED_PRICE / 1e6);

export const ASSUMED_SECONDS = 300;

/** The share of reviews that send a task back, and of stacked landings that need their agent. */
const ASSUMED_RATE = 0.3;
/** An assumed rate counts as this many visits, so that a short journal does not swing it to 0 or 1. */
export const WEIGHT_OF_ASSUMED = 4;

export interface VisitCost {
  usd: number;
  /**
   * `same`: the journal has this step with this assignee. `repriced`: another's tokens at this model's price.
   * `borrowed`: another's cost as it was. `priced` and `assumed`: the usual session, at this model's price or at none.
   */
  basis: "same" | "repriced" | "borrowed" | "priced" | "assumed";
}

/** How often a step fails a task. For a landing, it is how often its agent is needed. */
export interface Rate {
  share: number;
  /** How many of the journal's visits did, of how many. */
  times: number;
  of: number;
  /** The visits that `share` rests on, the assumed ones included. */
  weight: number;
}

export type PriceOf = (model: string) => Price | null;

/** A visit that stopped part-way is counted with the one that finished its work, and a race's approaches as one. */
function perStay(visits: readonly Visit[], figure: (visit: Visit) => number): number {
  const stays = visits.filter(({ verdict }) => verdict?.kind !== "unfinished");
  const rounds = new Set(stays.map(({ approach, startedAt }, index) => (approach ? startedAt : index)));
  return sum(visits.map(figure)) / Math.max(1, rounds.size);
}

const isSame = (one: Assignee | null, other: Assignee): boolean =>
  one?.agent === other.agent && one.model === other.model && one.effort === other.effort;

export class Experience {
  readonly #visits: readonly Visit[];
  readonly #priceOf: PriceOf;

  constructor(past: readonly Journey[], priceOf: PriceOf = () => null) {
    this.#visits = past.flatMap(({ visits }) => visits).filter(({ verdict }) => verdict);
    this.#priceOf = priceOf;
  }

  #visitsTo({ name, kind }: Step): Visit[] {
    return this.#visits.filter((visit) => visit.step === name && visit.kind === kind);
  }

  /** The visits in which the step's agent, if it has one, worked. */
  #workAt(step: Step): Visit[] {
    return this.#visitsTo(step).filter(({ turns }) => turns.length > 0 || !isAgentStep(step));
  }

  /** `sessions` is how many work at once, as in a race. */
  costAt(step: Step, assignee: Assignee, sessions = 1): VisitCost {
    const worked = this.#workAt(step);
    const paid = worked.filter((visit) => usageOf(visit).usd !== null);
    const same = paid.filter((visit) => isSame(visit.assignee, assignee));
    const billed = (visit: Visit): number => usageOf(visit).usd ?? 0;
    if (same.length > 0) return { usd: perStay(same, billed), basis: "same" };

    const { model } = assignee;
    const price = model === undefined ? null : (this.#priceOf(model) ?? this.#priceOf(pricedAs(model)));
    const sameModel = paid.filter((visit) =>
      isSame(visit.assignee, { ...assignee, effort: visit.assignee?.effort }),
    );
    if (sameModel.length === 0 && price && totalTokens(sumUsage(worked.map(usageOf))) > 0)
      return { usd: perStay(worked, (visit) => costOf(usageOf(visit), price)), basis: "repriced" };
    if (paid.length > 0)
      return { usd: perStay(sameModel.length > 0 ? sameModel : paid, billed), basis: "borrowed" };
    const usd = (sessions * ASSUMED_USD * (price?.input ?? ASSUMED_PRICE)) / ASSUMED_PRICE;
    return { usd, basis: price ? "priced" : "assumed" };
  }

  /** Undefined when the journal has no such visit. */
  secondsAt(step: Step): number | undefined {
    const worked = this.#workAt(step);
    return worked.length > 0 ? perStay(worked, secondsOf) : undefined;
  }

  rateAt(step: Step): Rate {
    const visits = this.#visitsTo(step).filter(
      ({ verdict, approach }) => verdict?.kind !== "unfinished" && approach === undefined,
    );
    const times = visits.filter(({ turns, verdict }) =>
      lands(step.kind) ? turns.length > 0 : verdict?.kind === "failed",
    ).length;
    const assumed = isReview(step.kind) || lands(step.kind) ? ASSUMED_RATE : 0;
    const weight = visits.length + WEIGHT_OF_ASSUMED;
    return { share: (times + assumed * WEIGHT_OF_ASSUMED) / weight, times, of: visits.length, weight };
  }
}
