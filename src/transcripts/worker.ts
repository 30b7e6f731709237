/** A thread that helps with a large audit. */
import { parentPort, workerData } from "node:worker_threads";
import { type Queue, readShare } from "./share.ts";

for (const reading of readShare(workerData as Queue)) parentPort?.postMessage(reading, []);
