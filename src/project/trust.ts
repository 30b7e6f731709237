/**
 * Which configurations the user has run by typing a command. Hooks and MCP run commands under no other,
 * so that opening a stranger's repository, or pulling a change, runs nothing.
 */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { errorCode } from "../system/input-error.ts";
import { replaceFile } from "../system/text-file.ts";
import type { Workspace } from "./workspace.ts";

export const UNTRUSTED =
  "lineage.yaml is new or has changed, and its commands run only after the user has typed `lineage check` or `lineage pickup`";

/**
 * The file is in git's own folder, which no commit can write. Its name hashes the settings, so editing a comment
 * keeps the trust.
 */
function trustFile({ repository, config }: Workspace): string {
  const hash = createHash("sha256")
    .update(JSON.stringify({ ...config, templates: null }))
    .digest("hex");
  return join(repository.records, "trusted", hash);
}

export function isTrusted(workspace: Workspace): boolean {
  return existsSync(trustFile(workspace));
}

export function trust(workspace: Workspace): void {
  try {
    if (!isTrusted(workspace)) replaceFile(trustFile(workspace), "");
  } catch (error) {
    // In a read-only repository the typed command still runs, and hooks stay untrusting.
    if (errorCode(error) === undefined) throw error;
  }
}
