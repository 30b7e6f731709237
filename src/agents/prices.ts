/** Model prices: the configuration's, over the table that ships in genai-prices. */
import { calcPrice, type ModelPrice } from "@pydantic/genai-prices";
import type { Price } from "../core/usage.ts";
import type { Prices } from "./agent.ts";

export function pricesWith(overrides: Readonly<Record<string, Price>>): Prices {
  const overrideOf = (model: string | undefined): Price | null =>
    model !== undefined && Object.hasOwn(overrides, model) ? (overrides[model] ?? null) : null;
  return { overrideOf, of: (model) => overrideOf(model) ?? (model ? fromTable(model) : null) };
}

/** The rate below any long-context tier. */
function rate(value: ModelPrice[string]): number | undefined {
  return typeof value === "object" ? value.base : value;
}

function fromTable(model: string): Price | null {
  const rates = calcPrice({ input_tokens: 1 }, model.replace(/\[.*\]$/, ""))?.model_price;
  const [input, output] = [rate(rates?.input_mtok), rate(rates?.output_mtok)];
  if (!rates || !input || output === undefined) return null;
  const cache_write = rate(rates.cache_write_mtok) ?? input;
  return {
    input,
    output,
    cache_read: rate(rates.cache_read_mtok) ?? input,
    cache_write,
    cache_write_1h: rate(rates.cache_write_1h_mtok) ?? cache_write,
  };
}
