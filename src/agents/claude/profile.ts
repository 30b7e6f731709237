import type { AgentProfile } from "../agent.ts";

export const CLAUDE: AgentProfile = {
  title: "Claude Code",
  package: "@anthropic-ai/claude-code",
  tested: "2.1.358",
  abilities: { resume: true, fork: true, move: true },
  sealed: "tools",
  confinedBy: "its permission rules",
  webSwitchesOff: true,
  usageFrom: "its result",
  older:
    "2.1.100 cannot resume or fork in another clone, which then falls back to a brief. It also counts cost by run and not by session, which Lineage detects",
};
