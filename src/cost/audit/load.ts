/** Loads many transcripts: from the index where possible, and on several threads when there is much to read. */
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { Transcript } from "../../core/transcript/transcript.ts";
import { packageFile } from "../../system/package-file.ts";
import { AuditIndex } from "./audit-index.ts";
import type { Notice, TranscriptFile } from "./files.ts";
import type { FileResult, SharedQueue } from "./shared-queue.ts";

/** Starting a thread takes about as long as reading this many bytes. */
const BYTES_A_THREAD = 50_000_000;
/** Each helper thread has its own heap, so more would cost memory. */
const MAX_HELPERS = 2;

/**
 * In the order of `files`. One that cannot be read is left out, with a notice.
 * `meanwhile` runs on this thread while helper threads start reading. Without helpers it is not called.
 */
export async function loadTranscripts(
  files: readonly TranscriptFile[],
  notice: Notice,
  meanwhile?: () => Promise<unknown>,
): Promise<Transcript[]> {
  const index = new AuditIndex();
  const texts = new Map(files.map((file) => [file.path, index.read(file)]));
  const unread = files.filter(({ path }) => texts.get(path) === undefined);
  if (unread.length > 0) {
    for (const result of await readAll(unread, meanwhile)) {
      if ("json" in result) texts.set(result.path, result.json);
      else notice(`${result.path} is left out: ${result.problem}`);
    }
    index.prune(files);
  }
  return [...texts.values()].flatMap((json) => (json === undefined ? [] : (JSON.parse(json) as Transcript)));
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
  const results: FileResult[] = [];
  const helpersDone = new Promise<void>((resolve, reject) => {
    for (const helper of helpers) {
      helper.on("error", reject);
      helper.on("message", (result: FileResult) => results.push(result) === files.length && resolve());
    }
  });
  try {
    if (helpers.length > 0) await meanwhile?.();
    const { readFromQueue } = await import("./shared-queue.ts");
    for await (const result of readFromQueue(queue)) results.push(result);
    if (results.length < files.length) await helpersDone;
    return results;
  } finally {
    for (const helper of helpers) void helper.terminate();
  }
}
