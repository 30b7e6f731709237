// Whether the time for a task grows with the length of the run.
import { instantProject, timeRun } from "../instant.mjs";
import { median, ratio } from "../timing.mjs";

export function measure(scratch) {
  const perTask = (tasks) => timeRun(instantProject(scratch, tasks), tasks) / tasks;
  const [before, long, ...after] = [20, 200, 20, 20].map(perTask);
  return ratio("Time a task in a run of 200, against a run of 20", long, median([before, ...after]), 1.3);
}
