import type { Transcript, TranscriptAgent } from "../../core/transcript/transcript.ts";
import type { Fields } from "./fields.ts";

export type Contents = Pick<
  Transcript,
  "directory" | "version" | "visibleCharacters" | "windowTokens" | "ownCost" | "threads"
> & {
  session: string | undefined;
};

export function noContents(): Contents {
  return { session: undefined, directory: null, version: null, visibleCharacters: 0, threads: [] };
}

/** One agent's transcripts, as the audit reads them. */
export interface RequestFormat {
  isOwnRecord(record: Fields): boolean;
  /** `modifiedAt` is the file's time, which is used for records that have none. */
  createReader(modifiedAt: number): Reader;
}

/** Turns one file of one agent's format into requests. */
export interface Reader {
  readonly agent: TranscriptAgent;
  /** Whether the start of a line shows it to be a known record that bears on no request. When in doubt, no. */
  passesOver(head: string): boolean;
  /** Whether the two ends of a line show that it says again what the last one said. When in doubt, no. */
  repeats?(head: string, tail: () => string): boolean;
  /** Whether all the text that `take` keeps of this line is ASCII. It is then not decoded, which is quicker. */
  needsOnlyAscii?(head: string): boolean;
  /** Says why the record is skipped, if it is. */
  take(record: Fields): "unknown" | "corrupt" | undefined;
  contents(): Contents;
}
