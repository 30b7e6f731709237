/** Moving the base while the user works on it. Their files are never committed, stashed or overwritten. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listed, oneLine } from "../core/text.ts";
import { succeeded, supervise } from "../process/supervise.ts";
import { gitFolderOf, isBeingRebased, unfinishedOperation } from "./checkout.ts";
import { Git } from "./git.ts";
import { applyEdits, type Edit } from "./harness-files.ts";
import { Obstacle, type Site } from "./site.ts";

/** An editor's own git commands hold the index lock for a moment at a time. */
const LOCK_TRIES = 10;

/**
 * Fast-forwards the base from `from` to `to`. False when the base is no longer at `from`.
 * `edits` are what `to` does to the backlog and the notes: a copy of those with uncommitted changes
 * gets the same edit, and does not stand in the way. Any other such file is an Obstacle.
 */
export async function fastForward(
  site: Site,
  from: string,
  to: string,
  edits: readonly Edit[],
): Promise<boolean> {
  const { repository, base } = site;
  const checkout = await repository.checkoutOf(base);
  if ((await repository.tipOf(base)) !== from) return false;
  if (checkout === undefined) {
    if (isBeingRebased(repository.root, base))
      throw new Obstacle(`You are rebasing ${base}. Finish that, and run again.`);
    return (await repository.git.attempt(["update-ref", "-m", "lineage", `refs/heads/${base}`, to, from])).ok;
  }
  const operation = unfinishedOperation(checkout);
  if (operation)
    throw new Obstacle(
      `A git ${operation} is unfinished in your checkout of ${base}. Finish it, and run again.`,
    );

  const git = new Git(checkout);
  for (let tries = 0; tries < LOCK_TRIES && existsSync(join(gitFolderOf(checkout), "index.lock")); tries++)
    await sleep(200);
  const bypassed = await bypass(git, from, to, edits);
  const merge = await supervise({
    command: [
      "git",
      // A post-merge hook, such as one that installs packages, would run the agent's code outside `wrap`.
      ...(site.config.wrap ? ["-c", "core.hooksPath=/dev/null"] : []),
      "merge",
      "-q",
      "--ff-only",
      "--no-overwrite-ignore",
      "--no-autostash",
      "--no-verify-signatures",
      "--no-squash",
      to,
    ],
    directory: checkout,
    env: { LANGUAGE: "en" },
    seconds: site.config.timeoutSeconds,
  });
  // A failing post-merge hook does not undo the merge.
  const moved = succeeded(merge) || (await git.isAncestor(to, "HEAD"));
  for (const file of bypassed) await (moved ? file.finish() : file.undo());
  if (moved || (await repository.tipOf(base)) !== from) return moved;

  const files = merge.stderr.split("\n").flatMap((line) => (line.startsWith("\t") ? [line.trim()] : []));
  if (files.length === 0)
    throw new Obstacle(`git could not move ${base} in your checkout: ${oneLine(merge.stderr, 300)}`);
  throw new Obstacle(
    `Landing would overwrite your uncommitted ${listed(files)}. Commit or move ${files.length === 1 ? "it" : "them"}, and run again.`,
  );
}

interface Bypassed {
  finish(): Promise<void>;
  undo(): Promise<void>;
}

/**
 * A merge leaves a file alone when the index already has its new content. So the index is given that
 * content for each edited file that the user has changed, and their copy is never off the disk.
 */
async function bypass(git: Git, from: string, to: string, edits: readonly Edit[]): Promise<Bypassed[]> {
  if (edits.length === 0) return [];
  const status = ["status", "--porcelain", "-z", "--no-renames", "--ignored", "--untracked-files=all"];
  const dirty = (await git.list([...status, "--", ...edits.map(({ path }) => path)])).map((row) =>
    row.slice(3),
  );
  const bypassed: Bypassed[] = [];
  for (const edit of edits.filter(({ path }) => dirty.includes(path))) {
    const { path } = edit;
    const blobIn = (tree: string): Promise<string | null> =>
      git.ask(["rev-parse", "-q", "--verify", `${tree}:${path}`]);
    const [old, landed, staged] = await Promise.all([blobIn(from), blobIn(to), blobIn(":0")]);
    if (landed === null || landed === old) continue;
    const mode = (await git.run(["ls-tree", to, "--", path])).slice(0, 6);
    const stage = async (blob: string | null): Promise<void> => {
      await git.run([
        "update-index",
        ...(blob ? ["--add", "--cacheinfo", mode, blob, path] : ["--force-remove", "--", path]),
      ]);
    };
    await stage(landed);
    bypassed.push({
      undo: () => stage(staged),
      async finish() {
        applyEdits(git.directory, [edit]);
        if (staged === null || staged === old) return;
        const content = await git.bytes(["cat-file", "blob", staged]);
        await stage(
          await git.run(["hash-object", "-w", "--stdin"], { input: edit.apply(content) ?? content }),
        );
      },
    });
  }
  return bypassed;
}
