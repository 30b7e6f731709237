import { delimiter } from "node:path";
import { isWithin } from "../system/paths.ts";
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
  const adapter = await definitionOf(settings.type).createAdapter(settings, root);
  const agent: Agent = {
    ...adapter,
    turn: (request) =>
      adapter.turn(
        request.isolated
          ? { ...request, env: { PATH: pathWithoutPackages(settings, root), ...request.env } }
          : request,
      ),
  };
  if (settings.sandboxed) return withSandbox(agent, settings, settings.sandboxed);
  if (!settings.wrap) return agent;
  return {
    ...agent,
    probe: async () => (await checkProgramUnderWrap(findAgentProgram(settings, root))) ?? agent.probe(),
  };
}

/** PATH without the checkout's `node_modules/.bin`, which `npx lineage` adds. A trial's clone has its own. */
function pathWithoutPackages({ env }: AgentSettings, root: string): string | undefined {
  return (env.PATH ?? process.env.PATH)
    ?.split(delimiter)
    .filter((folder) => !(isWithin(root, folder) && folder.includes("node_modules")))
    .join(delimiter);
}
