/** How far the backlog has come, and what that cost. */
import type { VNode } from "preact";
import type { TaskState } from "../../core/status.ts";
import { count, formatShare, formatTokens, formatUsd } from "../../core/text.ts";
import { totalTokens, type Usage } from "../../core/usage.ts";
import type { Mode, Overview, Share, TaskRow } from "../views/overview.ts";
import { cachedShare, cost, roundedUp, tick } from "./figures.ts";
import { ModeName, Tag, Thread, toneOf } from "./glyphs.tsx";
import { Empty, Section } from "./layout.tsx";
import { linkTo } from "./route.ts";
import { useWidth } from "./width.ts";

export const STATES: readonly TaskState[] = ["done", "running", "waiting", "parked", "open"];

export function Progress({ overview }: { overview: Overview }): VNode {
  const { tasks, totals } = overview;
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
            {totals.length > 0 ? (
              <Curve
                label="Tasks landed"
                points={totals.map(({ at, done }) => [at, done])}
                format={String}
                short
              />
            ) : (
              <Empty
                title="No run has worked here."
                advice="`lineage run` starts one, and this page follows it."
              />
            )}
          </div>
          <Spend overview={overview} />
        </div>
        <ul class="rows">
          {inState("running").map((task) => (
            <li class="now" key={task.id}>
              <Tag tone="busy" text={task.marks.at(-1)?.step ?? "starting"} />
              <a href={linkTo("task", { id: task.id })} data-row>
                <bdi>{task.title}</bdi>
              </a>
              <Thread marks={task.marks} />
            </li>
          ))}
        </ul>
      </div>
    </Section>
  );
}

function Spend({ overview }: { overview: Overview }): VNode {
  const { usage, totals, byMode, byStep } = overview;
  const [priced, tokens, cached] = [usage.usd !== null, totalTokens(usage), cachedShare(usage)];
  const known = priced || tokens > 0;
  const sizeOf = (share: Share): number => (known ? amountOf(share.usage, priced) : share.visits);
  return (
    <>
      <div>
        <p class="big">
          {known ? cost(usage) : "–"}{" "}
          <small>{priced ? "spent" : known ? "unpriced" : "no spend recorded"}</small>
        </p>
        {known ? (
          <>
            <p class="faint">
              {priced
                ? `${formatTokens(tokens)} tokens`
                : "Set the model's price under prices in lineage.yaml"}
              {cached !== null && ` · ${formatShare(cached)} of input from the cache`}
            </p>
            <Curve
              label="Spend"
              points={totals.map((total) => [total.at, priced ? total.usd : total.tokens])}
              format={priced ? (usd) => formatUsd(usd).replace(/\.00$/, "") : formatTokens}
            />
          </>
        ) : (
          <Empty
            title="No agent has told its usage."
            advice="Claude Code and Codex do so by themselves. A `command` agent can add `usage` to its report."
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
  shares: readonly Share[];
  sizeOf: (share: Share) => number;
  modes?: boolean;
}

function Shares({ title, shares, sizeOf, modes }: SharesProps): VNode | null {
  if (shares.length === 0) return null;
  const most = Math.max(...shares.map(sizeOf)) || 1;
  return (
    <table class="shares">
      <thead>
        <tr>
          <th colSpan={2}>{title}</th>
          <th>Visits</th>
          <th>{shares.some(({ usage }) => cost(usage)) && "Cost"}</th>
        </tr>
      </thead>
      <tbody>
        {shares
          .toSorted((a, b) => sizeOf(b) - sizeOf(a))
          .map((share) => (
            <tr>
              <th scope="row">{modes ? <ModeName mode={share.name as Mode} /> : share.name}</th>
              <td>
                <span
                  class={`length ${modes ? share.name : "none"}`}
                  style={{ width: `${(100 * sizeOf(share)) / most}%` }}
                />
              </td>
              <td class="faint">{share.visits}</td>
              <td>{cost(share.usage)}</td>
            </tr>
          ))}
      </tbody>
    </table>
  );
}

interface CurveProps {
  label: string;
  points: readonly (readonly [at: number, total: number])[];
  format: (total: number) => string;
  short?: boolean;
}

/** A running total over time. */
function Curve({ label, points, format, short }: CurveProps): VNode {
  const [frame, width] = useWidth();
  const [[start] = [0], [end, total] = [0, 0]] = [points[0], points.at(-1)];
  const [floor, right, top] = [short ? 112 : 134, width - 38, roundedUp(total)];
  const x = (at: number): number => (right * (at - start)) / (end - start || 1);
  const y = (value: number): number => floor - ((floor - 8) * value) / top;
  const steps = `M0 ${floor}${points.map(([at, value]) => `H${x(at).toFixed(1)}V${y(value).toFixed(1)}`).join("")}`;
  const levels = short && top % 2 ? [0, top] : [0, top / 2, top];
  return (
    <div ref={frame} class={`curve ${short ? "good" : "resume"}`}>
      <svg
        width={width}
        height={floor + 20}
        role="img"
        aria-label={`${label} over time, up to ${format(total)}`}
      >
        {levels.map((level) => (
          <>
            <path class="rule" d={`M0 ${y(level)}H${right}`} />
            <text x={right + 8} y={y(level) + 4}>
              {format(level)}
            </text>
          </>
        ))}
        <path class="area" d={`${steps}V${floor}Z`} />
        <path class="trace" d={steps} />
        <text y={floor + 16}>{tick(start, end - start)}</text>
        <text x={right} y={floor + 16} text-anchor="end">
          {tick(end, end - start)}
        </text>
      </svg>
    </div>
  );
}
