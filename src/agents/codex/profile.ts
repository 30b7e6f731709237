import type { AgentProfile } from "../agent.ts";

export const CODEX: AgentProfile = {
  title: "Codex",
  package: "@openai/codex",
  tested: "0.177.3",
  abilities: { resume: true, fork: true, move: true },
  // Its read-only sandbox stops writes, and no reads.
  sealed: "prompt",
  confinedBy: "its sandbox",
  hasOwnSandbox: true,
  webSwitchesOff: true,
  usageFrom: "its session file",
};
