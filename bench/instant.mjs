// Projects whose agent takes next to no time, so that what is timed is the harness.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { time } from "./timing.mjs";

export const titles = (count) => Array.from({ length: count }, (_, index) => `Item ${index + 1}`);

export const checklist = (count) =>
  titles(count)
    .map((title) => `- [ ] ${title}\n`)
    .join("");

/** A Lineage project on the default line: build, gate, review, land. The agent sleeps `nap` seconds a turn. */
export function instantProject({ home, repository }, tasks, { nap = 0, before = "" } = {}) {
  const agent = join(home, `agent-${nap}.sh`);
  writeFileSync(
    agent,
    `${before}
while read -r line; do :; done
${nap > 0 ? `sleep ${nap}` : ""}
[ "$LINEAGE_STEP" = build ] && echo "$LINEAGE_TASK" > "src/$LINEAGE_TASK.txt"
echo '{"outcome":"done","state":"Did it."}' > "$LINEAGE_REPORT"
`,
  );
  const agents = { instant: { type: "command", command: ["bash", agent], sessions: true } };
  return repository({
    "lineage.yaml": JSON.stringify({ backlog: "TODO.md", test: "true", agent: "instant", agents }),
    "TODO.md": checklist(tasks),
    "src/app.txt": "app\n",
  });
}

/** The milliseconds of a run that lands every task. */
export function timeRun({ lineage, run }, tasks, flags = []) {
  const took = time(() => lineage(["run", ...flags]));
  assert.equal(run("git", ["rev-list", "--count", "--grep=^Lineage-Task: ", "HEAD"]).trim(), String(tasks));
  return took;
}
