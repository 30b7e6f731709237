// Runs each benchmark in bench/speed/, or those named, and prints its ratio as measured.
// A benchmark either prepares two things to time, which take turns so that a busy machine slows both
// alike, or measures for itself and returns one `{ text, met }` or several.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { basename } from "node:path";
import { withScratch } from "./scratch.mjs";
import { inTurns, ratio } from "./timing.mjs";

const folder = new URL("speed/", import.meta.url);
const known = readdirSync(folder).map((file) => basename(file, ".mjs"));
const names = process.argv.length > 2 ? process.argv.slice(2) : known;
if (names.some((name) => !known.includes(name))) {
  console.error(`The benchmarks are: ${known.join(", ")}.`);
  process.exit(2);
}

function compare({ title, target, rounds, prepare }, scratch) {
  const { subject, baseline } = prepare(scratch);
  const [measured, base] = inTurns([subject, baseline], rounds);
  return ratio(title, measured, base, target);
}

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const name of names) {
  const benchmark = await import(new URL(`${name}.mjs`, folder));
  const results = await withScratch(benchmark.measure ?? ((scratch) => compare(benchmark, scratch)));
  for (const { text, met } of [results].flat()) {
    console.log(met === undefined ? text : `${text}: ${met ? "met" : "missed"}`);
    if (met === false) process.exitCode = 1;
  }
}
