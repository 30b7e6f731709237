/** Where a task stands now, with what a person can do about it. An approval has a panel of its own. */
import type { VNode } from "preact";
import type { TaskView } from "../../views/task.ts";
import { Decisions } from "../parts/decisions.tsx";
import { type Tone, toneOf } from "../parts/glyphs.tsx";
import { DecidedText, Doing, Reason } from "../parts/reason.tsx";

function toneOfStanding({ state, stopped, needsPerson, question }: TaskView): Tone {
  if (stopped || question) return "paused";
  return needsPerson || state === "running" ? toneOf(state) : "idle";
}

export function Standing({ task }: { task: TaskView }): VNode | null {
  const { state, reason, decided, branch } = task;
  if (task.approval || !(reason || decided || task.stopped || state === "running")) return null;
  return (
    <div class={`standing ${toneOfStanding(task)}`}>
      <div>
        {decided && (
          <p>
            <strong>You {decided.type} it.</strong> <DecidedText decided={decided} />
          </p>
        )}
        {state === "running" ? (
          <Doing task={task} />
        ) : (
          !(decided && state === "open") && <Reason task={task} />
        )}
        {branch && (
          <p class="faint">
            Its work is on the branch <code>{branch}</code>.
          </p>
        )}
      </div>
      <Decisions task={task} />
    </div>
  );
}
