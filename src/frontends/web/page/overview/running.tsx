/** The tasks that a run has in hand, and the buttons that stop it. */
import type { VNode } from "preact";
import type { TaskRow } from "../../views/task-row.ts";
import { Decisions } from "../parts/decisions.tsx";
import { Tag } from "../parts/glyphs.tsx";
import { Section } from "../parts/layout.tsx";
import { Doing } from "../parts/reason.tsx";
import { StopButtons } from "../parts/stop.tsx";
import { linkTo } from "../route.ts";

export function Running({ tasks }: { tasks: readonly TaskRow[] }): VNode {
  const running = tasks.filter(({ state }) => state === "running");
  return (
    <Section title="Running" aside={<StopButtons />}>
      <div class="panel">
        <ul class="rows">
          {running.map((task) => (
            <li class="needy now" key={task.id}>
              <Tag tone="busy" text={task.marks.at(-1)?.step ?? "starting"} />
              <div>
                <a href={linkTo("task", { id: task.id })} data-row>
                  <bdi>{task.title}</bdi>
                </a>
                <p class="title">
                  <Doing task={task} />
                </p>
              </div>
              <Decisions task={task} />
            </li>
          ))}
          {running.length === 0 && <li class="between-tasks">The run has no task in hand just now.</li>}
        </ul>
      </div>
    </Section>
  );
}
