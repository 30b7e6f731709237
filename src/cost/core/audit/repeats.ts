/** Counting each request once, however many files record it. */
import type { Request, Transcript } from "../../../core/transcript/transcript.ts";

/**
 * The records that do not count. The one that does is an original before a copy, then the fullest.
 * Old versions do not mark their copies, so a tie goes to the file that ended first, as a fork's parent does.
 */
export function repeatsIn(transcripts: readonly Transcript[]): Set<Request> {
  const repeats = new Set<Request>();
  const counted = new Map<string, Request>();
  const byEnd = transcripts
    .map((transcript) => ({ transcript, end: endOf(transcript) }))
    .toSorted((a, b) => a.end - b.end);
  for (const { transcript } of byEnd) {
    for (const { requests } of transcript.threads) {
      for (const request of requests) {
        const rival = counted.get(request.id);
        const counts = !rival || outranks(request, rival);
        if (counts) counted.set(request.id, request);
        if (rival) repeats.add(counts ? rival : request);
      }
    }
  }
  return repeats;
}

function outranks(request: Request, rival: Request): boolean {
  return request.copied === rival.copied ? request.output > rival.output : rival.copied;
}

function endOf({ threads }: Transcript): number {
  return threads.reduce((end, { requests }) => Math.max(end, requests.at(-1)?.at ?? 0), 0);
}
