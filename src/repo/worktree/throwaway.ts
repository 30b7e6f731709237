/** A clean checkout for one command. Each process has a folder of its own, so several can test at once, and beside a run. */
import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { listFolder } from "../../system/paths.ts";
import { ProcessRegistry } from "../../system/process/registry.ts";
import { findProcess } from "../../system/process/table.ts";
import { Queue } from "../../system/queue.ts";
import { trySandbox } from "../../system/sandbox/probe.ts";
import type { RepoContext } from "../context.ts";
import { CleanCheckout } from "./clean-checkout.ts";
import { worktreesFolder } from "./folder.ts";
import { removeTree } from "./untrusted.ts";
import { Worktree } from "./worktree.ts";

const FOLDER = /^verify-(\d+)$/;

/** The checkout is removed afterwards. `folder` is for any other file that `use` needs meanwhile. */
export async function withThrowawayCheckout<Result>(
  given: Omit<RepoContext, "processes" | "setups">,
  slot: number,
  use: (clean: CleanCheckout, context: RepoContext, folder: string) => Promise<Result>,
): Promise<Result> {
  if (given.config.sandbox) await trySandbox(given.config.sandbox);
  const own = join(worktreesFolder(given.repository), `verify-${process.pid}`);
  mkdirSync(own, { recursive: true, mode: 0o700 });
  const folder = realpathSync(own);
  const context = {
    ...given,
    processes: new ProcessRegistry(join(folder, "processes")),
    setups: new Queue(),
  };
  const clean = new CleanCheckout(context, folder, slot);
  try {
    await removeAbandoned(context);
    return await use(clean, context, folder);
  } finally {
    await clean.stop();
    clean.worktree.remove();
    removeTree(folder);
  }
}

/** Removes what a command that was killed left behind. */
async function removeAbandoned(context: RepoContext): Promise<void> {
  const parent = realpathSync(worktreesFolder(context.repository));
  for (const name of listFolder(parent)) {
    const pid = FOLDER.exec(name)?.[1];
    if (pid === undefined || findProcess(Number(pid))) continue;
    const folder = join(parent, name);
    await new ProcessRegistry(join(folder, "processes")).stopLeftovers();
    new Worktree(context, folder, 0).remove();
    removeTree(folder);
  }
}
