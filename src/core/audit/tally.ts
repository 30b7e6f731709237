/** Running sums of charges. */
import type { Charge } from "./charges.ts";
import type { Cost, Figures, TokenKind } from "./result.ts";

/** Without the dust that adding many small numbers leaves. */
export function rounded(value: number): number {
  return Number(value.toFixed(9));
}

export class Money {
  /** With unpriced tokens at a stand-in price: for shares and for ranking, never to be shown. */
  weight = 0;
  #priced = 0;
  #whole = true;

  add(amount: number, priced: boolean): void {
    this.weight += amount;
    if (priced) this.#priced += amount;
    else if (amount !== 0) this.#whole = false;
  }

  cost(): Cost {
    const usd = rounded(this.#priced);
    return { usd: this.#whole ? usd : null, priced_usd: usd };
  }

  /** With its share of a whole, which is given as a weight. */
  within(whole: number): Cost & { share: number } {
    return { ...this.cost(), share: whole > 0 ? rounded(this.weight / whole) : 0 };
  }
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

  add({ request, price, priced, amount, rewrite }: Charge): void {
    const { input, cache_write, cache_read, output, writtenForAnHour } = request;
    const written =
      (cache_write - writtenForAnHour) * price.cache_write + writtenForAnHour * price.cache_write_1h;
    this.#requests++;
    this.#tokens.input += input;
    this.#tokens.cache_write += cache_write;
    this.#tokens.cache_read += cache_read;
    this.#tokens.output += output;
    this.spent.add(amount, priced);
    this.parts.input.add((input * price.input) / 1e6, priced);
    this.parts.cache_write.add(written / 1e6, priced);
    this.parts.cache_read.add((cache_read * price.cache_read) / 1e6, priced);
    this.parts.output.add((output * price.output) / 1e6, priced);
    if (rewrite?.cause !== "expired") return;
    this.#rewrites.count++;
    this.#rewrites.tokens += rewrite.tokens;
    this.#rewrites.spent.add(rewrite.amount, priced);
  }

  figures(): Figures {
    const { usd, priced_usd } = this.spent.cost();
    const { cache_read, output } = this.#tokens;
    const { count, tokens, spent } = this.#rewrites;
    return {
      requests: this.#requests,
      usage: { ...this.#tokens, usd: usd || null },
      priced_usd,
      read_to_output: output > 0 ? Number((cache_read / output).toFixed(1)) : null,
      rewrites: { count, tokens, ...spent.within(this.spent.weight - this.parts.output.weight) },
    };
  }
}
