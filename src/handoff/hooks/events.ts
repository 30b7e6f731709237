/** The events at which each agent calls `lineage hook`. The installer and the plugin are written from this table. */
import type { HookedAgent } from "../../agents/registry.ts";

export interface HookSetting {
  /** The seconds that the hook may take. */
  timeout: number;
  /** The tools for which it is called. */
  matcher?: string;
}

const SHARED = {
  SessionStart: { timeout: 120 },
  UserPromptSubmit: { timeout: 30 },
  // It may run the tests.
  Stop: { timeout: 600 },
  SubagentStart: { timeout: 30 },
  SubagentStop: { timeout: 30 },
  // Codex allows no more at a session's end.
  SessionEnd: { timeout: 3 },
};

/** Any server's tool may edit. */
const AFTER_CLAUDE_EDITS = {
  timeout: 30,
  matcher: "Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell|EnterWorktree|mcp__.*",
};

export const HOOK_EVENTS: Record<HookedAgent, Record<string, HookSetting>> = {
  claude: {
    ...SHARED,
    PreToolUse: { timeout: 30, matcher: "mcp__(plugin_lineage_)?lineage__.*" },
    PostToolUse: AFTER_CLAUDE_EDITS,
    // A command that edits a file and then fails is reported only as a failure.
    PostToolUseFailure: AFTER_CLAUDE_EDITS,
  },
  codex: { ...SHARED, PostToolUse: { timeout: 30, matcher: "Bash|apply_patch|mcp__.*" } },
};
