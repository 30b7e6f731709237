/** The interface through which the audit reads any agent's transcripts. */
import type { Transcript, TranscriptAgent } from "../../core/transcript/transcript.ts";
import type { Fields } from "./fields.ts";

export type TranscriptContents = Pick<
  Transcript,
  "directory" | "version" | "visibleCharacters" | "windowTokens" | "ownCost" | "threads"
> & {
  session: string | undefined;
};

export function emptyContents(): TranscriptContents {
  return { session: undefined, directory: null, version: null, visibleCharacters: 0, threads: [] };
}

/** One agent's transcripts, as the audit reads them. */
export interface RequestFormat {
  isOwnRecord(record: Fields): boolean;
  /** `modifiedAt` is the file's time, which is used for records that have none. */
  createReader(modifiedAt: number): RequestReader;
}

/** Turns one file of one agent's format into requests. */
export interface RequestReader {
  readonly agent: TranscriptAgent;
  /**
   * Whether the line's first bytes show a known record with no usage, which need not be parsed. False when
   * in doubt.
   */
  canSkip(head: string): boolean;
  /** Whether the line's first and last bytes show that it repeats the last request. False when in doubt. */
  isRepeat?(head: string, tail: () => string): boolean;
  /**
   * Whether all the text that `take` keeps of this line is ASCII. It is then read as Latin-1, which is
   * faster than UTF-8.
   */
  needsOnlyAscii?(head: string): boolean;
  /** Adds one record. Returns why it was skipped, if it was. */
  take(record: Fields): "unknown" | "corrupt" | undefined;
  contents(): TranscriptContents;
}
