/** Sums transcripts into an audit, counting each request once however many files record it. */

import {
  type AgentTranscript,
  isAgentTranscript,
  type ModelRequest,
  type SkippedLines,
  type Thread,
  type Transcript,
  underRecordsOutput,
} from "../../../core/transcript/transcript.ts";
import { CACHE_RULES, type Charge, chargesOf, type PriceOf } from "./charges.ts";
import { type OwnRate, ownRates } from "./own-costs.ts";
import type { Audit, ExpiredResume, SessionFigures } from "./result.ts";
import { Savings } from "./savings.ts";
import { baseTokensOf, resumeOf, savedByBrief, stretchesOf } from "./stretches.ts";
import { batchesOf, type ChargeBatch, Tally } from "./tally.ts";

export interface AuditTerms {
  priceOf: PriceOf;
  /** The local day, as YYYY-MM-DD, of a time in milliseconds since 1970. */
  dayOf: (at: number) => string;
  /** Requests before this time are left out. */
  since?: number;
}

const DEAREST_RESUMES = 10;

export function auditOf(
  transcripts: readonly Transcript[],
  { priceOf, dayOf, since = 0 }: AuditTerms,
): Audit {
  const repeats = repeatsIn(transcripts);
  const sums = new AuditTotals(dayOf, ownRates(transcripts));
  for (const transcript of transcripts.filter(isAgentTranscript)) {
    const opening = transcript.threads.find(({ subagent }) => !subagent)?.requests[0];
    for (const thread of transcript.threads) {
      // Filter only afterwards: a request that is left out still sets the state of the cache for the next one.
      const charges = chargesOf(thread, transcript.agent, priceOf).filter(
        ({ request }) => request.at >= since && !repeats.has(request),
      );
      sums.add(transcript, thread, charges, baseTokensOf(opening));
    }
  }
  const skipped = (cause: keyof SkippedLines): number =>
    transcripts.reduce((sum, transcript) => sum + transcript.skipped[cause], 0);
  return {
    ...sums.close(),
    transcripts: transcripts.length,
    skipped: { corrupt: skipped("corrupt"), unknown: skipped("unknown"), oversized: skipped("oversized") },
  };
}

class SessionTally extends Tally {
  readonly #models = new Set<string>();
  readonly #files = new Map<string, AgentTranscript>();
  #started = Number.POSITIVE_INFINITY;
  #ended = 0;
  /** The session's own file, or else its first sub-agent's. */
  #main: AgentTranscript;

  constructor(transcript: AgentTranscript) {
    super();
    this.#main = transcript;
  }

  include(transcript: AgentTranscript, thread: Thread): void {
    this.#files.set(transcript.path, transcript);
    if (!thread.subagent) this.#main = transcript;
  }

  override add(batch: ChargeBatch): void {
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
class AuditTotals {
  readonly #dayOf: AuditTerms["dayOf"];
  readonly #ownRates: ReadonlyMap<string, OwnRate>;
  readonly #pricedByAgent = new Set<string>();
  readonly #total = new Tally();
  readonly #sessions = new Map<string, SessionTally>();
  readonly #models = new Map<string, Tally>();
  readonly #days = new Map<string, Tally>();
  readonly #resumes: { weight: number; resume: () => ExpiredResume }[] = [];
  readonly #savings = new Savings();

  constructor(dayOf: AuditTerms["dayOf"], rates: ReadonlyMap<string, OwnRate>) {
    this.#ownRates = rates;
    this.#dayOf = dayOf;
  }

  add(transcript: AgentTranscript, thread: Thread, charges: readonly Charge[], baseTokens: number): void {
    if (charges.length === 0) return;
    const session = this.#sessions.get(transcript.session) ?? new SessionTally(transcript);
    this.#sessions.set(transcript.session, session);
    session.include(transcript, thread);
    for (const batch of batchesOf(charges, this.#dayOf, this.#ownRates.get(transcript.session))) {
      if (batch.ownRate !== undefined) this.#pricedByAgent.add(batch.model);
      for (const tally of [
        this.#total,
        session,
        ensureTally(this.#models, batch.model),
        ensureTally(this.#days, batch.day),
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
        cache_read: parts.cache_read.withShareOf(spent.weight),
        cache_write: parts.cache_write.withShareOf(spent.weight),
        input: parts.input.withShareOf(spent.weight),
        output: parts.output.withShareOf(spent.weight),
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

function ensureTally(tallies: Map<string, Tally>, key: string): Tally {
  const known = tallies.get(key);
  if (known) return known;
  const tally = new Tally();
  tallies.set(key, tally);
  return tally;
}

/**
 * The duplicate records of requests. Of each set, an original counts before a copy, and then the one with most output.
 * Old versions do not mark their copies, so a tie goes to the file that ended first, as a fork's parent does.
 */
function repeatsIn(transcripts: readonly Transcript[]): Set<ModelRequest> {
  const repeats = new Set<ModelRequest>();
  const counted = new Map<string, ModelRequest>();
  const byEnd = transcripts
    .map((transcript) => ({ transcript, end: lastRequestAt(transcript) }))
    .toSorted((a, b) => a.end - b.end);
  for (const { transcript } of byEnd) {
    for (const { requests } of transcript.threads) {
      for (const request of requests) {
        const other = counted.get(request.id);
        const counts = !other || outranks(request, other);
        if (counts) counted.set(request.id, request);
        if (other) repeats.add(counts ? other : request);
      }
    }
  }
  return repeats;
}

function outranks(request: ModelRequest, other: ModelRequest): boolean {
  return request.copied === other.copied ? request.output > other.output : other.copied;
}

function lastRequestAt({ threads }: Transcript): number {
  return threads.reduce((end, { requests }) => Math.max(end, requests.at(-1)?.at ?? 0), 0);
}
