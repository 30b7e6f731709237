/** What `verify` compares: the checkout as it stands, with the commit at which it left its base. */
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isDependencyFolder } from "../core/gate/known-files.ts";
import { suggest } from "../core/nearest.ts";
import type { Work } from "../core/task.ts";
import type { Workspace } from "../project/workspace.ts";
import { findGitFolder } from "../repo/git/git-folder.ts";
import { isWorkFile, listUncommittedFiles } from "../repo/log/drift.ts";
import { FIRST_COMMIT, type Repository } from "../repo/repository.ts";
import { InputError } from "../system/input-error.ts";

const USUAL_BASES = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];
const FETCH_ALL =
  "This clone is shallow: fetch its history with `git fetch --unshallow`, or in Actions with `fetch-depth: 0`.";

/** `scratch` is a folder for a temporary file. Throws an InputError when there is no such base. */
export async function findSubject(
  { repository, config }: Workspace,
  named: string | undefined,
  scratch: string,
): Promise<{ base: string; work: Work; uncommitted: number }> {
  const head = await repository.resolveCommit("HEAD");
  if (!head)
    throw new InputError({ cause: "This repository has no commit yet.", fix: `Make one: ${FIRST_COMMIT}` });
  const { base, tip } = await findBaseTip(repository, named ?? config.base);
  const from = await repository.findMergeBase(head, tip);
  if (!from)
    throw new InputError({
      cause: `This checkout and ${base} have no commit in common.`,
      fix: repository.isShallow() ? FETCH_ALL : "Name the branch that this one was made from.",
    });
  const isInstalled = (path: string): boolean =>
    /(^|\/)node_modules(\/|$)/.test(path) || isDependencyFolder(path);
  const edited = (await listUncommittedFiles(repository)).filter(
    (path) => isWorkFile(config, path) && !isInstalled(path),
  );
  const commit = edited.length > 0 ? await commitEdits(repository, head, edited, scratch) : head;
  return { base, work: await repository.readWork(commit, from), uncommitted: edited.length };
}

async function findBaseTip(
  repository: Repository,
  named: string | null,
): Promise<{ base: string; tip: string }> {
  // A CI job's clone has its base only as a remote's branch.
  for (const base of named === null ? USUAL_BASES : [named, `origin/${named}`]) {
    const tip = await repository.resolveCommit(base);
    if (tip) return { base, tip };
  }
  const usual =
    named === null
      ? "Name it, as in `lineage verify develop`."
      : suggest(named, await repository.listBranches());
  throw new InputError({
    cause: named === null ? "No base branch was found." : `There is no branch or commit "${named}".`,
    fix: repository.isShallow() ? FETCH_ALL : usual,
  });
}

/** A commit that no branch holds. It is made in a copy of the index, so nothing of the user's is staged. */
async function commitEdits(
  { git, root }: Repository,
  head: string,
  paths: readonly string[],
  scratch: string,
): Promise<string> {
  const env = { GIT_INDEX_FILE: join(scratch, "index") };
  // In an index with a later time, git would trust the cached stat of a file that was edited in the same instant.
  cpSync(join(findGitFolder(root), "index"), env.GIT_INDEX_FILE, { preserveTimestamps: true });
  const input = paths
    .filter((path) => !path.endsWith("/"))
    .map((path) => `${path}\0`)
    .join("");
  await git.run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { env, input });
  const tree = await git.run(["write-tree"], { env });
  rmSync(env.GIT_INDEX_FILE);
  return git.commitTree(tree, [head], "The checkout as it stands", { temporary: true });
}
