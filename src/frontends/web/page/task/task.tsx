/** One task: its line, its sessions, and one visit in detail. */
import type { VNode } from "preact";
import { useContext, useEffect } from "preact/hooks";
import { formatShare } from "../../../../core/text.ts";
import { workingTime } from "../../views/lanes.ts";
import type { JourneyView, TaskView, VisitView } from "../../views/task.ts";
import { attentionTagOf, Reason } from "../overview/attention.tsx";
import { DecisionButtons } from "../parts/decisions.tsx";
import { Entries } from "../parts/entries.tsx";
import { cachedShare, formatDuration, formatTime, formatUsage } from "../parts/figures.ts";
import { Legend, ModeName, State, Tag } from "../parts/glyphs.tsx";
import { Empty, Figures, Loaded, Prose, Section } from "../parts/layout.tsx";
import { ProofView } from "../parts/proof.tsx";
import { linkTo, type PageRoute } from "../route.ts";
import { LiveContext, useAnswer } from "../source.ts";
import { Lanes } from "./lanes.tsx";
import { LineGraph } from "./line-graph.tsx";
import { LongText } from "./long-text.tsx";
import { VisitDetail } from "./visit.tsx";
import { memoryReasonOf, resultTag, visitName } from "./visit-labels.ts";

type Fields = PageRoute["fields"];

export function TaskPage({ fields }: { fields: Fields }): VNode {
  const asked = useAnswer("task", { id: fields.id ?? "" });
  return <Loaded asked={asked}>{(task) => <Task task={task} fields={fields} />}</Loaded>;
}

/** The visit to select at first: the latest, or for a done task the one that made its work. */
function firstShown({ state }: TaskView, visits: readonly VisitView[]): VisitView | undefined {
  const made = visits.findLast(({ isBuild, outrun }) => isBuild && !outrun);
  return (state === "done" ? made : undefined) ?? visits.at(-1);
}

function Task({ task, fields }: { task: TaskView; fields: Fields }): VNode {
  const journey = task.journeys.find(({ id }) => id === fields.journey) ?? task.journeys.at(-1);
  const visits = journey?.visits ?? [];
  const worked = visits.filter(({ turns }) => turns.length > 0);
  const visit = visits[Number(fields.visit) - 1] ?? firstShown(task, visits);
  const cached = cachedShare(task.usage);
  const live =
    useContext(LiveContext).running && task.state === "running" && journey === task.journeys.at(-1);
  const now = live ? Date.now() : (journey?.now ?? 0);
  return (
    <>
      <div class="task-head">
        <div>
          <p class="crumbs">
            <State state={task.state} /> <bdi>Task {task.id}</bdi>
          </p>
          <h1 class={task.title.length > 80 ? "long" : undefined}>
            <bdi>{task.title}</bdi>
          </h1>
          <Figures
            of={{
              [live ? "So far" : "Took"]: visits[0] && formatDuration(workingTime(visits, now)),
              Sessions: worked.length > 0 && String(new Set(worked.map(({ session }) => session)).size),
              Cost: formatUsage(task.usage),
              "From cache": cached !== null && formatShare(cached),
              Commit: task.commit?.slice(0, 7),
            }}
          />
        </div>
        <LineGraph graph={journey?.graph ?? task.graph} at={visits.at(-1)?.step} state={task.state} />
      </div>
      {task.reason && <TaskReason task={task} />}
      {(task.proof || task.claims.length > 0) && (
        <section class="panel proof report" aria-label="Proof">
          <ProofView proof={task.proof} claims={task.claims} />
        </section>
      )}
      {task.description && (
        <details class="description">
          <summary>The task in full</summary>
          <Prose text={task.description} />
        </details>
      )}
      {task.journeys.length > 1 && (
        <nav class="choices" aria-label="Journeys">
          {task.journeys.map(({ id, now: moved }) => (
            <a href={linkTo("task", { id: task.id, journey: id })} aria-current={id === journey?.id}>
              {formatTime(moved)}
            </a>
          ))}
        </nav>
      )}
      {journey && visit ? (
        <Journey {...{ task, journey, visit, fields, live, now }} />
      ) : (
        <NoSessions task={task} />
      )}
      {task.entries.length > 0 && (
        <Section title="In the work log">
          <div class="panel">
            <Entries entries={task.entries.toReversed()} />
          </div>
        </Section>
      )}
    </>
  );
}

function TaskReason({ task }: { task: TaskView }): VNode {
  return (
    <div class={`standing ${task.needsPerson ? attentionTagOf(task).tone : "idle"}`}>
      <div>
        <Reason task={task} />
        {task.branch && (
          <p class="faint">
            Its work is on the branch <code>{task.branch}</code>.
          </p>
        )}
      </div>
      <DecisionButtons task={task} />
    </div>
  );
}

function NoSessions({ task }: { task: TaskView }): VNode {
  const { again } = useContext(LiveContext);
  const advice =
    task.state !== "done" && !task.needsPerson
      ? `\`${again}\` takes it in its turn.`
      : "Sessions stay in the clone where they ran.";
  return (
    <Section title="Sessions">
      <div class="panel">
        <Empty title="No session has worked on this task here." advice={advice} />
        {task.commit && (
          <div class="detail-body">
            <LongText query={{ task: task.id, part: "diff" }} />
          </div>
        )}
      </div>
    </Section>
  );
}

interface JourneyProps {
  task: TaskView;
  journey: JourneyView;
  visit: VisitView;
  fields: Fields;
  /** Whether a run is working on the task. */
  live: boolean;
  now: number;
}

function Journey({ task, journey, visit, fields, live, now }: JourneyProps): VNode {
  const link = (to: VisitView): string => linkTo("task", { ...fields, visit: to.visit });
  useEffect(() => {
    if (fields.visit) document.querySelector(".tabs")?.scrollIntoView({ block: "nearest" });
  }, [fields.visit]);
  return (
    <>
      <Section title="Sessions" aside={<Legend />}>
        <Lanes visits={journey.visits} live={live} now={now} chosen={visit} link={link} />
      </Section>
      <Section title="Visits">
        <div class="panel visits">
          <ol class="rows">
            {journey.visits.map((each) => (
              <li key={each.visit}>
                <a class="visit-row" href={link(each)} aria-current={each === visit} data-row>
                  <span class="faint number">{each.visit}</span>
                  <strong>{visitName(each)}</strong>
                  {each.memory && <ModeName mode={each.memory.used} />}
                  <Tag {...resultTag(each, live)} />
                  {each.memory && (
                    <span class="why clamped">
                      <Prose text={memoryReasonOf(each)} />
                    </span>
                  )}
                </a>
              </li>
            ))}
          </ol>
          <VisitDetail
            key={`${journey.id} ${visit.visit}`}
            task={task.id}
            journey={journey.id}
            visit={visit}
            live={live}
            fields={fields}
          />
        </div>
      </Section>
    </>
  );
}
