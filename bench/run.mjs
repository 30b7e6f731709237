// Runs each benchmark in bench/speed/, or those named, and prints its ratio as measured.
// A benchmark gives two things to time. They take turns, so that a busy machine slows both alike.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { basename } from "node:path";
import { withScratch } from "./scratch.mjs";

const folder = new URL("speed/", import.meta.url);
const known = readdirSync(folder).map((file) => basename(file, ".mjs"));
const names = process.argv.length > 2 ? process.argv.slice(2) : known;
if (names.some((name) => !known.includes(name))) {
  console.error(`The benchmarks are: ${known.join(", ")}.`);
  process.exit(2);
}

function time(work) {
  const began = performance.now();
  work();
  return performance.now() - began;
}

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const name of names) {
  const { title, target, rounds, prepare } = await import(new URL(`${name}.mjs`, folder));
  withScratch((scratch) => {
    const { subject, baseline } = prepare(scratch);
    // The first round only warms the file cache.
    const pairs = Array.from({ length: rounds + 1 }, () => [time(subject), time(baseline)]).slice(1);
    const [measured, base] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
    const ratio = measured / base;
    console.log(
      `${title}: ${measured.toFixed(0)} ms against ${base.toFixed(0)} ms, ${ratio.toFixed(2)}× (target ${target}×: ${ratio <= target ? "met" : "missed"}; medians of ${rounds})`,
    );
    if (ratio > target) process.exitCode = 1;
  });
}
