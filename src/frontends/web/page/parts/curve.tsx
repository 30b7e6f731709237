/** A chart of a running total, and the grid lines that other charts share with it. */
import type { VNode } from "preact";
import { formatTick, roundedUp } from "./figures.ts";
import { useWidth } from "./width.ts";

interface CurveProps {
  label: string;
  points: readonly (readonly [at: number, total: number])[];
  format: (total: number) => string;
  short?: boolean;
}

/** A running total over time. */
export function Curve({ label, points, format, short }: CurveProps): VNode {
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
        <GridLines levels={levels} right={right} y={y} format={format} />
        <path class="area" d={`${steps}V${floor}Z`} />
        <path class="trace" d={steps} />
        <text y={floor + 16}>{formatTick(start, end - start)}</text>
        <text x={right} y={floor + 16} text-anchor="end">
          {formatTick(end, end - start)}
        </text>
      </svg>
    </div>
  );
}

interface LevelsProps {
  levels: readonly number[];
  right: number;
  y: (level: number) => number;
  format: (level: number) => string;
}

/** A chart's horizontal grid lines, each labelled on the right. */
export function GridLines({ levels, right, y, format }: LevelsProps): VNode {
  return (
    <>
      {levels.map((level) => (
        <>
          <path class="rule" d={`M0 ${y(level)}H${right}`} />
          <text x={right + 8} y={y(level) + 4}>
            {format(level)}
          </text>
        </>
      ))}
    </>
  );
}
