import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { resolveLinks } from "../../system/paths.ts";
import type { AgentHome } from "../../system/sandbox/sandbox.ts";
import type { SandboxedTurn } from "../definition.ts";
import { agentFolder } from "../folders.ts";
import { findSessionStore, mountOf } from "../session-store.ts";

/** What OpenCode may use of its own folders inside the sandbox. Creates those that are missing. */
export function prepareOpenCodeHome(
  env: Readonly<Record<string, string>>,
  { session }: SandboxedTurn,
): AgentHome {
  const under = (variable: string, usual: string): string =>
    resolveLinks(join(agentFolder(variable, usual, env), "opencode"));
  // Its sessions and login are in one database, whose files come and go, so all of `data` must be writable.
  const data = under("XDG_DATA_HOME", ".local/share");
  const state = under("XDG_STATE_HOME", ".local/state");
  const config = under("XDG_CONFIG_HOME", ".config");
  const programs = join(data, "bin");
  for (const folder of [data, state, config, programs]) mkdirSync(folder, { recursive: true });
  const usual = { folder: config, scratch: [], closed: [] };
  const store = findSessionStore(session);
  if (!store) return { ...usual, kept: [data, state], read: [data], readOnly: [programs] };
  const logins = ["auth.json", "mcp-auth.json"]
    .map((name) => join(data, name))
    .filter((path) => existsSync(path));
  return {
    ...usual,
    kept: [state],
    hide: [join(state, "prompt-history.jsonl")],
    mounts: [mountOf(store, "data", data), ...logins.map((path) => ({ source: path, target: path }))],
  };
}
