/** One visit in its lane, and the line from the visit whose memory it had. */
import type { VNode } from "preact";
import { oneLine } from "../../../../core/text.ts";
import { type LaneBar, type LaneSpacing, xOf } from "../../views/lanes.ts";
import type { VisitView } from "../../views/task.ts";
import { formatDuration, formatSpend } from "../parts/figures.ts";
import { ResultIcon, Shape } from "../parts/glyphs.tsx";
import { resultTag, visitName } from "./visit-labels.ts";

interface Placed {
  bar: LaneBar<VisitView>;
  spacing: LaneSpacing;
}

const LETTER_WIDTH = 6.4;

/**
 * The line from the source of a visit's memory: straight for a resume, branching for a fork, and dotted for a
 * brief.
 */
export function MemoryLine({ bar, spacing }: Placed): VNode | null {
  const { source, visit, x, y } = bar;
  if (!source) return null;
  const [turn, radius] = [x - spacing.gap / 2 - 4, spacing.gap / 4];
  const bend = Math.sign(y - source.y) * radius;
  const way = bend
    ? `H${turn - radius}q${radius} 0 ${radius} ${bend}V${y - bend}q0 ${bend} ${radius} ${bend}`
    : "";
  return <path class={`descent ${visit.memory?.used}`} d={`M${source.end - 6} ${source.y}${way}H${x}`} />;
}

export function VisitBar(
  props: Placed & { now: number; live: boolean; chosen: boolean; href: string },
): VNode {
  const { visit, column, x, y, end } = props.bar;
  const { gap, lane } = props.spacing;
  const mode = visit.memory?.used ?? null;
  const { tone, text } = resultTag(visit, props.live);
  const repairs = visit.turns
    .filter(({ purpose }) => purpose === "repair")
    .map(({ from }) => xOf(column, from) - 4);
  return (
    <a
      class={`stay ${mode ?? "none"}`}
      href={props.href}
      aria-current={props.chosen}
      aria-label={`Visit ${visit.visit}: ${visitName(visit)}, ${mode ?? "no agent"}, ${text}`}
    >
      <title>
        {[visitName(visit), ...(visit.memory?.reasons.map((reason) => reason.text) ?? [])].join("\n")}
      </title>
      <g transform={`translate(0 ${y})`}>
        <rect
          class="target"
          x={x - 12}
          y={-lane / 2}
          width={column.width + gap - 4}
          height={lane - 2}
          rx="6"
        />
        <rect class="span" x={x} y="-4" width={end - x - 4} height="8" />
        {visit.turns.map(({ from, to }) => {
          const left = xOf(column, from);
          const width = Math.max(2, Math.min(end - 4, xOf(column, to ?? props.now)) - left);
          return <rect class="turn" x={left} y="-4" width={width} height="8" />;
        })}
        {repairs.map(
          (at) =>
            end - x > 40 && <ResultIcon tone="bad" at={`translate(${Math.max(x + 17, at)}) scale(.8)`} />,
        )}
        <circle class="halo" cx={x} r="10.5" />
        <Shape mode={mode} at={`translate(${x}) scale(1.2)`} />
        <circle class="halo" cx={end - 6} r="8" />
        <ResultIcon tone={tone} at={`translate(${end - 6})`} />
        <Labels {...props} />
      </g>
    </a>
  );
}

function Labels({ bar, spacing, now, live }: Placed & { now: number; live: boolean }): VNode {
  const { visit, column, x } = bar;
  const letters = Math.floor((column.width + spacing.gap) / LETTER_WIDTH);
  if (spacing.tight) {
    return (
      <text class="name small" x={x - 7} y="-13">
        {oneLine(visit.approach ?? visit.step, letters)}
      </text>
    );
  }
  const [name, mode] = [oneLine(visitName(visit), letters - 3), visit.memory?.used];
  const took = (visit.to !== null || live) && formatDuration((visit.to ?? now) - visit.from);
  const facts = [took, formatSpend(visit.usage)].filter(Boolean);
  return (
    <>
      <text class="name" x={x - 7} y="-13">
        <tspan class="ordinal">{visit.visit}</tspan>
        <tspan class="step" dx="5">
          {name}
        </tspan>
        {mode && name.length + mode.length < letters - 3 && <tspan dx="5">{mode}</tspan>}
      </text>
      <text class="facts" x={x + 11} y="18">
        {facts.join(" · ").length > letters ? facts[0] : facts.join(" · ")}
      </text>
    </>
  );
}
