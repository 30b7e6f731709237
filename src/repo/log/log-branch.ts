/**
 * The branch `lineage/log`, as files and commits. It is written with git's plumbing, and needs no checkout. Its
 * files have names of their own and never change, so two copies always merge.
 */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BRANCH_MARK, LOG_BRANCH } from "../../core/log/branch.ts";
import { oneLine } from "../../core/text.ts";
import { InputError } from "../../system/input-error.ts";
import { Queue } from "../../system/queue.ts";
import { parseStored, storedText } from "../../system/stored.ts";
import { GitError } from "../git/git.ts";
import { Remote } from "../git/remote.ts";
import { NeedsHumanError } from "../needs-human-error.ts";
import type { Repository } from "../repository.ts";

export interface BranchCopy {
  /** As a person would type it, such as `origin/lineage/log`. */
  name: string;
  tip: string;
}

export interface BranchChange {
  subject: string;
  /** The new content by path. Null removes a file. */
  files: Map<string, string | null>;
}

/** Says what to commit, if anything. It must give a change for a merge, since that is a commit too. */
export type BranchPlan = (isMerge: boolean) => Promise<BranchChange | undefined>;

const LOCAL_REF = `refs/heads/${LOG_BRANCH}`;
/** Each lost race means that another writer has succeeded, so this many in a row mean a very large fleet. */
const MAX_TRIES = 20;

export class LogBranch {
  readonly #repository: Repository;
  #remote: string;
  readonly #base: string | null;
  #followed: Promise<{ remote: string }> | undefined;
  #inFleet = false;
  readonly #writes = new Queue();
  readonly #exchanges = new Queue();

  /** `remote` is the one whose copy is merged into the local branch. `base` is the setting. */
  constructor(repository: Repository, remote: string, base: string | null) {
    this.#base = base;
    this.#repository = repository;
    this.#remote = remote;
  }

  /** A fleet's clones learn of each other's entries only through this remote, whatever `remote` and `push` say. */
  joinFleet(remote: string): void {
    this.#remote = remote;
    this.#inFleet = true;
  }

  get inFleet(): boolean {
    return this.#inFleet;
  }

  /** The project's own remotes. Any other may be a stranger's fork, which must close no keep, even when checked out. */
  async #listRemotes(): Promise<string[]> {
    const all = await this.#repository.listRemotes();
    if (all.every((name) => name === this.#remote)) return all;
    this.#followed ??= new Remote(this.#repository, this.#remote).findUpstream(this.#base ?? "main");
    const wanted = [this.#remote, "upstream", (await this.#followed).remote];
    return all.filter((name) => wanted.includes(name));
  }

  /** The local branch and then its remote-tracking copies, each tip once. A fresh clone has only the latter. */
  async listCopies(): Promise<BranchCopy[]> {
    const remotes = await this.#listRemotes();
    const refs = [LOCAL_REF, ...remotes.map((remote) => `refs/remotes/${remote}/${LOG_BRANCH}`)];
    const tips = await Promise.all(refs.map((ref) => this.#readTip(ref)));
    return refs.flatMap((ref, index) => {
      const tip = tips[index];
      return tip && tips.indexOf(tip) === index ? { name: ref.replace(/^refs\/\w+\//, ""), tip } : [];
    });
  }

  /** Whether a local branch has the log's name, and is not the log. */
  async isNameTaken(): Promise<boolean> {
    return (await this.#repository.readTip(LOG_BRANCH)) !== null && !(await this.#readTip(LOCAL_REF));
  }

  async requireName(): Promise<void> {
    if (await this.isNameTaken()) throw nameTakenError(LOG_BRANCH, `git branch -m ${LOG_BRANCH} NAME`);
  }

  /** Null for a missing ref, and for a branch that is not a log. Throws an InputError for a newer format. */
  async #readTip(ref: string): Promise<string | null> {
    const tip = await this.#repository.resolveCommit(ref);
    const mark = tip && (await this.#repository.readFile(tip, BRANCH_MARK));
    if (!mark) return null;
    parseStored("logBranch", `${ref}:${BRANCH_MARK}`, mark.toString());
    return tip;
  }

  /**
   * Commits a change on top of the local branch and the remote's copy, and returns the new tip. `plan` is asked
   * again if another process writes first.
   */
  commit(plan: BranchPlan): Promise<string | null> {
    return this.#writes.join(async () => {
      for (let tries = 1; ; tries++) {
        const own = await this.#readTip(LOCAL_REF);
        const parents = await this.#findParents(own);
        const change = await plan(parents.length > 1);
        const tip = change ? await this.#createCommit(parents, change) : parents[0];
        if (tip === undefined || tip === own) return own;
        const refusal = await this.#move(own, tip);
        if (refusal === undefined) return tip;
        await this.requireName();
        if (tries === MAX_TRIES || (await this.#readTip(LOCAL_REF)) === own)
          throw new NeedsHumanError(`git could not move ${LOG_BRANCH}: ${oneLine(refusal, 300)}`);
      }
    });
  }

  async #findParents(own: string | null): Promise<string[]> {
    const { git } = this.#repository;
    const theirs = await this.#readTip(`refs/remotes/${this.#remote}/${LOG_BRANCH}`);
    if (own === null || theirs === null) return [own ?? theirs].filter((tip) => tip !== null);
    if (await git.isAncestor(theirs, own)) return [own];
    return (await git.isAncestor(own, theirs)) ? [theirs] : [own, theirs];
  }

  async #createCommit(parents: readonly string[], change: BranchChange): Promise<string> {
    const { git } = this.#repository;
    const files = new Map(change.files);
    if (parents.length === 0) files.set(BRANCH_MARK, `${storedText("logBranch", {})}\n`);
    // Of two rows for one path, the later counts.
    const rows = await Promise.all([
      this.#listMerged(parents),
      ...[...files].map(async ([path, input]) =>
        input === null
          ? `0 ${parents[0]?.replace(/./g, "0")}\t${path}\0`
          : `100644 ${await git.run(["hash-object", "-w", "--stdin"], { input })}\t${path}\0`,
      ),
    ]);
    const folder = mkdtempSync(join(tmpdir(), "lineage-log-"));
    try {
      const env = { GIT_INDEX_FILE: join(folder, "index") };
      const unsplit = ["-c", "core.splitIndex=false"];
      await git.run([...unsplit, "update-index", "-z", "--index-info"], { env, input: rows.join("") });
      const tree = await git.run([...unsplit, "write-tree"], { env });
      return await git.commitTree(tree, parents, `${change.subject}\n\n[skip ci]`);
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }

  /**
   * The rows of the remote's files, and then of what the local branch has changed since the two parted. A plain union
   * would undo a person's repair of an entry.
   */
  async #listMerged([own, theirs]: readonly string[]): Promise<string> {
    const { git } = this.#repository;
    const list = (commit: string): Promise<string> => git.run(["ls-tree", "-r", "-z", "--full-tree", commit]);
    if (own === undefined) return "";
    if (theirs === undefined) return list(own);
    const fork = await git.runOrNull(["merge-base", own, theirs]);
    if (fork === null) return (await list(theirs)) + (await list(own));
    const diff = await git.run(["diff-tree", "-r", "-z", "--no-renames", fork, own]);
    return (await list(theirs)) + diff.replace(/:\d+ (\d+) \w+ (\w+) \w\0([^\0]*\0)/g, "$1 $2\t$3");
  }

  /** Returns git's words if it refuses. Where the branch is checked out, its files follow. */
  async #move(from: string | null, to: string): Promise<string | undefined> {
    const repository = this.#repository;
    const checkout = from === null ? undefined : await repository.findCheckout(LOG_BRANCH);
    const { ok, stderr } = await (checkout === undefined
      ? repository.git.attempt(["update-ref", "-m", "lineage", LOCAL_REF, to, from ?? ""])
      : repository.gitIn(checkout).attempt(["merge", "-q", "--ff-only", "--no-verify-signatures", to]));
    return ok ? undefined : `${checkout ? `It is checked out in ${checkout}. ` : ""}${stderr}`;
  }

  /** Updates the copy of the remote's branch. Throws an InputError when the remote fails. */
  fetch(): Promise<string | null> {
    return this.#exchanges.join(() => this.#fetch());
  }

  /** As `fetch`, from each remote whose copy is read. There may be none. */
  async fetchAll(): Promise<void> {
    for (const name of await this.#listRemotes()) await this.#exchanges.join(() => this.#fetch(name));
  }

  async #fetch(name = this.#remote): Promise<string | null> {
    const remote = new Remote(this.#repository, name);
    const copy = `refs/remotes/${remote.name}/${LOG_BRANCH}`;
    const listed = await remote.readTip(LOG_BRANCH);
    if (listed === null) return null;
    if (listed !== (await this.#repository.resolveCommit(copy)))
      await remote.fetchOnly([`+${LOCAL_REF}:${copy}`]);
    const tip = await this.#readTip(copy);
    if (tip) return tip;
    const rename = `git push ${remote.name} ${copy}:refs/heads/NAME :${LOG_BRANCH}`;
    throw nameTakenError(`${remote.name}/${LOG_BRANCH}`, rename);
  }

  /**
   * Fetches, merges and pushes, until the remote has all that this clone has. Only a descendant of the remote's tip
   * is ever pushed. No hook runs, since the branch has no code to check. Throws an InputError when the remote fails.
   */
  share(plan: BranchPlan): Promise<void> {
    const remote = new Remote(this.#repository, this.#remote);
    return this.#exchanges.join(async () => {
      let from = await this.#fetch();
      for (let tries = 1; ; tries++) {
        const to = await this.commit(plan);
        if (to === null || to === from) return;
        if (from !== null && !(await this.#repository.git.isAncestor(from, to)))
          throw new GitError(`${remote.name}/${LOG_BRANCH} was moved back while it was being merged`);
        try {
          await remote.updateRefs([{ ref: LOCAL_REF, from, to }], { hooks: false });
          // A push updates the copy itself, except in a single-branch clone.
          await this.#repository.git.attempt(["update-ref", `refs/remotes/${remote.name}/${LOG_BRANCH}`, to]);
          return;
        } catch (error) {
          const now = await this.#fetch();
          if (now === from || tries === MAX_TRIES) throw error;
          from = now;
        }
      }
    });
  }
}

function nameTakenError(name: string, rename: string): InputError {
  return new InputError({
    cause: `The branch ${name} is not a work log, and \`log: branch\` needs its name.`,
    fix: `Give it another: ${rename}`,
  });
}
