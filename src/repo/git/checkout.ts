/** A checkout's own git folder, reached with no git process. */
import { existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { namesIn } from "../../system/paths.ts";

const OPERATIONS = {
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  BISECT_LOG: "bisect",
};

function textOf(file: string): string | undefined {
  try {
    return readFileSync(file, "utf8").trim();
  } catch {
    return undefined;
  }
}

/** A checkout's own git directory. */
export function gitFolderOf(checkout: string): string {
  const dotGit = join(checkout, ".git");
  const link = textOf(dotGit);
  return link === undefined ? dotGit : resolve(checkout, link.replace(/^gitdir: /, ""));
}

/** The git operation that the checkout of this git folder is in the middle of, if any. */
export function unfinishedOperation(folder: string): string | undefined {
  return Object.entries(OPERATIONS).find(([marker]) => existsSync(join(folder, marker)))?.[1];
}

/** Forgets an unfinished operation, and leaves the files as they are. */
export function forgetOperation(folder: string): void {
  for (const name of [...Object.keys(OPERATIONS), "BISECT_START", "sequencer"])
    rmSync(join(folder, name), { recursive: true, force: true });
}

/** What HEAD names: a ref or a commit. Undefined when only git can tell, as with the reftable format. */
export function plainHead(folder: string): string | undefined {
  const text = textOf(join(folder, "HEAD")) ?? "";
  const [, ref, commit] = /^(?:ref: (refs\/heads\/[^.].*)|([0-9a-f]{40,}))$/.exec(text) ?? [];
  return ref ?? commit;
}

/** A repository's linked worktrees: git's own folder for each, and where it says that the checkout is. */
export function linkedWorktrees(gitFolder: string): { adminFolder: string; path: string }[] {
  return namesIn(join(gitFolder, "worktrees")).flatMap((name) => {
    const adminFolder = join(gitFolder, "worktrees", name);
    const link = textOf(join(adminFolder, "gitdir"));
    return link ? [{ adminFolder, path: dirname(resolve(adminFolder, link)) }] : [];
  });
}

export function isBeingRebased(checkout: string, branch: string): boolean {
  return ["rebase-merge", "rebase-apply"].some(
    (folder) => textOf(join(gitFolderOf(checkout), folder, "head-name")) === `refs/heads/${branch}`,
  );
}
