/** Context size and cache hits for every turn, each under its own visit in the lanes. */
import type { VNode } from "preact";
import { formatShare, formatTokens } from "../../../../core/text.ts";
import type { LaneLayout } from "../../views/lanes.ts";
import type { VisitView } from "../../views/task.ts";
import { cachedShare } from "../parts/figures.ts";
import { visitName } from "./visit-labels.ts";

/** The height of each chart. */
export const CHARTS = { context: 94, cache: 48 };
const MAX_PITCH = 40;

export function hasFigures(visits: readonly VisitView[]): boolean {
  return visits.some(({ turns }) =>
    turns.some((turn) => turn.contextTokens || cachedShare(turn.usage) !== null),
  );
}

export function ContextChart({
  layout,
  top,
  width,
}: {
  layout: LaneLayout<VisitView>;
  top: number;
  width: number;
}): VNode {
  const turns = layout.columns.flatMap((column) => {
    const own = layout.bars
      .filter((bar) => bar.column === column)
      .flatMap(({ visit, lane }) => visit.turns.map((turn) => ({ visit, lane, turn })));
    const pitch = Math.min(MAX_PITCH, (column.width + layout.spacing.gap - 4) / own.length);
    return own.map((each, index) => ({ ...each, x: column.x - 7 + index * pitch, wide: pitch * 0.8 }));
  });
  const most = Math.max(1, ...turns.map(({ turn }) => turn.contextTokens ?? 0));
  const floor = CHARTS.context - 4;
  return (
    <g
      class="context"
      transform={`translate(0 ${top})`}
      role="group"
      aria-label="Context size and cache hits"
    >
      <path class="rule" d={`M0 .5H${width}M0 ${floor + 0.5}H${width}`} />
      {turns.map(({ visit, lane, turn, x, wide }) => {
        const { contextTokens, windowTokens, usage } = turn;
        const tall = Math.max(2, ((floor - 36) * (contextTokens ?? 0)) / most);
        const hits = cachedShare(usage);
        const window = windowTokens ? ` of ${formatTokens(windowTokens)}` : "";
        const tooltip = [
          `${visitName(visit)}, ${turn.purpose}`,
          contextTokens && `context ${formatTokens(contextTokens)}${window}`,
          hits !== null && `${formatShare(hits)} from the cache`,
        ];
        return (
          <g class={visit.memory?.used} transform={`translate(${x} ${floor})`} role="img">
            <title>{tooltip.filter(Boolean).join("\n")}</title>
            {contextTokens !== null && (
              <>
                <rect class="column" y={-tall} width={wide} height={tall} rx="2" />
                {visit.approach !== null && tall > 14 && wide > 16 && (
                  <text class="whose" x={wide / 2} y="-4">
                    S{lane + 1}
                  </text>
                )}
                <text x={wide / 2} y={-tall - 5}>
                  {wide > 20 && formatTokens(contextTokens)}
                </text>
              </>
            )}
            {hits !== null && (
              <>
                <rect class="track" y="17" width={wide} height="5" rx="1.5" />
                <rect y="17" width={wide * hits} height="5" rx="1.5" />
                <text x={wide / 2} y="37">
                  {wide > 20 && formatShare(hits)}
                </text>
              </>
            )}
          </g>
        );
      })}
    </g>
  );
}
