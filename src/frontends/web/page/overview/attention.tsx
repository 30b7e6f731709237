/** What needs a person: the items of `needs_you`, stopped tasks and open waits. Then what they have decided. */
import type { ComponentChildren, VNode } from "preact";
import type { RedBase } from "../../../../core/check.ts";
import type { StandingWait } from "../../../../core/log/standing.ts";
import type { Need, NeedKind } from "../../../../core/needs-you.ts";
import type { OverviewView } from "../../views/overview.ts";
import type { TaskRow } from "../../views/task-row.ts";
import { ActionButton, usePoster } from "../parts/action.tsx";
import { Decisions } from "../parts/decisions.tsx";
import { Tag, type Tone } from "../parts/glyphs.tsx";
import { CollapsedList, Prose, Section } from "../parts/layout.tsx";
import { DecidedText, Reason } from "../parts/reason.tsx";
import { linkTo } from "../route.ts";
import { archive } from "../source.ts";
import { RedBaseView } from "./red-base.tsx";

const TAGS: Record<NeedKind, { tone: Tone; text: string }> = {
  run: { tone: "warning", text: "last run" },
  question: { tone: "paused", text: "question" },
  approval: { tone: "paused", text: "approval" },
  parked: { tone: "bad", text: "parked" },
  waiting: { tone: "paused", text: "waiting" },
  unheard: { tone: "warning", text: "too late" },
  unchecked: { tone: "warning", text: "to check" },
  refused: { tone: "warning", text: "refused" },
  tests: { tone: "warning", text: "tests" },
  unproved: { tone: "warning", text: "unproved" },
};

/** The kinds that hold a task up. Each has a group of its own, so that many of one hide none of another. */
const HOLDING: readonly NeedKind[] = ["question", "approval", "parked", "waiting"];

export function Attention({ overview: { needs, tasks, waits, redBase } }: { overview: OverviewView }): VNode {
  const rows = new Map<string | null, TaskRow>(tasks.map((task) => [task.id, task]));
  const ofKind = (wanted: NeedKind): Need[] => needs.filter(({ kind }) => kind === wanted);
  const notes = needs.filter(({ kind }) => kind !== "run" && !HOLDING.includes(kind));
  const heldUp = ({ id, kind, task: name }: Need): VNode | [] => {
    const task = rows.get(name);
    const tag = { ...TAGS[kind], ...(task?.taken && { text: "taken" }) };
    return task ? <TaskItem key={task.id} task={task} {...tag} need={id} /> : [];
  };
  const groups = [
    ofKind("run").map((need) => <Note key={need.id} need={need} redBase={redBase} />),
    ...HOLDING.map((kind) => ofKind(kind).flatMap(heldUp)),
    tasks
      .filter(({ stopped }) => stopped)
      .map((task) => <TaskItem key={task.id} task={task} tone="paused" text="stopped" />),
    waits.map((wait) => <Wait key={wait.id} wait={wait} />),
    notes.map((need) => <Note key={need.id} need={need} title={rows.get(need.task)?.title} />),
  ];
  return (
    <section class="panel attention" aria-label="Needs you">
      {groups.map((items) => items.length > 0 && <CollapsedList items={items} first={3} />)}
      {notes.length > 1 && !archive && (
        <div class="tools footnote">
          <Dismiss needs={notes} label={`Dismiss all ${notes.length} notes on landed work`} />
        </div>
      )}
    </section>
  );
}

/** A task stays here from a person's decision until a run works on it. */
export function DecidedTasks({ tasks }: { tasks: readonly TaskRow[] }): VNode | null {
  const items = tasks.flatMap((task) =>
    task.decided ? (
      <TaskItem key={task.id} task={task} tone="idle" text={task.decided.type}>
        <DecidedText decided={task.decided} />
      </TaskItem>
    ) : (
      []
    ),
  );
  return items.length === 0 ? null : (
    <Section title="Waiting for a run">
      <div class="panel attention">
        <CollapsedList items={items} first={5} />
      </div>
    </Section>
  );
}

interface TaskItemProps {
  task: TaskRow;
  tone: Tone;
  text: string;
  /** The id of the item that Dismiss takes away. */
  need?: string;
  /** In place of the task's reason. */
  children?: ComponentChildren;
}

function TaskItem({ task, tone, text, need, children }: TaskItemProps): VNode {
  const commit = task.approval?.commit;
  return (
    <li class="needy">
      <Tag tone={tone} text={text} />
      <div>
        <a href={linkTo("task", { id: task.id })} data-row>
          <bdi>{task.title}</bdi>
        </a>
        <p class={task.question || task.taken || children ? undefined : "clamped"}>
          {children ?? <Reason task={task} />} {commit && <code>{commit.slice(0, 7)}</code>}
        </p>
      </div>
      <Decisions task={task} dismisses={need} />
    </li>
  );
}

function Dismiss({ needs, label }: { needs: readonly Need[]; label: string }): VNode {
  const { send, refusal } = usePoster();
  const ids = needs.map(({ id }) => id);
  return (
    <>
      <div class="words">
        <ActionButton look="quiet" act={() => send("dismiss", { ids }, () => "Dismissed.")}>
          {label}
        </ActionButton>
      </div>
      {refusal}
    </>
  );
}

/** An item on which there is nothing to decide. */
function Note({ need, title, redBase }: { need: Need; title?: string; redBase?: RedBase | null }): VNode {
  const { tone, text } = TAGS[need.kind];
  return (
    <li class="needy">
      <Tag tone={redBase ? "bad" : tone} text={text} />
      {need.task === null ? (
        <div>{redBase ? <RedBaseView red={redBase} /> : <Prose text={need.text} />}</div>
      ) : (
        <div>
          <a href={linkTo("task", { id: need.task })} data-row>
            <bdi>{title ?? need.task}</bdi>
          </a>
          <p>
            <Prose text={need.text} />
          </p>
        </div>
      )}
      <Dismiss needs={[need]} label="Dismiss" />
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
