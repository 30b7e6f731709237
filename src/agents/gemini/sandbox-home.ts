import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { resolveLinks } from "../../system/paths.ts";
import { MAC } from "../../system/sandbox/known-paths.ts";
import type { AgentHome } from "../../system/sandbox/sandbox.ts";
import type { SandboxedTurn } from "../definition.ts";
import { agentFolder } from "../folders.ts";
import { findSessionStore, mountOf } from "../session-store.ts";

/** What Gemini CLI may use of its own folder inside the sandbox. Creates the folder for its sessions. */
export function prepareGeminiHome(
  env: Readonly<Record<string, string>>,
  { session }: SandboxedTurn,
): AgentHome {
  const folder = resolveLinks(join(agentFolder("GEMINI_CLI_HOME", "", env), ".gemini"));
  const sessions = join(folder, "tmp");
  mkdirSync(sessions, { recursive: true });
  const logins = ["oauth_creds.json", "google_accounts.json"].map((name) => join(folder, name));
  const kept = [sessions, ...logins.filter((path) => MAC || existsSync(path))];
  const store = findSessionStore(session);
  const mounts = store ? [mountOf(store, "tmp", sessions)] : [];
  return { folder, kept, mounts, scratch: ["history", "projects.json*", "installation_id"], closed: [] };
}
