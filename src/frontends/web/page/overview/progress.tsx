/** How far the backlog has come, and what that cost. */
import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import type { TaskState } from "../../../../core/status.ts";
import { count, formatShare, formatTokens } from "../../../../core/text.ts";
import { totalTokens } from "../../../../core/usage.ts";
import type { OverviewView, UsageShare } from "../../views/overview.ts";
import type { TaskRow, UsedMemory } from "../../views/task-row.ts";
import { Curve } from "../parts/curve.tsx";
import { cachedShare, formatAmount, formatSpend } from "../parts/figures.ts";
import { ModeName, Tag, toneOf } from "../parts/glyphs.tsx";
import { Empty, Section, ShareBar, Table } from "../parts/layout.tsx";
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
      </div>
    </Section>
  );
}

function Spend({ overview }: { overview: OverviewView }): VNode {
  const { usage, totals, byMode, byStep } = overview;
  const [priced, tokens, cached] = [usage.pricedUsd !== null, totalTokens(usage), cachedShare(usage)];
  const known = priced || tokens > 0;
  const sizeOf = ({ usage: own, visits }: UsageShare): number =>
    priced ? (own.pricedUsd ?? 0) : known ? totalTokens(own) : visits;
  return (
    <>
      <div>
        {known ? (
          <>
            <p class="big">
              {formatSpend(usage)} <small>{priced ? "spent" : "unpriced"}</small>
            </p>
            <p class="faint">
              {priced
                ? `${formatTokens(tokens)} tokens`
                : "Set the model's price under prices in lineage.yaml"}
              {cached !== null && ` · ${formatShare(cached)} of input from the cache`}
            </p>
            {priced && usage.unpricedTokens > 0 && (
              <p class="faint">
                {formatTokens(usage.unpricedTokens)} of those tokens have no price, and are not in the
                dollars.
              </p>
            )}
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

interface SharesProps {
  title: string;
  shares: readonly UsageShare[];
  sizeOf: (share: UsageShare) => number;
  modes?: boolean;
}

function Shares({ title, shares, sizeOf, modes }: SharesProps): VNode | null {
  if (shares.length === 0) return null;
  const most = Math.max(...shares.map(sizeOf)) || 1;
  const costed = shares.some(({ usage }) => formatSpend(usage));
  const rows = shares
    .toSorted((a, b) => sizeOf(b) - sizeOf(a))
    .map((share) => [
      modes ? <ModeName mode={share.name as UsedMemory} /> : share.name,
      <ShareBar tint={modes ? share.name : "none"} share={sizeOf(share) / most} />,
      share.visits,
      ...(costed ? [formatSpend(share.usage)] : []),
    ]);
  return <Table head={[title, "", "Visits", ...(costed ? ["Cost"] : [])]} rows={rows} />;
}
