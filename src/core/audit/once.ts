/** Counting each request once, however many files record it. */
import type { Request, Transcript } from "./transcript.ts";

/**
 * The one record of each request that counts: an original before a copy, then the fullest.
 * Old versions do not mark their copies, so a tie goes to the file that ended first, as a fork's parent does.
 */
export function countedRecords(transcripts: readonly Transcript[]): Map<string, Request> {
  const counted = new Map<string, Request>();
  const byEnd = transcripts
    .map((transcript) => ({ transcript, end: endOf(transcript) }))
    .toSorted((a, b) => a.end - b.end);
  for (const { transcript } of byEnd) {
    for (const { requests } of transcript.threads) {
      for (const request of requests) {
        const rival = counted.get(request.id);
        if (!rival || outranks(request, rival)) counted.set(request.id, request);
      }
    }
  }
  return counted;
}

function outranks(request: Request, rival: Request): boolean {
  return request.copied === rival.copied ? request.output > rival.output : rival.copied === true;
}

function endOf({ threads }: Transcript): number {
  return threads.reduce((end, { requests }) => Math.max(end, requests.at(-1)?.endedAt ?? 0), 0);
}
