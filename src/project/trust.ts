/**
 * Which configurations the user has run by typing a command. Hooks and MCP run commands under no other,
 * so that opening a stranger's repository, or pulling a change, runs nothing.
 */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isBeadsExport } from "../backlog/beads-folder.ts";
import { errorCode } from "../system/input-error.ts";
import { replaceFile } from "../system/text-file.ts";
import type { Config } from "./config/config.ts";

export const UNTRUSTED =
  "lineage.yaml is new or has changed, and its commands run only after the user has typed `lineage check` or `lineage pickup`";

/** Stands for the command of a backlog that Beads keeps. */
export const BEADS_COMMAND = "bd export";

interface Configured {
  repository: { records: string };
  config: Config;
}

/** The commands that this process has consent for, which holds even where it cannot be recorded. */
const consented = new Set<string>();

/** It is in git's own folder, which no commit can write. */
export function trustFolder(records: string): string {
  return join(records, "trusted");
}

function fileFor(records: string, trusted: unknown): string {
  return join(trustFolder(records), createHash("sha256").update(JSON.stringify(trusted)).digest("hex"));
}

/** Its name hashes the settings, so editing a comment keeps the trust. */
function trustFile({ repository, config }: Configured): string {
  return fileFor(repository.records, { ...config, templates: null, readAs: undefined });
}

export function isTrusted(workspace: Configured): boolean {
  return existsSync(trustFile(workspace));
}

/**
 * The backlog's command is trusted by itself. `status` and `answer` need it and give no consent, and a change to
 * some other setting must not stop them.
 */
export function isTrustedCommand(records: string, backlogCommand: string): boolean {
  const file = fileFor(records, backlogCommand);
  return consented.has(file) || existsSync(file);
}

export function trust(workspace: Configured): void {
  const { repository, config } = workspace;
  const line = isBeadsExport(config.backlog ?? "") ? BEADS_COMMAND : config.backlogCommand;
  const command = line === null ? [] : [fileFor(repository.records, line)];
  for (const file of command) consented.add(file);
  try {
    for (const file of [trustFile(workspace), ...command]) if (!existsSync(file)) replaceFile(file, "");
  } catch (error) {
    // In a read-only repository the typed command still runs, and hooks stay untrusting.
    if (errorCode(error) === undefined) throw error;
  }
}
