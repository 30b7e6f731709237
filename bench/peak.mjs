// Peak memory of one `lineage` command, without its children, as the kernel counts it.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { MAIN } from "./scratch.mjs";

/** In megabytes. */
export function peakOf({ home }, { node }, args) {
  const [probe, peakFile] = [join(home, "peak.mjs"), join(home, "peak")];
  writeFileSync(
    probe,
    `import { writeFileSync } from "node:fs";
process.on("exit", () => writeFileSync(${JSON.stringify(peakFile)}, String(process.resourceUsage().maxRSS)));`,
  );
  node(["--import", pathToFileURL(probe).href, MAIN, ...args]);
  return (Number(readFileSync(peakFile, "utf8")) * 1024) / 1e6;
}

/** A result for a peak that should stay under `target` megabytes. */
export function memory(title, peak, target) {
  return { text: `${title}: ${peak.toFixed(0)} MB (target ${target} MB)`, met: peak < target };
}
