/** Where each visit goes in the picture of a task's sessions: a lane for each, and time from left to right. */

import type { VisitView } from "./task.ts";

type Timed = Pick<
  VisitView,
  "visit" | "round" | "waitsForPerson" | "from" | "to" | "session" | "parent" | "memory"
>;

/** The visits of one round share a column. Time runs evenly inside it. */
export interface LaneColumn {
  round: number;
  from: number;
  to: number;
  x: number;
  width: number;
  /** The length in milliseconds of a pause before this column, which the picture leaves out. */
  skipped: number;
}

export interface LaneBar<Visit> {
  visit: Visit;
  column: LaneColumn;
  lane: number;
  x: number;
  y: number;
  end: number;
  /** The visit whose session it resumed, forked or replaced. */
  source: LaneBar<Visit> | undefined;
}

export interface LaneSpacing {
  /** Pixels between columns, for the line from a source. */
  gap: number;
  /** The minimum width of a column. */
  minWidth: number;
  /** The height of a lane. */
  lane: number;
  /** Whether labels are shortened so that all visits fit. */
  tight: boolean;
}

export interface LaneLayout<Visit> {
  spacing: LaneSpacing;
  /** Session ids, in the order that they began. A last lane of null holds the visits with no agent. */
  lanes: (string | null)[];
  columns: LaneColumn[];
  bars: LaneBar<Visit>[];
  width: number;
}

const ROOMY: LaneSpacing = { gap: 36, minWidth: 70, lane: 54, tight: false };
const TIGHT: LaneSpacing = { gap: 20, minWidth: 26, lane: 40, tight: true };
const PAUSE_MS = 60_000;

type Round<Visit> = Pick<LaneColumn, "round" | "from" | "to"> & { own: Visit[]; weight: number };

/** A round's `weight` is its length in milliseconds, or 0 if it waits for a person. */
function roundsOf<Visit extends Timed>(visits: readonly Visit[], now: number): Round<Visit>[] {
  return [...new Set(visits.map(({ round }) => round))].map((round) => {
    const own = visits.filter((visit) => visit.round === round);
    const from = Math.min(...own.map((visit) => visit.from));
    const to = Math.max(from + 1, ...own.map((visit) => visit.to ?? now));
    return { round, own, from, to, weight: own.some((visit) => visit.waitsForPerson) ? 0 : to - from };
  });
}

/** Milliseconds, less the waits for approval and the pauses between visits. */
export function workingTime(visits: readonly Timed[], now: number): number {
  return roundsOf(visits, now).reduce((sum, { weight }) => sum + weight, 0);
}

/** Widths follow time, but a short visit stays legible, and waiting for a person takes no room. */
export function layOut<Visit extends Timed>(
  visits: readonly Visit[],
  now: number,
  room: number,
): LaneLayout<Visit> {
  const rounds = roundsOf(visits, now);
  const whole = workingTime(visits, now) || 1;
  const spareWith = ({ gap, minWidth }: LaneSpacing): number => room - gap - rounds.length * (minWidth + gap);
  const spacing = spareWith(ROOMY) >= 0 ? ROOMY : TIGHT;
  const spare = Math.max(0, spareWith(spacing));
  const sessions = new Set(visits.map(({ session }) => session));
  const lanes = [...[...sessions].filter(Boolean), ...(sessions.has(null) ? [null] : [])];

  const layout: LaneLayout<Visit> = { spacing, lanes, columns: [], bars: [], width: spacing.gap };
  for (const { round, own, from, to, weight } of rounds) {
    const pause = from - (layout.columns.at(-1)?.to ?? from);
    const width = spacing.minWidth + Math.floor((spare * weight) / whole);
    const column = { round, from, to, x: layout.width, width, skipped: pause > PAUSE_MS ? pause : 0 };
    const bars = own.map((visit) => {
      const inherited = visit.memory?.used === "resume" ? visit.session : visit.parent;
      const lane = lanes.indexOf(visit.session);
      return {
        visit,
        column,
        lane,
        x: column.x,
        y: (lane + 0.5) * spacing.lane,
        end: Math.max(column.x + TIGHT.minWidth, xOf(column, visit.to ?? now)),
        source: inherited ? layout.bars.findLast((bar) => bar.visit.session === inherited) : undefined,
      };
    });
    layout.columns.push(column);
    layout.bars.push(...bars);
    layout.width += width + spacing.gap;
  }
  return layout;
}

export function xOf({ from, to, x, width }: LaneColumn, time: number): number {
  return x + width * Math.min(1, Math.max(0, (time - from) / (to - from)));
}
