/** The ACP agent that a turn talks to: its settings, its program, and what the protocol does not tell about it. */
import type { LaunchOptions } from "../../system/process/supervise.ts";
import type { AgentProfile, KilledTurn, TurnRequest } from "../agent.ts";
import type { CommonSettings } from "../definition.ts";
import type { AgentProgram } from "../program.ts";
import type { BilledRequest } from "../requests.ts";

export interface AcpSettings extends CommonSettings {
  permissionMode: "acceptEdits" | "bypassPermissions";
}

/** What a known ACP program needs beyond the protocol. */
export interface AcpPreset {
  profile: AgentProfile;
  /** The arguments that make the program speak ACP. */
  arguments(model: string | undefined): string[];
  /** Whether those arguments choose the model. Otherwise the session's options do. */
  modelByArgument?: boolean;
  /** Variables to add to the `inherited` ones. */
  environment?(inherited: NodeJS.ProcessEnv, limits: SessionLimits): NodeJS.ProcessEnv;
  /** The variable that sets the time limit of its shell commands, in milliseconds. */
  commandLimit?: string;
  /** Reads a turn's requests from the agent's own records, for an agent that reports too little over ACP. */
  readRecordedTurn?(program: AgentProgram, turn: KilledTurn): Promise<RecordedTurn | undefined>;
}

export interface SessionLimits extends Pick<TurnRequest, "offline"> {
  /** Whether the session may run any command at all. */
  shell: boolean;
}

export interface RecordedTurn {
  requests: BilledRequest[];
  /** The HTTP status with which the provider refused the last request. */
  status: number | undefined;
}

export interface AcpTarget {
  title: string;
  program: AgentProgram;
  preset: AcpPreset | undefined;
  /** Whether a step with this access is granted whatever it asks for. */
  bypasses: (access: TurnRequest["access"]) => boolean;
  launchOf: (
    turn: Pick<TurnRequest, "model" | "env" | "access" | "allow" | "commandSeconds" | "offline">,
  ) => Pick<LaunchOptions, "command" | "env">;
}
