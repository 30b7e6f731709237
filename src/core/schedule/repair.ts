/** Decides when a base whose tests fail gets a repair task, and says what else a person can do about it. */
import type { RedBase } from "../check.ts";
import type { Journey } from "../journey/state.ts";
import type { TaskStatus } from "../status.ts";
import type { Task } from "../task.ts";
import { count } from "../text.ts";

/**
 * The repair task to work, if any. A new one starts only if the user `asked` for it, but one that has begun
 * goes on without being asked for again. One that has parked waits for a person, like any other task.
 */
export function repairToWork(
  red: RedBase,
  journeys: readonly Journey[],
  { asked }: { asked: boolean },
): Pick<TaskStatus, "task" | "journey"> | undefined {
  const journey = journeys.findLast(({ task, phase }) => task.source === "repair" && phase === "moving");
  if (!red.repairable || !(asked || journey)) return undefined;
  const task = journey?.task ?? repairTask(red);
  return journeys.findLast((each) => each.task.id === task.id)?.phase === "parked"
    ? undefined
    : { task, journey };
}

/** What a person can do next, one way a line. `again` is the command that starts a run. */
export function redBaseSteps(red: RedBase, again: string): string {
  const fix = red.repairable
    ? `Fix it and run again, or have an agent fix it first: ${again} --repair`
    : "Fix it and run again.";
  return [fix, knownFailuresOffer(red)].filter(Boolean).join("\n");
}

/** Empty unless the setting would let a run go on. */
export function knownFailuresOffer({ failingTests }: RedBase): string {
  if (!failingTests) return "";
  return `To go on with ${count(failingTests, "test")} failing, set \`known_failures: true\` in lineage.yaml. Any other failure still counts.`;
}

function repairTask({ commit, cause, output }: RedBase): Task {
  return {
    id: `repair-${commit.slice(0, 7)}`,
    title: "Make the tests pass",
    description: `The base branch is red: ${cause}. Find the cause and fix it. Do not weaken, skip or delete a test to get there.\n\n${output}`,
    source: "repair",
  };
}
