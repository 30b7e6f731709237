/** Where each visit goes in the picture of a task's sessions: a lane for each, and time from left to right. */
import type { VisitView } from "./task.ts";

type Timed = Pick<VisitView, "visit" | "round" | "kind" | "from" | "to" | "session" | "parent" | "memory">;

/** The visits of one round share a column. Time runs evenly inside it. */
export interface Column {
  round: number;
  from: number;
  to: number;
  x: number;
  width: number;
  /** Milliseconds that were cut out before it. */
  skipped: number;
}

export interface Bar<Visit> {
  visit: Visit;
  column: Column;
  lane: number;
  x: number;
  end: number;
  /** The visit whose session it resumed, forked or replaced. */
  source: Bar<Visit> | undefined;
}

export interface Layout<Visit> {
  /** Sessions, as they began. Null, last, holds the visits where no agent ran. */
  lanes: (string | null)[];
  columns: Column[];
  bars: Bar<Visit>[];
  width: number;
}

/** Room between columns for the line from a source. */
export const GAP = 36;
const MIN_WIDTH = 70;
const PAUSE_MS = 60_000;

/** Widths follow time, but a short visit stays legible, and waiting for a person takes no room. */
export function layOut<Visit extends Timed>(
  visits: readonly Visit[],
  now: number,
  room: number,
): Layout<Visit> {
  const rounds = [...new Set(visits.map(({ round }) => round))].map((round) => {
    const own = visits.filter((visit) => visit.round === round);
    const from = Math.min(...own.map((visit) => visit.from));
    const to = Math.max(from + 1, ...own.map((visit) => visit.to ?? now));
    return { round, own, from, to, weight: own[0]?.kind === "approve" ? 0 : to - from };
  });
  const whole = rounds.reduce((sum, { weight }) => sum + weight, 0) || 1;
  const spare = Math.max(0, room - GAP - rounds.length * (MIN_WIDTH + GAP));
  const sessions = new Set(visits.map(({ session }) => session));
  const lanes = [...[...sessions].filter(Boolean), ...(sessions.has(null) ? [null] : [])];

  const layout: Layout<Visit> = { lanes, columns: [], bars: [], width: GAP };
  for (const { round, own, from, to, weight } of rounds) {
    const pause = from - (layout.columns.at(-1)?.to ?? from);
    const width = MIN_WIDTH + Math.floor((spare * weight) / whole);
    const column = { round, from, to, x: layout.width, width, skipped: pause > PAUSE_MS ? pause : 0 };
    const bars = own.map((visit) => {
      const inherited = visit.memory?.used === "resume" ? visit.session : visit.parent;
      return {
        visit,
        column,
        lane: lanes.indexOf(visit.session),
        x: column.x,
        end: Math.max(column.x + MIN_WIDTH / 2, xOf(column, visit.to ?? now)),
        source: inherited ? layout.bars.findLast((bar) => bar.visit.session === inherited) : undefined,
      };
    });
    layout.columns.push(column);
    layout.bars.push(...bars);
    layout.width += width + GAP;
  }
  return layout;
}

export function xOf({ from, to, x, width }: Column, time: number): number {
  return x + width * Math.min(1, Math.max(0, (time - from) / (to - from)));
}
