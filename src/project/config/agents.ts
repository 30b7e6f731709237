/**
 * The entries under `agents` in lineage.yaml: their schema, made from the registry, and the settings that
 * they give.
 */
import { z } from "zod";
import type { AgentOption } from "../../agents/definition.ts";
import {
  AGENT_TYPES,
  type AgentSettings,
  type AgentType,
  definitionOf,
  PROFILES,
  type ProgramSettings,
} from "../../agents/registry.ts";
import { suggest } from "../../core/nearest.ts";
import type { EmbeddedSettings } from "./embedded.ts";
import { argumentList, choice, flag } from "./values.ts";

/** One entry, with its defaults filled in and its keys spelt as in lineage.yaml. */
type AgentEntry = { type: AgentType } & Record<string, unknown>;

const env = z
  .record(z.string(), z.preprocess(String, z.string()))
  .default({})
  .describe("Variables to add to the agent's environment");

function optionsOf(type: AgentType): [name: string, option: AgentOption][] {
  return Object.entries(definitionOf(type).options);
}

function entrySchema(type: AgentType): z.ZodObject {
  const { profile, commandHelp } = definitionOf(type);
  const options = optionsOf(type).map(([name, { key = name, choices, default: usual, help }]) => {
    const value: z.ZodType = choices ? choice(choices) : flag;
    return [key, value.default(usual).describe(help)] as const;
  });
  return z.strictObject({
    type: z.literal(type),
    command: (profile ? argumentList.default([type]) : argumentList).describe(commandHelp),
    ...Object.fromEntries(options),
    env,
  });
}

export const agentSchema = z.discriminatedUnion(
  "type",
  AGENT_TYPES.map(entrySchema) as [z.ZodObject, ...z.ZodObject[]],
) as z.ZodType as z.ZodType<AgentEntry>;

/** The agents that work by name, with no entry under `agents`. */
export const BUILT_IN_AGENTS = Object.fromEntries(
  [...PROFILES.keys()].map((type) => [type, agentSchema.parse({ type })]),
);

/**
 * The built-in agents, those under `agents`, and an embedding program's own. A later one replaces an earlier
 * of the same name.
 */
export function agentsOf(
  raw: { agents: Record<string, AgentEntry>; extra_usage: boolean },
  confinement: Pick<AgentSettings, "wrap" | "sandboxed" | "caches">,
  own: EmbeddedSettings["agents"] = {},
): Record<string, AgentSettings> {
  const programs = Object.entries({ ...BUILT_IN_AGENTS, ...raw.agents });
  const extraUsage = raw.extra_usage;
  return Object.fromEntries<AgentSettings>([
    ...programs.map(([name, entry]) => [name, { ...settingsOf(entry), ...confinement, extraUsage }] as const),
    ...Object.entries(own).map(
      ([name, agent]) => [name, { type: "own", agent, command: [], env: {} }] as const,
    ),
  ]);
}

/** Gives each option its name in the code. An experiment stores a hash of the result, so the order of keys matters. */
function settingsOf(entry: AgentEntry): ProgramSettings {
  const settings: Record<string, unknown> = { ...entry };
  for (const [name, { key }] of optionsOf(entry.type)) {
    if (key === undefined) continue;
    settings[name] = settings[key];
    delete settings[key];
  }
  // The schema was made from the same definition as this type.
  return settings as unknown as ProgramSettings;
}

export function noSuchAgent(name: string, known: readonly string[]): [cause: string, fix: string] {
  return [`There is no agent "${name}".`, `Define it under \`agents\`. ${suggest(name, known)}`];
}
