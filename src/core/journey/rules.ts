import type { Action } from "../actions.ts";
import type { Ruling, Verdict } from "../events.ts";
import type { Line } from "../line.ts";
import type { Report } from "../report.ts";
import type { Abilities } from "../turn.ts";
import type { Visit } from "./state.ts";

/** All of the configuration that a journey's decisions depend on. */
export interface Rules {
  line: Line;
  abilities: Readonly<Record<string, Abilities>>;
  /** The top-level `allow`, which advice on a denial repeats. A fleet's server is not told it. */
  allow?: readonly string[];
}

export function due(action: Action): Ruling[] {
  return [{ type: "action-due", action }];
}

export function end(visit: Visit, verdict: Verdict, written?: Report): Ruling[] {
  return [{ type: "visit-ended", visit: visit.number, verdict, written }];
}
