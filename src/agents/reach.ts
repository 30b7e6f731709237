/** What each agent on some lines reaches, by its own definition. */
import type { Line } from "../core/line.ts";
import { assigneesOn } from "../core/steps/kinds.ts";
import type { AgentReach, ReachQuestion } from "./definition.ts";
import { type AgentSettings, definitionOf } from "./registry.ts";

export interface NamedReach extends AgentReach {
  name: string;
  type: AgentSettings["type"];
}

/** Each agent once. One that a program supplies runs outside the sandbox, and so needs no host in it. */
export function readReaches(
  configs: readonly { line: Line; agents: Readonly<Record<string, AgentSettings>> }[],
  question: Omit<ReachQuestion, "models">,
): Promise<NamedReach[]> {
  const assignees = configs.flatMap(({ line }) => assigneesOn(line));
  const used = Object.entries<AgentSettings>(Object.assign({}, ...configs.map(({ agents }) => agents)));
  return Promise.all(
    used
      .filter(([name]) => assignees.some(({ agent }) => agent === name))
      .map(async ([name, settings]) => {
        const { type } = settings;
        if (type === "own") return { name, type, hosts: [], mcpServers: [] };
        const models = [
          ...new Set(assignees.filter(({ agent }) => agent === name).map(({ model }) => model)),
        ];
        const reach = await definitionOf(type).readReach?.(settings, { ...question, models });
        return { name, type, ...(reach ?? { hosts: null, mcpServers: [] }) };
      }),
  );
}
