/** Codex, as the registry knows it. */
import { join } from "node:path";
import type { AgentDefinition } from "../definition.ts";
import { CODEX } from "./profile.ts";
import { CODEX_OPTIONS, type CodexSettings, codexFolder } from "./settings.ts";

export const codex = {
  profile: CODEX,
  commandHelp: "The program. Default: codex, from PATH",
  options: CODEX_OPTIONS,
  createAdapter: async (settings, root) => (await import("./adapter.ts")).createCodexAdapter(settings, root),
  mayRun: () => "anything",
  readReach: async (settings, question) => (await import("./reach.ts")).readCodexReach(settings, question),
  prepareSandboxHome: async ({ env }, turn) =>
    (await import("./sandbox-home.ts")).prepareCodexHome(env, turn),
  loadOutputFormat: async () => (await import("./readable.ts")).codexOutput,
  transcripts: {
    folders: () => [join(codexFolder(), "sessions"), join(codexFolder(), "archived_sessions")],
    fileNamePrefix: /^rollout-[\d-]{10}T[\d-]{8}-/,
    readsThroughShell: true,
    cannotResumeByPath: {
      cause: "Codex finds a session only in its own sessions folder, and this transcript is elsewhere",
      fix: "Set CODEX_HOME to its home, or use --brief.",
    },
    loadRequestFormat: async () => (await import("./transcript.ts")).codexRequests,
    loadStoryFormat: async () => (await import("./story.ts")).codexStories,
    loadInteractive: async () => (await import("./interactive.ts")).codexInteractive,
  },
  hooks: {
    file: ".codex/hooks.json",
    mcpFile: ".codex/config.toml",
    skillsFolder: ".agents/skills",
    userFiles: () => ({
      file: join(codexFolder(), "hooks.json"),
      mcpFile: join(codexFolder(), "config.toml"),
      skillsFolder: join(codexFolder(), "skills"),
    }),
    skillPrefix: "$",
    pluginVerbs: { add: "add", remove: "remove" },
    // Codex has no variable for it.
    projectRoot: '"$(git rev-parse --show-toplevel)"',
    afterInstall:
      "Codex skips hooks until you trust them. Start it in a project, trust the project, and review them with /hooks.",
  },
} satisfies AgentDefinition<CodexSettings>;
