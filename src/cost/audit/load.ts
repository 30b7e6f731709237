/** Many files to transcripts: from the index where it can be, and on several cores when there is much to read. */
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { Transcript } from "../../core/transcript/transcript.ts";
import { packageFile } from "../../system/package-file.ts";
import { AuditIndex } from "./audit-index.ts";
import type { Notice, TranscriptFile } from "./files.ts";
import { unpack } from "./packed.ts";
import type { FileResult, SharedQueue } from "./shared-queue.ts";

/** A thread takes about as long to start as this takes to read. */
const BYTES_A_THREAD = 50_000_000;
/** Each has a heap of its own. */
const MAX_HELPERS = 2;

/**
 * In the order of `files`. One that cannot be read is left out, with a notice.
 * `meanwhile` is work for this thread while others read. It is not called when there are none.
 */
export async function loadTranscripts(
  files: readonly TranscriptFile[],
  notice: Notice,
  meanwhile?: () => Promise<unknown>,
): Promise<Transcript[]> {
  const index = new AuditIndex();
  const packed = new Map(files.map((file) => [file.path, index.recall(file)]));
  const unread = files.filter(({ path }) => packed.get(path) === undefined);
  if (unread.length > 0) {
    for (const reading of await readAll(unread, meanwhile)) {
      if ("packed" in reading) packed.set(reading.path, reading.packed);
      else notice(`${reading.path} is left out: ${reading.problem}`);
    }
    index.prune(files);
  }
  return [...packed.values()].flatMap((json) => (json === undefined ? [] : unpack(json)));
}

async function readAll(
  files: readonly TranscriptFile[],
  meanwhile?: () => Promise<unknown>,
): Promise<FileResult[]> {
  // With the largest first, no thread is left with a long file at the end.
  const queue: SharedQueue = {
    files: files.toSorted((a, b) => b.bytes - a.bytes),
    taken: new Int32Array(new SharedArrayBuffer(4)),
  };
  const bytes = files.reduce((sum, file) => sum + file.bytes, 0);
  const threads = Math.min(Math.floor(bytes / BYTES_A_THREAD), availableParallelism(), files.length);
  const helpers = Array.from(
    { length: Math.min(threads - 1, MAX_HELPERS) },
    () => new Worker(packageFile("dist/cli/audit-worker.js"), { workerData: queue, execArgv: [] }),
  );
  const readings: FileResult[] = [];
  const helped = new Promise<void>((resolve, reject) => {
    for (const helper of helpers) {
      helper.on("error", reject);
      helper.on("message", (reading: FileResult) => readings.push(reading) === files.length && resolve());
    }
  });
  try {
    if (helpers.length > 0) await meanwhile?.();
    const { readShare } = await import("./shared-queue.ts");
    for await (const reading of readShare(queue)) readings.push(reading);
    if (readings.length < files.length) await helped;
    return readings;
  } finally {
    for (const helper of helpers) void helper.terminate();
  }
}
