/** What visits have cost so far, with their turns that are under way. */
import type { Visit } from "../../../core/journey/state.ts";
import { sumUsage, totalTokens, type Usage } from "../../../core/usage.ts";

/** What was last noted of a turn that has begun and not ended. */
export interface TurnSoFar {
  usage: Usage;
  seconds: number;
  activity: string | null;
}

export type TurnsUnderWay = ReadonlyMap<Visit, TurnSoFar>;

/** One unpriced turn makes `usd` null, so the two parts of the bill are given beside it. */
export interface Spend extends Usage {
  /** The dollars of the turns that have a price. Null if none has. */
  pricedUsd: number | null;
  unpricedTokens: number;
}

/** Each turn's usage, with its time in milliseconds since 1970. */
export function turnCostsOf(visit: Visit, underWay: TurnsUnderWay): { at: number; usage: Usage }[] {
  const ended = visit.turns.map(({ at, usage }) => ({ at: Date.parse(at), usage }));
  const open = underWay.get(visit);
  if (!open) return ended;
  const at = Date.parse(visit.turnBegun ?? visit.startedAt) + open.seconds * 1000;
  return [...ended, { at, usage: open.usage }];
}

export function sumSpend(parts: readonly Usage[]): Spend {
  return {
    ...sumUsage(parts),
    pricedUsd: sumUsage(parts.filter(({ usd }) => usd !== null)).usd,
    unpricedTokens: totalTokens(sumUsage(parts.filter(({ usd }) => usd === null))),
  };
}

export function spendOf(visits: readonly Visit[], underWay: TurnsUnderWay): Spend {
  return sumSpend(visits.flatMap((visit) => turnCostsOf(visit, underWay).map(({ usage }) => usage)));
}
