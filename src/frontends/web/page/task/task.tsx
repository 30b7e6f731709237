/** One task: its line, its sessions, and one visit in detail. */
import type { VNode } from "preact";
import { useContext, useEffect } from "preact/hooks";
import { formatShare } from "../../../../core/text.ts";
import { workingTime } from "../../views/lanes.ts";
import type { JourneyView, TaskView, VisitView } from "../../views/task.ts";
import { Entries } from "../parts/entries.tsx";
import { cachedShare, formatDuration, formatSpend, formatTime } from "../parts/figures.ts";
import { Legend, ModeName, State, Tag } from "../parts/glyphs.tsx";
import { Empty, Figures, Loaded, Prose, Section } from "../parts/layout.tsx";
import { ProofView } from "../parts/proof.tsx";
import { linkTo, type PageRoute } from "../route.ts";
import { LiveContext, useAnswer } from "../source.ts";
import { Answers } from "./answers.tsx";
import { ApprovalPanel } from "./approval.tsx";
import { Diff } from "./diff.tsx";
import { Lanes } from "./lanes.tsx";
import { LineGraph } from "./line-graph.tsx";
import { Standing } from "./standing.tsx";
import { VisitDetail } from "./visit.tsx";
import { memoryReasonOf, resultTag, visitName } from "./visit-labels.ts";

type Fields = PageRoute["fields"];

export function TaskPage({ fields }: { fields: Fields }): VNode {
  const asked = useAnswer("task", { id: fields.id ?? "" }, { growing: true });
  return <Loaded asked={asked}>{(task) => <Task task={task} fields={fields} />}</Loaded>;
}

/** The visit to select at first: the latest, or for a done task the one that made its work. */
function firstShown({ state, approval }: TaskView, visits: readonly VisitView[]): VisitView | undefined {
  // The approval's own panel already shows the last.
  if (approval && visits.at(-1)?.to === null) return visits.at(-2) ?? visits.at(-1);
  const made = visits.findLast(({ isBuild, outrun }) => isBuild && !outrun);
  return (state === "done" ? made : undefined) ?? visits.at(-1);
}

function Task({ task, fields }: { task: TaskView; fields: Fields }): VNode {
  const journey = task.journeys.find(({ id }) => id === fields.journey) ?? task.journeys.at(-1);
  const visits = journey?.visits ?? [];
  const worked = visits.filter(({ turns }) => turns.length > 0);
  const visit = visits[Number(fields.visit) - 1] ?? firstShown(task, visits);
  const isNewest = journey === task.journeys.at(-1);
  // The task's own proof and commit may come from another clone, so they stand for the newest journey's.
  const { proof, claims, commit } = journey && !isNewest ? journey : task;
  const usage = journey?.usage ?? task.usage;
  const cached = cachedShare(usage);
  const { running, at } = useContext(LiveContext);
  const live = running && task.state === "running" && isNewest;
  const now = live ? at : (journey?.now ?? 0);
  return (
    <>
      <div class="task-head">
        <div>
          <p class="crumbs">
            <State state={task.state} /> <bdi title={task.id}>Task {task.shortId}</bdi>
          </p>
          <h1 class={task.title.length > 80 ? "long" : undefined}>
            <bdi>{task.title}</bdi>
          </h1>
          <Figures
            of={{
              [live ? "So far" : "Took"]: visits[0] && formatDuration(workingTime(visits, now)),
              Sessions: worked.length > 0 && String(new Set(worked.map(({ session }) => session)).size),
              Cost: formatSpend(usage),
              [`All ${task.journeys.length} times`]: task.journeys.length > 1 && formatSpend(task.usage),
              "From cache": cached !== null && formatShare(cached),
              Commit: (commit ?? journey?.commit)?.slice(0, 7),
              "By hand": journey?.people.map((person) => person.replace(/ <.*/, "")).join(", "),
            }}
          />
        </div>
        <LineGraph graph={journey?.graph ?? task.graph} at={visits.at(-1)?.step} state={task.state} />
      </div>
      <Standing task={task} />
      <ApprovalPanel task={task} />
      {!(task.approval && isNewest) && (proof || claims.length > 0) && (
        <section class="panel proof report" aria-label="Proof">
          <ProofView proof={proof} claims={claims} />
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
      {journey && <Answers answers={journey.answers} />}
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
            <Diff query={{ task: task.id, part: "diff" }} />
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
