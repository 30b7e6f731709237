/** The files that a session worked with, and which of them someone else has changed since. */
import { lstatSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { pathsIn, withinWorktree } from "../../agents/paths.ts";
import { transcriptSourceOf } from "../../agents/registry.ts";
import { contentHash } from "../../agents/transcripts/story-reader.ts";
import { LINEAGE_FOLDER } from "../../core/log/entry.ts";
import { eventsOfKind, type FileUse, type Story, wasInTurn } from "../../core/transcript/story.ts";
import type { TranscriptAgent } from "../../core/transcript/transcript.ts";
import type { Git } from "../../repo/git/git.ts";
import { errorCode } from "../../system/input-error.ts";
import type { BriefSources } from "../core/advice/brief.ts";
import type { AdviceContext } from "./context.ts";

/** `guessed` is for a file that the session may have seen through its shell. */
type Seen = Pick<FileUse, "at" | "fingerprint"> & { use: FileUse["use"] | "guessed" };

/** `toLocalPath` turns a path as the session gave it into a path on this machine. */
export async function findSessionFiles(
  { root, checkout, config }: AdviceContext,
  agent: TranscriptAgent,
  story: Story,
  toLocalPath: (path: string) => string,
): Promise<BriefSources["files"]> {
  const inCheckout = (paths: readonly string[]): string[] => withinWorktree(root, paths.map(toLocalPath));
  // Without git, any file that the session named may differ, and only its time can tell.
  const differing = checkout
    ? await listDifferingSince(checkout.repository.git, [story.startedAt, story.endedAt])
    : new Set(inCheckout(pathsNamedIn(story)).filter((path) => readLastChange(join(root, path)).isFile));
  const seen = new Map<string, Seen>();
  // An agent that reads through its shell may have read any file. A run assumes the same.
  if (transcriptSourceOf(agent).readsThroughShell)
    for (const path of differing) seen.set(path, { at: story.startedAt, use: "guessed" });
  for (const { command, at } of eventsOfKind(story, "command"))
    for (const path of inCheckout(pathsIn(command)))
      if (differing.has(path)) seen.set(path, { at, use: "guessed" });
  for (const { path: given, at, use, fingerprint } of eventsOfKind(story, "file")) {
    for (const path of inCheckout([given]))
      seen.set(path, {
        at,
        fingerprint,
        use: use === "read" && seen.get(path)?.use === "edited" ? "edited" : use,
      });
  }

  const hasChanged = ([path, { at, use, fingerprint }]: [string, Seen]): boolean => {
    if (path.startsWith(`${LINEAGE_FOLDER}/`) || path === config.notes) return false;
    const { exists, time } = readLastChange(join(root, path));
    if (time <= at || wasInTurn(story, time)) return false;
    if (!exists) return use !== "deleted" && !wasRemovedBy(story, path);
    // A checkout or a stash gives a file a new time and the same content.
    if (fingerprint !== undefined) return fingerprint !== readFingerprint(join(root, path));
    return use !== "read" || differing.has(path);
  };
  const changed = [...seen].filter(hasChanged).map(([path]) => path);
  return { ...listUsedFiles(root, story, toLocalPath), changed };
}

/** A command that prints a file. Agents often read with one, and Codex has no other way. */
const PRINTS_FILE = /(^|[;&|(]\s*)(cat|sed -n|head|tail|nl|less|bat)\s[^;&|>]*/gm;

/** By last use, oldest first. A file outside the checkout, such as a plan, keeps its whole path. */
function listUsedFiles(
  root: string,
  { events }: Story,
  toLocalPath: (path: string) => string,
): Omit<BriefSources["files"], "changed"> {
  const isEdited = new Map<string, boolean>();
  const add = (path: string, edits: boolean): void => {
    const name = withinWorktree(root, [path])[0] ?? path;
    const wasEdited = isEdited.get(name) === true;
    isEdited.delete(name);
    isEdited.set(name, edits || wasEdited);
  };
  for (const event of events) {
    if (event.kind === "file") add(toLocalPath(event.path), event.use !== "read");
    if (event.kind !== "command") continue;
    const printing = event.command.match(PRINTS_FILE)?.join(" ") ?? "";
    const named = pathsIn(event.command).filter((path) => printing.includes(basename(path)));
    for (const path of withinWorktree(root, new Set(named.map(toLocalPath))))
      if (readLastChange(join(root, path)).isFile) add(join(root, path), false);
  }
  const used = (edited: boolean): string[] =>
    [...isEdited.keys()].filter((path) => isEdited.get(path) === edited);
  return { read: used(false), edited: used(true) };
}

function pathsNamedIn(story: Story): string[] {
  return [
    ...eventsOfKind(story, "command").flatMap(({ command }) => pathsIn(command)),
    ...eventsOfKind(story, "file").map(({ path }) => path),
  ];
}

/** Untracked files, and those that differ from what was checked out at any of these times. */
async function listDifferingSince(git: Git, times: readonly number[]): Promise<Set<string>> {
  const diffs = times.map(async (time) => {
    // The reflog counts in whole seconds, and a commit in the same second may have come after.
    const then = `HEAD@{${Math.floor(time / 1000) - 1}}`;
    const diff = await git.runOrNull(["diff", "--name-only", "--no-renames", "-z", then, "--"]);
    return diff?.split("\0").filter(Boolean) ?? (await git.list(["ls-files", "-z"]));
  });
  const untracked = git.list(["ls-files", "-z", "--others", "--exclude-standard"]);
  return new Set((await Promise.all([...diffs, untracked])).flat());
}

/** When the path last changed. For a deleted one, that is the time of the nearest folder that exists. */
function readLastChange(path: string): { exists: boolean; isFile: boolean; time: number } {
  try {
    const stat = lstatSync(path);
    return { exists: true, isFile: stat.isFile(), time: Math.floor(stat.mtimeMs) };
  } catch (error) {
    if (errorCode(error) === undefined || dirname(path) === path) throw error;
    return { exists: false, isFile: false, time: readLastChange(dirname(path)).time };
  }
}

function wasRemovedBy(story: Story, path: string): boolean {
  return eventsOfKind(story, "command").some(
    ({ command }) => /\b(rm|mv)\b/.test(command) && command.includes(basename(path)),
  );
}

function readFingerprint(path: string): string | undefined {
  try {
    return contentHash(readFileSync(path, "utf8"));
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    return undefined;
  }
}
