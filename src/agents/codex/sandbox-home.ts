/** What Codex may touch of its own folder, inside the sandbox. */
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { isWithin, listFolder, resolveLinks } from "../../system/paths.ts";
import type { AgentHome } from "../../system/sandbox/sandbox.ts";
import type { SandboxedTurn } from "../definition.ts";
import { findSessionStore, mountOf } from "../session-store.ts";
import { codexFolder } from "./settings.ts";

/** Working files, which need not outlast the turn. Its databases only index the sessions, and it rebuilds them. */
const SCRATCH =
  "*.sqlite* sqlite log tmp .tmp cache installation_id models_cache.json version.json thread-writer-locks .*_migration";
const CLOSED = "sessions archived_sessions history.jsonl session_index.jsonl shell_snapshots";
/** A fork reads the files of all its ancestors, which may be from earlier days. */
const RECENT_DAYS = 7;
/**
 * Today's folder must be writable, so the other sessions in it are protected one by one, up to this many of
 * the newest.
 */
const MAX_OTHERS = 200;
/** A turn that starts just before midnight may create its session in tomorrow's folder. */
const START_MS = 60_000;

export function prepareCodexHome(
  own: Readonly<Record<string, string>>,
  { session, source, access, isolated }: SandboxedTurn,
): AgentHome {
  const folder = resolveLinks(codexFolder(own));
  const sessions = resolveLinks(join(folder, "sessions"));
  const usual = {
    folder,
    kept: [join(folder, "auth.json")].filter((path) => existsSync(path)),
    scratch: SCRATCH.split(" "),
    closed: [...CLOSED.split(" "), ...(isolated ? ["memories*"] : [])],
  };
  const store = findSessionStore(session);
  // If `sessions` is a link, the user's sessions are outside the folder.
  const hide = isWithin(folder, sessions) ? [] : [sessions];
  if (store) return { ...usual, hide, mounts: [mountOf(store, "sessions", join(folder, "sessions"))] };

  const find = (pattern: string, onlyDirectories = false): string[] =>
    globSync(pattern, { cwd: sessions, absolute: true, onlyDirectories, expandDirectories: false }).map(
      (path) => join(path, "."),
    );
  // Sessions are filed by the local day on which they begin.
  const today = [Date.now(), Date.now() + START_MS].map((time) =>
    join(sessions, ...new Date(time).toLocaleDateString("sv").split("-")),
  );
  for (const day of today) mkdirSync(day, { recursive: true });
  const thread = source?.agentSession?.replace(/[^\w-]/g, "");
  const resumed = thread ? find(`*/*/*/rollout-*-${thread}.jsonl`) : [];
  const ancestorDays =
    thread && access !== "sealed" ? find("*/*/*", true).toSorted().slice(-RECENT_DAYS) : [];
  const others = [...new Set(today)]
    .flatMap((day) => listFolder(day).map((name) => join(day, name)))
    .filter((path) => !resumed.includes(path))
    .toSorted()
    .slice(-MAX_OTHERS);
  return {
    ...usual,
    kept: [...new Set(today), ...resumed, ...usual.kept],
    read: ancestorDays.filter((day) => !today.includes(day)),
    ...(ancestorDays.length > 0 ? { readOnly: others } : { hide: others }),
  };
}
