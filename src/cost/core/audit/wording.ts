/** An audit's figures and cautions in words, the same wherever they are shown. */
import { count, formatTokens, formatUsd, listed, oneLine } from "../../../core/text.ts";
import type { Chart } from "./chart.ts";
import type { Audit, AuditFigures, Cost } from "./result.ts";

export const KIND_NAMES = {
  cache_read: "cache reads",
  cache_write: "cache writes",
  input: "other input",
  output: "output",
};

/** "$4.20", or "$4.20+" when a part has no price. */
export function formatCost({ usd, priced_usd }: Cost): string {
  if (usd !== null) return formatUsd(usd);
  return priced_usd > 0 ? `${formatUsd(priced_usd)}+` : "unpriced";
}

export function formatSpending({ usage, priced_usd }: AuditFigures): string {
  return formatCost({ usd: usage.usd, priced_usd });
}

export function formatReadRatio({ read_to_output: reads }: AuditFigures): string {
  return reads === null ? "-" : `${reads < 10 ? reads : Math.round(reads)}:1`;
}

export const SAVINGS_CAVEAT = "estimates; they overlap, and say nothing of quality";

/** "2026-01-01 to 2026-03-02", or one day alone. */
export function periodText(from = "", to = ""): string {
  return from === to ? from : `${from} to ${to}`;
}

export function chartTitle({ unit, days }: Chart, { usage }: AuditFigures): string {
  const what = unit === "tokens" ? "Tokens" : usage.usd === null ? "Cost of the priced models" : "Cost";
  return `${what} by ${days === 1 ? "day" : days === 7 ? "week" : `${days / 7} weeks`}`;
}

export function formatBar({ unit }: Chart, amount: number): string {
  return unit === "usd" ? formatUsd(amount) : `${formatTokens(amount)} tokens`;
}

export function shortId(id: string): string {
  // Codex's ids begin with the time, so those of one minute differ only in their second group.
  return oneLine(id).slice(0, 13);
}

export function skippedText({ skipped: { corrupt, unknown, oversized } }: Audit): string[] {
  const parts = [
    corrupt > 0 && count(corrupt, "cut-off or corrupt line"),
    unknown > 0 && count(unknown, "unknown record"),
    oversized > 0 && `${count(oversized, "line")} over 16 MB`,
  ].filter(Boolean);
  return parts.length > 0 ? [`Skipped: ${parts.join(", ")}.`] : [];
}

const MAX_UNPRICED = 10;

/** Tells the user how to add prices. It gives placeholders, since only the vendor knows the figures. */
function priceAdvice(models: readonly string[]): string {
  const names = models.slice(0, MAX_UNPRICED).map((model) => oneLine(model, 200));
  return [
    `No price is known for ${listed(names)}, so those tokens are counted and their cost is not. Add this to lineage.yaml, with the vendor's dollars for a million tokens in place of IN and OUT:`,
    "",
    "prices:",
    ...names.map((name) => `  ${JSON.stringify(name)}: { input: IN, output: OUT }`),
    "",
    "Cache prices follow from `input`, unless you add `cache_read` and `cache_write`. If there is no lineage.yaml, make one at the project's root, and add the line `test: none`.",
  ].join("\n");
}

export function cautionsOf(audit: Audit): string[] {
  const low = audit.sessions.filter(({ output_under_recorded }) => output_under_recorded);
  const versions = [...new Set(low.map(({ agent_version }) => oneLine(agent_version ?? "(no version)", 20)))];
  const lines = [
    low.length > 0 &&
      `* Claude Code ${listed(versions)} under-recorded output in ${count(low.length, "session")}, so the true cost is higher and the ratio lower.`,
    audit.agent_priced_models.length > 0 &&
      `The cost of ${listed(audit.agent_priced_models.map((model) => oneLine(model, 200)))} is Claude Code's own figure, which gives only totals. For the rest, set \`prices\` in lineage.yaml.`,
    audit.unpriced_models.length > 0 && priceAdvice(audit.unpriced_models),
    ...skippedText(audit),
  ];
  return lines.filter((line) => line !== false);
}
