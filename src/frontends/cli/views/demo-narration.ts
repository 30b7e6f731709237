/** What `lineage demo` tells a newcomer between the lines of its run. It describes the script in demo/features.mjs. */
import type { Progress } from "../../../runner/context.ts";

/** By task id, what to say before the task's first step. */
const NARRATION: Record<string, string> = {
  1: "An agent builds each task. Lineage then runs the tests itself (the gate), proves that a test shows the change, has a new session review it, and lands one commit.",
  2: "This time the agent takes a shortcut. It breaks an old test, deletes that test, and says that it is done. The remaining tests pass.",
  3: "This task needs a fact that only you have, so the agent asks. Lineage parks the task, which sets it aside, and goes on to the next.",
  4: "Here the agent says that it is done while a test fails.",
  5: "Here the agent does half of the task, and its tests pass. Only the reviewer can see what is missing.",
};

export function narrationOf(progress: Progress): string | undefined {
  return progress.type === "event" && progress.event.type === "task-started"
    ? NARRATION[progress.event.task]
    : undefined;
}
