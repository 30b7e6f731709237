/** Finds the commit at which an entry was written. */
import { entryTrailer } from "../../core/log/branch.ts";
import { citesEntry } from "../../core/log/citations.ts";
import type { LoggedEntry } from "../../core/log/entry.ts";
import type { Repository } from "../repository.ts";

/**
 * The commit that added the entry's file. An entry on the log's branch names its commit, and after a rebase a landed
 * one is found by its trailer. Null when `tip` has no such commit.
 */
export async function findEntryCommit(
  { git }: Repository,
  entry: LoggedEntry,
  tip: string,
): Promise<string | null> {
  const log = ["log", "-z", "--no-show-signature", "--format=%H%n%B"];
  const find = async (...filter: string[]): Promise<string[]> =>
    ((await git.runOrNull([...log, ...filter])) ?? "").split("\0");
  const idOf = (text = ""): string | null => text.split("\n", 1)[0] || null;
  if (entry.commit === undefined)
    return idOf(
      (await find("-1", "-c", "--no-patch", "--diff-filter=A", "--no-renames", tip, "--", entry.path))[0],
    );
  if (await git.isAncestor(entry.commit, tip)) return entry.commit;
  if (entry.kind !== "landed") return null;
  const citing = await find(`--grep=${entryTrailer(entry.path)}`, tip, "--");
  return idOf(citing.find((text) => citesEntry(text, entry)));
}
