import type { Agent } from "./agent.ts";
import { checkProgramUnderWrap, findAgentProgram } from "./program.ts";
import { type AgentSettings, definitionOf } from "./registry.ts";
import { withSandbox } from "./with-sandbox.ts";

/** Each of the configuration's agents, by name. */
export async function createAgents(
  settings: Readonly<Record<string, AgentSettings>>,
  root: string,
): Promise<Map<string, Agent>> {
  const agents = new Map<string, Agent>();
  for (const [name, each] of Object.entries(settings)) agents.set(name, await createAgent(each, root));
  return agents;
}

/**
 * The agent that these settings describe, inside its sandbox or `wrap`.
 * `root` is the user's checkout, from which relative paths in the settings are taken.
 */
export async function createAgent(settings: AgentSettings, root: string): Promise<Agent> {
  if (settings.type === "own") return settings.agent;
  const agent = await definitionOf(settings.type).createAdapter(settings, root);
  if (settings.sandboxed) return withSandbox(agent, settings, settings.sandboxed);
  if (!settings.wrap) return agent;
  return {
    ...agent,
    probe: async () => (await checkProgramUnderWrap(findAgentProgram(settings, root))) ?? agent.probe(),
  };
}
