/** Makes a worktree behave like the user's checkout: submodules, copied files, hooks, `setup` and `start`. */
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { glob } from "tinyglobby";
import { listed } from "../../core/text.ts";
import { listFolder } from "../../system/paths.ts";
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
import { ensureSafePath } from "./untrusted.ts";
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
/**
 * The files of an agent's rules and settings. `.claude/` also holds Claude Code's own worktrees, so only
 * named parts of it match.
 */
const AGENT_FILE =
  /(?:^|\/)(?:(?:CLAUDE|AGENTS|GEMINI)(?:\.local|\.override)?\.md|\.mcp\.json|opencode\.jsonc?|\.(?:codex|gemini|agents)\/.*|\.claude\/(?:settings(?:\.local)?\.json|CLAUDE\.md|(?:agents|commands|hooks|rules|skills)(?:\/.*)?))$/;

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

  constructor(worktree: Worktree) {
    this.worktree = worktree;
  }

  /** True when only Lineage can write here between turns: there is no hook and no background process. */
  get isQuiet(): boolean {
    return !this.#app && !this.#leftRunning && !this.hooks?.events.length;
  }

  /**
   * Sweeps the worktree and sets it up for the commit that is checked out. `switched` says that the caller
   * has just checked that commit out, so tracked files need no reset.
   */
  async run({ switched = false } = {}): Promise<SetupFailure | undefined> {
    const { worktree } = this;
    const { config, setups } = worktree.context;
    const wasQuiet = this.isQuiet;
    await this.stop();
    await (switched && wasQuiet ? worktree.removeStrays() : worktree.sweep());
    const copied = await this.#copyUserFiles();
    const installs = config.setup !== null || existsSync(join(worktree.path, ".gitmodules"));
    const failure = installs
      ? await setups.join(async () => (await this.#checkOutSubmodules()) ?? this.#runSetupCommand())
      : undefined;
    worktree.pythonPath = await findPythonPath(worktree);
    const { hooks, wasMissing } = await ensureHooks(worktree);
    this.hooks = hooks;
    const firstFailure = failure ?? (await this.restartApp());
    if (installs || wasMissing || config.start !== null || copied)
      await worktree.recordSetupFiles({ watch: true });
    this.commit = firstFailure ? undefined : await worktree.readHead();
    return firstFailure;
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
      worktree.context.signal.throwIfAborted();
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

  /** Stops background processes while `work` runs, so that a reviewer's copy can use the same ports. */
  async pauseFor<Result>(work: () => Promise<Result>): Promise<Result> {
    const daemons = this.#leftRunning?.isRunning() ?? false;
    await (daemons ? this.stop() : this.#app?.stop());
    const result = await work();
    if (this.worktree.context.signal.aborted) return result;
    // A failed restart must not lose `result`, which carries a turn's cost. The next test runs set-up again.
    await (daemons ? this.run() : this.restartApp()).catch(() => (this.commit = undefined));
    return result;
  }

  /** Ends the app, and whatever `setup` left running. */
  async stop(): Promise<void> {
    await Promise.all([this.#app?.stop(), this.#leftRunning?.stop()]);
    this.#app = undefined;
    this.#leftRunning = undefined;
  }

  /**
   * Copies from the user's checkout the files listed under `copy`, and their git-ignored agent files such as
   * `CLAUDE.local.md`. False if there are none.
   */
  async #copyUserFiles(): Promise<boolean> {
    const { git, path, context } = this.worktree;
    const { root } = context.repository;
    const ignored = await context.repository.listIgnored();
    const forAgent = ignored
      .flatMap((each) =>
        /(?:^|\/)\.claude\/$/.test(each) ? listFolder(join(root, each)).map((name) => each + name) : each,
      )
      .filter((each) => AGENT_FILE.test(each) && existsSync(join(root, each)));
    const patterns = [...forAgent, ...context.config.copy];
    for (const pattern of patterns) {
      const options = { cwd: root, dot: true, ignore: ["**/node_modules/**", ".git/**"] };
      const found = existsSync(join(root, pattern)) ? [pattern] : await glob(pattern, options);
      if (found.length === 0)
        context.notice(`Nothing in your checkout matches "${pattern}", which is listed under \`copy\`.`);
      // Tracked files are skipped, so that the user's uncommitted edits to them do not reach the task.
      const tracked = new Set(found.length > 0 ? await git.list(["ls-files", "-z", "--", ...found]) : []);
      const filter = (source: string): boolean => {
        const file = source.slice(root.length + 1).replaceAll("\\", "/");
        if (tracked.has(file) || !existsSync(source)) return false;
        ensureSafePath(path, file);
        return true;
      };
      for (const each of found)
        cpSync(join(root, each), join(path, each), { recursive: true, dereference: true, filter });
    }
    // The user may have edited a copied file since the run began.
    if (context.config.copy.length > 0) await learnSecrets(root, context.config.copy);
    await findCommittedSecrets(git);
    return patterns.length > 0;
  }

  async #checkOutSubmodules(): Promise<SetupFailure | undefined> {
    const failure = await checkOutSubmodules(this.worktree);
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
    worktree.context.signal.throwIfAborted();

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
