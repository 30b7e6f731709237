import { formatTokens, formatUsd } from "./text.ts";
import { totalTokens, type Usage } from "./usage.ts";

/** "12k tokens, $0.31". Empty when nothing is known. */
export function usageText(usage: Usage): string {
  const tokens = totalTokens(usage);
  const cost = usage.usd === null ? tokens > 0 && "unpriced" : formatUsd(usage.usd);
  return [tokens > 0 && `${formatTokens(tokens)} tokens`, cost].filter(Boolean).join(", ");
}
