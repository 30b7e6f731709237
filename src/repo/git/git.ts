import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { delimiter, isAbsolute } from "node:path";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { oneLine } from "../../core/text.ts";
import { Countdown } from "../../system/process/countdown.ts";
import { childEnvironment } from "../../system/process/environment.ts";
import { WINDOWS } from "../../system/process/table.ts";
import { Obstacle } from "../obstacle.ts";
import { gitFolderOf, plainHead } from "./checkout.ts";

export class GitError extends Error {
  override readonly name = "GitError";
}

export interface GitResult {
  ok: boolean;
  stdout: Buffer;
  stderr: string;
}

interface Options {
  input?: string | Buffer | Readable;
  env?: NodeJS.ProcessEnv;
  /** The repository's hooks are off unless this is set: they are for commits, not for Lineage's housekeeping. */
  hooks?: boolean;
}

/** How one `Git` differs from the user's own command. */
interface GitOptions {
  /** Settings as `key=value`, for commands that run without hooks. */
  overrides?: readonly string[];
  /** The git folder to use for a folder where an agent has been. The `.git` there is then never entered, nor a submodule's. */
  gitFolder?: string;
}

/** With `safecrlf`, git would refuse to save an agent's file for its line ends. `fsmonitor` names a program to run. */
const OWN_SETTINGS = ["core.hooksPath=/dev/null", "core.safecrlf=false", "core.fsmonitor=false"];
/** These run git inside each submodule, under that one's settings, to see whether it has edits. */
const ENTERS_SUBMODULES = ["status", "diff", "diff-files", "diff-index"];
const CANNOT_SIGN =
  /failed to sign|failed to write commit object|ssh-keygen|signing ?key|load (?:public )?key|cannot run gpg/i;
const TIMEOUT_SECONDS = 600;
/** Another git command, the user's or another task's, holds a lock or is half-way through adding a worktree. */
const BUSY = /\.lock': File exists|could not lock config|failed to read .*commondir/;
const BUSY_WAITS_MS = [50, 150, 400, 1000];

export const GIT_MARK = "LINEAGE_GIT_OF";

/** Messages in English, and a mark by which the next run knows the commands that a killed one left going. */
export function gitEnvironment(pid = process.pid): NodeJS.ProcessEnv {
  return { LANGUAGE: "en", [GIT_MARK]: String(pid) };
}

function commandIn(args: readonly string[]): string {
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

  /** For a command that is talked to as it runs. */
  start(args: readonly string[], { hooks = false, env }: Options = {}): ChildProcessWithoutNullStreams {
    const { overrides = [], gitFolder } = this.#options;
    const settings = [...OWN_SETTINGS, ...overrides].flatMap((setting) => ["-c", setting]);
    // Hooks inherit these switches, and must not get them.
    const words = [...(hooks ? [] : ["--literal-pathspecs", "--no-optional-locks", ...settings]), ...args];
    const own: NodeJS.ProcessEnv = { ...gitEnvironment(), GIT_TERMINAL_PROMPT: "0" };
    if (gitFolder) {
      words.unshift(`--git-dir=${gitFolder}`, `--work-tree=${this.directory}`);
      if (ENTERS_SUBMODULES.includes(commandIn(args)))
        words.splice(
          words.includes("--") ? words.indexOf("--") : words.length,
          0,
          "--ignore-submodules=dirty",
        );
      // An entry such as ./node_modules/.bin would find the agent's programs.
      own.PATH = process.env.PATH?.split(delimiter).filter(isAbsolute).join(delimiter);
    }
    const child = spawn("git", words, {
      cwd: this.directory,
      env: { ...childEnvironment(own), ...env },
      // Its own group, so that Ctrl-C does not cut a git command in half.
      detached: !WINDOWS,
      windowsHide: true,
    });
    child.stdin.on("error", () => {});
    return child;
  }

  async attempt(args: readonly string[], options: Options = {}): Promise<GitResult> {
    let result = await this.#once(args, options);
    for (const wait of BUSY_WAITS_MS) {
      if (result.ok || !BUSY.test(result.stderr)) break;
      await sleep(wait);
      result = await this.#once(args, options);
    }
    return result;
  }

  #once(args: readonly string[], options: Options): Promise<GitResult> {
    const child = this.start(args, options);
    const timeout = new Countdown({ seconds: TIMEOUT_SECONDS }, () => child.kill());
    const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
    child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk));
    if (options.input instanceof Readable) options.input.pipe(child.stdin);
    else child.stdin.end(options.input);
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

  async bytes(args: readonly string[], options?: Options): Promise<Buffer> {
    const { ok, stdout, stderr } = await this.attempt(args, options);
    if (ok) return stdout;
    const command = commandIn(args);
    if (command.startsWith("commit") && CANNOT_SIGN.test(stderr)) {
      throw new Obstacle(
        `git cannot sign a commit: ${oneLine(stderr, 300)} Unlock your key so that git can sign without asking, and run again.`,
        { pausesRun: true },
      );
    }
    throw new GitError(`git ${command} failed: ${oneLine(stderr || stdout.toString(), 500)}`);
  }

  /** Its output, less the last newline. Throws a GitError when it fails. */
  async run(args: readonly string[], options?: Options): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, "");
  }

  /** Its output, or null when it fails: for questions to which "no" is an answer. */
  async ask(args: readonly string[], options?: Options): Promise<string | null> {
    const { ok, stdout } = await this.attempt(args, options);
    return ok ? stdout.toString().replace(/\n$/, "") : null;
  }

  /** The records of a command that was given `-z`. */
  async list(args: readonly string[]): Promise<string[]> {
    return (await this.run(args)).split("\0").filter(Boolean);
  }

  /** Runs a command on any number of paths. With none it does nothing, where git would take all. */
  async onPaths(args: readonly string[], paths: readonly string[]): Promise<void> {
    if (paths.length > 0)
      await this.run([...args, "--pathspec-from-file=-", "--pathspec-file-nul"], { input: paths.join("\0") });
  }

  /** A commit is its own ancestor. False when git lacks either. They may come from a remote's records, so neither is read as a flag. */
  async isAncestor(ancestor: string, descendant: string): Promise<boolean> {
    return (
      ancestor === descendant ||
      (await this.attempt(["merge-base", "--is-ancestor", "--end-of-options", ancestor, descendant])).ok
    );
  }

  /** Makes a commit that no branch has yet, with no hook. It is signed where the user's are, unless it is `temporary`. */
  async commitTree(
    tree: string,
    parents: readonly string[],
    message: string,
    { temporary = false } = {},
  ): Promise<string> {
    this.#signs ??= this.ask(["config", "--type=bool", "commit.gpgsign"]).then((value) => value === "true");
    const sign = !temporary && (await this.#signs) ? ["-S"] : [];
    return this.run(["commit-tree", ...sign, tree, ...parents.flatMap((parent) => ["-p", parent])], {
      input: `${message}\n`,
    });
  }

  /** The files that differ between two commits. */
  changedBetween(from: string, to: string): Promise<string[]> {
    return this.list(["diff-tree", "-r", "--name-only", "--no-renames", "-z", from, to, "--"]);
  }

  /** The branch that is checked out, or null when HEAD is detached. */
  async branch(): Promise<string | null> {
    const head =
      plainHead(this.#options.gitFolder ?? gitFolderOf(this.directory)) ??
      (await this.ask(["symbolic-ref", "-q", "HEAD"]));
    return head?.startsWith("refs/heads/") ? head.slice("refs/heads/".length) : null;
  }
}
