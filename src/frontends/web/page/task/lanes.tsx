/** A task's sessions over time: a lane for each, and a line from each visit to the one that its memory came from. */
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { type LaneLayout, layOut } from "../../views/lanes.ts";
import type { VisitView } from "../../views/task.ts";
import { formatDuration, formatTick } from "../parts/figures.ts";
import { Prose } from "../parts/layout.tsx";
import { useWidth } from "../parts/width.ts";
import { CHARTS, ContextChart, hasFigures } from "./context-chart.tsx";
import { MemoryLine, VisitBar } from "./visit-bar.tsx";

/** The room above the lanes, and under them. */
const [HEAD, FOOT] = [32, 6];
const TICK_WIDTH = 60;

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
  const { lanes, bars, spacing } = layout;
  const charted = hasFigures(visits);
  const floor = HEAD + lanes.length * spacing.lane + FOOT;
  const [width, height] = [
    Math.max(room, layout.width),
    floor + (charted ? CHARTS.context + CHARTS.cache : 0),
  ];
  const column = bars.find(({ visit }) => visit === chosen)?.column;
  const band = { x: (column?.x ?? 0) - spacing.gap / 2 - 2, width: (column?.width ?? 0) + spacing.gap };
  useEffect(() => {
    const plot = frame.current;
    if (plot && (band.x < plot.scrollLeft || band.x + band.width > plot.scrollLeft + room))
      plot.scrollLeft = band.x - room / 2;
  }, [chosen.visit, room]);
  return (
    <div class="panel">
      <div class="lanes">
        <Gutter layout={layout} charted={charted} />
        <div class="plot" ref={frame}>
          <svg width={width} height={height} role="group" aria-label="Sessions over time">
            <pattern
              id="frost"
              width="5"
              height="5"
              patternUnits="userSpaceOnUse"
              patternTransform="rotate(40)"
            >
              <rect class="cold" width="2" height="5" />
            </pattern>
            <rect class="band" {...band} height={height} />
            <g transform={`translate(0 ${HEAD})`}>
              <Axis layout={layout} width={width} />
              {bars.map((bar) => (
                <MemoryLine bar={bar} spacing={spacing} />
              ))}
              {bars.map((bar) => (
                <VisitBar
                  key={bar.visit.visit}
                  {...{ bar, spacing, now, live }}
                  chosen={bar.visit === chosen}
                  href={link(bar.visit)}
                />
              ))}
            </g>
            {charted && <ContextChart layout={layout} top={floor} width={width} />}
          </svg>
        </div>
      </div>
      <p class="footnote">
        One lane is one session. A bar is strong while the agent works, and pale while Lineage checks or
        waits.
        {charted ? (
          <>
            {" "}
            Short visits are widened.
            <span class="caption"> Under them: each turn's context, and its cache hits.</span>
          </>
        ) : (
          <Prose text=" Context and cache are charted once the agent reports `usage` and `context_tokens`." />
        )}
      </p>
    </div>
  );
}

function Gutter({
  layout: { lanes, bars, spacing },
  charted,
}: {
  layout: LaneLayout<VisitView>;
  charted: boolean;
}): VNode {
  const label = (height: number, name: string, detail: string | null | undefined): VNode => (
    <div style={{ height: `${height}px` }}>
      <strong>{name}</strong>
      {detail && <span title={detail}>{detail}</span>}
    </div>
  );
  return (
    <div class="gutter" style={{ paddingTop: `${HEAD}px` }}>
      {lanes.map((session, index) => {
        const first = bars.find(({ lane }) => lane === index)?.visit;
        return label(
          spacing.lane,
          session ? `Session ${index + 1}` : "No agent",
          first?.model ?? first?.agent,
        );
      })}
      {charted && (
        <section style={{ marginTop: `${FOOT}px` }}>
          {label(CHARTS.context, "Context", "tokens, by turn")}
          {label(CHARTS.cache - 1, "Cache hits", "share of input")}
        </section>
      )}
    </div>
  );
}

function Axis({
  layout: { columns, lanes, spacing },
  width,
}: {
  layout: LaneLayout<VisitView>;
  width: number;
}): VNode {
  const span = (columns.at(-1)?.to ?? 0) - (columns[0]?.from ?? 0);
  let free = 0;
  const ticked = columns.filter(({ x }) => {
    if (x < free || x + TICK_WIDTH - 16 > width) return false;
    free = x + TICK_WIDTH;
    return true;
  });
  return (
    <g aria-hidden="true">
      {lanes.map((_, lane) => (
        <path class="rail" d={`M0 ${(lane + 0.5) * spacing.lane}H${width}`} />
      ))}
      {ticked.map(({ x, from, skipped }) => (
        <text x={x - 7} y="-13">
          {skipped > 0 && !spacing.tight ? `${formatDuration(skipped)} later` : formatTick(from, span)}
        </text>
      ))}
      {columns.map(
        ({ x, skipped }) =>
          skipped > 0 && (
            <path
              class="cut"
              d={`M${x - spacing.gap / 2 - 2} ${-HEAD}V${lanes.length * spacing.lane + FOOT}`}
            />
          ),
      )}
    </g>
  );
}
