/** Makes a worktree behave like the user's checkout: submodules, copied files, hooks, `setup` and `start`. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathMatcherOf } from "../../core/gate/paths.ts";
import { listed } from "../../core/text.ts";
import {
  describeExit,
  launch,
  type ProcessExit,
  type RunningProcess,
  succeeded,
  supervise,
} from "../../system/process/supervise.ts";
import { ensureHooks, type GitHooks } from "../git/hooks.ts";
import { findCommittedSecrets, learnSecrets } from "../own-secrets.ts";
import { findPythonPath } from "./python-path.ts";
import { checkOutSubmodules } from "./submodules.ts";
import { copyUserFiles, listAgentFiles } from "./user-files.ts";
import type { Worktree } from "./worktree.ts";

export interface SetupFailure {
  command: string;
  cause: string;
  output: string;
}

/** How long the app gets to bind its port when the project has no `ready` command. */
const SETTLE_MS = 1000;
const POLL_MS = 100;
const READY_SECONDS = 120;

function describeFailure(exit: ProcessExit): string {
  return [describeExit(exit), exit.blocked].filter(Boolean).join(". ");
}

export class Setup {
  readonly worktree: Worktree;
  /** The hooks as set-up left them. */
  hooks: GitHooks | undefined;
  /** The commit that was last set up without a failure. */
  commit: string | undefined;
  #leftRunning: RunningProcess | undefined;
  #app: RunningProcess | undefined;
  /** What `resume` has to do again. */
  #suspended: "start" | "setup" | undefined;

  constructor(worktree: Worktree) {
    this.worktree = worktree;
  }

  /** True when only Lineage can write here between turns: there is no hook and no background process. */
  get isQuiet(): boolean {
    return !this.#app && !this.#leftRunning && !this.#suspended && !this.hooks?.events.length;
  }

  /** Whether something that `setup` started is still running. */
  get hasDaemons(): boolean {
    return this.#leftRunning?.isRunning() ?? false;
  }

  /**
   * Sweeps the worktree and sets it up for the commit that is checked out. `switched` says that the caller
   * has just checked that commit out, so tracked files need no reset.
   */
  async run({ switched = false } = {}): Promise<SetupFailure | undefined> {
    const { worktree } = this;
    const { config, repository } = worktree.context;
    const wasQuiet = this.isQuiet;
    await this.stop();
    this.#suspended = undefined;
    await (switched && wasQuiet ? worktree.removeStrays() : worktree.sweep());
    const copied = [...(await listAgentFiles(repository)), ...config.copy];
    const failure = await this.install(copied);
    await findCommittedSecrets(worktree.git);
    const { hooks, wasMissing } = await ensureHooks(worktree);
    this.hooks = hooks;
    const firstFailure = failure ?? (await this.restartApp());
    if (this.#installs || wasMissing || config.start !== null || copied.length > 0)
      await worktree.recordSetupFiles();
    this.commit = firstFailure ? undefined : await worktree.readHead();
    return firstFailure;
  }

  /** Checks out the submodules, copies these files from the user's checkout and runs `setup`. `keepIgnored` spares the ignored files in submodules. */
  async install(copied: readonly string[], { keepIgnored = true } = {}): Promise<SetupFailure | undefined> {
    const { worktree } = this;
    const { config, repository, setups } = worktree.context;
    const hasSubmodules = existsSync(join(worktree.path, ".gitmodules"));
    // Submodules come first, since git cannot clone one into a folder that holds a copied file.
    let failure = hasSubmodules ? await setups.join(() => this.#checkOutSubmodules(keepIgnored)) : undefined;
    await copyUserFiles(worktree, copied);
    // The user may have edited a copied file since the run began.
    if (config.copy.length > 0) await learnSecrets(repository.original.root, config.copy);
    if (config.setup !== null) failure ??= await setups.join(() => this.#runSetupCommand());
    worktree.pythonPath = await findPythonPath(worktree);
    return failure;
  }

  get #installs(): boolean {
    const { context, path } = this.worktree;
    return context.config.setup !== null || existsSync(join(path, ".gitmodules"));
  }

  /** Restarts `start` and waits for `ready`. An app left running would serve old code to the tests. */
  async restartApp(): Promise<SetupFailure | undefined> {
    const { worktree } = this;
    const { start, ready } = worktree.context.config;
    if (start === null) return undefined;
    await this.#app?.stop();
    const app = launch({ ...(await worktree.prepareLaunch(start, { lingers: true })), seconds: undefined });
    this.#app = app;
    const ended: ProcessExit[] = [];
    void app.exit.then((exit) => ended.push(exit));

    const seconds = Math.min(READY_SECONDS, worktree.context.config.timeoutSeconds);
    // Summed over the tries and not read from the clock, so that time while a laptop sleeps does not count.
    let waited = 0;
    let up = false;
    do {
      await Promise.race([
        sleep(ready === null ? SETTLE_MS : POLL_MS),
        ended.length > 0 ? sleep(POLL_MS) : app.exit,
      ]);
      const tried =
        ready === null
          ? null
          : await supervise({ ...(await worktree.prepareLaunch(ready)), seconds: 10, log: undefined });
      up = tried === null || succeeded(tried);
      waited += (tried?.seconds ?? 0) + POLL_MS / 1000;
      worktree.signal.throwIfAborted();
      const [exit] = ended;
      if (exit && !succeeded(exit))
        return {
          command: start,
          cause: `\`start\` (${start}) ${describeFailure(exit)}`,
          output: exit.output,
        };
    } while (!up && waited < seconds);
    return up
      ? undefined
      : {
          command: ready ?? start,
          cause: `\`ready\` (${ready}) never succeeded after \`start\``,
          output: "",
        };
  }

  /**
   * Stops background processes until `resume`, so that the slot's other folders can use their ports. With
   * `stale`, `resume` sets the worktree up again in any case.
   */
  async suspend({ stale = false } = {}): Promise<void> {
    if (stale || this.hasDaemons) this.#suspended = "setup";
    else if (this.#app) this.#suspended ??= "start";
    await this.stop();
  }

  /** Undoes `suspend`, before an agent or a hook runs. It may discard uncommitted edits. */
  async resume(): Promise<void> {
    const suspended = this.#suspended;
    if (!suspended) return;
    const failure = await (suspended === "setup" ? this.run() : this.restartApp());
    this.#suspended = undefined;
    if (failure) this.worktree.context.notice(`In the agent's clone, ${failure.cause}. The task goes on.`);
  }

  /** As `resume`, if there is a git hook, which may need the app, or if the `changed` files may have brought one. */
  async resumeForHooks(changed: readonly string[] = []): Promise<void> {
    const { events = [], paths = [] } = this.hooks ?? {};
    if (events.length > 0 || changed.some(pathMatcherOf(paths))) await this.resume();
  }

  /** Ends the app, and whatever `setup` left running. */
  async stop(): Promise<void> {
    await Promise.all([this.#app?.stop(), this.#leftRunning?.stop()]);
    this.#app = undefined;
    this.#leftRunning = undefined;
  }

  async #checkOutSubmodules(keepIgnored: boolean): Promise<SetupFailure | undefined> {
    const failure = await checkOutSubmodules(this.worktree, keepIgnored);
    const cause =
      "The submodules could not be checked out. Try `git submodule update --init --recursive` in your checkout";
    return failure && { command: "git submodule update", cause, output: failure.output };
  }

  async #runSetupCommand(): Promise<SetupFailure | undefined> {
    const { worktree } = this;
    const { setup } = worktree.context.config;
    if (setup === null) return undefined;
    this.#leftRunning = launch(await worktree.prepareLaunch(setup, { lingers: true }));
    const exit = await this.#leftRunning.exit;
    worktree.signal.throwIfAborted();

    const edited = await worktree.git.list(["diff", "--name-only", "-z", "HEAD"]);
    if (edited.length > 0) {
      worktree.context.notice(
        `\`setup\` edits tracked files (${listed(edited)}). They are put back, to keep them out of every task's commit.`,
      );
      await worktree.git.run(["reset", "-q", "--hard"]);
    }
    if (succeeded(exit)) return undefined;
    const advice = exit.stopped
      ? ". It must exit: an app that stays in the foreground goes under `start`"
      : "";
    return {
      command: setup,
      cause: `\`setup\` (${setup}) ${describeFailure(exit)}${advice}`,
      output: exit.output,
    };
  }
}
