/** A thread that helps with a large audit. */
import { parentPort, workerData } from "node:worker_threads";
import { readShare, type SharedQueue } from "./shared-queue.ts";

for (const reading of readShare(workerData as SharedQueue)) parentPort?.postMessage(reading, []);
