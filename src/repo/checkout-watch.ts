/** Detects changes to the user's own checkout while an agent works. Only a sandbox can prevent them. */
import { lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { isGenerated } from "../core/gate/known-files.ts";
import type { RepoContext } from "./context.ts";
import { isWorkFile } from "./log/drift.ts";

/** File timestamps can lag the system clock by this much. */
const SLACK_MS = 20;
const MAX_FILES = 50;

/**
 * Returns a function that lists the files changed in the checkout since this call. It cannot tell who changed
 * them, and it may have been the user.
 */
export async function watchCheckout(context: RepoContext): Promise<() => Promise<string[]>> {
  const [began, head] = [Date.now(), await context.repository.resolveCommit("HEAD")];
  return async () => {
    const changed = (
      await Promise.all([listEditedSince(context, began), listCommittedSince(context, head, began)])
    ).flat();
    return [...new Set(changed)].filter((path) => isWorkFile(context.config, path)).slice(0, MAX_FILES);
  };
}

/** The files changed by commits made in the checkout since `began`, except by Lineage's own commits. */
async function listCommittedSince(
  { repository }: RepoContext,
  before: string | null,
  began: number,
): Promise<string[]> {
  const now = await repository.resolveCommit("HEAD");
  if (!before || !now || now === before) return [];
  const log = [
    "log",
    "-z",
    "--format=",
    "--name-only",
    "--no-show-signature",
    "--basic-regexp",
    "--invert-grep",
    "--grep=^Lineage-",
  ];
  return (
    (
      await repository.git.runOrNull([
        ...log,
        `--since=${Math.floor(began / 1000)} +0000`,
        `${before}..${now}`,
        "--",
      ])
    )
      ?.split("\0")
      .filter(Boolean) ?? []
  );
}

/** The uncommitted files changed since `began`. A deleted file has no timestamp, so its folder's is used. */
async function listEditedSince({ repository }: RepoContext, began: number): Promise<string[]> {
  const status = [
    "status",
    "--porcelain",
    "-z",
    "--no-renames",
    "--untracked-files=all",
    "--ignored=matching",
  ];
  const rows = (await repository.git.runOrNull([...status, "--ignore-submodules=dirty"]))?.split("\0") ?? [];
  const changedAt = (path: string): number => {
    try {
      return lstatSync(join(repository.root, path)).ctimeMs;
    } catch {
      return path === "." ? 0 : changedAt(dirname(path));
    }
  };
  return rows
    .map((row) => row.slice(3))
    .filter((path) => path && !path.endsWith("/") && !isGenerated(path))
    .filter((path) => changedAt(path) >= began - SLACK_MS);
}
