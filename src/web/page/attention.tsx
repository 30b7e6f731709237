/** What needs a person: approvals, parked and held tasks, and open waits. */
import type { VNode } from "preact";
import type { StandingWait } from "../../core/log/standing.ts";
import type { Overview, TaskRow } from "../views/overview.ts";
import { Tag, toneOf } from "./glyphs.tsx";
import { Few, Prose } from "./layout.tsx";
import { linkTo } from "./route.ts";
import { Words } from "./words.tsx";

export function Attention({ overview }: { overview: Overview }): VNode {
  const needy = overview.tasks.filter((task) => task.needsPerson);
  const rows = (wanted: (task: TaskRow) => boolean): VNode[] =>
    needy.filter(wanted).map((task) => <Needy key={task.id} task={task} />);
  const groups = [
    rows(({ words }) => words.includes("reject")),
    rows(({ state }) => state === "parked"),
    rows(({ state, words }) => state === "waiting" && words.length === 0),
    overview.waits.map((wait) => <Wait key={wait.id} wait={wait} />),
  ];
  return (
    <section class="panel attention" aria-label="Needs you">
      {groups.map((items) => items.length > 0 && <Few items={items} first={3} />)}
    </section>
  );
}

function Needy({ task }: { task: TaskRow }): VNode {
  return (
    <li class="needy">
      <Tag tone={toneOf(task.state)} text={task.words.includes("reject") ? "approval" : task.state} />
      <div>
        <a href={linkTo("task", { id: task.id })} data-row>
          <bdi>{task.title}</bdi>
        </a>
        <p class="clamped">
          <Prose text={task.reason ?? "No reason was recorded."} />
        </p>
      </div>
      <Words task={task} />
    </li>
  );
}

export function waitAdvice({ id, check }: StandingWait): string {
  return check
    ? `A run closes it once the check \`${check}\` passes. \`lineage pickup\` runs that now.`
    : `It names no check. Once it has happened, close it: \`lineage handoff --resolves "${id}: evidence"\``;
}

function Wait({ wait }: { wait: StandingWait }): VNode {
  return (
    <li class="needy">
      <Tag tone="idle" text="open wait" />
      <div>
        <a href={linkTo("log")} data-row>
          <Prose text={wait.what} />
        </a>
        <p>
          <Prose text={waitAdvice(wait)} />
        </p>
      </div>
    </li>
  );
}
