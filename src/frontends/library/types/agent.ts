/** The public types for an agent of your own. */
import type { AgentKind } from "../../../core/line.ts";
import type { Usage } from "../../../core/usage.ts";
import type { Report } from "./report.ts";

/** An agent that runs in your own process. With several jobs, or a race, its turns overlap. */
export interface Agent {
  /** What it can do with its sessions. What it cannot do falls back to a new session with a brief. */
  abilities?: { resume?: boolean; fork?: boolean };
  /** Answers one prompt. A throw counts as any agent's crash does, and does not end the run. */
  turn(turn: Turn): Answer | Promise<Answer>;
}

/** One prompt, and where to work on it. */
export interface Turn {
  /** The task's id. */
  task: string;
  step: string;
  kind: AgentKind;
  /** It ends by asking for the report, as a message that is one JSON object. */
  prompt: string;
  /** The task's worktree. It may differ between the turns of one session. */
  directory: string;
  /** Whatever a read-only turn changes is put back, and voids a review's verdict. */
  readOnly: boolean;
  /** `parent` is the session to copy, for a fork. */
  session:
    | { id: string; start: "new" | "resume"; parent?: undefined }
    | { id: string; start: "fork"; parent: string };
  model: string | undefined;
  effort: string | undefined;
  /** A small number that no other worktree in use has, to choose ports by. */
  slot: number;
  /** Aborted when the run is cancelled or a budget is spent. The turn then has five seconds to end. */
  signal: AbortSignal;
  /** Says in a few words what the agent is doing. It reaches the log, and restarts the idle limit. */
  log(this: void, text: string): void;
  /** Counts one request to the model against the budgets. With no `usd`, the model's price is used. */
  spend(this: void, request: Partial<Usage> & { model?: string }): void;
}

/** How a turn ends. */
export type Answer =
  /** Without `files_read`, `memory: auto` takes a change to any file as reason to start anew. */
  | (Report & { files_read?: readonly string[] })
  /** The model's last message, with the report in it as JSON. */
  | string
  /** A usage limit. The run waits, until `resets_at` if that is given in seconds since 1970. */
  | { limited: string; resets_at?: number }
  /** Nothing will work until a person acts, as with an expired key. The run pauses. */
  | { locked_out: string }
  /** The session to resume or fork is gone. A new one gets a brief. */
  | { session_lost: true };
