/** The first view: what needs a person, then what is running, progress, spend and every task. */
import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { count } from "../../../../core/text.ts";
import { headlineOf } from "../../views/headline.ts";
import type { OverviewView } from "../../views/overview.ts";
import { formatSpend, formatTime } from "../parts/figures.ts";
import { Empty, Notice } from "../parts/layout.tsx";
import { archive, LiveContext } from "../source.ts";
import { Attention, DecidedTasks } from "./attention.tsx";
import { Progress } from "./progress.tsx";
import { Running } from "./running.tsx";
import { TaskList } from "./task-list.tsx";

export function OverviewPage({ overview }: { overview: OverviewView }): VNode {
  const { tasks, totals, lastDay, untested, running, redBase } = overview;
  const { again } = useContext(LiveContext);
  const [last, spent] = [totals.at(-1), formatSpend(lastDay.usage)];
  const open = tasks.filter(({ state }) => state === "open").length;
  // Whether to suggest starting a run. Not before the first run, nor when a row already suggests one.
  const idle =
    last &&
    open > 0 &&
    !archive &&
    !running &&
    !redBase &&
    !tasks.some((task) => task.needsPerson || task.decided);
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
      {untested && <Notice tone="warning" text="No tests are run: lineage.yaml says `test: none`." />}
      {idle && (
        <Notice
          tone="plain"
          text={`${count(open, "task is", "tasks are")} open, and no run is going. \`${again}\` goes on.`}
        />
      )}
      <Attention overview={overview} />
      <DecidedTasks tasks={tasks} />
      {running && <Running tasks={tasks} />}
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
          <TaskList tasks={tasks} unlisted={overview.unlisted} />
        </>
      )}
    </>
  );
}
