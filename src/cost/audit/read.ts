/** Reads one file into a transcript. The agent is recognised by the records, not by the file's name. */
import { basename } from "node:path";
import { TRANSCRIPT_AGENTS, transcriptSourceOf } from "../../agents/registry.ts";
import { parseFields } from "../../agents/transcripts/fields.ts";
import {
  emptyContents,
  type RequestFormat,
  type RequestReader,
} from "../../agents/transcripts/request-reader.ts";
import type { Transcript } from "../../core/transcript/transcript.ts";
import { readTranscriptLines } from "./lines.ts";

/** Enough to reach a record's kind, behind its ids and a long path. */
const HEAD_BYTES = 512;
/** Enough to reach back to an answer's usage. */
const TAIL_BYTES = 1400;
const [OPEN, CLOSE] = [0x7b, 0x7d];

export function loadRequestFormats(): Promise<RequestFormat[]> {
  return Promise.all(TRANSCRIPT_AGENTS.map((agent) => transcriptSourceOf(agent).loadRequestFormat()));
}

/** `modifiedAt` stands in for times that are missing. Throws when the file cannot be read. */
export function readTranscript(
  path: string,
  modifiedAt: number,
  formats: readonly RequestFormat[],
): Transcript {
  const skipped = { corrupt: 0, unknown: 0, oversized: 0 };
  let reader: RequestReader | undefined;
  const takeLine = (bytes: Buffer, start: number, end: number): ReturnType<RequestReader["take"]> => {
    if (bytes[start] !== OPEN || bytes[end - 1] !== CLOSE) return "corrupt";
    // Tool results are most of a transcript, and only these first bytes of each are decoded.
    const head = bytes.toString("latin1", start, Math.min(end, start + HEAD_BYTES));
    const tail = (): string => bytes.toString("latin1", Math.max(start, end - TAIL_BYTES), end);
    if (reader?.canSkip(head) || reader?.isRepeat?.(head, tail)) return undefined;
    const record = parseFields(
      bytes.toString(reader?.needsOnlyAscii?.(head) ? "latin1" : "utf8", start, end),
    );
    if (!record) return "corrupt";
    reader ??= formats.find((format) => format.isOwnRecord(record))?.createReader(modifiedAt);
    return reader ? reader.take(record) : "unknown";
  };
  skipped.oversized = readTranscriptLines(path, (bytes, start, end) => {
    const fault = takeLine(bytes, start, end);
    if (fault) skipped[fault]++;
  });
  const { session = basename(path, ".jsonl"), ...contents } = reader?.contents() ?? emptyContents();
  return { path, agent: reader?.agent ?? null, session, ...contents, skipped };
}
