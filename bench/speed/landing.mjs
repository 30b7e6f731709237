// How many lengths of a slow suite twelve independent tasks take with twelve jobs, from the command's start to its end.
import assert from "node:assert/strict";
import { instantProject, timeRun } from "../instant.mjs";

const TASKS = 12;
const SUITE_SECONDS = Number(process.env.SUITE_SECONDS ?? 30);

/** Item 2 passes its gate, and is red beside Item 1 until the landing's agent adds a file. */
const CLASH = "! { test -f src/item-1.txt && test -f src/item-2.txt && ! test -f src/adapter.txt; }";
const REPAIR = '[ "$LINEAGE_STEP" = land ] && echo adapter > src/adapter.txt';

export function measure(scratch) {
  const wait = `sleep ${SUITE_SECONDS}`;
  return [
    { what: "all green", test: wait, target: 4 },
    { what: "one red on landing, and repaired", test: `${wait}; ${CLASH}`, target: 7 },
  ].map(({ what, test, target }) => {
    const project = instantProject(scratch, TASKS, { test, before: REPAIR });
    const lengths = timeRun(project, TASKS, ["--jobs", String(TASKS)]) / 1000 / SUITE_SECONDS;
    assert.equal(project.run("git", ["ls-files", "src/adapter.txt"]) !== "", test !== wait);
    return {
      text: `${TASKS} tasks, ${TASKS} jobs, ${what}: ${lengths.toFixed(2)} lengths of a ${SUITE_SECONDS} s suite (target ${target})`,
      met: lengths <= target,
    };
  });
}
