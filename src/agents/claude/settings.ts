/** Claude Code's settings in lineage.yaml, and the folder that holds its own. */
import type { AgentOptions, CommonSettings } from "../definition.ts";
import { agentFolder } from "../folders.ts";

export interface ClaudeSettings extends CommonSettings {
  permissionMode: "acceptEdits" | "auto" | "bypassPermissions";
}

export const CLAUDE_OPTIONS: AgentOptions<ClaudeSettings> = {
  permissionMode: {
    key: "permission_mode",
    choices: ["acceptEdits", "auto", "bypassPermissions"],
    default: "acceptEdits",
    help: "Claude Code's mode for steps that edit. Bypass permissions only inside a sandbox",
  },
};

/** Where Claude Code keeps its settings, login and sessions. */
export function claudeFolder(env: ClaudeSettings["env"] = {}): string {
  return agentFolder("CLAUDE_CONFIG_DIR", ".claude", env);
}
