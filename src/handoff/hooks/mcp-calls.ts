/**
 * Tells the MCP server who is calling. Claude Code's server outlives `/clear` and a move to a worktree, and a call names
 * neither its session nor its folder. The hook before the call knows both, and leaves them under the call's id.
 */
import { rmSync } from "node:fs";
import { findCommonGitFolder } from "../../project/config/wrap.ts";
import type { HookEvent } from "./event.ts";
import { findPlace, type Place } from "./place.ts";
import { createSessionFolder, readSessionFile, sessionFile, writeSessionFile } from "./session-files.ts";

export type McpCaller = Pick<HookEvent, "session" | "directory">;

/** The server may have been started in any of the repository's worktrees. */
function sharedPlace({ root }: Place): Place {
  return { root, gitFolder: findCommonGitFolder(root) };
}

export function noteMcpCall(place: Place, { toolUse, session, directory }: HookEvent): void {
  const shared = sharedPlace(place);
  createSessionFolder(shared);
  writeSessionFile(sessionFile(shared, toolUse, "call"), { session, directory });
}

/** Reads the note and deletes it. Null if no hook left one. `directory` is the server's. */
export function takeMcpCall(directory: string, toolUse: string): McpCaller | null {
  const place = findPlace(directory);
  if (!place) return null;
  const file = sessionFile(sharedPlace(place), toolUse, "call");
  const caller = readSessionFile<McpCaller>(file);
  if (caller) rmSync(file, { force: true });
  return caller;
}
