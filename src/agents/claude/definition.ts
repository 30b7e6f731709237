/** Claude Code, as the registry knows it. */
import { dirname, join } from "node:path";
import type { AgentDefinition } from "../definition.ts";
import { CLAUDE } from "./profile.ts";
import { projectFolderName } from "./records.ts";
import { claudeMayRun, projectAllowRules } from "./rules.ts";
import { CLAUDE_OPTIONS, type ClaudeSettings, claudeFolder } from "./settings.ts";

export const claude = {
  profile: CLAUDE,
  commandHelp: "The program. Default: claude, from PATH",
  options: CLAUDE_OPTIONS,
  createAdapter: async (settings, root) => (await import("./adapter.ts")).createClaudeAdapter(settings, root),
  mayRun: claudeMayRun,
  projectAllowRules,
  readReach: async (settings, question) => (await import("./reach.ts")).readClaudeReach(settings, question),
  prepareSandboxHome: async ({ env }, turn, root) =>
    (await import("./sandbox-home.ts")).prepareClaudeHome(env, turn, root),
  loadOutputFormat: async () => (await import("./readable.ts")).claudeOutput,
  transcripts: {
    folders: () => [join(claudeFolder(), "projects")],
    projectFolderName,
    loadRequestFormat: async () => (await import("./transcript.ts")).claudeRequests,
    loadStoryFormat: async () => (await import("./story.ts")).claudeStories,
    loadInteractive: async () => (await import("./interactive.ts")).claudeInteractive,
  },
  hooks: {
    file: ".claude/settings.json",
    mcpFile: ".mcp.json",
    skillsFolder: ".claude/skills",
    commandsFolder: ".claude/commands",
    userFiles: () => ({
      file: join(claudeFolder(), "settings.json"),
      mcpFile: join(process.env.CLAUDE_CONFIG_DIR ? claudeFolder() : dirname(claudeFolder()), ".claude.json"),
      skillsFolder: join(claudeFolder(), "skills"),
      commandsFolder: join(claudeFolder(), "commands"),
    }),
    skillPrefix: "/",
    pluginVerbs: { add: "install", remove: "uninstall" },
    projectRoot: '"$CLAUDE_PROJECT_DIR"',
  },
} satisfies AgentDefinition<ClaudeSettings>;
