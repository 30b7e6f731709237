/** An output file as a person would read it. One line of an agent's stream can be many pages, and read as a few words. */
import { readFileSync } from "node:fs";
import { readableOutput } from "../../agents/readable.ts";
import { printable } from "../../system/process/output.ts";

export const BATCH_BYTES = 500_000;

/** The whole batches of the file that was read last. A file only grows, so a page turn or a pulse parses just its tail. */
let kept = { path: "", upTo: 0, batches: [] as Buffer[] };

export function outputIn(path: string): Buffer {
  const raw = readFileSync(path);
  if (kept.path !== path || kept.upTo > raw.length) kept = { path, upTo: 0, batches: [] };
  const nextEnd = (): number => raw.indexOf("\n", kept.upTo + BATCH_BYTES) + 1;
  for (let end = nextEnd(); end > 0; end = nextEnd()) {
    kept.batches.push(readable(raw.subarray(kept.upTo, end)));
    kept.upTo = end;
  }
  return Buffer.concat([...kept.batches, readable(raw.subarray(kept.upTo))]);
}

function readable(raw: Buffer): Buffer {
  return Buffer.from(printable(readableOutput(raw.toString())));
}
