/** Reading files from a queue that several threads share. */
import { errorCode, InputError, messageOf } from "../../system/input-error.ts";
import { AuditIndex } from "./audit-index.ts";
import type { TranscriptFile } from "./files.ts";
import { loadRequestFormats, readTranscript } from "./read.ts";

export interface SharedQueue {
  files: readonly TranscriptFile[];
  /** In shared memory: how many of them have been taken. */
  taken: Int32Array;
}

export type FileResult = { path: string; json: string } | { path: string; problem: string };

/** A smaller file is read as quickly as its entry in the index would be. */
const LEAST_INDEXED_BYTES = 64 * 1024;

export async function* readFromQueue({ files, taken }: SharedQueue): AsyncGenerator<FileResult> {
  const formats = await loadRequestFormats();
  const index = new AuditIndex();
  for (let file = files[Atomics.add(taken, 0, 1)]; file; file = files[Atomics.add(taken, 0, 1)]) {
    const { path } = file;
    try {
      const json = JSON.stringify(readTranscript(path, file.modifiedAt, formats));
      if (file.bytes >= LEAST_INDEXED_BYTES) index.write(file, json);
      yield { path, json };
    } catch (error) {
      if (errorCode(error) === undefined && !(error instanceof InputError)) throw error;
      yield { path, problem: messageOf(error) };
    }
  }
}
