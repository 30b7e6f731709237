import type { AgentProfile } from "../agent.ts";

export const OPENCODE: AgentProfile = {
  title: "OpenCode",
  package: "opencode-ai",
  tested: "1.19.5",
  // It accepts another directory for a session, and then still runs commands in the first one.
  abilities: { resume: true, fork: true, move: false },
  sealed: "prompt",
  confinedBy: "Lineage's answers",
  webSwitchesOff: true,
  usageFrom: "`opencode export`",
};
