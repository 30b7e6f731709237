/** The user's repository: their checkout, and what all its worktrees share. */
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { suggest } from "../core/nearest.ts";
import { oneLine } from "../core/text.ts";
import { InputError } from "../input/input-error.ts";
import { findProgram } from "../process/environment.ts";
import { Git } from "./git.ts";

export const TASK_TRAILER = "Lineage-Task";

export class Repository {
  readonly root: string;
  /** Git's common directory. */
  readonly gitFolder: string;
  /** Where the journal and raw output go. Nothing in it is committed. */
  readonly records: string;
  readonly git: Git;

  private constructor(root: string, gitFolder: string) {
    this.root = root;
    this.gitFolder = gitFolder;
    this.records = join(gitFolder, "lineage");
    this.git = new Git(root);
  }

  static async open(directory: string): Promise<Repository> {
    const { ok, stdout, stderr } = await new Git(directory).attempt([
      "rev-parse",
      "--show-toplevel",
      "--git-common-dir",
    ]);
    const [root, gitFolder] = stdout.toString().split("\n");
    if (ok && root && gitFolder)
      return new Repository(realpathSync(root), realpathSync(resolve(directory, gitFolder)));
    if (!findProgram("git", directory))
      throw new InputError({ cause: "git was not found on PATH.", fix: "Install git 2.31 or later." });
    if (!/not a git repository/i.test(stderr))
      throw new InputError({
        cause: `git cannot use ${directory}: ${oneLine(stderr)}`,
        fix: "Mend that, and run this again.",
      });
    throw new InputError({
      cause: `${directory} is not in a git repository.`,
      fix: "Go to your project's folder, or start one with `git init` and a first commit.",
    });
  }

  commitOf(revision: string): Promise<string | null> {
    return this.git.ask(["rev-parse", "-q", "--verify", "--end-of-options", `${revision}^{commit}`]);
  }

  tipOf(branch: string): Promise<string | null> {
    return this.commitOf(`refs/heads/${branch}`);
  }

  async branches(prefix = ""): Promise<string[]> {
    const refs = await this.git.run(["for-each-ref", "--format=%(refname:lstrip=2)", `refs/heads/${prefix}`]);
    return refs.split("\n").filter(Boolean);
  }

  /** The branch that tasks land on. Throws an InputError when there is none to land on. */
  async base(
    configured: string | null,
    complain: (cause: string, fix: string) => InputError,
  ): Promise<string> {
    const base = configured ?? (await this.git.branch());
    if (base === null) {
      throw new InputError({
        cause: "HEAD is detached, so there is no branch for tasks to land on.",
        fix: "Check out a branch, or set `base` in lineage.yaml.",
      });
    }
    if (base.startsWith("lineage/") && configured === null) {
      throw new InputError({
        cause: `${base} is a task's own branch, and cannot be the base.`,
        fix: "Switch back to your branch first.",
      });
    }
    if (await this.tipOf(base)) return base;
    const branches = await this.branches();
    if (configured !== null && branches.length > 0)
      throw complain(`There is no local branch "${base}".`, suggest(base, branches));
    throw new InputError({
      cause: `The branch ${base} has no commit yet.`,
      fix: 'Make one: git add -A && git commit -m "Start"',
    });
  }

  async requireIdentity(): Promise<void> {
    // Without useConfigOnly, git may make one up from the host's name.
    const known = (who: string): Promise<string | null> =>
      this.git.ask([
        ...(process.env.EMAIL ? [] : ["-c", "user.useConfigOnly=true"]),
        "var",
        `GIT_${who}_IDENT`,
      ]);
    if ((await known("AUTHOR")) && (await known("COMMITTER"))) return;
    throw new InputError({
      cause: "git has no identity to commit with.",
      fix: 'Set one: git config user.name "Your Name" && git config user.email you@example.com',
    });
  }

  async fileAt(commit: string, path: string): Promise<Buffer | null> {
    const { ok, stdout } = await this.git.attempt(["cat-file", "blob", `${commit}:${path}`]);
    return ok ? stdout : null;
  }

  /** The blob of each of these paths that the commit has. */
  async blobsAt(commit: string, paths: readonly string[]): Promise<Record<string, string>> {
    const asked = [...new Set(paths)].filter((path) => !/[\n\0]|^\/|(^|\/)\.\.(\/|$)/.test(path));
    if (asked.length === 0) return {};
    const input = asked.map((path) => `${commit}:${path}\n`).join("");
    const answers = (await this.git.run(["cat-file", "--batch-check=%(objectname)"], { input })).split("\n");
    return Object.fromEntries(
      asked.flatMap((path, index) =>
        /^[0-9a-f]+$/.test(answers[index] ?? "") ? [[path, answers[index] ?? ""]] : [],
      ),
    );
  }

  /** The newest commit that landed each task, looking no further back than `since`. */
  async landedCommits(tip: string, since: string): Promise<Map<string, string>> {
    const log = await this.git.list([
      "log",
      "-z",
      "--no-show-signature",
      "--format=%H%n%B",
      `--grep=^${TASK_TRAILER}: `,
      `--since=${since}`,
      tip,
      "--",
    ]);
    return new Map(
      log.toReversed().map((text) => {
        const trailer = text.split("\n").findLast((line) => line.startsWith(`${TASK_TRAILER}: `)) ?? "";
        return [trailer.slice(TASK_TRAILER.length + 2), text.slice(0, text.indexOf("\n"))];
      }),
    );
  }

  /** The folder in which a branch is checked out, if it is. */
  async checkoutOf(branch: string): Promise<string | undefined> {
    const worktrees = (await this.git.run(["worktree", "list", "--porcelain"]))
      .split("\n\n")
      .map((text) => text.split("\n"));
    const path = worktrees
      .find((lines) => lines.includes(`branch refs/heads/${branch}`))?.[0]
      ?.slice("worktree ".length);
    return path !== undefined && existsSync(path) ? realpathSync(path) : undefined;
  }
}

const OPERATIONS = {
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  BISECT_LOG: "bisect",
};

/** A checkout's own git directory. */
export function gitFolderOf(checkout: string): string {
  const dotGit = join(checkout, ".git");
  try {
    return resolve(
      checkout,
      readFileSync(dotGit, "utf8")
        .replace(/^gitdir: /, "")
        .trim(),
    );
  } catch {
    return dotGit;
  }
}

/** The git operation that a checkout is in the middle of, if any. */
export function unfinishedOperation(checkout: string): string | undefined {
  const folder = gitFolderOf(checkout);
  return Object.entries(OPERATIONS).find(([marker]) => existsSync(join(folder, marker)))?.[1];
}
