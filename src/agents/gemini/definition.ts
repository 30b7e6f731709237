/** Gemini CLI, as the registry knows it. It speaks ACP. */
import { acp } from "../acp/definition.ts";
import type { AcpPreset, AcpSettings } from "../acp/target.ts";
import type { AgentDefinition } from "../definition.ts";

const PRESET: AcpPreset = {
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

export const gemini: AgentDefinition<AcpSettings> = {
  ...acp,
  profile: PRESET.profile,
  commandHelp: "The program. Default: gemini, from PATH",
  createAdapter: async (settings, root) =>
    (await import("../acp/adapter.ts")).createAcpAdapter(settings, root, PRESET),
  readReach: async (settings) => (await import("./reach.ts")).readGeminiReach(settings),
  prepareSandboxHome: async ({ env }, turn) =>
    (await import("./sandbox-home.ts")).prepareGeminiHome(env, turn),
};
