/** An audit over time, as bars that add up to its total. */
import { totalTokens } from "../../../core/usage.ts";
import type { Audit } from "./result.ts";

export interface Bar {
  /** Its first and last day, as YYYY-MM-DD. */
  from: string;
  to: string;
  all: number;
  /** The part of `all` that rewrote an expired cache. */
  rewritten: number;
}

export interface Chart {
  /** Dollars leave out what is unpriced, as the total does. Tokens are used only when nothing has a price. */
  unit: "usd" | "tokens";
  /** How many days a bar covers: one, or whole weeks. The last bar may cover fewer. */
  days: number;
  /** Oldest first, with no gap. */
  bars: Bar[];
}

const DAY_MS = 86_400_000;
const MAX_BARS = 60;

export function chartOf(audit: Pick<Audit, "days" | "priced_usd">): Chart {
  const priced = audit.priced_usd > 0;
  const first = Date.parse(audit.days[0]?.day ?? "");
  const offsetOf = (day: string): number => (Date.parse(day) - first) / DAY_MS;
  const dayAt = (offset: number): string => new Date(first + offset * DAY_MS).toISOString().slice(0, 10);
  const span = offsetOf(audit.days.at(-1)?.day ?? "") + 1 || 0;
  const days = span <= MAX_BARS ? 1 : 7 * Math.ceil(span / (7 * MAX_BARS));
  const bars = Array.from({ length: Math.ceil(span / days) }, (_, index) => ({
    from: dayAt(index * days),
    to: dayAt(Math.min(span, (index + 1) * days) - 1),
    all: 0,
    rewritten: 0,
  }));
  for (const { day, priced_usd, usage, rewrites } of audit.days) {
    const bar = bars[Math.floor(offsetOf(day) / days)];
    if (!bar) continue;
    bar.all += priced ? priced_usd : totalTokens(usage);
    bar.rewritten += priced ? rewrites.priced_usd : rewrites.tokens;
  }
  return { unit: priced ? "usd" : "tokens", days, bars };
}
