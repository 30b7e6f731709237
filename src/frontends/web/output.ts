/** An output file as a person would read it. One line of an agent's stream can be many pages, and read as a few words. */
import { readFileSync } from "node:fs";
import { loadReadableOutput } from "../../agents/readable.ts";
import { printable } from "../../system/process/output.ts";

export const BATCH_BYTES = 500_000;

/** The whole batches of the file that was read last. A file only grows, so a page turn or a pulse parses just its tail. */
let kept = { path: "", upTo: 0, batches: [] as Buffer[] };

export async function outputIn(path: string): Promise<Buffer> {
  const readableOutput = await loadReadableOutput();
  const readable = (batch: Buffer): Buffer => Buffer.from(printable(readableOutput(batch.toString())));
  const raw = readFileSync(path);
  if (kept.path !== path || kept.upTo > raw.length) kept = { path, upTo: 0, batches: [] };
  const nextEnd = (): number => raw.indexOf("\n", kept.upTo + BATCH_BYTES) + 1;
  for (let end = nextEnd(); end > 0; end = nextEnd()) {
    kept.batches.push(readable(raw.subarray(kept.upTo, end)));
    kept.upTo = end;
  }
  return Buffer.concat([...kept.batches, readable(raw.subarray(kept.upTo))]);
}
