/** What needs a person: approvals, parked, held and stopped tasks, and open waits. */
import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import type { StandingWait } from "../../../../core/log/standing.ts";
import type { OverviewView, TaskRow } from "../../views/overview.ts";
import { DecisionButtons } from "../parts/decisions.tsx";
import { formatTime } from "../parts/figures.ts";
import { Tag, type Tone, toneOf } from "../parts/glyphs.tsx";
import { CollapsedList, Prose } from "../parts/layout.tsx";
import { linkTo } from "../route.ts";
import { LiveContext } from "../source.ts";

export function Attention({ overview }: { overview: OverviewView }): VNode {
  const needingPerson = overview.tasks.filter((task) => task.needsPerson);
  const rows = (wanted: (task: TaskRow) => boolean): VNode[] =>
    needingPerson.filter(wanted).map((task) => <AttentionRow key={task.id} task={task} />);
  const groups = [
    rows(({ words }) => words.includes("reject")),
    rows(({ state }) => state === "parked"),
    rows(({ state, words }) => state !== "parked" && words.length === 0),
    overview.waits.map((wait) => <Wait key={wait.id} wait={wait} />),
  ];
  return (
    <section class="panel attention" aria-label="Needs you">
      {groups.map((items) => items.length > 0 && <CollapsedList items={items} first={3} />)}
    </section>
  );
}

export function attentionTagOf({ state, words }: TaskRow): { tone: Tone; text: string } {
  if (state === "open") return { tone: "paused", text: "stopped" };
  return { tone: toneOf(state), text: words.includes("reject") ? "approval" : state };
}

/** Why a task is stopped or waiting. The end of a usage limit is shown in the reader's time zone. */
export function Reason({ task: { state, reason, asleep, needsPerson } }: { task: TaskRow }): VNode {
  const { again } = useContext(LiveContext);
  const text =
    (asleep ? reason?.replace(asleep.until, formatTime(asleep.until)) : reason) ?? "No reason was recorded.";
  const stopped = state === "open" && needsPerson;
  return <Prose text={stopped ? `The run ended part-way. ${text} To go on: \`${again}\`` : text} />;
}

function AttentionRow({ task }: { task: TaskRow }): VNode {
  return (
    <li class="needy">
      <Tag {...attentionTagOf(task)} />
      <div>
        <a href={linkTo("task", { id: task.id })} data-row>
          <bdi>{task.title}</bdi>
        </a>
        <p class="clamped">
          <Reason task={task} />
        </p>
      </div>
      <DecisionButtons task={task} />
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
