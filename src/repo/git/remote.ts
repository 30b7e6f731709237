/** The remote that proposals and a fleet's work are pushed to. This is the only file that pushes. */
import { count, oneLine } from "../../core/text.ts";
import { InputError } from "../../system/input-error.ts";
import { Queue } from "../../system/queue.ts";
import type { Repository } from "../repository.ts";

/** A compare-and-swap on a remote ref. A null `from` creates the ref, and a null `to` deletes it. */
export interface RefUpdate {
  ref: string;
  from: string | null;
  to: string | null;
}

/** Two fetches at once would clash over the refs that they both update. */
const fetches = new Queue();

/** Every method throws an InputError when a fetch, a push or a query of the remote fails. */
export class Remote {
  readonly name: string;
  readonly #repository: Repository;

  constructor(repository: Repository, name: string) {
    this.#repository = repository;
    this.name = name;
  }

  /** The URL that is pushed to, as configured, before any `insteadOf` rewrites it. */
  async readUrl(): Promise<string> {
    const setting = (key: string): Promise<string | null> =>
      this.#repository.git.runOrNull(["config", "--get", `remote.${this.name}.${key}`]);
    const address = (await setting("pushurl")) ?? (await setting("url"));
    if (address) return address;
    throw new InputError({
      cause: `There is no remote "${this.name}" to push to.`,
      fix: `Add it with \`git remote add ${this.name} <url>\`, or set \`remote\` in lineage.yaml.`,
    });
  }

  /** The remote branch that the base follows. With a fork, it is not on the remote that is pushed to. */
  async findUpstream(base: string): Promise<{ remote: string; name: string; ref: string }> {
    const tracked = await this.#repository.git.runOrNull(["config", "--get", `branch.${base}.remote`]);
    const remote = tracked && /^\w[\w.-]*$/.test(tracked) ? tracked : this.name;
    return { remote, name: `${remote}/${base}`, ref: `refs/remotes/${remote}/${base}` };
  }

  /** Fetches the base, and the tasks' branches, which show what other clones have proposed. */
  fetch(base: string): Promise<void> {
    return fetches.join(() => this.#fetch(base));
  }

  async #fetch(base: string): Promise<void> {
    await this.readUrl();
    const upstream = await this.findUpstream(base);
    const fetch = ["fetch", "-q", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--prune"];
    await this.#run([...fetch, "--", this.name, `+refs/heads/lineage/*:refs/remotes/${this.name}/lineage/*`]);
    await this.#run(
      [...fetch, "--", upstream.remote, `+refs/heads/${base}:${upstream.ref}`],
      `If ${upstream.remote} lacks ${base}, push it: git push ${upstream.remote} ${base}`,
    );
  }

  /**
   * Throws if `commit` has history that the remote's base lacks, since pushing a branch that starts there
   * would publish the user's unpushed commits.
   */
  async requirePublished(base: string, commit: string): Promise<void> {
    const { remote, name, ref } = await this.findUpstream(base);
    const ahead = Number(await this.#repository.git.run(["rev-list", "--count", commit, `^${ref}`, "--"]));
    if (ahead === 0) return;
    const diverged = !(await this.#repository.git.isAncestor(ref, commit));
    const pull = diverged ? `git pull --rebase ${remote} ${base} && ` : "";
    throw new InputError({
      cause: `${base} has ${count(ahead, "commit")} that ${name} lacks, and a task's branch would publish ${ahead === 1 ? "it" : "them"}.`,
      fix: `Push first (${pull}git push ${remote} ${base}), or move your own work to a branch.`,
    });
  }

  /** Checks with a dry run that pushing is permitted. Nothing is sent. */
  async requireWritable(commit: string): Promise<void> {
    await this.#run([
      "push",
      "-q",
      "--dry-run",
      "--force",
      "--",
      this.name,
      `${commit}:refs/heads/lineage/-`,
    ]);
  }

  async readTip(branch: string): Promise<string | null> {
    const [tip = null] = await this.readTips([`refs/heads/${branch}`]);
    return tip;
  }

  async readTips(refs: readonly string[]): Promise<(string | null)[]> {
    const listed = await this.#run(["ls-remote", "--", this.name, ...refs]);
    const rows = listed.split("\n").map((row) => row.split("\t"));
    return refs.map((ref) => rows.find(([, name]) => name === ref)?.[0] ?? null);
  }

  async listRefs(prefix: string): Promise<string[]> {
    const listed = await this.#run(["ls-remote", "--", this.name, `${prefix}*`]);
    return listed.split("\n").flatMap((row) => row.split("\t")[1] ?? []);
  }

  /** Fetches these refspecs, without updating any other remote-tracking ref. */
  async fetchOnly(refspecs: readonly string[]): Promise<void> {
    const quietly = ["-q", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--refmap="];
    await this.#run(["fetch", ...quietly, "--", this.name, ...refspecs]);
  }

  /** Fails unless the remote's branch is still at `from`. */
  push(branch: string, from: string | null, to: string): Promise<void> {
    return this.updateRefs([{ ref: `refs/heads/${branch}`, from, to }]);
  }

  /**
   * Updates the refs atomically, and only if each is still at its `from`. Hooks run by default, since Git LFS
   * uploads its files in the pre-push hook.
   */
  async updateRefs(moves: readonly RefUpdate[], { hooks = true } = {}): Promise<void> {
    const leases = moves.map(({ ref, from }) => `--force-with-lease=${ref}:${from ?? ""}`);
    const flags = ["-q", "--no-follow-tags", ...(moves.length > 1 ? ["--atomic"] : []), ...leases];
    const refspecs = moves.map(({ ref, to }) => `${to ?? ""}:${ref}`);
    await this.#run(["push", ...flags, "--", this.name, ...refspecs], undefined, hooks);
  }

  async #run(args: readonly string[], fix = "Fix that, and run again.", hooks = false): Promise<string> {
    const { ok, stdout, stderr } = await this.#repository.git.attempt(args, { hooks });
    if (ok) return stdout.toString();
    throw new InputError({
      cause: `git ${args[0]} failed: ${oneLine(`${stderr} ${stdout.toString()}`, 400)}`,
      fix,
    });
  }
}
