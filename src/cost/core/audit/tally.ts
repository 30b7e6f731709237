/** Sums of charges. */
import type { Charge } from "./charges.ts";
import type { OwnRate } from "./own-costs.ts";
import { type AuditFigures, type Cost, TOKEN_KINDS, type TokenKind } from "./result.ts";

/** Rounds away the floating-point error of adding many small numbers. */
export function rounded(value: number): number {
  return Math.round(value * 1e9) / 1e9;
}

/** A sum of costs, of which some may have no known price. */
export class Money {
  /** The sum with unpriced tokens at `FALLBACK_PRICE`. It is for shares and ranking, and is never shown. */
  weight = 0;
  #priced = 0;
  #isFullyPriced = true;

  /** `rate` turns the weight into dollars. */
  add(amount: number, priced: boolean, rate = 1): void {
    this.weight += amount;
    if (priced) this.#priced += amount * rate;
    else if (amount !== 0) this.#isFullyPriced = false;
  }

  cost(): Cost {
    const usd = rounded(this.#priced);
    return { usd: this.#isFullyPriced ? usd : null, priced_usd: usd };
  }

  /** The cost, with its share of `whole`, which is another sum's `weight`. */
  withShareOf(whole: number): Cost & { share: number } {
    return { ...this.cost(), share: whole > 0 ? rounded(this.weight / whole) : 0 };
  }
}

/** Requests in a row, on one day and at one model's price. Tallies add these, which are far fewer than requests. */
export interface ChargeBatch extends Pick<Charge, "price" | "priced"> {
  /**
   * For an unpriced model whose total cost the agent recorded: see `OwnRate`. The cost by kind of token
   * stays unknown.
   */
  ownRate: number | undefined;
  model: string;
  day: string;
  startedAt: number;
  endedAt: number;
  requests: number;
  tokens: Record<TokenKind | "writtenForAnHour", number>;
  rewrites: { count: number; tokens: number; amount: number };
}

export function batchesOf(
  charges: readonly Charge[],
  dayOf: (at: number) => string,
  rateOf?: OwnRate,
): ChargeBatch[] {
  const batches: ChargeBatch[] = [];
  let batch: ChargeBatch | undefined;
  for (const { request, price, priced, rewrite } of charges) {
    const { model, at } = request;
    const day = dayOf(at);
    const ownRate = priced ? undefined : rateOf?.(request);
    if (batch?.price !== price || batch.model !== model || batch.day !== day || batch.ownRate !== ownRate) {
      const tokens = { input: 0, cache_write: 0, cache_read: 0, output: 0, writtenForAnHour: 0 };
      const rewrites = { count: 0, tokens: 0, amount: 0 };
      batch = {
        price,
        priced,
        ownRate,
        model,
        day,
        startedAt: at,
        endedAt: at,
        requests: 0,
        tokens,
        rewrites,
      };
      batches.push(batch);
    }
    const { tokens, rewrites } = batch;
    batch.requests++;
    batch.endedAt = at;
    tokens.input += request.input;
    tokens.cache_write += request.cache_write;
    tokens.cache_read += request.cache_read;
    tokens.output += request.output;
    tokens.writtenForAnHour += request.writtenForAnHour;
    if (rewrite?.cause !== "expired") continue;
    rewrites.count++;
    rewrites.tokens += rewrite.tokens;
    rewrites.amount += rewrite.amount;
  }
  return batches;
}

export class Tally {
  readonly spent = new Money();
  readonly parts: Record<TokenKind, Money> = {
    cache_read: new Money(),
    cache_write: new Money(),
    input: new Money(),
    output: new Money(),
  };
  readonly #tokens = { input: 0, cache_write: 0, cache_read: 0, output: 0 };
  readonly #rewrites = { count: 0, tokens: 0, spent: new Money() };
  #requests = 0;

  add({ price, priced, ownRate, requests, tokens, rewrites }: ChargeBatch): void {
    this.#requests += requests;
    for (const kind of TOKEN_KINDS) {
      const premium =
        kind === "cache_write" ? tokens.writtenForAnHour * (price.cache_write_1h - price.cache_write) : 0;
      const amount = (tokens[kind] * price[kind] + premium) / 1e6;
      this.#tokens[kind] += tokens[kind];
      this.parts[kind].add(amount, priced);
      this.spent.add(amount, priced || ownRate !== undefined, ownRate);
    }
    this.#rewrites.count += rewrites.count;
    this.#rewrites.tokens += rewrites.tokens;
    this.#rewrites.spent.add(rewrites.amount, priced);
  }

  figures(): AuditFigures {
    const { usd, priced_usd } = this.spent.cost();
    const { cache_read, output } = this.#tokens;
    const { count, tokens, spent } = this.#rewrites;
    return {
      requests: this.#requests,
      usage: { ...this.#tokens, usd: usd || null },
      priced_usd,
      read_to_output: output > 0 ? Math.round((cache_read / output) * 10) / 10 : null,
      rewrites: { count, tokens, ...spent.withShareOf(this.spent.weight - this.parts.output.weight) },
    };
  }
}
