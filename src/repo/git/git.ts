import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { oneLine } from "../../core/text.ts";
import { childEnvironment } from "../../process/environment.ts";
import { WINDOWS } from "../../process/table.ts";
import { plainHead } from "./checkout.ts";

export class GitError extends Error {
  override readonly name = "GitError";
}

export interface GitResult {
  ok: boolean;
  stdout: Buffer;
  stderr: string;
}

interface Options {
  input?: string | Buffer;
  /** The repository's hooks are off unless this is set: they are for commits, not for Lineage's housekeeping. */
  hooks?: boolean;
}

/** With `safecrlf`, git would refuse to save an agent's file for its line ends. `fsmonitor` names a program to run. */
export const OWN_SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.safecrlf=false",
  "core.fsmonitor=false",
].flatMap((setting) => ["-c", setting]);
const TIMEOUT_MS = 600_000;
/** Another git command, the user's or another task's, holds a lock or is half-way through adding a worktree. */
const BUSY = /\.lock': File exists|could not lock config|failed to read .*commondir/;
const BUSY_WAITS_MS = [50, 150, 400, 1000];

export const GIT_MARK = "LINEAGE_GIT_OF";

/** Messages in English, and a mark by which the next run knows the commands that a killed one left going. */
export function gitEnvironment(pid = process.pid): NodeJS.ProcessEnv {
  return { LANGUAGE: "en", [GIT_MARK]: String(pid) };
}

/** Runs git in one directory. Arguments never pass through a shell, and paths are never patterns. */
export class Git {
  readonly directory: string;
  readonly #env: NodeJS.ProcessEnv;

  /** With `ceiling`, git never takes a repository at or above that folder for this one. */
  constructor(directory: string, ceiling?: string) {
    this.directory = directory;
    this.#env = {
      ...gitEnvironment(),
      GIT_TERMINAL_PROMPT: "0",
      ...(ceiling && { GIT_CEILING_DIRECTORIES: ceiling }),
    };
  }

  /** For a command that is talked to as it runs. */
  start(args: readonly string[], { hooks = false }: Options = {}): ChildProcessWithoutNullStreams {
    // Hooks inherit these switches, and must not get them.
    const plain = hooks ? [] : ["--literal-pathspecs", "--no-optional-locks", ...OWN_SETTINGS];
    const child = spawn("git", [...plain, ...args], {
      cwd: this.directory,
      env: childEnvironment(this.#env),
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
    const timeout = setTimeout(() => child.kill(), TIMEOUT_MS);
    const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
    child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk));
    child.stdin.end(options.input);
    return new Promise<GitResult>((resolve) => {
      child.once("error", (error) => resolve({ ok: false, stdout: Buffer.alloc(0), stderr: error.message }));
      child.once("close", (code) =>
        resolve({
          ok: code === 0,
          stdout: Buffer.concat(stdout),
          stderr: Buffer.concat(stderr).toString().trim(),
        }),
      );
    }).finally(() => clearTimeout(timeout));
  }

  async bytes(args: readonly string[], options?: Options): Promise<Buffer> {
    const { ok, stdout, stderr } = await this.attempt(args, options);
    if (ok) return stdout;
    const command = args.find((word) => /^[a-z][a-z-]*$/.test(word));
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

  /** A commit is its own ancestor. Otherwise false, too, when this clone lacks either. */
  /** False, too, when git lacks either. They may come from a remote's records, so neither is read as a flag. */
  async isAncestor(ancestor: string, descendant: string): Promise<boolean> {
    return (
      ancestor === descendant ||
      (await this.attempt(["merge-base", "--is-ancestor", "--end-of-options", ancestor, descendant])).ok
    );
  }

  /** Makes a commit that no branch has yet, with no hook. */
  commitTree(tree: string, parents: readonly string[], message: string): Promise<string> {
    return this.run(["commit-tree", tree, ...parents.flatMap((parent) => ["-p", parent])], {
      input: `${message}\n`,
    });
  }

  /** The files that differ between two commits. */
  changedBetween(from: string, to: string): Promise<string[]> {
    return this.list(["diff-tree", "-r", "--name-only", "--no-renames", "-z", from, to, "--"]);
  }

  /** The branch that is checked out, or null when HEAD is detached. */
  async branch(): Promise<string | null> {
    const head = plainHead(this.directory) ?? (await this.ask(["symbolic-ref", "-q", "HEAD"]));
    return head?.startsWith("refs/heads/") ? head.slice("refs/heads/".length) : null;
  }
}
