/** Every type of agent, by the `type` that lineage.yaml gives it. Code elsewhere asks here, and names no agent. */
import type { Access } from "../core/memory/prompt-parts.ts";
import type { TranscriptAgent } from "../core/transcript/transcript.ts";
import { acp } from "./acp/definition.ts";
import type { Agent, AgentProfile } from "./agent.ts";
import { claude } from "./claude/definition.ts";
import { codex } from "./codex/definition.ts";
import { command } from "./command/definition.ts";
import type {
  AgentDefinition,
  CommonSettings,
  HookSettings,
  RunnableCommands,
  TranscriptSource,
} from "./definition.ts";
import { gemini } from "./gemini/definition.ts";
import { opencode } from "./opencode/definition.ts";

/** In the order that `init` prefers them. */
const AGENTS = {
  claude,
  codex,
  opencode,
  gemini,
  acp,
  command,
};

type Agents = typeof AGENTS;
export type AgentType = keyof Agents;
export type HookedAgent = {
  [Type in AgentType]: Agents[Type] extends { hooks: HookSettings } ? Type : never;
}[AgentType];

/** An agent as the configuration defines it. */
export type AgentSettings = ProgramSettings | OwnSettings;

export type ProgramSettings = {
  [Type in AgentType]: { type: Type } & Parameters<Agents[Type]["createAdapter"]>[0];
}[AgentType];

/**
 * An agent that the program which embeds Lineage supplies as an object. It has no command, so `wrap` does
 * not apply.
 */
interface OwnSettings extends CommonSettings {
  type: "own";
  agent: Agent;
}

export const AGENT_TYPES = Object.keys(AGENTS) as AgentType[];

export const HOOKED_AGENTS = AGENT_TYPES.filter((type): type is HookedAgent => "hooks" in AGENTS[type]);

export const TRANSCRIPT_AGENTS = AGENT_TYPES.filter(
  (type): type is TranscriptAgent => "transcripts" in AGENTS[type],
);

/** The known programs. Each key is the name of the agent, of its type and of its program. */
export const PROFILES: ReadonlyMap<string, AgentProfile> = new Map(
  AGENT_TYPES.flatMap((type) => {
    const { profile } = definitionOf(type);
    return profile ? [[type, profile] as const] : [];
  }),
);

export function isAgentType(name: string): name is AgentType {
  return Object.hasOwn(AGENTS, name);
}

/** Pass the definition's methods only settings of the same `type`. The compiler does not check that. */
export function definitionOf(type: AgentType): AgentDefinition {
  return AGENTS[type];
}

export function transcriptSourceOf(agent: TranscriptAgent): TranscriptSource {
  return AGENTS[agent].transcripts;
}

export function hookSettingsOf(agent: HookedAgent): HookSettings {
  return AGENTS[agent].hooks;
}

/** What the agent will let a session run, so that the prompt can say so. */
export function mayRun(settings: AgentSettings, access: Access, allow: readonly string[]): RunnableCommands {
  if (settings.type === "own") return null;
  return settings.sandboxed ? "anything" : definitionOf(settings.type).mayRun(settings, access, allow);
}
