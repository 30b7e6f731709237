/** What the views of tasks are folded from. */
import type { RedBase } from "../../../core/check.ts";
import type { Event } from "../../../core/events.ts";
import type { Journey } from "../../../core/journey/state.ts";
import type { Line } from "../../../core/line.ts";
import type { LoggedEntry } from "../../../core/log/entry.ts";
import type { Need } from "../../../core/needs-you.ts";
import type { TaskStatus } from "../../../core/status.ts";
import type { TurnsUnderWay } from "./spend.ts";

export interface ProjectRecords {
  project: string;
  running: boolean;
  /** What could not be read. */
  faults: string[];
  untested: boolean;
  /** What the last run stopped on, until another begins. */
  redBase: RedBase | null;
  needs: readonly Need[];
  line: Line;
  statuses: readonly TaskStatus[];
  /** They include what was posted. */
  journeys: readonly Journey[];
  entries: readonly LoggedEntry[];
  /** The inbox's events, oldest first. */
  posted: readonly Event[];
  /** Whether what is posted goes straight on to a fleet. */
  forwards: boolean;
  underWay: TurnsUnderWay;
}
