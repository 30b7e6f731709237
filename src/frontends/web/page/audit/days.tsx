/** An audit's cost for each day, with the part that rewrote an expired cache on top. */
import type { VNode } from "preact";
import { totalTokens } from "../../../../core/usage.ts";
import type { AuditFindings } from "../../views/audit.ts";
import { GridLines } from "../parts/curve.tsx";
import { formatAmount, roundedUp } from "../parts/figures.ts";
import { useWidth } from "../parts/width.ts";

const DAY_MS = 86_400_000;
const [FEWEST, MOST] = [14, 60];
const FLOOR = 112;

export function Days({ days, priced }: { days: AuditFindings["days"]; priced: boolean }): VNode {
  const [frame, width] = useWidth();
  const last = Date.parse(days.at(-1)?.day ?? "");
  const shown = days
    .map(({ day, priced_usd, usage, rewrites }) => ({
      day,
      ago: (last - Date.parse(day)) / DAY_MS,
      all: priced ? priced_usd : totalTokens(usage),
      rewritten: priced ? rewrites.priced_usd : rewrites.tokens,
    }))
    .filter(({ ago }) => ago < MOST);
  const slots = Math.max(FEWEST, (shown[0]?.ago ?? 0) + 1);
  const right = Math.max(0, width - 38);
  const [pitch, top] = [right / slots, roundedUp(Math.max(...shown.map(({ all }) => all)))];
  const tall = (value: number): number => ((FLOOR - 8) * value) / top;
  return (
    <div ref={frame} class="curve">
      <svg width={width} height={FLOOR + 20} role="group" aria-label="Cost by day">
        <GridLines
          levels={[0, top / 2, top]}
          right={right}
          y={(level) => FLOOR - tall(level)}
          format={(level) => formatAmount(level, priced)}
        />
        {shown.map(({ day, ago, all, rewritten }) => (
          <g
            class="day"
            transform={`translate(${right - (ago + 0.9) * pitch} ${FLOOR - tall(all)})`}
            role="img"
          >
            <title>{`${day}: ${formatAmount(all, priced)}, of which rewrites ${formatAmount(rewritten, priced)}`}</title>
            <rect class="resume" width={pitch * 0.8} height={tall(all)} />
            <rect class="warning" width={pitch * 0.8} height={tall(rewritten)} />
          </g>
        ))}
        <text y={FLOOR + 16}>{new Date(last - (slots - 1) * DAY_MS).toISOString().slice(0, 10)}</text>
        <text class="resume key" x={right / 2 - 16} y={FLOOR + 16} text-anchor="end">
          <tspan>■</tspan> all
        </text>
        <text class="warning key" x={right / 2 - 8} y={FLOOR + 16}>
          <tspan>■</tspan> rewrites
        </text>
        <text x={right} y={FLOOR + 16} text-anchor="end">
          {shown.at(-1)?.day}
        </text>
      </svg>
    </div>
  );
}
