/** The prices that an audit uses. */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { PriceOf } from "../core/audit/charges.ts";
import type { Price } from "../core/usage.ts";
import { InputError } from "../input/input-error.ts";
import type { Notice } from "./files.ts";

/** The `prices` of the project's configuration, if it has one, over the price table's. */
export async function pricingAt(directory: string, notice: Notice): Promise<PriceOf> {
  return priceWith(await ownPrices(directory, notice));
}

/** The table is large, so an audit loads it only once the reading is under way. */
export async function priceWith(own: Readonly<Record<string, Price>>): Promise<PriceOf> {
  const { tiersOf } = await import("../agents/prices.ts");
  const known = new Map<string, ReturnType<typeof tiersOf>>(
    Object.entries(own).map(([model, price]) => [model, [{ above: 0, price }]]),
  );
  return (model, contextTokens) => {
    const tiers = known.get(model) ?? tiersOf(model);
    known.set(model, tiers);
    return (tiers.findLast(({ above }) => contextTokens > above) ?? tiers[0])?.price ?? null;
  };
}

/** Reading a configuration loads several libraries, so that is done only where there is one. */
async function ownPrices(directory: string, notice: Notice): Promise<Readonly<Record<string, Price>>> {
  let root = directory;
  while (!existsSync(join(root, ".git")) && dirname(root) !== root) root = dirname(root);
  const folder = [root, directory].find((each) => existsSync(join(each, "lineage.yaml")));
  if (!folder) return {};
  try {
    return (await import("../config/config.ts")).loadConfig(folder).prices;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    notice(`The configuration cannot be read, so its prices are not used.\n${error.message}`);
    return {};
  }
}
