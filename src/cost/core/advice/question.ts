/** Builds the input of `chooseMemory`, which `memory: auto` also uses, for a session that a person ran. */

import { multiplesOf } from "../../../core/memory/break-even.ts";
import type { MemoryQuestion } from "../../../core/memory/choose.ts";
import { failedFixes } from "../../../core/transcript/story.ts";
import { type AgentTranscript, contextTokensOf, ownRequests } from "../../../core/transcript/transcript.ts";
import { chargesOf, type PriceOf } from "../audit/charges.ts";
import { baseTokensOf } from "../audit/stretches.ts";
import { newsFor, type SessionInLog } from "./own-work.ts";

/** What the user says has been disproved or decided otherwise. */
export interface Corrections {
  refuted: string[];
  reversed: string[];
}

/** A flag that is given with no text still says that something is wrong. */
export function correctionsOf({ refuted = [], reversed = [] }: Partial<Corrections>): Corrections {
  return {
    refuted: refuted.map((claim) => claim.trim() || "A claim that the user has not named"),
    reversed: reversed.map((decision) => decision.trim() || "A decision that the user has not named"),
  };
}

export interface SessionEvidence extends Corrections, Omit<SessionInLog, "session"> {
  transcript: AgentTranscript;
  filesChanged: string[];
  now: number;
  priceOf: PriceOf;
  windowTokens: number | undefined;
  maxAgeSeconds: number | undefined;
}

export function questionOf(evidence: SessionEvidence): MemoryQuestion {
  const { transcript, story, now } = evidence;
  const requests = ownRequests(transcript);
  const thread = { subagent: false, continuous: true, requests };
  const last = chargesOf(thread, transcript.agent, evidence.priceOf).at(-1);
  const price = last?.priced ? last.price : undefined;
  const cacheTtlSeconds = last?.cacheSeconds ?? 0;
  const news = newsFor({ ...evidence, session: transcript.session });
  const laterReports = news.map(({ report }) => report);
  return {
    session: {
      idleSeconds: Math.max(0, now - (last?.request.at ?? story.endedAt)) / 1000,
      contextTokens: story.compactedTo ?? (last ? contextTokensOf(last.request) + last.request.output : 0),
      cacheTtlSeconds,
      windowTokens: evidence.windowTokens,
      coldBecause: story.compactedTo === undefined ? undefined : "it was compacted",
    },
    maxAgeSeconds: evidence.maxAgeSeconds,
    flags: {
      filesChanged: evidence.filesChanged,
      // What the user says may be in the log too.
      refuted: [
        ...new Set([
          ...evidence.refuted,
          ...laterReports.flatMap(({ refuted }) => refuted.map(({ claim }) => claim)),
        ]),
      ],
      reversed: [
        ...new Set([
          ...evidence.reversed,
          ...laterReports.flatMap(({ decisions }) => decisions.flatMap(({ reverses }) => reverses || [])),
        ]),
      ],
      failedFixes: failedFixes(story),
    },
    fresh: { baseTokens: baseTokensOf(requests[0]) },
    price: multiplesOf(price, cacheTtlSeconds),
    inputPrice: price?.input,
  };
}
