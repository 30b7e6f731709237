/** What the protocol leaves unsaid of the ACP agents that Lineage knows by name. */
import type { KilledTurn, Profile } from "../agent.ts";
import type { Program } from "../program.ts";
import type { Billed } from "../requests.ts";
import type { AcpSettings } from "../settings.ts";
import { OPENCODE } from "./opencode.ts";

export interface Preset {
  profile: Profile;
  /** What follows the program's name, to have it speak ACP. */
  arguments(model: string | undefined): string[];
  /** Whether those arguments choose the model. Otherwise the session's options do. */
  modelByArgument?: boolean;
  /** Variables to add, given those that it would have had, and whether it may run any command. */
  environment?(inherited: NodeJS.ProcessEnv, shell: boolean): NodeJS.ProcessEnv;
  /** The variable that says, in milliseconds, for how long one of its commands may run. */
  commandLimit?: string;
  /** The agent's own account of a turn, for one that tells too little over ACP. */
  account?(program: Program, turn: KilledTurn): Promise<Account | undefined>;
}

export interface Account {
  requests: Billed[];
  /** The HTTP status with which the provider refused the last request. */
  status: number | undefined;
}

const GEMINI: Preset = {
  profile: {
    title: "Gemini CLI",
    package: "@google/gemini-cli",
    tested: "0.72.0",
    abilities: { resume: true, fork: false, move: false },
    sealed: "prompt",
    confinedBy: "Lineage's answers",
    usageFrom: "ACP",
  },
  arguments: (model) => ["--acp", ...(model === undefined ? [] : ["--model", model])],
  modelByArgument: true,
};

export const PRESETS: Record<Exclude<AcpSettings["type"], "acp">, Preset> = {
  opencode: OPENCODE,
  gemini: GEMINI,
};
