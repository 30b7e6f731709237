/**
 * Finds the project's own notes file, such as PROGRESS.md, for a pick-up in a repository with no work log
 * yet.
 */
import { statSync } from "node:fs";
import { join } from "node:path";
import { listCheckoutFiles } from "../repo/log/drift.ts";
import { readText } from "../system/text-file.ts";
import type { Checkout } from "./checkout.ts";
import { isNotesFile, newestPart } from "./core/old-notes.ts";

export interface OldNotes {
  file: string;
  text: string;
  /** The last commit that changed it. Null when it was never committed. */
  commit: string | null;
}

/** Of several notes files, takes the one that was changed last. */
export async function findOldNotes({ repository, config }: Checkout): Promise<OldNotes | null> {
  const { git, root } = repository;
  // Such files are often ignored, so the usual names are tried whether or not git lists them.
  const usual = [config.notes, "progress.txt", "claude-progress.txt", "PROGRESS.md", "HANDOFF.md"];
  const listed = (await listCheckoutFiles(repository)).filter(isNotesFile);
  const files = [...new Set([...usual, ...listed.toReversed()])].filter((file) =>
    statSync(join(root, file), { throwIfNoEntry: false })?.isFile(),
  );
  if (files.length === 0) return null;

  const dirty = ((await git.runOrNull(["diff", "--name-only", "-z", "HEAD", "--", ...files])) ?? "").split(
    "\0",
  );
  const dated = await Promise.all(
    files.slice(0, 30).map(async (file) => {
      const last = await git.runOrNull(["log", "-1", "--no-show-signature", "--format=%H %ct", "--", file]);
      const [commit = null, seconds] = last ? last.split(" ") : [];
      const at =
        commit && !dirty.includes(file) ? Number(seconds) * 1000 : statSync(join(root, file)).mtimeMs;
      return { file, commit, at };
    }),
  );
  const [newest] = dated.toSorted((a, b) => b.at - a.at);
  if (!newest) return null;
  const { file, commit } = newest;
  return { file, commit, text: newestPart(readText(join(root, file), file) ?? "") };
}
