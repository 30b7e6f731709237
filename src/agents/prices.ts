/** Model prices: those in the configuration, or else those in the genai-prices table. */
import { calcPrice, type ModelPrice } from "@pydantic/genai-prices";
import type { Price } from "../core/usage.ts";
import type { Prices } from "./agent.ts";

export function pricesWith(overrides: Readonly<Record<string, Price>>): Prices {
  const overrideOf = (model: string | undefined): Price | null =>
    model !== undefined && Object.hasOwn(overrides, model) ? (overrides[model] ?? null) : null;
  return {
    overrideOf,
    of: (model) => overrideOf(model) ?? (model ? (tiersOf(model)[0]?.price ?? null) : null),
  };
}

function lookUp(model: string): ReturnType<typeof calcPrice> {
  return calcPrice({ input_tokens: 1 }, model.replace(/\[.*\]$/, ""));
}

/** The most context that the table says this model can hold. */
export function contextWindowOf(model: string): number | undefined {
  return lookUp(model)?.model.context_window;
}

/** A model's base price, then its price `above` each context size at which that rises. Empty for an unknown model. */
export function tiersOf(model: string): { above: number; price: Price }[] {
  const rates = lookUp(model)?.model_price;
  const steps = typeof rates?.input_mtok === "object" ? rates.input_mtok.tiers : [];
  return [0, ...steps.map(({ start }) => start)].flatMap((above) => {
    const price = rates && priceAbove(rates, above);
    return price ? [{ above, price }] : [];
  });
}

function priceAbove(rates: ModelPrice, contextTokens: number): Price | null {
  const rate = (value: ModelPrice[string]): number | undefined =>
    typeof value === "object"
      ? (value.tiers.findLast(({ start }) => start <= contextTokens)?.price ?? value.base)
      : value;
  const [input, output] = [rate(rates.input_mtok), rate(rates.output_mtok)];
  if (!input || output === undefined) return null;
  const cache_write = rate(rates.cache_write_mtok) ?? input;
  return {
    input,
    output,
    cache_read: rate(rates.cache_read_mtok) ?? input,
    cache_write,
    cache_write_1h: rate(rates.cache_write_1h_mtok) ?? cache_write,
  };
}
