/**
 * The folder in which a person has a task: an ordinary linked worktree of their repository. No agent of a run works
 * in it, so it has only the user's own git settings.
 */
import { existsSync, mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isDependencyFolder, isGenerated } from "../../core/gate/known-files.ts";
import { type NamedTask, refNameOf } from "../../core/task.ts";
import { listed, oneLine, quoted } from "../../core/text.ts";
import { InputError } from "../../system/input-error.ts";
import { isWithin, resolveLinks } from "../../system/paths.ts";
import { findProcessesIn } from "../../system/process/table.ts";
import { readStored, writeStored } from "../../system/stored.ts";
import { isConfined, type RepoContext } from "../context.ts";
import { Git } from "../git/git.ts";
import {
  findGitFolder,
  findRebase,
  findUnfinishedOperation,
  listLinkedWorktrees,
} from "../git/git-folder.ts";
import { worktreeOverrides } from "../git/settings.ts";
import { Repository } from "../repository.ts";
import { worktreesFolder } from "./folder.ts";
import { scanSetupFiles } from "./setup-files.ts";
import { removeTree } from "./untrusted.ts";
import { copyUserFiles, listAgentFiles } from "./user-files.ts";

type FolderContext = Pick<RepoContext, "repository" | "config" | "notice">;

/** Kept in the worktree's administrative folder, so that it goes wherever the worktree does. */
interface FolderNote {
  /** The checkout from which the task was taken. */
  checkout: string;
  /** A hash of each file that was copied from there. */
  copied: Record<string, string>;
  /** The commit at which it was detached, when the task was handed back. */
  released?: string;
}

const noteFile = (folder: string): string => join(findGitFolder(folder), "lineage.json");
const readNote = (folder: string): FolderNote | undefined => readStored("worktree", noteFile(folder));

/** It is outside the folder of the slots, which a run reuses and `clean` empties. */
export function takenFolderOf(repository: Repository, task: NamedTask): string {
  const slots = worktreesFolder(repository);
  return resolveLinks(join(dirname(slots), "taken", basename(slots), refNameOf(task)));
}

/** For a folder within a taken one, the user's checkout: an agent may have edited the branch's lineage.yaml. */
export async function findHomeCheckout(directory: string): Promise<string> {
  const checkout = readNote((await Repository.open(directory)).root)?.checkout;
  return checkout !== undefined && existsSync(checkout) ? checkout : directory;
}

/** False for a slot, whose `.git` is an agent's clone, in which Lineage must run no git. */
export function isUsersCheckout({ gitFolder }: Repository, folder: string): boolean {
  const own = findGitFolder(folder);
  return existsSync(own) && isWithin(gitFolder, realpathSync(own));
}

/** The branch's files may be an agent's, so filters are treated as in a slot. */
function gitIn({ repository: { settings, root }, config }: FolderContext, folder: string): Git {
  return new Git(folder, { overrides: worktreeOverrides(settings, root, isConfined(config)) });
}

/** Git holds on to a deleted worktree's branch. `git worktree prune` would hit the user's other worktrees too. */
function forgetIfDeleted({ gitFolder }: Repository, folder: string): void {
  for (const { path, adminFolder } of listLinkedWorktrees(gitFolder))
    if (path === folder && !existsSync(folder)) removeTree(adminFolder);
}

/** Throws an InputError if `openFolder` could not put the branch in this folder, or would strand work in it. */
export async function requireOpenable(context: FolderContext, folder: string, branch: string): Promise<void> {
  const { repository } = context;
  const elsewhere = (await listCheckouts(repository, folder, branch)).find((each) => each !== folder);
  if (elsewhere)
    throw new InputError({
      cause: `${branch} is checked out in ${elsewhere}.`,
      fix: "Switch that to another branch, and take the task again.",
    });
  if (!existsSync(folder)) return;
  const note = isUsersCheckout(repository, folder) ? readNote(folder) : undefined;
  if (!note)
    throw new InputError({
      cause: `${folder} is in the way, and is not a folder that \`take\` finished making.`,
      fix: "Move it or delete it, and take the task again.",
    });
  if (note.released !== undefined) await requireCommittedIn(context, folder, branch);
}

/** Checks the branch out in the folder, unless the person has it there already. Returns whether the folder is new. */
export async function openFolder(context: FolderContext, folder: string, branch: string): Promise<boolean> {
  const { repository, config } = context;
  const git = gitIn(context, folder);
  const note = readNote(folder);
  if (note) {
    if (note.released === undefined) return false;
    await git.run(["checkout", "-q", branch, "--"]);
    writeStored("worktree", noteFile(folder), { ...note, released: undefined });
    return false;
  }
  forgetIfDeleted(repository, folder);
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  await repository.git.run(["worktree", "add", "-q", "--no-checkout", folder, branch]);
  try {
    // git-crypt looks for its key in the worktree's own git folder.
    if (existsSync(join(repository.gitFolder, "git-crypt")))
      symlinkSync("../../git-crypt", join(findGitFolder(folder), "git-crypt"));
    await git.run(["reset", "-q", "--hard"]);
    const target = { git, path: folder, context };
    await copyUserFiles(target, [...(await listAgentFiles(repository)), ...config.copy]);
    const { digests: copied } = await scanSetupFiles(git);
    writeStored("worktree", noteFile(folder), { checkout: repository.root, copied } satisfies FolderNote);
    return true;
  } catch (error) {
    removeTree(folder);
    forgetIfDeleted(repository, folder);
    throw error;
  }
}

/** The taken folder if it exists, and any other checkout of the user's that has the branch. */
async function listCheckouts(repository: Repository, folder: string, branch: string): Promise<string[]> {
  const found = [folder, await repository.findCheckout(branch), findRebase(repository.gitFolder, branch)];
  return [...new Set(found)].flatMap((each) => (each && isUsersCheckout(repository, each) ? each : []));
}

/** The files in the folder that differ from its commit, apart from ignored and copied ones. */
export async function listUncommitted(context: FolderContext, folder: string): Promise<string[]> {
  const { copied = {} } = readNote(folder) ?? {};
  const status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"];
  return (await gitIn(context, folder).list(status))
    .filter((row) => !(row.startsWith("??") && Object.hasOwn(copied, row.slice(3))))
    .map((row) => row.slice(3));
}

/** Throws an InputError if the taken folder, or any checkout of the branch, has work that the branch lacks. */
export async function requireCommitted(
  context: FolderContext,
  folder: string,
  branch: string,
): Promise<void> {
  for (const each of await listCheckouts(context.repository, folder, branch))
    await requireCommittedIn(context, each, branch);
}

async function requireCommittedIn(context: FolderContext, folder: string, branch: string): Promise<void> {
  const git = gitIn(context, folder);
  const operation = findUnfinishedOperation(findGitFolder(folder));
  if (operation)
    throw new InputError({
      cause: `A git ${operation} is under way in ${folder}.`,
      fix: "Finish it or abort it, and try again.",
    });
  const current = await git.readBranch();
  if (current !== branch && (await git.runOrNull(["rev-parse", "HEAD"])) !== readNote(folder)?.released)
    throw new InputError({
      cause: `${folder} is on ${current ?? "a detached HEAD"}, and not on ${branch}.`,
      fix: `Move the task's branch there with \`git checkout -B ${branch}\`, or go back to it with \`git checkout ${branch}\`.`,
    });
  const files = await listUncommitted(context, folder);
  if (files.length > 0)
    throw new InputError({
      cause: `${folder} has uncommitted work: ${listed(files, 8)}.`,
      fix: `Commit it to ${branch}, or remove it, and try again.`,
    });
}

/**
 * Frees the branch for a run. The taken folder is removed if nothing would be lost, and is otherwise detached. The
 * user's own checkouts are left alone. Call `requireCommitted` first.
 */
export async function releaseFolder(context: FolderContext, folder: string, branch: string): Promise<void> {
  const { repository, notice } = context;
  forgetIfDeleted(repository, folder);
  for (const each of await listCheckouts(repository, folder, branch)) {
    const note = readNote(each);
    if (!note) {
      notice(`${branch} is checked out in ${each}. Switch that to another branch, or the task will wait.`);
      continue;
    }
    const git = gitIn(context, each);
    await git.run(["checkout", "-q", "--detach"]);
    writeStored("worktree", noteFile(each), { ...note, released: await git.run(["rev-parse", "HEAD"]) });
    const reason = (await findReasonToKeep(git, note)) ?? (await tryRemoving(repository, each));
    if (reason)
      notice(
        `${each} is kept, on a detached HEAD, since ${reason}. To remove it: git worktree remove --force ${quoted(each)}`,
      );
  }
}

async function findReasonToKeep(git: Git, { copied }: FolderNote): Promise<string | undefined> {
  const { made, digests } = await scanSetupFiles(git);
  const isCopy = (path: string): boolean => Boolean(digests[path]) && digests[path] === copied[path];
  const own = made.filter((path) => !isCopy(path) && !isGenerated(path) && !isDependencyFolder(path));
  if (own.length > 0) return `it has files that no commit has (${listed(own)})`;
  if (existsSync(join(findGitFolder(git.directory), "modules")))
    return "its submodules may have work of their own";
  const isInUse =
    isWithin(git.directory, process.cwd()) ||
    findProcessesIn(git.directory, undefined, Number.POSITIVE_INFINITY).length > 0;
  return isInUse ? "a shell or another program is in it" : undefined;
}

/** Returns why git refused, as it does for a locked worktree. */
async function tryRemoving({ git }: Repository, folder: string): Promise<string | undefined> {
  const { ok, stderr } = await git.attempt(["worktree", "remove", "--force", folder]);
  return ok ? undefined : `git would not remove it (${oneLine(stderr, 200)})`;
}
