import type { AgentSettings } from "../agents/settings.ts";
import type { Wrap } from "../process/wrap.ts";
import { BUILT_IN_AGENTS, type RawConfig } from "./schema.ts";

/** The built-in agents, and those under `agents`, which replace them by name. */
export function agentsOf(raw: RawConfig, wrap: Wrap | null): Record<string, AgentSettings> {
  const all = Object.entries({ ...BUILT_IN_AGENTS, ...raw.agents });
  return Object.fromEntries(all.map(([name, agent]) => [name, { ...settingsOf(agent), wrap }]));
}

function settingsOf(agent: RawConfig["agents"][string]): AgentSettings {
  if (agent.type === "codex" || agent.type === "command") return agent;
  const { command, env } = agent;
  // Spelt twice, because each type has modes of its own.
  return agent.type === "claude"
    ? { type: agent.type, command, env, permissionMode: agent.permission_mode }
    : { type: agent.type, command, env, permissionMode: agent.permission_mode };
}
