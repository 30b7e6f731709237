/** The files of the plugin that are made from the code. `npm run references` writes them. */
import type { HookedAgent } from "../../agents/registry.ts";
import { hooksFor } from "./hooks.ts";
import { ON_PATH } from "./invocation.ts";
import { CODEX_SERVER_SETTINGS, mcpServer } from "./mcp-entry.ts";

export const PLUGIN_NAME = "lineage";

/** Each file's content, by its path in the package. Both agents read the one marketplace, and the same skills. */
export function pluginFiles(version: string): Record<string, object> {
  const description = "Handoffs that the next session can work from. Needs the lineage command on PATH.";
  const author = { name: "Lineage" };
  const manifest = (agent: HookedAgent): object => ({
    name: PLUGIN_NAME,
    version,
    description,
    author,
    license: "MIT",
    hooks: `./${agent}/hooks.json`,
    mcpServers: `./${agent}/mcp.json`,
  });
  // The plugin may be newer than the command, and the exit code of an unknown flag would block every prompt.
  const hooks = (agent: HookedAgent): object => ({
    hooks: hooksFor(agent, `${ON_PATH.exists} || exit 0; ${ON_PATH.start} hook ${agent} --user || exit 0`),
  });
  return {
    ".claude-plugin/marketplace.json": {
      name: PLUGIN_NAME,
      description: "The plugin that comes with Lineage.",
      owner: author,
      plugins: [{ name: PLUGIN_NAME, source: "./plugin", description }],
    },
    "plugin/.claude-plugin/plugin.json": manifest("claude"),
    "plugin/claude/hooks.json": hooks("claude"),
    "plugin/claude/mcp.json": { mcpServers: { lineage: mcpServer(ON_PATH) } },
    "plugin/.codex-plugin/plugin.json": manifest("codex"),
    "plugin/codex/hooks.json": hooks("codex"),
    "plugin/codex/mcp.json": { mcpServers: { lineage: { ...mcpServer(ON_PATH), ...CODEX_SERVER_SETTINGS } } },
  };
}
