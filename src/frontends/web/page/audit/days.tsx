/** An audit's cost over its whole period, with the part that rewrote an expired cache on top. */
import type { VNode } from "preact";
import { chartOf } from "../../../../cost/core/audit/chart.ts";
import { chartTitle, formatBar, periodText } from "../../../../cost/core/audit/wording.ts";
import type { AuditFindings } from "../../views/audit.ts";
import { GridLines } from "../parts/curve.tsx";
import { formatAmount, roundedUp } from "../parts/figures.ts";
import { useWidth } from "../parts/width.ts";

/** A short period leaves room on the right, so that its bars are not blocks. */
const FEWEST_SLOTS = 14;
const FLOOR = 112;

export function Days({ audit }: { audit: AuditFindings }): VNode {
  const [frame, width] = useWidth();
  const chart = chartOf(audit);
  const { bars, unit } = chart;
  const right = Math.max(0, width - 38);
  const pitch = right / Math.max(FEWEST_SLOTS, bars.length);
  const top = roundedUp(Math.max(...bars.map(({ all }) => all)));
  const tall = (value: number): number => ((FLOOR - 8) * value) / top;
  const title = chartTitle(chart, audit);
  return (
    <div ref={frame} class="curve">
      <p class="chart-title faint">
        {title}
        <span>
          <span class="resume key">■</span> all <span class="warning key">■</span> rewrites
        </span>
      </p>
      <svg width={width} height={FLOOR + 20} role="group" aria-label={title}>
        <GridLines
          levels={[0, top / 2, top]}
          right={right}
          y={(level) => FLOOR - tall(level)}
          format={(level) => formatAmount(level, unit === "usd")}
        />
        {bars.map(
          ({ from, to, all, rewritten }, index) =>
            all > 0 && (
              <g
                class="day"
                transform={`translate(${(index + 0.1) * pitch} ${FLOOR - tall(all)})`}
                role="img"
              >
                <title>{`${periodText(from, to)}: ${formatBar(chart, all)}, of which rewrites ${formatBar(chart, rewritten)}`}</title>
                <rect class="resume" width={pitch * 0.8} height={tall(all)} />
                <rect class="warning" width={pitch * 0.8} height={tall(rewritten)} />
              </g>
            ),
        )}
        {bars.length < FEWEST_SLOTS ? (
          <text y={FLOOR + 16}>{periodText(bars[0]?.from, bars.at(-1)?.to)}</text>
        ) : (
          <>
            <text y={FLOOR + 16}>{bars[0]?.from}</text>
            <text x={right} y={FLOOR + 16} text-anchor="end">
              {bars.at(-1)?.to}
            </text>
          </>
        )}
      </svg>
    </div>
  );
}
