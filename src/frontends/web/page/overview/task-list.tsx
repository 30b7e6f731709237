/** Every task, a page at a time. */
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { TaskState } from "../../../../core/status.ts";
import type { Spend } from "../../views/spend.ts";
import type { TaskRow } from "../../views/task-row.ts";
import { formatSpend, formatTime } from "../parts/figures.ts";
import { Legend, State, VisitStrip } from "../parts/glyphs.tsx";
import { Empty, Pager, Section } from "../parts/layout.tsx";
import { ProofSign } from "../parts/proof.tsx";
import { linkTo } from "../route.ts";
import { STATES } from "./progress.tsx";

const PAGE = 40;
/** A longer id was made from the title, and would only repeat it. */
const MAX_ID = 10;

/** Kept while a task is open, so that Back finds the list as it was. */
let savedFilter = { search: "", only: null as TaskState | null, newestFirst: false, page: 1 };

export function TaskList({ tasks, unlisted }: { tasks: readonly TaskRow[]; unlisted: Spend }): VNode {
  const [filter, setFilter] = useState(savedFilter);
  useEffect(() => void (savedFilter = filter), [filter]);
  const panel = useRef<HTMLDivElement>(null);
  const search = filter.search.trim().toLowerCase();
  const found = tasks.filter(
    ({ id, title, state }) =>
      (filter.only ?? state) === state && `${id} ${title}`.toLowerCase().includes(search),
  );
  if (filter.newestFirst) found.sort((a, b) => (b.at ?? "").localeCompare(a.at ?? ""));
  const pages = Math.max(1, Math.ceil(found.length / PAGE));
  const page = Math.min(filter.page, pages);
  const states = STATES.filter(
    (state) => state === filter.only || tasks.some((task) => task.state === state),
  );
  const go = (to: number): void => {
    setFilter({ ...filter, page: to });
    panel.current?.querySelector(".tools")?.scrollIntoView({ block: "nearest" });
  };
  const pager = <Pager page={page} pages={pages} go={go} />;
  return (
    <Section title="All tasks" aside={<Legend />}>
      <div class="panel" ref={panel}>
        <div class="tools">
          <input
            type="search"
            aria-label="Find a task"
            placeholder="Find a task"
            value={filter.search}
            onInput={(event) => setFilter({ ...filter, search: event.currentTarget.value, page: 1 })}
          />
          <div class="choices" role="group" aria-label="State">
            {[null, ...states].map((only) => (
              <button
                type="button"
                aria-pressed={only === filter.only}
                onClick={() => setFilter({ ...filter, only, page: 1 })}
              >
                {only ?? "all"}
              </button>
            ))}
          </div>
          <div class="choices" role="group" aria-label="Order">
            {[false, true].map((newestFirst) => (
              <button
                type="button"
                aria-pressed={newestFirst === filter.newestFirst}
                onClick={() => setFilter({ ...filter, newestFirst, page: 1 })}
              >
                {newestFirst ? "newest first" : "backlog order"}
              </button>
            ))}
          </div>
          {pager}
        </div>
        <ul class="rows">
          {found.slice((page - 1) * PAGE, page * PAGE).map((task) => (
            <Row key={task.id} task={task} />
          ))}
        </ul>
        {pages > 1 && <div class="tools footnote">{pager}</div>}
        {found.length === 0 && <Empty title="No task matches." advice="Try fewer words, or another state." />}
        {formatSpend(unlisted) && (
          <p class="footnote">
            The total also has {formatSpend(unlisted)} for tasks that have left the backlog.
          </p>
        )}
      </div>
    </Section>
  );
}

function Row({ task }: { task: TaskRow }): VNode {
  return (
    <li>
      <a class="task-row" href={linkTo("task", { id: task.id })} data-row>
        <State state={task.state} />
        <span class="title">
          <bdi>{task.title}</bdi>
          {task.id.length <= MAX_ID && <bdi class="faint id">{task.id}</bdi>}
        </span>
        <ProofSign proof={task.proof} />
        <VisitStrip marks={task.marks} />
        <span class="number">{formatSpend(task.usage)}</span>
        <code class="faint">{task.commit?.slice(0, 7)}</code>
        <time class="faint number">{task.at && formatTime(task.at)}</time>
      </a>
    </li>
  );
}
