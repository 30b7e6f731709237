/** The run's pool of worktrees. They are reused from task to task, so that dependencies stay installed. */
import { cpSync, existsSync, mkdirSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { LOG_FOLDER } from "../../core/log/entry.ts";
import { isDiskFull } from "../../system/input-error.ts";
import { isWithin, listFolder } from "../../system/paths.ts";
import type { RepoContext } from "../context.ts";
import { listLinkedWorktrees } from "../git/git-folder.ts";
import { NeedsHumanError } from "../needs-human-error.ts";
import { worktreesFolder } from "./folder.ts";
import { saveEdits, setAsideManualEdits } from "./save.ts";
import { Setup, type SetupFailure } from "./setup.ts";
import { CLEAN_CHECKOUTS, Slot } from "./slot.ts";
import { removeTree } from "./untrusted.ts";
import { type CheckoutTarget, Worktree } from "./worktree.ts";

/** The subfolder that holds a reviewer's copy of each worktree. */
const REVIEW_COPIES = "review";
/** The subfolder for the clones of unfinished tasks, so that an agent's stashes and branches survive. */
const KEPT_CLONES = "kept";

/** The worktrees in a folder, with the reviewers' copies and the clean checkouts. */
export function loadWorktrees(context: RepoContext, folder: string): Worktree[] {
  return [folder, join(folder, REVIEW_COPIES), join(folder, CLEAN_CHECKOUTS)].flatMap((each) =>
    listFolder(each)
      .filter((name) => /^\d+$/.test(name))
      .map((name) => new Worktree(context, realpathSync(each), Number(name))),
  );
}

export function isReviewCopy({ path }: Worktree): boolean {
  return basename(dirname(path)) === REVIEW_COPIES;
}

/** Whether it holds nothing that anybody needs saved. */
export function isThrowaway({ path }: Worktree): boolean {
  return [REVIEW_COPIES, CLEAN_CHECKOUTS].includes(basename(dirname(path)));
}

export class Worktrees {
  readonly folder: string;
  readonly #context: RepoContext;
  readonly #slots: Slot[] = [];
  /** The worktrees in use, by the name that was given to `take`. */
  readonly #inUse = new Map<string, Slot>();
  /** A worktree set up to test the base and is untouched since, so the first task can skip set-up. */
  #pristine: Slot | undefined;
  /** What the tests left on the base. Undefined until they have run there. */
  testOutput: string[] | undefined;
  readonly #firstSlot: number;

  /** Pools that are used side by side need slots of their own, since ports are chosen by slot. */
  constructor(context: RepoContext, folder = worktreesFolder(context.repository), firstSlot = 0) {
    this.#firstSlot = firstSlot;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.folder = realpathSync(folder);
    this.#context = context;
  }

  /** Saves what a killed run or a person left in any worktree, and detaches it so that its branch is free. */
  async recover(): Promise<void> {
    for (const worktree of loadWorktrees(this.#context, this.folder)) {
      if (worktree.isHalfCreated) worktree.discard();
      if (!worktree.exists()) continue;
      worktree.removeLocks();
      if (isThrowaway(worktree)) continue;
      await setAsideManualEdits(worktree);
      if (worktree.editing) await worktree.sync.importFromClone(worktree.editing.branch);
      await this.#vacate(new Setup(worktree));
      // Release 0.1 kept a worktree's submodules in the user's git folder.
      if (existsSync(join(worktree.adminFolder, "modules"))) worktree.remove();
    }
  }

  /**
   * Recovers and removes the worktrees that the project had before it was moved or renamed. Those whose
   * repository still exists are left alone: this project is then a copy of that one.
   */
  async recoverMoved(): Promise<void> {
    const folders = listLinkedWorktrees(this.#context.repository.gitFolder)
      .filter(({ path }) => dirname(dirname(path)) === dirname(this.folder) && existsSync(`${path}.json`))
      .map(({ path }) => dirname(path));
    for (const folder of new Set(folders)) {
      const worktrees = loadWorktrees(this.#context, folder);
      if (folder === this.folder || worktrees.some(({ owner }) => existsSync(owner))) continue;
      await new Worktrees(this.#context, folder).recover();
      if (existsSync(join(folder, KEPT_CLONES)))
        cpSync(join(folder, KEPT_CLONES), join(this.folder, KEPT_CLONES), { recursive: true });
      for (const worktree of worktrees.filter((each) => each.exists())) worktree.remove();
    }
  }

  find(name: string): Slot | undefined {
    return this.#inUse.get(name);
  }

  /** The paths of all the other worktrees, and the folder of the clean checkouts. */
  otherPaths({ slot }: Worktree): string[] {
    const others = this.#slots.flatMap(({ worktree }) => (worktree.slot === slot ? [] : [worktree.path]));
    return [...others, join(this.folder, CLEAN_CHECKOUTS)];
  }

  /** Takes a free worktree, switches it to the target and sets it up. It is `name`'s until `release`. */
  async take(
    name: string,
    target: CheckoutTarget,
    commandLog: string,
  ): Promise<{ setup: Slot; failure: SetupFailure | undefined }> {
    const { repository, signal, setups } = this.#context;
    signal.throwIfAborted();
    const busy = new Set(this.#inUse.values());
    const free = this.#slots.findIndex((slot) => !slot || !busy.has(slot));
    const setup = this.#ensureSlot(free < 0 ? this.#slots.length : free);
    const { worktree } = setup;
    const pristine = this.#pristine === setup;
    if (pristine) this.#pristine = undefined;
    this.#inUse.set(name, setup);
    worktree.commandLog = commandLog;
    try {
      if (!worktree.exists()) await setups.join(() => worktree.create());
      if (target.branch && (await repository.readTip(target.branch))) await this.requireFree(target.branch);
      worktree.markInUse();
      if (this.testOutput) worktree.recordTestOutput(this.testOutput);
      if (target.branch && target.commit) this.dropClone(target.branch);
      const kept = [target.branch && this.#keptClonePath(target.branch)].find(
        (path) => path && existsSync(path),
      );
      const commit = await repository.resolveCommit(target.commit ?? `refs/heads/${target.branch}`);
      const ready = pristine && setup.commit === commit && !kept;
      if (!ready) await setup.stop();
      // Switch before restoring a kept clone: after a kill, recovery keeps a clone only if its branch is
      // checked out.
      await (ready || kept ? worktree.switchTo(target) : worktree.startAfresh(target));
      if (kept) await worktree.sync.recreateClone({ kept });
      return { setup, failure: ready ? undefined : await setup.run({ switched: true }) };
    } catch (error) {
      // Free it, so that a later `find` does not return a worktree that is only half ready.
      await setup.stop();
      this.#inUse.delete(name);
      throw error;
    }
  }

  /**
   * Calls `use` with a second worktree for a reviewer, which is set up and has the same files as `original`.
   * It shows neither the author's commits nor the work log. Whatever is changed in it is thrown away.
   */
  async withReviewCopy<Result>(
    original: Setup,
    base: string,
    use: (copy: Worktree) => Promise<Result>,
  ): Promise<Result> {
    const { repository, config, setups, notice } = this.#context;
    const { slot, commandLog } = original.worktree;
    const setup = new Setup(new Worktree(this.#context, join(this.folder, REVIEW_COPIES), slot));
    const { worktree } = setup;
    worktree.commandLog = commandLog;
    if (!worktree.exists()) await setups.join(() => worktree.create());
    worktree.markInUse();
    const { tree } = await repository.readCommit(await original.worktree.readHead());
    const commit = await repository.git.commitTree(tree, [base], "The work to review", { temporary: true });
    await worktree.startAfresh({ commit });
    await worktree.hideFiles([LOG_FOLDER, config.notes]);
    await original.suspend();
    try {
      const failure = await setup.run({ switched: true });
      if (failure) notice(`In the reviewer's copy, ${failure.cause}. The review goes on.`);
      await worktree.sync.updateClone();
      return await use(worktree);
    } finally {
      await setup.stop();
      worktree.markReleased();
    }
  }

  /** Removes the clone that was kept for this branch. */
  dropClone(branch: string): void {
    removeTree(this.#keptClonePath(branch));
  }

  #keptClonePath(branch: string): string {
    return join(this.folder, KEPT_CLONES, encodeURIComponent(branch));
  }

  /** Throws if the user has the branch checked out, since git allows a branch in only one worktree. */
  async requireFree(branch: string): Promise<void> {
    const { repository } = this.#context;
    const checkout = await repository.findCheckout(branch);
    if (checkout === undefined || isWithin(this.folder, checkout)) return;
    throw new NeedsHumanError(
      `${branch} is checked out in ${checkout}. Switch that to another branch, and run again.`,
    );
  }

  /** Releases a worktree in which only set-up has run. `testOutput` is what the tests left in its clean checkout. */
  releasePristine(name: string, testOutput: string[]): void {
    this.testOutput = testOutput;
    this.#pristine = this.#inUse.get(name);
    this.#inUse.delete(name);
  }

  async release(name: string): Promise<void> {
    const setup = this.#inUse.get(name);
    try {
      if (setup) await this.#vacate(setup);
      this.#inUse.delete(name);
    } catch (error) {
      // If its edits cannot be saved now, the worktree stays in use, and the next run saves them.
      if (!isDiskFull(error) && !(error instanceof NeedsHumanError)) throw error;
    }
  }

  async close(): Promise<void> {
    if (this.#pristine) await this.#vacate(this.#pristine);
    for (const name of this.#inUse.keys()) await this.release(name);
    for (const { clean } of this.#slots) if (clean.worktree.exists()) clean.worktree.markReleased();
  }

  #ensureSlot(index: number): Slot {
    this.#slots[index] ??= new Slot(this.#context, this.folder, this.#firstSlot + index);
    return this.#slots[index];
  }

  /** Readies a worktree for reuse: stops its processes, saves its edits and clone, and frees its branch. */
  async #vacate(setup: Setup): Promise<void> {
    const { worktree } = setup;
    await setup.stop();
    if (!worktree.exists()) return;
    if (worktree.editing) await saveEdits(worktree, worktree.editing.branch, worktree.editing.base);
    const branch = await worktree.git.readBranch();
    // An experiment's trials use the same branch names, so a kept clone would leak from one trial into the
    // next.
    if (branch && !this.#context.scratch && worktree.clone.hasObjects()) {
      worktree.clone.moveOut(this.#keptClonePath(branch));
      await worktree.sync.recreateClone();
    }
    if (branch) await worktree.switchTo({ commit: await worktree.readHead() });
    // So that `git status` is accurate for a person who looks into the folder.
    await worktree.sync.updateClone();
    worktree.markReleased();
  }
}
