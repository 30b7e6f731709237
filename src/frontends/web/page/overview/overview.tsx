import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { count } from "../../../../core/text.ts";
import type { Overview } from "../../views/overview.ts";
import { cost, when } from "../parts/figures.ts";
import { Empty, Notice } from "../parts/layout.tsx";
import { archive, LiveContext } from "../source.ts";
import { Attention } from "./attention.tsx";
import { Progress } from "./progress.tsx";
import { RedBaseNotice } from "./red-base.tsx";
import { TaskList } from "./task-list.tsx";

function headlineOf({ tasks, waits, redBase }: Overview): string {
  if (redBase) return "The last run stopped on a red base";
  const needy = tasks.filter((task) => task.needsPerson).length;
  if (needy > 0) return `${count(needy, "task needs", "tasks need")} you`;
  if (waits.length > 0) return `${count(waits.length, "wait is", "waits are")} open`;
  if (tasks.length === 0) return "Nothing here yet";
  return tasks.every(({ state }) => state === "done") ? "Every task is done" : "Nothing needs you";
}

export function OverviewPage({ overview }: { overview: Overview }): VNode {
  const { tasks, totals, lastDay, untested, running, unheard, redBase } = overview;
  const { again } = useContext(LiveContext);
  const [last, spent] = [totals.at(-1), cost(lastDay.usage)];
  const open = tasks.filter(({ state }) => state === "open").length;
  // Before the first run, and where a row or a notice asks for one, it has been said already.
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
            {lastDay.landed} landed {spent && `and ${spent} spent `}in the 24 hours to {when(last.at)}
          </p>
        )}
      </div>
      {redBase && <RedBaseNotice {...redBase} />}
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
