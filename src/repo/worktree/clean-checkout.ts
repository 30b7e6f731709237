/**
 * A clean checkout: a worktree in which only `setup` and the checks run. Before each command it holds a commit
 * and what `setup` makes of that commit, and nothing that an earlier command left.
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { changesSetup, isDependencyFolder, onlyInstalls } from "../../core/gate/known-files.ts";
import { pathMatcherOf } from "../../core/gate/paths.ts";
import { listFolder } from "../../system/paths.ts";
import type { RepoContext } from "../context.ts";
import { restoreStamped, type Stamps, stampPaths } from "./seal.ts";
import { Setup, type SetupFailure } from "./setup.ts";
import { cleanExcept, patternOf, scanSetupFiles } from "./setup-files.ts";
import { removeTree } from "./untrusted.ts";
import { Worktree } from "./worktree.ts";

/** Cargo checks these against the sources itself, and takes minutes to fill them. The programs beside them go. */
const BUILD_CACHES = ["deps", "build", ".fingerprint", "incremental"].flatMap((name) =>
  ["debug", "release"].map((profile) => `**/target/${profile}/${name}/`),
);
/** What a `setup` may change of the git folder, which each command gets anew. */
const GIT_STATE = [".git/config", ".git/hooks", ".git/refs", ".git/info"];

export class CleanCheckout {
  readonly worktree: Worktree;
  /**
   * Whether a `setup` that made nothing but dependencies also serves other code, until a manifest differs. It is for
   * commits that no agent wrote: a script could still install a copy of the code unseen.
   */
  keepsDependencies = false;
  readonly #setup: Setup;
  /**
   * What `setup` put in the sandbox's temporary folder. Undefined when it must run again in any case: it has
   * not run in this process, or it did more than leave files.
   */
  #temporary: Stamps | undefined;

  constructor(context: RepoContext, folder: string, slot: number) {
    this.worktree = new Worktree(context, folder, slot);
    this.#setup = new Setup(this.worktree);
  }

  /** Makes it ready for one command on this commit, with the app up. Call `stop` after the last one. */
  async prepare(commit: string): Promise<SetupFailure | undefined> {
    const { worktree } = this;
    const { setups } = worktree.context;
    worktree.signal.throwIfAborted();
    await this.stop();
    if (!worktree.exists()) await setups.join(() => worktree.create());
    worktree.markInUse();
    await worktree.startAfresh({ commit }, { sameRefs: true });

    const { kept, isWhole } = await this.#findReusable(commit);
    await cleanExcept(worktree.git, "-ffdx", [...kept.map(patternOf), ...BUILD_CACHES]);
    for (const name of listFolder(worktree.temporaryFolder))
      if (!isWhole || !this.#temporary?.paths[name]) removeTree(join(worktree.temporaryFolder, name));
    return (isWhole ? undefined : await this.#install(commit)) ?? this.#setup.restartApp();
  }

  /** Ends the app and whatever `setup` left running, which frees the slot's ports. */
  async stop(): Promise<void> {
    if (this.#setup.hasDaemons) this.#temporary = undefined;
    await this.#setup.stop();
  }

  /** The untracked paths that the last command made. */
  async listOutput(): Promise<string[]> {
    const { made } = await scanSetupFiles(this.worktree.git);
    const isSealed = pathMatcherOf(Object.keys(this.worktree.seal?.paths ?? {}));
    return made.filter((path) => !isSealed(path));
  }

  /**
   * What may stay of the last set-up. All of it, if it is untouched and the code is the same. Otherwise only
   * untouched dependencies, if the same were asked for: a build's output could outlive its source.
   */
  async #findReusable(commit: string): Promise<{ kept: string[]; isWhole: boolean }> {
    const { path, seal, git, context, temporaryFolder } = this.worktree;
    const { config, repository } = context;
    if (seal?.settings !== this.#settings || !(await repository.resolveCommit(seal.commit)))
      return { kept: [], isWhole: false };
    const { intact, isWhole: isUntouched } = restoreStamped(path, seal);
    const changed = seal.commit === commit ? [] : await git.listChanged(seal.commit, commit);
    const isForAnyCode =
      this.keepsDependencies &&
      !changesSetup(changed, config.setup) &&
      onlyInstalls(
        config.setup,
        Object.keys(seal.paths).filter((made) => !pathMatcherOf(config.copy)(made)),
      );
    const isWhole =
      isUntouched &&
      this.#temporary !== undefined &&
      restoreStamped(temporaryFolder, this.#temporary).isWhole &&
      (isForAnyCode || changed.every(pathMatcherOf(config.harnessFiles))) &&
      !existsSync(join(path, ".gitmodules"));
    if (isWhole) return { kept: intact, isWhole };
    return { kept: changesSetup(changed, config.setup) ? [] : intact.filter(isDependencyFolder), isWhole };
  }

  async #install(commit: string): Promise<SetupFailure | undefined> {
    const { worktree } = this;
    const { path, git, sync, temporaryFolder } = worktree;
    const { setup, copy } = worktree.context.config;
    // After a kill or a failure, nothing that is here can be trusted.
    worktree.seal = undefined;
    await sync.updateClone();
    const gitState = stampPaths(path, GIT_STATE);
    const failure = await this.#setup.install(copy, { keepIgnored: false });
    if (failure || (setup === null && copy.length === 0)) return failure;
    const made = await git.list(["ls-files", "-z", "--others", "--directory"]);
    worktree.seal = { commit, settings: this.#settings, ...stampPaths(path, made) };
    const leftGitAlone = this.keepsDependencies || restoreStamped(path, gitState).isWhole;
    this.#temporary = leftGitAlone ? stampPaths(temporaryFolder, listFolder(temporaryFolder)) : undefined;
    return undefined;
  }

  get #settings(): string {
    const { setup, copy } = this.worktree.context.config;
    return JSON.stringify([setup, copy]);
  }
}
