/**
 * A folder for one session of an experiment. The sandbox mounts it where the agent keeps its sessions, so the
 * agent finds that session there, and those that it was forked from, and no other.
 */
import { cpSync, existsSync, lstatSync, mkdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { listFolder } from "../system/paths.ts";
import { sessionStoresFolder } from "../system/sandbox/known-paths.ts";
import type { TurnRequest } from "./agent.ts";

/** As long as Claude Code keeps a session. */
const KEPT_MS = 30 * 86_400_000;

const pathOf = (session: string): string => join(sessionStoresFolder(), session.replace(/\W/g, "-"));

/** Undefined for a session that is in the agent's own folder. */
export function findSessionStore(session: string): string | undefined {
  return existsSync(pathOf(session)) ? pathOf(session) : undefined;
}

/**
 * Gives a new session an empty store, and one that starts from another session a copy of that one's. If that
 * one is in the agent's own folder, so is the new one.
 */
export function createSessionStore({ start, session }: Pick<TurnRequest, "start" | "session">): void {
  const source = start.how === "new" ? undefined : findSessionStore(start.session);
  if (start.how !== "new" && (!source || start.session === session)) return;
  const store = pathOf(session);
  rmSync(store, { recursive: true, force: true });
  mkdirSync(store, { recursive: true, mode: 0o700 });
  // The agent could write the source, and may have left a link or a pipe.
  const filter = (path: string): boolean => lstatSync(path).isFile() || lstatSync(path).isDirectory();
  if (source) cpSync(source, store, { recursive: true, filter });
  removeOldStores();
}

/** The mount that shows the store's folder `name` at `target`. Creates that folder. */
export function mountOf(store: string, name: string, target: string): { source: string; target: string } {
  mkdirSync(join(store, name), { recursive: true });
  return { source: join(store, name), target };
}

function removeOldStores(): void {
  for (const path of listFolder(sessionStoresFolder()).map(pathOf)) {
    const madeAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - madeAt > KEPT_MS) rmSync(path, { recursive: true, force: true });
  }
}
