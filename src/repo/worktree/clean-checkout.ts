/**
 * A clean checkout: a worktree in which only `setup` and the checks run. Before each command it holds a commit
 * and what `setup` makes of that commit, and nothing that an earlier command left.
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { changesSetup, isDependencyFolder } from "../../core/gate/known-files.ts";
import { pathMatcherOf } from "../../core/gate/paths.ts";
import { listFolder } from "../../system/paths.ts";
import type { RepoContext } from "../context.ts";
import { restoreSealed, stampPaths } from "./seal.ts";
import { Setup, type SetupFailure } from "./setup.ts";
import { cleanExcept, patternOf, scanSetupFiles } from "./setup-files.ts";
import { removeTree } from "./untrusted.ts";
import { Worktree } from "./worktree.ts";

/** Cargo checks these against the sources itself, and takes minutes to fill them. */
const BUILD_CACHES = ["**/target/debug/", "**/target/release/"];

export class CleanCheckout {
  readonly worktree: Worktree;
  readonly #setup: Setup;
  /** Whether `setup` has run for the worktree's seal in this run, and left nothing running. */
  #isSetUp = false;
  /** What `setup` put in the sandbox's temporary folder. */
  #temporaryFiles: string[] = [];

  constructor(context: RepoContext, folder: string, slot: number) {
    this.worktree = new Worktree(context, folder, slot);
    this.#setup = new Setup(this.worktree);
  }

  /** Makes it ready for one command on this commit, with the app up. Call `stop` after the last one. */
  async prepare(commit: string): Promise<SetupFailure | undefined> {
    const { worktree } = this;
    const { setups, signal } = worktree.context;
    signal.throwIfAborted();
    await this.stop();
    if (!worktree.exists()) await setups.join(() => worktree.create());
    worktree.markInUse();
    await worktree.startAfresh({ commit }, { sameRefs: true });

    const { kept, isWhole } = await this.#findReusable(commit);
    await cleanExcept(worktree.git, "-ffdx", [...kept.map(patternOf), ...BUILD_CACHES]);
    if (!isWhole) this.#temporaryFiles = [];
    for (const name of listFolder(worktree.temporaryFolder))
      if (!this.#temporaryFiles.includes(name)) removeTree(join(worktree.temporaryFolder, name));
    return (isWhole ? undefined : await this.#install(commit)) ?? this.#setup.restartApp();
  }

  /** Ends the app and whatever `setup` left running, which frees the slot's ports. */
  async stop(): Promise<void> {
    if (this.#setup.hasDaemons) this.#isSetUp = false;
    await this.#setup.stop();
  }

  /** The untracked paths that the last command made. */
  async listOutput(): Promise<string[]> {
    const { made } = await scanSetupFiles(this.worktree.git);
    const isSealed = pathMatcherOf(Object.keys(this.worktree.seal?.stamps ?? {}));
    return made.filter((path) => !isSealed(path));
  }

  /**
   * What may stay of the last set-up. All of it, if it is untouched and the code is the same. Otherwise only
   * untouched dependencies, if the same were asked for: a build's output could outlive its source.
   */
  async #findReusable(commit: string): Promise<{ kept: string[]; isWhole: boolean }> {
    const { path, seal, git, context } = this.worktree;
    const { config, repository } = context;
    if (seal?.settings !== this.#settings || !(await repository.resolveCommit(seal.commit)))
      return { kept: [], isWhole: false };
    const intact = restoreSealed(path, seal);
    const changed = seal.commit === commit ? [] : await git.listChanged(seal.commit, commit);
    const isWhole =
      this.#isSetUp &&
      intact.length === Object.keys(seal.stamps).length &&
      changed.every(pathMatcherOf(config.harnessFiles)) &&
      !existsSync(join(path, ".gitmodules"));
    if (isWhole) return { kept: intact, isWhole };
    return { kept: changesSetup(changed, config.setup) ? [] : intact.filter(isDependencyFolder), isWhole };
  }

  async #install(commit: string): Promise<SetupFailure | undefined> {
    const { worktree } = this;
    const { setup, copy } = worktree.context.config;
    // After a kill or a failure, nothing that is here can be trusted.
    worktree.seal = undefined;
    const failure = await this.#setup.install(copy);
    this.#isSetUp = !failure;
    if (failure || (setup === null && copy.length === 0)) return failure;
    const made = await worktree.git.list(["ls-files", "-z", "--others", "--directory"]);
    worktree.seal = { commit, settings: this.#settings, ...stampPaths(worktree.path, made) };
    this.#temporaryFiles = listFolder(worktree.temporaryFolder);
    return undefined;
  }

  get #settings(): string {
    const { setup, copy } = this.worktree.context.config;
    return JSON.stringify([setup, copy]);
  }
}
