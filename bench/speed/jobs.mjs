// How much faster a run is with eight jobs than with one.
import { instantProject, timeRun } from "../instant.mjs";

const TASKS = 32;
const TARGET = 5;

export function measure(scratch) {
  const [one, eight] = ["1", "8"].map((jobs) =>
    timeRun(instantProject(scratch, TASKS, { sleepSeconds: 2 }), TASKS, ["--jobs", jobs]),
  );
  const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
  return {
    text: `${TASKS} tasks at 2 s a turn, --jobs 8 against --jobs 1: ${seconds(eight)} against ${seconds(one)}, ${(one / eight).toFixed(2)}× as fast (target ${TARGET}×)`,
    met: one / eight >= TARGET,
  };
}
