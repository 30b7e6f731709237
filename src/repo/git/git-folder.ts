/** Reads a checkout's state straight from the files in its git folder, without starting git. */
import { existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { listFolder } from "../../system/paths.ts";

/** The file or folder that git keeps during each operation, with the operation's name. */
const OPERATIONS = {
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  BISECT_LOG: "bisect",
};

function readTrimmed(file: string): string | undefined {
  try {
    return readFileSync(file, "utf8").trim();
  } catch {
    return undefined;
  }
}

/** The checkout's `.git` folder, or in a linked worktree the folder that its `.git` file points to. */
export function findGitFolder(checkout: string): string {
  const dotGit = join(checkout, ".git");
  const link = readTrimmed(dotGit);
  return link === undefined ? dotGit : resolve(checkout, link.replace(/^gitdir: /, ""));
}

/** The operation that is in progress in this git folder, such as "merge" or "rebase", if any. */
export function findUnfinishedOperation(folder: string): string | undefined {
  return Object.entries(OPERATIONS).find(([marker]) => existsSync(join(folder, marker)))?.[1];
}

/** Deletes git's state for any operation in progress. The index and the working files stay as they are. */
export function clearOperation(folder: string): void {
  for (const name of [...Object.keys(OPERATIONS), "BISECT_START", "sequencer"])
    rmSync(join(folder, name), { recursive: true, force: true });
}

/** The ref or commit id in the HEAD file. Undefined when only git can tell, as with the reftable format. */
export function readHeadFile(folder: string): string | undefined {
  const text = readTrimmed(join(folder, "HEAD")) ?? "";
  const [, ref, commit] = /^(?:ref: (refs\/heads\/[^.].*)|([0-9a-f]{40,}))$/.exec(text) ?? [];
  return ref ?? commit;
}

/** Each linked worktree's administrative folder, `.git/worktrees/<name>`, with its checkout's path. */
export function listLinkedWorktrees(gitFolder: string): { adminFolder: string; path: string }[] {
  return listFolder(join(gitFolder, "worktrees")).flatMap((name) => {
    const adminFolder = join(gitFolder, "worktrees", name);
    const link = readTrimmed(join(adminFolder, "gitdir"));
    return link ? [{ adminFolder, path: dirname(resolve(adminFolder, link)) }] : [];
  });
}

/**
 * The checkout in which a rebase is under way that will move this branch: as its own, or through `--update-refs`.
 * `gitFolder` is the repository's common one.
 */
export function findRebase(gitFolder: string, branch: string): string | undefined {
  const lists = ["rebase-merge/head-name", "rebase-apply/head-name", "rebase-merge/update-refs"];
  return [{ adminFolder: gitFolder, path: dirname(gitFolder) }, ...listLinkedWorktrees(gitFolder)].find(
    ({ adminFolder, path }) =>
      existsSync(path) &&
      lists.some((list) =>
        readTrimmed(join(adminFolder, list))?.split("\n").includes(`refs/heads/${branch}`),
      ),
  )?.path;
}
