/** What Lineage knows of which model is cheaper, and which effort is less. Each list runs from most to least. */

/** Claude Code's aliases, each with the model by which it is priced in an estimate. */
const CLAUDE_MODELS = new Map([
  ["fable", "claude-fable-5-1"],
  ["opus", "claude-opus-5-5"],
  ["sonnet", "claude-sonnet-5-5"],
  ["haiku", "claude-haiku-5-5"],
]);

const GPT_FAMILIES = [
  ["gpt-6-astra", "gpt-6-sol", "gpt-6-luna"],
  ["gpt-5.6-sol", "gpt-5.6-terra", "gpt-5.6-luna"],
  ["gpt-5.4", "gpt-5.4-mini", "gpt-5.4-nano"],
];

const EFFORTS = ["max", "xhigh", "high", "medium", "low"];

function below(tiers: readonly string[], tier: string | undefined): string | undefined {
  return tier !== undefined && tiers.includes(tier) ? tiers[tiers.indexOf(tier) + 1] : undefined;
}

/**
 * The next model down, for an agent of this type. Claude Code's own default depends on the account, so only the
 * last is sure to be below it.
 */
export function cheaperModel(type: string, model: string | undefined): string | undefined {
  if (type !== "claude") return GPT_FAMILIES.map((family) => below(family, model)).find(Boolean);
  const aliases = [...CLAUDE_MODELS.keys()];
  if (model === undefined || model === "default") return aliases.at(-1);
  const family = aliases.find((alias) => model.includes(alias));
  return below(aliases, family);
}

/** The next effort down. With none set it is the least, for an agent that is known to take these names. */
export function lessEffort(type: string, effort: string | undefined): string | undefined {
  if (effort !== undefined) return below(EFFORTS, effort);
  return type === "claude" || type === "codex" ? EFFORTS.at(-1) : undefined;
}

export function takesEffort(type: string): boolean {
  return type !== "gemini";
}

/** The name under which the price table has a model. */
export function pricedAs(model: string): string {
  return CLAUDE_MODELS.get(model.replace(/\[.*\]$/, "")) ?? model;
}
