/** A thread that helps with a large audit. */
import { parentPort, workerData } from "node:worker_threads";
import { readFromQueue, type SharedQueue } from "./shared-queue.ts";

async function help(): Promise<void> {
  for await (const result of readFromQueue(workerData as SharedQueue)) parentPort?.postMessage(result, []);
}

// The bundle is CommonJS, which has no top-level await. A rejection reaches the parent as an "error" event.
void help();
