/** When the user's checkout is sparse, so are the worktrees, apart from what a task must test and write. */
import { join, posix } from "node:path";
import { LINEAGE_FOLDER } from "../../core/log/entry.ts";
import { readText, replaceFile } from "../../system/text-file.ts";
import { type RepoContext, readBaseTip } from "../context.ts";
import type { Git } from "../git/git.ts";
import { findGitFolder } from "../git/git-folder.ts";
import { isOn } from "../git/settings.ts";
import { patternOf } from "./setup-files.ts";

const PATTERNS = "info/sparse-checkout";

/**
 * Makes the worktree's next checkout include the user's own patterns, each folder that `revision` changes,
 * and Lineage's own files.
 */
export async function widenSparseCheckout(
  context: RepoContext,
  git: Git,
  adminFolder: string,
  revision: string,
): Promise<void> {
  const { repository, config } = context;
  if (!isOn(repository.settings, "core.sparsecheckout")) return;
  const changed = await git.list([
    "diff",
    "--name-only",
    "-z",
    `${await readBaseTip(context)}...${revision}`,
    "--",
  ]);
  const folders = changed.map((path) => (path.includes("/") ? posix.dirname(path) : path));
  const added = [...new Set([...folders, LINEAGE_FOLDER, ...config.harnessFiles])];
  const lines = added.map((path) => `${patternOf(path)}\n`);
  const own = readText(join(findGitFolder(repository.root), PATTERNS), PATTERNS) ?? "/*";
  replaceFile(join(adminFolder, PATTERNS), `${own}\n${lines.join("")}`);
}
