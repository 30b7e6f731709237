/** The changes of habit or setting that would have saved most, each estimated by pricing the same requests with it. */
import { DEFAULT_CACHE_TTL } from "../../../core/memory/choose.ts";
import { count, formatTokens } from "../../../core/text.ts";
import { contextTokensOf } from "../../../core/transcript/transcript.ts";
import { ONE_HOUR_CACHE } from "../../../core/usage.ts";
import { type Charge, writeRate } from "./charges.ts";
import type { ChangeCode, SuggestedChange } from "./result.ts";
import { type Stretch, savedByBrief } from "./stretches.ts";
import { Money } from "./tally.ts";

const LONG_CONTEXT = 120_000;
const SHOWN = 3;
/**
 * The least saving that is shown, as a share of the whole cost. Less is not worth a change of habit, and is
 * within the estimate's error.
 */
const LEAST_SHARE = 0.01;

const WORDING: Record<ChangeCode, (times: number) => Pick<SuggestedChange, "what" | "why">> = {
  "brief-after-break": (times) => ({
    what: "After a break, start from a brief: `lineage continue` does when that is cheaper.",
    why: `${count(times, "resume")} rewrote a context that cost more to carry than to replace.`,
  }),
  "brief-when-long": (times) => ({
    what: `Start anew, with a handoff, when the context passes ${formatTokens(LONG_CONTEXT)} tokens.`,
    why: `${count(times, "time")}, a session went on long enough past that to pay for a new start.`,
  }),
  "one-hour-cache": (times) => ({
    what: 'Use the one-hour cache: set "promptCacheTtl": "1h" in Claude Code\'s settings.',
    why: `${count(times, "break")} of 5 to 60 minutes outlasted the five-minute cache. The dearer writes are allowed for.`,
  }),
  "five-minute-cache": (times) => ({
    what: 'Use the five-minute cache: set "promptCacheTtl": "5m" in Claude Code\'s settings.',
    why: `Every write paid extra to last an hour, which only ${count(times, "break")} made use of.`,
  }),
  "keep-model": (times) => ({
    what: "Keep one model through a session, or change it when you start anew.",
    why: `${count(times, "change")} of model threw away a warm cache.`,
  }),
};

export class Savings {
  readonly #byCode = new Map<ChangeCode, { saved: Money; times: number }>();

  /** `saved` is what a brief would have saved at this resume. */
  addResume([first]: Stretch, saved: number): void {
    if (saved > 0) this.#add("brief-after-break", first, saved, true);
  }

  /** `settable` says whether the user can choose the life of this stretch's cache. */
  addStretch(stretch: Stretch, baseTokens: number, settable: boolean): void {
    for (const charge of stretch) {
      const { rewrite, price } = charge;
      if (rewrite?.cause === "model-changed")
        this.#add(
          "keep-model",
          charge,
          (rewrite.tokens * (writeRate(charge) - price.cache_read)) / 1e6,
          true,
        );
      if (settable) this.#addOtherCache(charge);
    }
    // A resume that is long from its first request is counted as a break.
    const from = stretch.findIndex(({ request }) => request.cache_read >= LONG_CONTEXT);
    const long = stretch[from];
    if (!long || contextTokensOf(stretch[0].request) >= LONG_CONTEXT) return;
    const saved = savedByBrief([long, ...stretch.slice(from + 1)], baseTokens);
    if (saved > 0) this.#add("brief-when-long", long, saved, true);
  }

  /** `whole` is the `Money.weight` of all that was spent. */
  changes(whole: number): SuggestedChange[] {
    return [...this.#byCode]
      .map(([code, { saved, times }]) => ({
        code,
        ...WORDING[code](times),
        saving_estimate: saved.withShareOf(whole),
      }))
      .filter(({ saving_estimate }) => saving_estimate.share >= LEAST_SHARE)
      .toSorted((a, b) => b.saving_estimate.share - a.saving_estimate.share)
      .slice(0, SHOWN);
  }

  /**
   * Prices the request with the other cache lifetime. Every write changes price, and a break of 5 to 60
   * minutes turns from miss to hit, or back.
   */
  #addOtherCache(charge: Charge): void {
    const { request, price, idleSeconds, rewrite } = charge;
    const isMediumBreak = idleSeconds > DEFAULT_CACHE_TTL && idleSeconds <= ONE_HOUR_CACHE;
    const premium = price.cache_write_1h - price.cache_write;
    const missCost = price.cache_write - price.cache_read;
    if (charge.cacheSeconds >= ONE_HOUR_CACHE) {
      const lost = isMediumBreak ? request.cache_read : 0;
      const saved = request.writtenForAnHour * premium - lost * missCost;
      this.#add("five-minute-cache", charge, saved / 1e6, lost > 0);
    } else {
      const kept = isMediumBreak && rewrite?.cause === "expired" ? rewrite.tokens : 0;
      const saved = kept * missCost - (request.cache_write - kept) * premium;
      this.#add("one-hour-cache", charge, saved / 1e6, kept > 0);
    }
  }

  #add(code: ChangeCode, { priced }: Charge, amount: number, counts: boolean): void {
    let sum = this.#byCode.get(code);
    if (!sum) {
      sum = { saved: new Money(), times: 0 };
      this.#byCode.set(code, sum);
    }
    sum.saved.add(amount, priced);
    if (counts) sum.times++;
  }
}
