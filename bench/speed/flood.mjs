// Peak memory of the run itself, as the kernel counts it, while a program prints 600 MB on one line.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { instantProject } from "../instant.mjs";
import { peakOf } from "../peak.mjs";

const TARGET_MB = 130;
const FLOOD = "head -c 600000000 /dev/zero | tr '\\0' x";

export function measure(scratch) {
  function peakWith({ before, test = "true" }) {
    const project = instantProject(scratch, 1, { before });
    const config = join(project.root, "lineage.yaml");
    writeFileSync(config, JSON.stringify({ ...JSON.parse(readFileSync(config, "utf8")), test }));
    const peak = peakOf(scratch, project, ["run"]);
    assert.match(project.run("git", ["log", "-1"]), /Lineage-Task: /);
    return peak;
  }

  const quiet = peakWith({});
  return [
    ["an agent", { before: `[ "$LINEAGE_STEP" = build ] && ${FLOOD}` }],
    ["the test command", { test: `[ ! -f src/item-1.txt ] || ${FLOOD}` }],
  ].map(([who, project]) => {
    const peak = peakWith(project);
    return {
      text: `Peak memory while ${who} prints 600 MB on one line: ${peak.toFixed(0)} MB, and ${quiet.toFixed(0)} MB with no output (target ${TARGET_MB} MB)`,
      met: peak < TARGET_MB,
    };
  });
}
