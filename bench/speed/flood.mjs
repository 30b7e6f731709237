// Peak memory of the run itself, as the kernel counts it, while a program prints 600 MB on one line.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { instantProject } from "../instant.mjs";
import { MAIN } from "../scratch.mjs";

const TARGET_MB = 130;
const FLOOD = "head -c 600000000 /dev/zero | tr '\\0' x";

export function measure(scratch) {
  const [probe, peakFile] = [join(scratch.home, "peak.mjs"), join(scratch.home, "peak")];
  writeFileSync(
    probe,
    `import { writeFileSync } from "node:fs";
process.on("exit", () => writeFileSync(${JSON.stringify(peakFile)}, String(process.resourceUsage().maxRSS)));`,
  );

  function peakOf({ before, test = "true" }) {
    const { root, node, run } = instantProject(scratch, 1, { before });
    const config = join(root, "lineage.yaml");
    writeFileSync(config, JSON.stringify({ ...JSON.parse(readFileSync(config, "utf8")), test }));
    node(["--import", pathToFileURL(probe).href, MAIN, "run"]);
    assert.match(run("git", ["log", "-1"]), /Lineage-Task: /);
    return (Number(readFileSync(peakFile, "utf8")) * 1024) / 1e6;
  }

  const quiet = peakOf({});
  return [
    ["an agent", { before: `[ "$LINEAGE_STEP" = build ] && ${FLOOD}` }],
    ["the test command", { test: `[ ! -f src/item-1.txt ] || ${FLOOD}` }],
  ].map(([who, project]) => {
    const peak = peakOf(project);
    return {
      text: `Peak memory while ${who} prints 600 MB on one line: ${peak.toFixed(0)} MB, and ${quiet.toFixed(0)} MB with no output (target ${TARGET_MB} MB)`,
      met: peak < TARGET_MB,
    };
  });
}
