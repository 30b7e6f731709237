/** Moves the base while the user works on it. Their edits are never committed, stashed or overwritten. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listed, oneLine } from "../../core/text.ts";
import { succeeded, supervise } from "../../system/process/supervise.ts";
import { isConfined, type RepoContext } from "../context.ts";
import { type Git, gitEnvironment } from "../git/git.ts";
import { findGitFolder, findRebase, findUnfinishedOperation } from "../git/git-folder.ts";
import { configuredHooksOff } from "../git/settings.ts";
import { NeedsHumanError } from "../needs-human-error.ts";
import type { Repository } from "../repository.ts";
import {
  type BaseMove,
  type BypassedFile,
  deleteMoveRecord,
  recordMove,
  stageBlob,
  undoFiles,
} from "./base-move.ts";
import { applyEdits, type FileEdit } from "./harness-files.ts";
import { keepTicks } from "./ticks.ts";

/** How often to look again at a locked index. Editors run git in the background, and lock it briefly. */
const LOCK_TRIES = 10;
const MERGE =
  "merge -q --ff-only --no-overwrite-ignore --no-autostash --no-verify-signatures --no-squash".split(" ");

/**
 * Fast-forwards the base from `from` to `to`. False when the base is no longer at `from`.
 *
 * `edits` are the changes that `to` makes to the backlog and the notes file. If the user has uncommitted
 * changes in one of those, their copy gets the same edit. Uncommitted changes in any other file that `to`
 * changes throw a NeedsHumanError.
 */
export async function fastForward(
  context: RepoContext,
  from: string,
  to: string,
  edits: readonly FileEdit[],
): Promise<boolean> {
  const { repository, base } = context;
  if ((await repository.readTip(base)) !== from) return false;
  const checkout = await requireMovable(context);
  if (checkout === undefined)
    return (await repository.git.attempt(["update-ref", "-m", "lineage", `refs/heads/${base}`, to, from])).ok;
  const move = { checkout, base, from, to };
  return keepTicks(context, move, edits, () => moveCheckout(context, move, edits));
}

async function moveCheckout(
  context: RepoContext,
  move: Omit<BaseMove, "began" | "bypassed">,
  edits: readonly FileEdit[],
): Promise<boolean> {
  const { repository } = context;
  const { checkout, base, from, to } = move;
  const git = repository.gitIn(checkout);
  const lock = join(findGitFolder(checkout), "index.lock");
  for (let tries = 0; existsSync(lock); tries++) {
    if (tries === LOCK_TRIES)
      throw new NeedsHumanError(
        `A git command of yours holds ${lock}. Let it end, or delete that file if it has died, and run again.`,
      );
    await sleep(200);
  }
  let refusal = await merge(context, { ...move, bypassed: [] }, edits);
  const bypassed = refusal ? await planBypass(git, from, to, edits) : [];
  if (bypassed.length > 0) refusal = await merge(context, { ...move, bypassed }, edits);
  if (!refusal) return true;
  if ((await repository.readTip(base)) !== from) return false;

  const { files, output } = refusal;
  if (files.length === 0)
    throw new NeedsHumanError(`git could not move ${base} in your checkout: ${oneLine(output, 300)}`);
  throw new NeedsHumanError(
    `Landing would overwrite your uncommitted ${listed(files)}. Commit or move ${files.length === 1 ? "it" : "them"}, and run again.`,
  );
}

/**
 * Returns the folder in which the base is checked out, if it is. Throws a NeedsHumanError if moving the base would
 * spoil something that the user has begun.
 */
export async function requireMovable({ repository, base }: RepoContext): Promise<string | undefined> {
  const rebasing = findRebase(repository.gitFolder, base);
  if (rebasing)
    throw new NeedsHumanError(`You are rebasing ${base} in ${rebasing}. Finish that, and run again.`);
  const checkout = await repository.findCheckout(base);
  const operation = checkout && findUnfinishedOperation(findGitFolder(checkout));
  if (operation)
    throw new NeedsHumanError(
      `A git ${operation} is unfinished in your checkout of ${base}. Finish it, and run again.`,
    );
  return checkout;
}

/**
 * Runs `git merge --ff-only` in the user's checkout. If that fails, the checkout is put back as it was, and
 * git's message is returned with the files that it names as being in the way.
 */
async function merge(
  { repository, config }: RepoContext,
  planned: Omit<BaseMove, "began">,
  edits: readonly FileEdit[],
): Promise<{ files: string[]; output: string } | undefined> {
  const move = { ...planned, began: Date.now() };
  const git = repository.gitIn(move.checkout);
  recordMove(repository, move);
  for (const file of move.bypassed) await stageBlob(git, file, file.during);
  // A post-merge hook, such as one that installs packages, would run the agent's code unconfined.
  const hooksOff = ["core.hooksPath=/dev/null", ...configuredHooksOff(repository.settings)];
  const settings = ["maintenance.auto=false", ...(isConfined(config) ? hooksOff : [])];
  const exit = await supervise({
    command: ["git", ...settings.flatMap((setting) => ["-c", setting]), ...MERGE, move.to],
    directory: move.checkout,
    env: gitEnvironment(),
    seconds: config.timeoutSeconds,
  });
  // A failing post-merge hook does not undo the merge.
  const moved = succeeded(exit) || (await git.isAncestor(move.to, "HEAD"));
  const files = exit.stderr.split("\n").flatMap((line) => (line.startsWith("\t") ? [line.trim()] : []));
  const untouched = files.length > 0 || (await repository.readTip(move.base)) !== move.from;
  await finishMove(repository, move, moved ? "moved" : untouched ? "refused" : "interrupted", edits);
  return moved ? undefined : { files, output: exit.stderr };
}

/**
 * Finishes a move according to its outcome: undoes the files of an interrupted one, gives each bypassed file
 * its proper index entry and, if the base moved, its edit. Then deletes the move's record. Safe to repeat.
 */
export async function finishMove(
  repository: Repository,
  move: BaseMove,
  outcome: "moved" | "refused" | "interrupted",
  edits: readonly FileEdit[],
): Promise<void> {
  const git = repository.gitIn(move.checkout);
  if (outcome === "interrupted") await undoFiles(repository, move);
  for (const file of move.bypassed.filter(({ path }) => !move.spared?.includes(path))) {
    const staged = await git.runOrNull(["rev-parse", "-q", "--verify", `:0:${file.path}`]);
    if (staged === file.during) await stageBlob(git, file, outcome === "moved" ? file.after : file.before);
    if (outcome === "moved")
      applyEdits(
        move.checkout,
        edits.filter(({ path }) => path === file.path),
      );
  }
  deleteMoveRecord(repository);
}

/**
 * Plans how to get the merge past the user's uncommitted changes to the backlog or the notes file. Git leaves
 * a working file alone when the index already has the content being merged. So that content is staged for the
 * length of the merge, and the user's copy never has to leave the disk.
 */
async function planBypass(
  git: Git,
  from: string,
  to: string,
  edits: readonly FileEdit[],
): Promise<BypassedFile[]> {
  if (edits.length === 0) return [];
  const status = ["status", "--porcelain", "-z", "--no-renames", "--ignored", "--untracked-files=all"];
  const dirty = (await git.list([...status, "--", ...edits.map(({ path }) => path)])).map((row) =>
    row.slice(3),
  );
  const bypassed: BypassedFile[] = [];
  for (const edit of edits.filter(({ path }) => dirty.includes(path))) {
    const { path } = edit;
    const readBlobId = (tree: string): Promise<string | null> =>
      git.runOrNull(["rev-parse", "-q", "--verify", `${tree}:${path}`]);
    const [old, landed, before] = await Promise.all([readBlobId(from), readBlobId(to), readBlobId(":0")]);
    if (landed === null || landed === old) continue;
    const mode = (await git.run(["ls-tree", to, "--", path])).slice(0, 6);
    const userStaged =
      before !== null && before !== old && (await git.runForBytes(["cat-file", "blob", before]));
    const after = userStaged
      ? await git.run(["hash-object", "-w", "--stdin"], { input: edit.apply(userStaged) ?? userStaged })
      : landed;
    bypassed.push({ path, mode, before, during: landed, after });
  }
  return bypassed;
}
