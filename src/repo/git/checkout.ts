/** A checkout's own git folder, reached with no git process. */
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";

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

/** The git operation that a checkout is in the middle of, if any. */
export function unfinishedOperation(checkout: string): string | undefined {
  const folder = gitFolderOf(checkout);
  return Object.entries(OPERATIONS).find(([marker]) => existsSync(join(folder, marker)))?.[1];
}

/** Forgets an unfinished operation, and leaves the files as they are. */
export function forgetOperation(checkout: string): void {
  const folder = gitFolderOf(checkout);
  for (const name of [...Object.keys(OPERATIONS), "BISECT_START", "sequencer"])
    rmSync(join(folder, name), { recursive: true, force: true });
}

/** What HEAD names: a ref or a commit. Undefined when only git can tell, as with the reftable format. */
export function plainHead(checkout: string): string | undefined {
  const text = textOf(join(gitFolderOf(checkout), "HEAD")) ?? "";
  const [, ref, commit] = /^(?:ref: (refs\/heads\/[^.].*)|([0-9a-f]{40,}))$/.exec(text) ?? [];
  return ref ?? commit;
}

export function isBeingRebased(checkout: string, branch: string): boolean {
  return ["rebase-merge", "rebase-apply"].some(
    (folder) => textOf(join(gitFolderOf(checkout), folder, "head-name")) === `refs/heads/${branch}`,
  );
}
