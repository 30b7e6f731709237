/** Bringing what was committed and staged in a clone into the user's repository. */
import { createHash } from "node:crypto";
import { createReadStream, existsSync, readdirSync } from "node:fs";
import { cp } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { baseTip } from "../site.ts";
import type { Worktree } from "./worktree.ts";

/**
 * Moves `branch` to where the clone has it, and HEAD too. Work on a new branch that grew from the task's counts
 * as the task's. The files are not touched, so what cannot be fetched is still there to be committed.
 */
export async function takeInCommits(worktree: Worktree, branch: string): Promise<void> {
  const { git, clone, site } = worktree;
  const { repository } = site;
  const head = clone.head();
  const before = await repository.tipOf(branch);
  if (!head || (head.branch === branch && head.commit === before && (await git.branch()) === branch)) return;

  const isNew = (await repository.commitOf(head.commit)) === null;
  const tip = (await fetch(worktree, clone.tipOf(branch), before)) ?? before;
  const at = (await fetch(worktree, head.commit, tip)) ?? tip;
  if (at === null) return;
  const onBranch = tip === null || at === tip || (isNew && (await git.isAncestor(tip, at)));
  await git.run(["update-ref", `refs/heads/${branch}`, onBranch ? at : tip]);
  await git.run(
    onBranch ? ["symbolic-ref", "HEAD", `refs/heads/${branch}`] : ["update-ref", "--no-deref", "HEAD", at],
  );
  await git.run(["reset", "-q"]);
}

/**
 * Copies a commit from the clone's objects, and returns it. Null when it is not whole there. Every object is
 * hashed anew and checked, as by `git fetch`, which would have to run git in the clone.
 */
async function fetch(
  worktree: Worktree,
  commit: string | undefined,
  known: string | null,
): Promise<string | null> {
  const { git, clone, site } = worktree;
  if (commit === undefined) return null;
  if ((await site.repository.commitOf(commit)) === commit) return commit;
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(clone.folder, "objects")) };
  const packer = git.start(["pack-objects", "--revs", "--stdout", "-q", "--window=0"], { env });
  packer.stderr.resume();
  packer.stdin.end(`${[commit, "--not", await baseTip(site), known].filter(Boolean).join("\n")}\n`);
  await git.attempt(["unpack-objects", "-q", "--strict"], { input: packer.stdout });
  packer.kill();
  await fetchLargeFiles(worktree);
  return (await site.repository.commitOf(commit)) === commit ? commit : null;
}

/** Git LFS keeps each file's content beside the objects, under its hash. */
async function fetchLargeFiles({ clone, site }: Worktree): Promise<void> {
  const folder = join(clone.folder, "lfs", "objects");
  if (!existsSync(folder)) return;
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    const name = relative(clone.folder, join(entry.parentPath, entry.name));
    const [from, to] = [clone.file(name), join(site.repository.gitFolder, name)];
    if (!from || existsSync(to)) continue;
    const hash = createHash("sha256");
    for await (const chunk of createReadStream(from)) hash.update(chunk as Buffer);
    if (hash.digest("hex") === basename(name)) await cp(from, to);
  }
}

/** How the clone's index differs from the worktree's own. Empty when git cannot read it. */
export async function stagedInClone({
  git,
  clone,
}: Worktree): Promise<Record<"added" | "changed" | "removed", string[]>> {
  const index = clone.file("index");
  const entriesIn = async (env: NodeJS.ProcessEnv): Promise<Map<string, string> | undefined> => {
    const rows = (await git.ask(["ls-files", "-z", "--stage"], { env }))?.split("\0").filter(Boolean);
    return rows && new Map(rows.map((row) => [row.slice(row.indexOf("\t") + 1), row]));
  };
  const [ours, theirs] = index
    ? await Promise.all([entriesIn({}), entriesIn({ GIT_INDEX_FILE: index })])
    : [];
  if (!ours || !theirs) return { added: [], changed: [], removed: [] };
  const present = (path: string): boolean => existsSync(join(git.directory, path));
  const differing = [...theirs.keys()].filter((path) => theirs.get(path) !== ours.get(path) && present(path));
  return {
    added: differing.filter((path) => !ours.has(path)),
    changed: differing.filter((path) => ours.has(path)),
    removed: [...ours.keys()].filter((path) => !theirs.has(path)),
  };
}
