import type { Usage } from "../../../core/usage.ts";
import type { Visit } from "./results.ts";

/** What a run emits as it goes. `task` is a task's id. Later releases may add types, so ignore any other. */
export type RunEvent =
  /** `resumed` when it had been begun before. */
  | { type: "task-started"; task: string; title: string; resumed: boolean }
  | { type: "visit-started"; task: string; visit: number; step: string }
  /** What the agent is doing, ten times a second at most. */
  | { type: "activity"; task: string; visit: number; text: string }
  /** What the turn that is under way has spent so far. */
  | { type: "spending"; task: string; visit: number; usage: Usage }
  | ({ type: "visit-ended" } & Visit)
  | { type: "task-landed"; task: string; commit: string }
  | { type: "task-parked"; task: string; reason: string }
  /** For an approval, a merge, or something in its way. */
  | { type: "task-waiting"; task: string; reason: string }
  /** Something that a person should know, and that stops nothing. */
  | { type: "notice"; text: string };
