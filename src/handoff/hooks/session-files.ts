/** What the hooks remember of each session, in the checkout's git folder. */
import { lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { listFolder } from "../../system/paths.ts";
import type { SessionWork } from "../core/session-work.ts";
import type { ContextAt } from "../core/when-to-warn.ts";
import type { Place } from "./place.ts";
import type { Snapshot } from "./snapshot.ts";

/** As long as Claude Code keeps a session's transcript. */
const KEPT_MS = 30 * 86_400_000;
/** A file of another version counts as none. */
const VERSION = 2;

export interface SessionRecord {
  session: string;
  snapshot: Snapshot | null;
  /** The last use of a tool before the snapshot. */
  toolUsedAt: number | null;
  /** When it was last told what the work log says. */
  informedAt: string | null;
  /** As `withRequest` leaves them. The newest is not masked until its turn stops. */
  requests: string[];
  work: SessionWork | null;
  /** The files that it changed with no stop after, as in a turn cut short or by a sub-agent. The next stop judges them. */
  carried: string[];
  /** When it was asked to hand off the piece of work in hand. */
  askedAt: string | null;
  /** The size of `work` at the last stop that changed a file. */
  lines: number;
  askedKeeps: string[];
  /** The last warning about the price of going on. */
  warned: ContextAt | null;
  /** Whether a background task or a timer may send the next prompt. */
  mayWake: boolean;
  ended: boolean;
}

function folderOf({ gitFolder }: Place): string {
  return join(gitFolder, "lineage", "sessions");
}

/** Hooks that may run at the same moment write different files, which `ending` names. */
export function sessionFile(place: Place, session: string, ending: string): string {
  return join(folderOf(place), `${session.replace(/[^\w-]/g, "_").slice(0, 200)}.${ending}`);
}

export function createSessionFolder(place: Place): void {
  mkdirSync(folderOf(place), { recursive: true });
}

export function readSessionFile<Value>(file: string): Value | null {
  try {
    const { version, ...value } = JSON.parse(readFileSync(file, "utf8"));
    return version === VERSION ? value : null;
  } catch {
    return null;
  }
}

/** Another session may be reading the file, so it is replaced in one step. Only its owner may read it. */
export function writeSessionFile(file: string, value: object): void {
  const temporary = `${file}.${process.pid}.tmp`;
  writeFileSync(temporary, JSON.stringify({ version: VERSION, ...value }), { mode: 0o600 });
  renameSync(temporary, file);
}

export function readRecord(place: Place, session: string): SessionRecord {
  return {
    snapshot: null,
    toolUsedAt: null,
    informedAt: null,
    requests: [],
    work: null,
    carried: [],
    askedAt: null,
    lines: 0,
    askedKeeps: [],
    warned: null,
    mayWake: false,
    ended: false,
    ...readSessionFile<SessionRecord>(sessionFile(place, session, "json")),
    session,
  };
}

export function writeRecord(place: Place, record: SessionRecord): void {
  writeSessionFile(sessionFile(place, record.session, "json"), record);
}

export function listRecords(place: Place): SessionRecord[] {
  const folder = folderOf(place);
  return listFolder(folder)
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => readSessionFile<SessionRecord>(join(folder, name)) ?? []);
}

/** Notes that a tool which can edit has run. A turn that is cut short has no stop, and leaves only this. */
export function noteToolUse(place: Place, session: string): void {
  writeFileSync(sessionFile(place, session, "tool"), "\n");
}

/** When such a tool last ran, by the clock that dates the checkout's files. Null if none has since the snapshot. */
export function readLastToolUse(place: Place, { session, toolUsedAt }: SessionRecord): number | null {
  const at = lstatSync(sessionFile(place, session, "tool"), { throwIfNoEntry: false })?.mtimeMs ?? null;
  return at === toolUsedAt ? null : at;
}

export function removeOldSessions(place: Place): void {
  const folder = folderOf(place);
  for (const path of listFolder(folder).map((name) => join(folder, name))) {
    const stat = lstatSync(path, { throwIfNoEntry: false });
    if (stat && stat.mtimeMs < Date.now() - KEPT_MS) rmSync(path, { force: true });
  }
}

/** A shorter prompt, such as "yes" or "the second one", is kept together with the one before it. */
const SAYS_SOMETHING = 20;
/** Enough to hold whole any secret that begins in the part that is shown. */
const MAX_CHARACTERS = 4000;

/** The prompts to remember as the session's last request, once this one has come. */
export function withRequest(requests: readonly string[], prompt: string): string[] {
  const text = prompt.trim().slice(0, MAX_CHARACTERS);
  // The agent's own notifications come as prompts in tags.
  if (text === "" || /^<[\w-]+>/.test(text)) return [...requests];
  if (text.length >= SAYS_SOMETHING) return [text];
  return [...requests.filter(({ length }) => length >= SAYS_SOMETHING), text];
}
