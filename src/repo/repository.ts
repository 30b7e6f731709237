/** The user's repository: their checkout, and the objects, refs and settings that all worktrees share. */

import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { LOG_BRANCH } from "../core/log/branch.ts";
import { suggest } from "../core/nearest.ts";
import type { Work } from "../core/task.ts";
import { oneLine } from "../core/text.ts";
import { InputError } from "../system/input-error.ts";
import { findProgram } from "../system/process/environment.ts";
import { Git, GitError } from "./git/git.ts";
import { findGitFolder, findUnfinishedOperation } from "./git/git-folder.ts";
import { ObjectReader } from "./git/objects.ts";
import { configuredHooksOff, type GitSetting, isOn, parseSettings } from "./git/settings.ts";

export const TASK_TRAILER = "Lineage-Task";

/** The command that is suggested for a first commit. `--allow-empty` makes it work in an empty folder too. */
export const FIRST_COMMIT = 'git add -A && git commit --allow-empty -m "Start"';

export class NoRepositoryError extends InputError {}

export class Repository {
  readonly root: string;
  /** Git's common directory, usually `<root>/.git`. */
  readonly gitFolder: string;
  /** The folder of the journal and raw output, `.git/lineage`. Nothing in it is committed. */
  readonly records: string;
  git: Git;
  /** The git settings that apply in the checkout, except system-wide ones. Empty until `loadSettings`. */
  settings: readonly GitSetting[] = [];
  readonly objects: ObjectReader;
  /** The repository whose checkout has the user's own files. It is this one, unless this was made for a trial. */
  original: Repository = this;
  #ignored: Promise<string[]> | undefined;
  #remotes: Promise<string> | undefined;
  /** The last diff that `readWork` computed, since a task asks for the same one several times in a row. */
  #lastDiff: { key: string; files: string[] } | undefined;

  private constructor(root: string, gitFolder: string) {
    this.root = root;
    this.gitFolder = gitFolder;
    this.records = join(gitFolder, "lineage");
    this.git = new Git(root);
    this.objects = new ObjectReader(this.git);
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
        fix: "Fix that, and run this again.",
      });
    throw new NoRepositoryError({
      cause: `${directory} is not in a git repository.`,
      fix: "Go to your project's folder, or start one with `git init` and a first commit.",
    });
  }

  /** Must be called before any work in a worktree. Commands that only read can skip it. */
  async loadSettings(): Promise<void> {
    const env = { GIT_CONFIG_NOSYSTEM: "1" };
    const listed = await this.git.run(["config", "--list", "-z"], { hooks: true, env });
    this.settings = parseSettings(listed.split("\0").filter(Boolean));
    this.git = this.gitIn(this.root);
  }

  /** A `Git` for one of the user's own checkouts, as opposed to an agent's worktree. */
  gitIn(checkout: string): Git {
    return new Git(checkout, { overrides: configuredHooksOff(this.settings) });
  }

  /** If commits are to be signed, signs a throwaway one. Throws a NeedsHumanError when that fails. */
  async trySigning(commit: string): Promise<void> {
    if (isOn(this.settings, "commit.gpgsign"))
      await this.git.commitTree(`${commit}^{tree}`, [commit], "Try signing");
  }

  async resolveCommit(revision: string): Promise<string | null> {
    return (await this.objects.read(`${revision}^{commit}`))?.id ?? null;
  }

  /** Throws a GitError when there is no such commit. */
  async readCommit(
    revision: string,
  ): Promise<{ commit: string; tree: string; parents: string[]; message: string }> {
    const object = await this.objects.read(`${revision}^{commit}`);
    if (!object) throw new GitError(`git has no commit ${revision}`);
    const header = object.content.toString("latin1", 0, object.content.indexOf("\nauthor "));
    const [tree = "", ...parents] = header.split("\n").map((line) => line.slice(line.indexOf(" ") + 1));
    const message = object.content.toString("utf8", object.content.indexOf("\n\n") + 2);
    return { commit: object.id, tree, parents, message };
  }

  /** Describes a commit as `Work`: its tree, and the files in which it differs from `base`. */
  async readWork(revision: string, base: string): Promise<Work> {
    const { commit, tree } = await this.readCommit(revision);
    if (commit === base) return { base, commit, tree, files: [] };
    const key = `${base} ${tree}`;
    if (this.#lastDiff?.key !== key)
      this.#lastDiff = { key, files: await this.git.listChanged(base, commit) };
    return { base, commit, tree, files: this.#lastDiff.files };
  }

  /** As `git merge-base`. It starts no process in the usual case: `other` is the commit or its parent. */
  async findMergeBase(revision: string, other: string): Promise<string | null> {
    const { commit, parents } = await this.readCommit(revision);
    return commit === other || parents.includes(other)
      ? other
      : this.git.runOrNull(["merge-base", commit, other]);
  }

  /** Cached from the first call. */
  async listRemotes(): Promise<string[]> {
    this.#remotes ??= this.git.run(["remote"]);
    return (await this.#remotes).split("\n").filter(Boolean);
  }

  /** The tip of the branch on the first remote that has it, as of the last fetch. */
  async readRemoteTip(branch: string): Promise<string | null> {
    const remotes = await this.listRemotes();
    const tips = await Promise.all(
      remotes.map((remote) => this.resolveCommit(`refs/remotes/${remote}/${branch}`)),
    );
    return tips.find((tip) => tip !== null) ?? null;
  }

  isShallow(): boolean {
    return existsSync(join(this.gitFolder, "shallow"));
  }

  readTip(branch: string): Promise<string | null> {
    return this.resolveCommit(`refs/heads/${branch}`);
  }

  async listBranches(prefix = ""): Promise<string[]> {
    const refs = await this.git.run(["for-each-ref", "--format=%(refname:lstrip=2)", `refs/heads/${prefix}`]);
    return refs.split("\n").filter(Boolean);
  }

  /**
   * The branch that tasks land on: the configured one, or else the one checked out. Throws an InputError when
   * it cannot be used. `complain` makes that error when the `base` setting is at fault.
   */
  async resolveBase(
    configured: string | null,
    complain: (cause: string, fix: string) => InputError,
  ): Promise<string> {
    const base = configured ?? (await this.git.readBranch());
    if (base === null) {
      const operation = findUnfinishedOperation(findGitFolder(this.root));
      throw new InputError({
        cause: "HEAD is detached, so there is no branch for tasks to land on.",
        fix: operation
          ? `Finish the git ${operation} that is under way, and run again.`
          : "Check out a branch, or set `base` in lineage.yaml.",
      });
    }
    if (base.startsWith("lineage/") && configured === null) {
      throw new InputError({
        cause: `${base} is ${base === LOG_BRANCH ? "the work log's" : "a task's own"} branch, and cannot be the base.`,
        fix: "Switch back to your branch first.",
      });
    }
    if (await this.readTip(base)) return base;
    const branches = await this.listBranches();
    if (configured !== null && branches.length > 0)
      throw complain(`There is no local branch "${base}".`, suggest(base, branches));
    throw new InputError({
      cause: `The branch ${base} has no commit yet.`,
      fix: `Make one: ${FIRST_COMMIT}`,
    });
  }

  /**
   * The ignored paths in the checkout, cached from the first call. An ignored folder ends in "/", and its
   * files are not listed.
   */
  listIgnored(): Promise<string[]> {
    this.#ignored ??= this.git.list([
      "ls-files",
      "-z",
      "--others",
      "--ignored",
      "--exclude-standard",
      "--directory",
    ]);
    return this.#ignored;
  }

  async isIgnored(path: string): Promise<boolean> {
    // check-ignore rejects --literal-pathspecs, and `hooks: true` is the way to leave that flag out.
    return (await this.git.attempt(["check-ignore", "-q", "--", path], { hooks: true })).ok;
  }

  async requireIdentity(): Promise<void> {
    // Without useConfigOnly, git may invent an identity from the host's name.
    const known = (who: string): Promise<string | null> =>
      this.git.runOrNull([
        ...(process.env.EMAIL ? [] : ["-c", "user.useConfigOnly=true"]),
        "var",
        `GIT_${who}_IDENT`,
      ]);
    if ((await Promise.all([known("AUTHOR"), known("COMMITTER")])).every(Boolean)) return;
    throw new InputError({
      cause: "git has no identity to commit with.",
      fix: 'Set one: git config user.name "Your Name" && git config user.email you@example.com',
    });
  }

  async readFile(commit: string, path: string): Promise<Buffer | null> {
    const object = await this.readPath(commit, path);
    return object?.type === "blob" ? object.content : null;
  }

  /** A file or a folder. No commit has a path that leaves the repository, and git would fail if asked for one. */
  async readPath(commit: string, path: string): ReturnType<Repository["objects"]["read"]> {
    return /^\.\.(?:\/|$)/.test(path) ? null : this.objects.read(`${commit}:${path}`);
  }

  /** Maps each path to its blob id in the commit. Paths that the commit lacks are left out. */
  async readBlobIds(commit: string, paths: readonly string[]): Promise<Record<string, string>> {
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

  /** Maps each id to the commits that have its trailer, oldest first, looking back only to the date `since`. */
  async findLandedCommits(tip: string, since: string): Promise<Map<string, string[]>> {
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
    const commits = new Map<string, string[]>();
    for (const text of log.toReversed()) {
      const trailer = text.split("\n").findLast((line) => line.startsWith(`${TASK_TRAILER}: `)) ?? "";
      const id = trailer.slice(TASK_TRAILER.length + 2);
      commits.set(id, [...(commits.get(id) ?? []), text.slice(0, text.indexOf("\n"))]);
    }
    return commits;
  }

  /** The names of the tasks' branches, here and on the remotes as of the last fetch. */
  async listTaskBranches(): Promise<string[]> {
    const patterns = ["refs/heads/lineage/", "refs/remotes/*/lineage/*"];
    const refs = await this.git.run(["for-each-ref", "--format=%(refname)", ...patterns]);
    return refs.match(/lineage\/[^/\n]+$/gm) ?? [];
  }

  /** The folder in which a branch is checked out, if it is. */
  async findCheckout(branch: string): Promise<string | undefined> {
    if ((await this.git.readBranch()) === branch) return this.root;
    const worktrees = (await this.git.run(["worktree", "list", "--porcelain"]))
      .split("\n\n")
      .map((text) => text.split("\n"));
    const path = worktrees
      .find((lines) => lines.includes(`branch refs/heads/${branch}`))?.[0]
      ?.slice("worktree ".length);
    return path !== undefined && existsSync(path) ? realpathSync(path) : undefined;
  }
}
