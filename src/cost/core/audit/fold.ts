/** From transcripts to an audit. */

import {
  isRecognised,
  type Recognised,
  type Skipped,
  type Thread,
  type Transcript,
  underRecordsOutput,
} from "../../../core/transcript/transcript.ts";
import { CACHE_RULES, type Charge, chargesOf, type PriceOf } from "./charges.ts";
import { type OwnRate, ownRates } from "./own-costs.ts";
import { repeatsIn } from "./repeats.ts";
import type { Audit, Resume, SessionFigures } from "./result.ts";
import { Savings } from "./savings.ts";
import { baseTokensOf, resumeOf, savedByBrief, stretchesOf } from "./stretches.ts";
import { type Batch, batchesOf, Tally } from "./tally.ts";

export interface Terms {
  priceOf: PriceOf;
  /** The local day, as YYYY-MM-DD, of a time in milliseconds since 1970. */
  dayOf: (at: number) => string;
  /** Requests before this time are left out. */
  since?: number;
}

const DEAREST_RESUMES = 10;

export function auditOf(transcripts: readonly Transcript[], { priceOf, dayOf, since = 0 }: Terms): Audit {
  const repeats = repeatsIn(transcripts);
  const sums = new Sums(dayOf, ownRates(transcripts));
  for (const transcript of transcripts.filter(isRecognised)) {
    const opening = transcript.threads.find(({ subagent }) => !subagent)?.requests[0];
    for (const thread of transcript.threads) {
      // What is left out still tells the state of the cache for the request after it.
      const charges = chargesOf(thread, transcript.agent, priceOf).filter(
        ({ request }) => request.at >= since && !repeats.has(request),
      );
      sums.add(transcript, thread, charges, baseTokensOf(opening));
    }
  }
  const skipped = (cause: keyof Skipped): number =>
    transcripts.reduce((sum, transcript) => sum + transcript.skipped[cause], 0);
  return {
    ...sums.close(),
    transcripts: transcripts.length,
    skipped: { corrupt: skipped("corrupt"), unknown: skipped("unknown"), oversized: skipped("oversized") },
  };
}

class Session extends Tally {
  readonly #models = new Set<string>();
  readonly #files = new Map<string, Recognised>();
  #started = Number.POSITIVE_INFINITY;
  #ended = 0;
  /** The session's own file, or else its first sub-agent's. */
  #main: Recognised;

  constructor(transcript: Recognised) {
    super();
    this.#main = transcript;
  }

  include(transcript: Recognised, thread: Thread): void {
    this.#files.set(transcript.path, transcript);
    if (!thread.subagent) this.#main = transcript;
  }

  override add(batch: Batch): void {
    super.add(batch);
    this.#models.add(batch.model);
    this.#started = Math.min(this.#started, batch.startedAt);
    this.#ended = Math.max(this.#ended, batch.endedAt);
  }

  override figures(): SessionFigures {
    const { session, agent, version, directory, path } = this.#main;
    return {
      id: session,
      agent,
      agent_version: version,
      directory,
      path,
      started: new Date(this.#started).toISOString(),
      ended: new Date(this.#ended).toISOString(),
      models: [...this.#models],
      ...super.figures(),
      output_under_recorded: [...this.#files.values()].some(underRecordsOutput),
    };
  }
}

/** Every sum that an audit keeps. */
class Sums {
  readonly #dayOf: Terms["dayOf"];
  readonly #ownRates: ReadonlyMap<string, OwnRate>;
  readonly #pricedByAgent = new Set<string>();
  readonly #total = new Tally();
  readonly #sessions = new Map<string, Session>();
  readonly #models = new Map<string, Tally>();
  readonly #days = new Map<string, Tally>();
  readonly #resumes: { weight: number; resume: () => Resume }[] = [];
  readonly #savings = new Savings();

  constructor(dayOf: Terms["dayOf"], rates: ReadonlyMap<string, OwnRate>) {
    this.#ownRates = rates;
    this.#dayOf = dayOf;
  }

  add(transcript: Recognised, thread: Thread, charges: readonly Charge[], baseTokens: number): void {
    if (charges.length === 0) return;
    const session = this.#sessions.get(transcript.session) ?? new Session(transcript);
    this.#sessions.set(transcript.session, session);
    session.include(transcript, thread);
    for (const batch of batchesOf(charges, this.#dayOf, this.#ownRates.get(transcript.session))) {
      if (batch.ownRate !== undefined) this.#pricedByAgent.add(batch.model);
      for (const tally of [
        this.#total,
        session,
        tallyIn(this.#models, batch.model),
        tallyIn(this.#days, batch.day),
      ])
        tally.add(batch);
    }
    // A user cannot resume a sub-agent, brief it or set its cache.
    if (thread.subagent) return;
    for (const stretch of stretchesOf(charges)) {
      this.#savings.addStretch(stretch, baseTokens, CACHE_RULES[transcript.agent].isLifetimeSettable);
      const [{ rewrite }] = stretch;
      if (rewrite?.cause !== "expired") continue;
      const saved = savedByBrief(stretch, baseTokens);
      this.#savings.addResume(stretch, saved);
      this.#resumes.push({
        weight: rewrite.amount,
        resume: () => resumeOf(transcript.session, stretch, saved),
      });
    }
  }

  close(): Omit<Audit, "transcripts" | "skipped"> {
    const { parts, spent } = this.#total;
    const dearestFirst = <Sum extends Tally>(sums: Map<string, Sum>): [string, Sum][] =>
      [...sums].toSorted(([, a], [, b]) => b.spent.weight - a.spent.weight);
    const models = dearestFirst(this.#models).map(([model, tally]) => ({ model, ...tally.figures() }));
    return {
      ...this.#total.figures(),
      parts: {
        cache_read: parts.cache_read.within(spent.weight),
        cache_write: parts.cache_write.within(spent.weight),
        input: parts.input.within(spent.weight),
        output: parts.output.within(spent.weight),
      },
      sessions: dearestFirst(this.#sessions).map(([, session]) => session.figures()),
      models,
      days: [...this.#days]
        .toSorted(([a], [b]) => (a < b ? -1 : 1))
        .map(([day, tally]) => ({ day, ...tally.figures() })),
      resumes: this.#resumes
        .toSorted((a, b) => b.weight - a.weight)
        .slice(0, DEAREST_RESUMES)
        .map(({ resume }) => resume()),
      changes: this.#savings.changes(spent.weight),
      unpriced_models: models.filter(({ usage }) => usage.usd === null).map(({ model }) => model),
      agent_priced_models: [...this.#pricedByAgent],
    };
  }
}

function tallyIn(tallies: Map<string, Tally>, key: string): Tally {
  const known = tallies.get(key);
  if (known) return known;
  const tally = new Tally();
  tallies.set(key, tally);
  return tally;
}
