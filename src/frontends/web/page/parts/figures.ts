/** Times and costs, as the page words them. */
import { formatSeconds, formatTokens, formatUsd } from "../../../../core/text.ts";
import { inputTokens, totalTokens, type Usage } from "../../../../core/usage.ts";
import type { Spend } from "../../views/spend.ts";

const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
const minutes = new Intl.DateTimeFormat(undefined, CLOCK);
const seconds = new Intl.DateTimeFormat(undefined, { ...CLOCK, second: "2-digit" });
const days = new Intl.DateTimeFormat(undefined, { ...CLOCK, month: "short", day: "numeric" });

export function formatTime(time: number | string): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? String(time) : days.format(date);
}

/** A time on an axis that covers `span` milliseconds. */
export function formatTick(time: number, span: number): string {
  return (span < 600_000 ? seconds : span < 86_400_000 ? minutes : days).format(time);
}

export function formatDuration(milliseconds: number): string {
  const rounded = milliseconds > 600_000 ? Math.round(milliseconds / 60_000) * 60_000 : milliseconds;
  return formatSeconds(Math.max(0, rounded) / 1000);
}

/** Dollars when they are known, else tokens, else nothing. */
export function formatUsage(usage: Usage): string {
  if (usage.usd !== null) return formatUsd(usage.usd);
  return totalTokens(usage) > 0 ? `${formatTokens(totalTokens(usage))} tokens` : "";
}

/** As `formatUsage`, but with the dollars that are known. A plus marks them as a part of the bill. */
export function formatSpend(spend: Spend): string {
  const { usd, pricedUsd } = spend;
  return usd === null && pricedUsd !== null ? `${formatUsd(pricedUsd)}+` : formatUsage(spend);
}

/** The share of the input that was read from the cache. */
export function cachedShare(usage: Usage): number | null {
  return inputTokens(usage) > 0 ? usage.cache_read / inputTokens(usage) : null;
}

/** The least round number that is not under `value`, for the end of an axis. */
export function roundedUp(value: number): number {
  if (value <= 0) return 1;
  const unit = 10 ** Math.floor(Math.log10(value));
  return Number(
    (unit * ([1, 1.2, 1.6, 2, 3, 4, 6, 8].find((times) => times * unit >= value) ?? 10)).toPrecision(2),
  );
}

/** Dollars or tokens on an axis. */
export function formatAmount(level: number, priced: boolean): string {
  return priced ? formatUsd(level).replace(/\.00$/, "") : formatTokens(level);
}
