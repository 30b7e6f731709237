/**
 * The line as a row of steps. Edges back arch over the row, edges that skip ahead pass under it, and the path
 * taken is solid.
 */
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { TaskState } from "../../../../core/status.ts";
import { oneLine } from "../../../../core/text.ts";
import type { StepGraph } from "../../views/task.ts";
import { ResultIcon, toneOf } from "../parts/glyphs.tsx";
import { useWidth } from "../parts/width.ts";

const RADIUS = 10;
const MARGIN = 34;
/** The minimum distance between steps. A line that does not fit scrolls. */
const MIN_PITCH = 44;

const riseOf = (span: number): number => 14 + 8 * Math.min(Math.abs(span), 4);

export function LineGraph({
  graph,
  at,
  state,
}: {
  graph: StepGraph;
  at: string | undefined;
  state: TaskState;
}): VNode {
  const [frame, room] = useWidth();
  const { steps } = graph;
  const pitch = Math.max(MIN_PITCH, Math.min(104, (room - 2 * MARGIN) / Math.max(1, steps.length - 1)));
  const indexOf = (name: string): number => steps.findIndex((step) => step.name === name);
  useEffect(() => {
    frame.current?.scrollTo(MARGIN + indexOf(at ?? "") * pitch - room / 2, 0);
  }, [at, room]);
  const edges = graph.edges.map((edge) => ({
    ...edge,
    start: indexOf(edge.from),
    span: indexOf(edge.to) - indexOf(edge.from),
  }));
  const y = RADIUS + 8 + Math.max(0, ...edges.map(({ span }) => (span <= 0 ? riseOf(span) : 0)));
  const below = Math.max(0, ...edges.map(({ span }) => (span > 1 ? riseOf(span) : 0)));
  const pathTaken = edges
    .filter(({ taken }) => taken > 0)
    .map(({ from, to, taken }) => `${from} to ${to} ${taken}×`);
  return (
    <div class="line-graph" ref={frame}>
      <svg
        width={2 * MARGIN + pitch * (steps.length - 1)}
        height={y + 34 + below}
        role="img"
        aria-label={`The line: ${steps.map(({ name }) => name).join(", ")}. Taken: ${pathTaken.join(", ") || "nothing yet"}.`}
      >
        {edges
          .toSorted((a, b) => a.taken - b.taken)
          .map(({ start, span, taken, onFail }) => (
            <g
              class={`edge ${taken === 0 ? "untaken" : onFail ? "bad" : "taken"}`}
              transform={`translate(${MARGIN + start * pitch} ${y})`}
            >
              <Edge span={span} pitch={pitch} taken={taken} />
            </g>
          ))}
        {steps.map(({ name, kind, visits }, index) => (
          <g
            class={`station ${visits > 0 ? "taken" : "untaken"}`}
            transform={`translate(${MARGIN + index * pitch} ${y})`}
          >
            <title>{`${name} (${kind})`}</title>
            {name === at && state !== "open" ? (
              <ResultIcon tone={toneOf(state)} at={`scale(${RADIUS / 6.3})`} />
            ) : (
              <>
                <circle r={RADIUS - 0.75} />
                <text class="times" y="4">
                  {visits || ""}
                </text>
              </>
            )}
            <text y={RADIUS + 16}>{oneLine(name, Math.floor(pitch / 6.5))}</text>
          </g>
        ))}
      </svg>
    </div>
  );
}

/** An edge from the origin to the step `span` places to the right, or to the left if `span` is negative. */
function Edge({ span, pitch, taken }: { span: number; pitch: number; taken: number }): VNode {
  const arrow = (x: number, y: number, degrees: number): VNode => (
    <path class="head" d="M0 0-6-3.5v7Z" transform={`translate(${x} ${y}) rotate(${degrees})`} />
  );
  const times = (x: number, y: number): VNode | false =>
    taken > 1 && (
      <text x={x} y={y - 5}>
        {taken}×
      </text>
    );
  if (span === 1) {
    return (
      <>
        <path d={`M${RADIUS + 2} 0H${pitch - RADIUS - 7}`} />
        {arrow(pitch - RADIUS - 2, 0, 0)}
        {times(pitch / 2, 0)}
      </>
    );
  }
  if (span === 0) {
    return (
      <>
        <path d="M6-11C8-27 30-20 15-9" />
        {arrow(11, -6, 142)}
        {times(32, -10)}
      </>
    );
  }
  // An edge that skips ahead starts below the step's name.
  const [side, clear] = span > 1 ? [1, RADIUS + 22] : [-1, RADIUS + 2];
  const [from, to] = [Math.sign(span) * 3, span * pitch - (span > 0 ? 0 : 1)];
  const [foot, peak] = [side * clear, side * (clear + riseOf(span) - 4)];
  const corner = Math.sign(span) * 12;
  const bend = peak - side * Math.abs(corner);
  return (
    <>
      <path
        d={`M${from} ${foot}V${bend}Q${from} ${peak} ${from + corner} ${peak}H${to - corner}Q${to} ${peak} ${to} ${bend}V${foot + side * 4}`}
      />
      {arrow(to, foot, -90 * side)}
      {times((from + to) / 2, peak + (side > 0 ? 0 : 18))}
    </>
  );
}
