import { acpAgent } from "./acp/acp.ts";
import type { Agent } from "./agent.ts";
import { claudeAgent } from "./claude/claude.ts";
import { codexAgent } from "./codex/codex.ts";
import { commandAgent } from "./command/command.ts";
import { locate, missingUnderWrap } from "./program.ts";
import { sandboxed } from "./sandboxed.ts";
import type { AgentSettings } from "./settings.ts";

/** `root` is the user's checkout, from which relative paths in the settings are taken. */
export function createAgent(settings: AgentSettings, root: string): Agent {
  const agent = adapterFor(settings, root);
  if (settings.sandboxed) return sandboxed(agent, settings, settings.sandboxed);
  if (!settings.wrap) return agent;
  return { ...agent, probe: async () => (await missingUnderWrap(locate(settings, root))) ?? agent.probe() };
}

function adapterFor(settings: AgentSettings, root: string): Agent {
  switch (settings.type) {
    case "claude":
      return claudeAgent(settings, root);
    case "codex":
      return codexAgent(settings, root);
    case "acp":
    case "opencode":
    case "gemini":
      return acpAgent(settings, root);
    case "command":
      return commandAgent(settings, root);
    case "own":
      return settings.agent;
  }
}
