import type { AgentSettings } from "../../agents/settings.ts";
import { suggest } from "../../core/nearest.ts";
import { BUILT_IN_AGENTS } from "./agent-schema.ts";
import type { Given } from "./given.ts";
import type { RawConfig } from "./schema.ts";

/** The built-in agents, those under `agents`, and a program's own. The later replace the earlier by name. */
export function agentsOf(
  raw: RawConfig,
  confinement: Pick<AgentSettings, "wrap" | "sandboxed" | "caches">,
  own: Given["agents"] = {},
): Record<string, AgentSettings> {
  const programs = Object.entries({ ...BUILT_IN_AGENTS, ...raw.agents });
  const extraUsage = raw.extra_usage;
  return Object.fromEntries<AgentSettings>([
    ...programs.map(([name, agent]) => [name, { ...settingsOf(agent), ...confinement, extraUsage }] as const),
    ...Object.entries(own).map(
      ([name, agent]) => [name, { type: "own", agent, command: [], env: {} }] as const,
    ),
  ]);
}

function settingsOf(agent: RawConfig["agents"][string]): AgentSettings {
  if (agent.type === "codex" || agent.type === "command") return agent;
  const { command, env } = agent;
  // Spelt twice, because each type has modes of its own.
  return agent.type === "claude"
    ? { type: agent.type, command, env, permissionMode: agent.permission_mode }
    : { type: agent.type, command, env, permissionMode: agent.permission_mode };
}

export function noSuchAgent(name: string, known: readonly string[]): [cause: string, fix: string] {
  return [`There is no agent "${name}".`, `Define it under \`agents\`. ${suggest(name, known)}`];
}
