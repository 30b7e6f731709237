// A repository in which 10,000 tasks have landed: a run's memory, and `status` just after a change.
import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { grownProject } from "../instant.mjs";
import { memory, peakOf } from "../peak.mjs";
import { median, ratio, time } from "../timing.mjs";

const [LANDED, ROUNDS, LONG_RUN] = [10_000, 7, 12];
const [TARGET_MB, TARGET_STARTS] = [200, 15];

export function measure(scratch) {
  const project = grownProject(scratch, () => LANDED);
  const { root, run, node, lineage } = project;
  let tasks = LANDED;
  const status = () => assert.match(lineage(["status"]), new RegExp(`${tasks} of ${tasks} tasks done`));

  function land(count) {
    for (let left = count; left > 0; left--) appendFileSync(join(root, "TODO.md"), `- [ ] Item ${++tasks}\n`);
    run("git", ["commit", "-qam", "More tasks"]);
    let peak;
    const took = time(() => (peak = peakOf(scratch, project, ["run"])));
    return { peak, took };
  }

  function timeAfterCommit() {
    run("git", ["commit", "-q", "--allow-empty", "-m", "A person's commit"]);
    return time(status);
  }

  const first = land(2);
  const rounds = Array.from({ length: ROUNDS }, () => ({
    ...land(1),
    status: time(status),
    edited: timeAfterCommit(),
    bare: median([1, 2, 3].map(() => time(() => node(["-e", ""])))),
  }));
  const [short, after, edited, bare] = ["took", "status", "edited", "bare"].map((name) =>
    median(rounds.map((round) => round[name])),
  );
  const long = land(LONG_RUN);
  status();
  const perTask = (long.took - short) / (LONG_RUN - 1);
  return [
    memory(`Peak memory of a run after ${LANDED} landed tasks, with no cache yet`, first.peak, TARGET_MB),
    memory(`The same for a later run, of ${LONG_RUN} tasks`, long.peak, TARGET_MB),
    ratio("status after a run has landed a task, against a bare node start", after, bare, TARGET_STARTS),
    ratio("The same after a change that no run made", edited, bare, TARGET_STARTS),
    { text: `A run of one task: ${short.toFixed(0)} ms, and ${perTask.toFixed(0)} ms for each further task` },
  ];
}
