/** The prices that an audit uses. */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { tiersOf } from "../../agents/prices.ts";
import type { Transcript } from "../../core/transcript/transcript.ts";
import type { Price } from "../../core/usage.ts";
import { InputError } from "../../system/input-error.ts";
import type { PriceOf } from "../core/audit/charges.ts";
import { AuditIndex } from "./audit-index.ts";
import type { Notice } from "./files.ts";

type Tiers = ReturnType<typeof tiersOf>;

/** Prices for the models in these transcripts: those in `own`, or else the price table's. */
export async function loadPrices(
  transcripts: readonly Transcript[],
  own: Readonly<Record<string, Price>>,
): Promise<PriceOf> {
  const models = new Set<string>();
  for (const { threads } of transcripts)
    for (const { requests } of threads) for (const { model } of requests) models.add(model);
  const known = await lookUpTiers([...models]);
  for (const [model, price] of Object.entries(own)) known.set(model, [{ above: 0, price }]);
  return (model, contextTokens) => {
    let found: Price | null = null;
    for (const { above, price } of known.get(model) ?? []) if (!found || contextTokens > above) found = price;
    return found;
  };
}

export function loadPriceTable(): Promise<{ tiersOf: typeof tiersOf }> {
  return import("../../agents/prices.ts");
}

/** The table takes longer to load than a repeat audit takes, so its answers are kept for the day. */
async function lookUpTiers(models: readonly string[]): Promise<Map<string, Tiers>> {
  const [index, source] = [new AuditIndex(), { path: "prices", stamp: new Date().toDateString() }];
  const known = new Map(JSON.parse(index.read(source) ?? "[]") as [string, Tiers][]);
  const missing = models.filter((model) => !known.has(model));
  if (missing.length === 0) return known;
  const table = await loadPriceTable();
  for (const model of missing) known.set(model, table.tiersOf(model));
  index.write(source, JSON.stringify([...known]));
  return known;
}

/**
 * The `prices` in the project's lineage.yaml. Its parser loads several libraries, so it is imported only if
 * that file exists.
 */
export async function readConfiguredPrices(
  directory: string,
  notice: Notice,
): Promise<Readonly<Record<string, Price>>> {
  let root = directory;
  while (!existsSync(join(root, ".git")) && dirname(root) !== root) root = dirname(root);
  const folder = [root, directory].find((each) => existsSync(join(each, "lineage.yaml")));
  if (!folder) return {};
  try {
    return (await import("../../project/config/config.ts")).loadConfig(folder).prices;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    notice(`The configuration cannot be read, so its prices are not used.\n${error.message}`);
    return {};
  }
}
