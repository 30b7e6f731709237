/** The lineage itself: a lane for each session, and a line from wherever a visit's memory came. */
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { oneLine } from "../../core/text.ts";
import { type Bar, GAP, type Layout, layOut, xOf } from "../views/lanes.ts";
import type { VisitView } from "../views/task.ts";
import { CHARTS, ContextChart, hasFigures } from "./context-chart.tsx";
import { cost, lasted, tick } from "./figures.ts";
import { Seal, Shape } from "./glyphs.tsx";
import { Prose } from "./layout.tsx";
import { nameOf, resultOf } from "./visit-words.ts";
import { useWidth } from "./width.ts";

const AXIS = 30;
const LANE = 54;
const FOOT = 6;

const yOf = (lane: number): number => AXIS + lane * LANE + LANE / 2 + 1;

interface Props {
  visits: readonly VisitView[];
  chosen: VisitView;
  now: number;
  live: boolean;
  link: (visit: VisitView) => string;
}

export function Lanes({ visits, chosen, now, live, link }: Props): VNode {
  const [frame, room] = useWidth();
  const layout = layOut(visits, now, room);
  const { lanes, bars } = layout;
  const charted = hasFigures(visits);
  const floor = AXIS + lanes.length * LANE + FOOT;
  const height = floor + (charted ? CHARTS.context + CHARTS.cache : 0);
  const band = bars.find(({ visit }) => visit === chosen)?.column;
  useEffect(() => {
    const [plot, left] = [frame.current, (band?.x ?? 0) - GAP / 2];
    if (plot && (left < plot.scrollLeft || left + (band?.width ?? 0) + GAP > plot.scrollLeft + room))
      plot.scrollLeft = left - room / 3;
  }, [chosen.visit, room]);
  return (
    <div class="panel">
      <div class="lanes">
        <div class="gutter" style={{ paddingTop: `${AXIS}px` }}>
          {lanes.map((session, index) => {
            const first = visits.find((visit) => visit.session === session);
            return (
              <div style={{ height: `${LANE}px` }} title={session ?? undefined}>
                <strong>{session ? `Session ${index + 1}` : "No agent"}</strong>
                {session && <span>{first?.model ?? first?.agent}</span>}
              </div>
            );
          })}
          {charted && (
            <>
              <div class="chart-name" style={{ height: `${CHARTS.context}px`, marginTop: `${FOOT}px` }}>
                <strong>Context</strong>
                <span>tokens, by turn</span>
              </div>
              <div style={{ height: `${CHARTS.cache}px` }}>
                <strong>Cache hits</strong>
                <span>share of input</span>
              </div>
            </>
          )}
        </div>
        <div class="plot" ref={frame}>
          <svg
            width={Math.max(room, layout.width)}
            height={height}
            role="group"
            aria-label="Sessions over time"
          >
            <pattern
              id="frost"
              width="5"
              height="5"
              patternUnits="userSpaceOnUse"
              patternTransform="rotate(40)"
            >
              <rect class="cold" width="2" height="5" />
            </pattern>
            {band && <rect class="band" x={band.x - GAP / 2} width={band.width + GAP} height={height} />}
            <Axis layout={layout} floor={floor} width={Math.max(room, layout.width)} />
            {bars.map((bar) => bar.source && <Descent from={bar.source} to={bar} />)}
            {bars.map((bar) => (
              <Stay
                key={bar.visit.visit}
                bar={bar}
                now={now}
                live={live}
                chosen={bar.visit === chosen}
                href={link(bar.visit)}
              />
            ))}
            {charted && <ContextChart layout={layout} top={floor} width={Math.max(room, layout.width)} />}
          </svg>
        </div>
      </div>
      <p class="footnote">
        A bar is strong while the agent works, and pale while Lineage checks or waits. Short visits are
        widened.
        {!charted && (
          <Prose text=" Context size and cache hits are charted once the agent reports its `usage` and `context_tokens`." />
        )}
      </p>
    </div>
  );
}

function Axis({ layout, floor, width }: { layout: Layout<VisitView>; floor: number; width: number }): VNode {
  const { columns, lanes } = layout;
  const span = (columns.at(-1)?.to ?? 0) - (columns[0]?.from ?? 0);
  return (
    <g class="axis" aria-hidden="true">
      {lanes.map((_, lane) => (
        <path class="rail" d={`M0 ${yOf(lane)}H${width}`} />
      ))}
      {columns.map(({ x, from, skipped }) => (
        <>
          <text x={x - 7} y="19">
            {skipped > 0 ? `${lasted(skipped)} later` : tick(from, span)}
          </text>
          {skipped > 0 && <path class="cut" d={`M${x - GAP / 2} 0V${floor}`} />}
        </>
      ))}
    </g>
  );
}

/** A resume runs straight on, a fork branches off, and a brief is a dotted line: only a note crosses over. */
function Descent({ from, to }: { from: Bar<VisitView>; to: Bar<VisitView> }): VNode {
  const [y1, y2] = [yOf(from.lane), yOf(to.lane)];
  const turn = to.x - GAP / 2 - 3;
  const bend = Math.sign(y2 - y1) * 10;
  const way = bend ? `H${turn - 10}q10 0 10 ${bend}V${y2 - bend}q0 ${bend} 10 ${bend}` : "";
  return <path class={`descent ${to.visit.memory?.used}`} d={`M${from.end - 4} ${y1}${way}H${to.x}`} />;
}

function Stay(props: {
  bar: Bar<VisitView>;
  now: number;
  live: boolean;
  chosen: boolean;
  href: string;
}): VNode {
  const { visit, column, lane, x, end } = props.bar;
  const mode = visit.memory?.used ?? null;
  const { tone, text } = resultOf(visit, props.live);
  const open = visit.to === null && !props.live;
  const facts = [!open && lasted((visit.to ?? props.now) - visit.from), cost(visit.usage)].filter(Boolean);
  const letters = Math.floor((column.width + GAP - 22) / 6.4);
  const name = oneLine(nameOf(visit), letters);
  const failedGates = visit.turns.slice(1).filter(({ purpose }) => purpose === "repair");
  return (
    <a
      class={`stay ${mode ?? "none"}`}
      href={props.href}
      aria-current={props.chosen}
      aria-label={`Visit ${visit.visit}: ${nameOf(visit)}, ${mode ?? "no agent"}, ${text}`}
    >
      <title>
        {[nameOf(visit), ...(visit.memory?.reasons.map((reason) => reason.text) ?? [])].join("\n")}
      </title>
      <g transform={`translate(0 ${yOf(lane)})`}>
        <rect
          class="target"
          x={x - 14}
          y={-LANE / 2}
          width={column.width + GAP - 8}
          height={LANE - 2}
          rx="6"
        />
        <rect class="span" x={x} y="-4" width={end - x - 4} height="8" />
        {visit.turns.map(({ from, to }) => {
          const left = xOf(column, from);
          const width = Math.max(2, xOf(column, to ?? props.now) - left);
          return <rect class="turn" x={left} y="-4" width={width} height="8" rx={mode === "cold" ? 0 : 2} />;
        })}
        {failedGates.map(({ from }) => (
          <Seal tone="bad" at={`translate(${Math.max(x + 18, xOf(column, from) - 4)}) scale(.8)`} />
        ))}
        <circle class="halo" cx={x} r="10.5" />
        <Shape mode={mode} at={`translate(${x}) scale(1.2)`} />
        <circle class="halo" cx={end - 6} r="8.5" />
        <Seal tone={tone} at={`translate(${end - 6})`} />
        <text class="name" x={x - 7} y="-13">
          <tspan class="ordinal">{visit.visit} </tspan>
          {name}
          {mode && name.length + mode.length < letters && <tspan dx="5">{mode}</tspan>}
        </text>
        <text class="facts" x={x + 13} y="18">
          {facts.join(" · ")}
        </text>
      </g>
    </a>
  );
}
