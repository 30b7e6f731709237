/** How far the backlog has come, and what that cost. */
import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import type { TaskState } from "../../../../core/status.ts";
import { count, formatShare, formatTokens } from "../../../../core/text.ts";
import { totalTokens, type Usage } from "../../../../core/usage.ts";
import type { OverviewView, TaskRow, UsageShare, UsedMemory } from "../../views/overview.ts";
import { Curve } from "../parts/curve.tsx";
import { cachedShare, formatAmount, formatTime, formatUsage } from "../parts/figures.ts";
import { ModeName, Tag, toneOf, VisitStrip } from "../parts/glyphs.tsx";
import { Empty, Section, ShareBar, Table } from "../parts/layout.tsx";
import { linkTo } from "../route.ts";
import { LiveContext } from "../source.ts";

export const STATES: readonly TaskState[] = ["done", "running", "waiting", "parked", "open"];

export function Progress({ overview }: { overview: OverviewView }): VNode {
  const { tasks, totals } = overview;
  const { again } = useContext(LiveContext);
  const inState = (state: TaskState): TaskRow[] => tasks.filter((task) => task.state === state);
  const present = STATES.filter((state) => inState(state).length > 0);
  return (
    <Section title="Progress and spend">
      <div class="panel">
        <div class="thirds">
          <div>
            <p class="big">
              {inState("done").length} <small>of {count(tasks.length, "task")} done</small>
            </p>
            <div class="meter" aria-hidden="true">
              {present.map((state) => (
                <span class={toneOf(state)} style={{ flexGrow: inState(state).length }} />
              ))}
            </div>
            <p class="legend">
              {present.map((state) => (
                <Tag tone={toneOf(state)} text={`${inState(state).length} ${state}`} />
              ))}
            </p>
            {totals.at(-1)?.done ? (
              <Curve
                label="Tasks landed"
                points={totals.map(({ at, done }) => [at, done])}
                format={String}
                short
              />
            ) : (
              <Empty
                title="No task has landed here yet."
                advice={overview.running ? undefined : `\`${again}\` starts a run, and this page follows it.`}
              />
            )}
          </div>
          <Spend overview={overview} />
        </div>
        <ul class="rows">
          {inState("running").map((task) => (
            <li class="now" key={task.id}>
              <Tag tone="busy" text={task.marks.at(-1)?.step ?? "starting"} />
              <div>
                <a href={linkTo("task", { id: task.id })} data-row>
                  <bdi>{task.title}</bdi>
                </a>
                {task.asleep && (
                  <p class="faint">
                    Waiting until {formatTime(task.asleep.until)}: {task.asleep.why}
                  </p>
                )}
              </div>
              <VisitStrip marks={task.marks} />
            </li>
          ))}
        </ul>
      </div>
    </Section>
  );
}

function Spend({ overview }: { overview: OverviewView }): VNode {
  const { usage, totals, byMode, byStep } = overview;
  const [priced, tokens, cached] = [usage.usd !== null, totalTokens(usage), cachedShare(usage)];
  const known = priced || tokens > 0;
  const sizeOf = (share: UsageShare): number => (known ? amountOf(share.usage, priced) : share.visits);
  return (
    <>
      <div>
        {known ? (
          <>
            <p class="big">
              {formatUsage(usage)} <small>{priced ? "spent" : "unpriced"}</small>
            </p>
            <p class="faint">
              {priced
                ? `${formatTokens(tokens)} tokens`
                : "Set the model's price under prices in lineage.yaml"}
              {cached !== null && ` · ${formatShare(cached)} of input from the cache`}
            </p>
            <Curve
              label="Spend"
              points={totals.map((total) => [total.at, priced ? total.usd : total.tokens])}
              format={(level) => formatAmount(level, priced)}
            />
          </>
        ) : (
          <Empty
            title="No spend is recorded."
            advice="Claude Code and Codex tell theirs. A `command` agent can add `usage` to its report."
          />
        )}
      </div>
      <div>
        <Shares title="By memory" shares={byMode} sizeOf={sizeOf} modes />
        <Shares title="By step" shares={byStep} sizeOf={sizeOf} />
      </div>
    </>
  );
}

const amountOf = (usage: Usage, priced: boolean): number => (priced ? (usage.usd ?? 0) : totalTokens(usage));

interface SharesProps {
  title: string;
  shares: readonly UsageShare[];
  sizeOf: (share: UsageShare) => number;
  modes?: boolean;
}

function Shares({ title, shares, sizeOf, modes }: SharesProps): VNode | null {
  if (shares.length === 0) return null;
  const most = Math.max(...shares.map(sizeOf)) || 1;
  const costed = shares.some(({ usage }) => formatUsage(usage));
  const rows = shares
    .toSorted((a, b) => sizeOf(b) - sizeOf(a))
    .map((share) => [
      modes ? <ModeName mode={share.name as UsedMemory} /> : share.name,
      <ShareBar tint={modes ? share.name : "none"} share={sizeOf(share) / most} />,
      share.visits,
      ...(costed ? [formatUsage(share.usage)] : []),
    ]);
  return <Table head={[title, "", "Visits", ...(costed ? ["Cost"] : [])]} rows={rows} />;
}
