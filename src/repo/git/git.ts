/** Runs git as a child process, with the settings that keep it from running an agent's code. */
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { delimiter, isAbsolute } from "node:path";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { oneLine } from "../../core/text.ts";
import { Countdown } from "../../system/process/countdown.ts";
import { childEnvironment } from "../../system/process/environment.ts";
import { WINDOWS } from "../../system/process/table.ts";
import { mask } from "../../system/secrets/mask.ts";
import { NeedsHumanError } from "../needs-human-error.ts";
import { findGitFolder, readHeadFile } from "./git-folder.ts";

export class GitError extends Error {
  override readonly name = "GitError";
}

export interface GitResult {
  ok: boolean;
  stdout: Buffer;
  stderr: string;
}

interface CommandOptions {
  input?: string | Buffer | Readable;
  env?: NodeJS.ProcessEnv;
  /**
   * Runs the repository's hooks, and drops Lineage's overrides and flags. Off by default, since hooks are
   * meant for real commits and not for Lineage's housekeeping.
   */
  hooks?: boolean;
}

/** How a `Git` differs from the `git` command that the user would type in that directory. */
interface GitOptions {
  /** Settings as `key=value`, for commands that run without hooks. */
  overrides?: readonly string[];
  /**
   * Set for a directory that an agent has written to. Git then uses this folder, and never the `.git` in the
   * directory or in a submodule, whose settings could name any program.
   */
  gitFolder?: string;
}

/**
 * Overrides for every command without hooks. `safecrlf` would make git refuse an agent's file for its line
 * endings, `fsmonitor` names a program that git would run, and `patternType` changes what `--grep` finds.
 */
const OWN_SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.safecrlf=false",
  "core.fsmonitor=false",
  "grep.patternType=basic",
];
/** These commands run git in each submodule, with that submodule's settings, to see whether it has edits. */
const ENTERS_SUBMODULES = ["status", "diff", "diff-files", "diff-index"];
const CANNOT_SIGN =
  /failed to sign|failed to write commit object|ssh-keygen|signing ?key|load (?:public )?key|cannot run gpg/i;
/** For commits that nobody keeps, so that `verify` works where git has no identity, as in CI. */
const TEMPORARY_IDENTITY = {
  GIT_AUTHOR_NAME: "Lineage",
  GIT_AUTHOR_EMAIL: "lineage@localhost",
  GIT_COMMITTER_NAME: "Lineage",
  GIT_COMMITTER_EMAIL: "lineage@localhost",
};
const TIMEOUT_SECONDS = 600;
/** Errors worth a retry: another git command holds a lock, or is half-way through adding a worktree. */
const BUSY = /\.lock': File exists|could not lock config|failed to read .*commondir/;
const BUSY_WAITS_MS = [50, 150, 400, 1000];

/** The variable that holds the id of the Lineage process which started a git command. */
export const OWNER_PID_VARIABLE = "LINEAGE_GIT_OF";

/**
 * Makes git's messages English, since they are parsed, and tags the process so that the next run can find it
 * if this run is killed.
 */
export function gitEnvironment(pid = process.pid): NodeJS.ProcessEnv {
  return { LANGUAGE: "en", [OWNER_PID_VARIABLE]: String(pid) };
}

function subcommandOf(args: readonly string[]): string {
  return args.find((word) => /^[a-z][a-z-]*$/.test(word)) ?? "";
}

/** Runs git in one directory. Arguments never pass through a shell, and paths are never patterns. */
export class Git {
  readonly directory: string;
  readonly #options: GitOptions;
  #signs: Promise<boolean> | undefined;

  constructor(directory: string, options: GitOptions = {}) {
    this.directory = directory;
    this.#options = options;
  }

  /** Starts git and returns the process, for a caller that streams its input or output. */
  start(
    args: readonly string[],
    { hooks = false, env }: CommandOptions = {},
  ): ChildProcessWithoutNullStreams {
    const { overrides = [], gitFolder } = this.#options;
    const settings = [...OWN_SETTINGS, ...overrides].flatMap((setting) => ["-c", setting]);
    // Git passes these flags and settings on to hooks, so they are left out when hooks run.
    const words = [...(hooks ? [] : ["--literal-pathspecs", "--no-optional-locks", ...settings]), ...args];
    const own: NodeJS.ProcessEnv = { ...gitEnvironment(), GIT_TERMINAL_PROMPT: "0" };
    if (gitFolder) {
      words.unshift(`--git-dir=${gitFolder}`, `--work-tree=${this.directory}`);
      if (ENTERS_SUBMODULES.includes(subcommandOf(args)))
        words.splice(
          words.includes("--") ? words.indexOf("--") : words.length,
          0,
          "--ignore-submodules=dirty",
        );
      // A relative entry in PATH, such as ./node_modules/.bin, would find programs that the agent wrote.
      own.PATH = process.env.PATH?.split(delimiter).filter(isAbsolute).join(delimiter);
    }
    const child = spawn("git", words, {
      cwd: this.directory,
      env: { ...childEnvironment(own), ...env },
      // In its own process group, so that Ctrl-C does not interrupt git half-way.
      detached: !WINDOWS,
      windowsHide: true,
    });
    child.stdin.on("error", () => {});
    return child;
  }

  /** Runs git, and retries while another git command is in the way. A failure is returned, not thrown. */
  async attempt(args: readonly string[], options: CommandOptions = {}): Promise<GitResult> {
    let result = await this.#runOnce(args, options);
    for (const wait of BUSY_WAITS_MS) {
      if (result.ok || !BUSY.test(result.stderr)) break;
      await sleep(wait);
      result = await this.#runOnce(args, options);
    }
    return result;
  }

  #runOnce(args: readonly string[], options: CommandOptions): Promise<GitResult> {
    const child = this.start(args, options);
    // Every commit's message is given on stdin, so that it is masked here.
    const isMessage = typeof options.input === "string" && subcommandOf(args).startsWith("commit");
    const timeout = new Countdown({ seconds: TIMEOUT_SECONDS }, () => child.kill());
    const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
    child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk));
    if (options.input instanceof Readable) options.input.pipe(child.stdin);
    else child.stdin.end(isMessage ? mask(options.input) : options.input);
    return new Promise<GitResult>((resolve) => {
      child.once("error", (error) => resolve({ ok: false, stdout: Buffer.alloc(0), stderr: error.message }));
      child.once("close", (code) =>
        resolve({
          ok: code === 0,
          stdout: Buffer.concat(stdout),
          stderr: Buffer.concat(stderr).toString().trim(),
        }),
      );
    }).finally(() => timeout.stop());
  }

  /** As `run`, but returns the output untouched. */
  async runForBytes(args: readonly string[], options?: CommandOptions): Promise<Buffer> {
    const { ok, stdout, stderr } = await this.attempt(args, options);
    if (ok) return stdout;
    const command = subcommandOf(args);
    if (command.startsWith("commit") && CANNOT_SIGN.test(stderr)) {
      throw new NeedsHumanError(
        `git cannot sign a commit: ${oneLine(stderr, 300)} Unlock your key so that git can sign without asking, and run again.`,
        { pausesRun: true },
      );
    }
    throw new GitError(`git ${command} failed: ${oneLine(stderr || stdout.toString(), 500)}`);
  }

  /** Returns the output without its last newline. Throws a GitError when git fails. */
  async run(args: readonly string[], options?: CommandOptions): Promise<string> {
    return (await this.runForBytes(args, options)).toString().replace(/\n$/, "");
  }

  /** As `run`, but returns null when git fails. It suits queries such as `rev-parse --verify`. */
  async runOrNull(args: readonly string[], options?: CommandOptions): Promise<string | null> {
    const { ok, stdout } = await this.attempt(args, options);
    return ok ? stdout.toString().replace(/\n$/, "") : null;
  }

  /** Runs a command that has `-z` among its arguments, and splits the output at each NUL. */
  async list(args: readonly string[]): Promise<string[]> {
    return (await this.run(args)).split("\0").filter(Boolean);
  }

  /** Runs a command on any number of paths. Given none it does nothing, where git would act on every path. */
  async runOnPaths(args: readonly string[], paths: readonly string[]): Promise<void> {
    if (paths.length > 0)
      await this.run([...args, "--pathspec-from-file=-", "--pathspec-file-nul"], { input: paths.join("\0") });
  }

  /**
   * True for the same commit twice, and false when git lacks either one. The ids may come from a remote, so
   * git is told not to read them as options.
   */
  async isAncestor(ancestor: string, descendant: string): Promise<boolean> {
    return (
      ancestor === descendant ||
      (await this.attempt(["merge-base", "--is-ancestor", "--end-of-options", ancestor, descendant])).ok
    );
  }

  /**
   * Creates a commit without moving a branch or running a hook. It is signed if `commit.gpgsign` is on,
   * unless it is `temporary`.
   */
  async commitTree(
    tree: string,
    parents: readonly string[],
    message: string,
    { temporary = false } = {},
  ): Promise<string> {
    this.#signs ??= this.runOrNull(["config", "--type=bool", "commit.gpgsign"]).then(
      (value) => value === "true",
    );
    const sign = !temporary && (await this.#signs) ? ["-S"] : [];
    return this.run(["commit-tree", ...sign, tree, ...parents.flatMap((parent) => ["-p", parent])], {
      input: `${message}\n`,
      env: temporary ? TEMPORARY_IDENTITY : undefined,
    });
  }

  /** The files that differ between two commits. */
  listChanged(from: string, to: string): Promise<string[]> {
    return this.list(["diff-tree", "-r", "--name-only", "--no-renames", "-z", from, to, "--"]);
  }

  /** The branch that is checked out, or null when HEAD is detached. */
  async readBranch(): Promise<string | null> {
    const head =
      readHeadFile(this.#options.gitFolder ?? findGitFolder(this.directory)) ??
      (await this.runOrNull(["symbolic-ref", "-q", "HEAD"]));
    return head?.startsWith("refs/heads/") ? head.slice("refs/heads/".length) : null;
  }
}
