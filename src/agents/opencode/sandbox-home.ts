import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { resolveLinks } from "../../system/paths.ts";
import type { AgentHome } from "../../system/sandbox/sandbox.ts";
import { agentFolder } from "../folders.ts";

/** What OpenCode may use of its own folders inside the sandbox. Creates those that are missing. */
export function prepareOpenCodeHome(env: Readonly<Record<string, string>>): AgentHome {
  const under = (variable: string, usual: string): string =>
    resolveLinks(join(agentFolder(variable, usual, env), "opencode"));
  // Its sessions and login are in one database, whose files come and go, so all of `data` must be writable.
  const data = under("XDG_DATA_HOME", ".local/share");
  const state = under("XDG_STATE_HOME", ".local/state");
  const config = under("XDG_CONFIG_HOME", ".config");
  const programs = join(data, "bin");
  for (const folder of [data, state, config, programs]) mkdirSync(folder, { recursive: true });
  return { folder: config, kept: [data, state], scratch: [], closed: [], read: [data], readOnly: [programs] };
}
