/** The first view: what needs a person, then progress, spend and every task. */
import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import type { RedBase } from "../../../../core/check.ts";
import { knownFailuresOffer } from "../../../../core/schedule/repair.ts";
import { count, sentence } from "../../../../core/text.ts";
import type { OverviewView } from "../../views/overview.ts";
import { formatTime, formatUsage } from "../parts/figures.ts";
import { Empty, Notice, Prose } from "../parts/layout.tsx";
import { archive, LiveContext } from "../source.ts";
import { Attention } from "./attention.tsx";
import { Progress } from "./progress.tsx";
import { TaskList } from "./task-list.tsx";

function headlineOf({ tasks, waits, redBase }: OverviewView): string {
  if (redBase) return "The last run stopped on a red base";
  const needingPerson = tasks.filter((task) => task.needsPerson).length;
  if (needingPerson > 0) return `${count(needingPerson, "task needs", "tasks need")} you`;
  if (waits.length > 0) return `${count(waits.length, "wait is", "waits are")} open`;
  if (tasks.length === 0) return "Nothing here yet";
  return tasks.every(({ state }) => state === "done") ? "Every task is done" : "Nothing needs you";
}

export function OverviewPage({ overview }: { overview: OverviewView }): VNode {
  const { tasks, totals, lastDay, untested, running, unheard, redBase } = overview;
  const { again } = useContext(LiveContext);
  const [last, spent] = [totals.at(-1), formatUsage(lastDay.usage)];
  const open = tasks.filter(({ state }) => state === "open").length;
  // Whether to suggest starting a run. Not before the first run, nor when a row or a notice already suggests one.
  const idle =
    last &&
    open > 0 &&
    !archive &&
    !running &&
    !redBase &&
    unheard === 0 &&
    !tasks.some((task) => task.needsPerson);
  return (
    <>
      <div class="heading">
        <h1>{headlineOf(overview)}</h1>
        {last && (
          <p>
            {lastDay.landed} landed {spent && `and ${spent} spent `}in the 24 hours to {formatTime(last.at)}
          </p>
        )}
      </div>
      {redBase && <RedBaseNotice red={redBase} />}
      {untested && <Notice tone="warning" text="No tests are run: lineage.yaml says `test: none`." />}
      {idle && (
        <Notice
          tone="plain"
          text={`${count(open, "task is", "tasks are")} open, and no run is going. \`${again}\` goes on.`}
        />
      )}
      <Attention overview={overview} />
      {tasks.length === 0 ? (
        <Empty
          title="There are no tasks."
          advice={
            '`lineage init` finds your backlog. Or give one task as text: `lineage run "Add a login page"`'
          }
        />
      ) : (
        <>
          <Progress overview={overview} />
          <TaskList tasks={tasks} />
        </>
      )}
    </>
  );
}

function RedBaseNotice({ red }: { red: RedBase }): VNode {
  const { commit, cause, output, advice, repairable, failingTests } = red;
  const { again } = useContext(LiveContext);
  const repair = repairable ? `, or have an agent fix it: \`${again} --repair\`` : ".";
  return (
    <section class="notice bad report" aria-label="Red base">
      <Prose text={`No task was started: on \`${commit.slice(0, 7)}\`, ${sentence(cause)}`} />
      {output && (
        <pre class="text" tabIndex={0}>
          {output}
        </pre>
      )}
      <Prose text={advice} />
      <Prose text={`Fix it and start \`${again}\` again${repair}`} />
      {Boolean(failingTests) && <Prose text={knownFailuresOffer(red)} />}
    </section>
  );
}
