/** An experiment's own branches and worktrees, and a run that is confined to them. */
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { LoggedEntry } from "../core/log/entry.ts";
import type { Config } from "../project/config/config.ts";
import { createScratchDestination } from "../repo/landing/destination.ts";
import { WorkLog } from "../repo/log/work-log.ts";
import { worktreesFolder } from "../repo/worktree/folder.ts";
import { loadWorktrees, Worktrees } from "../repo/worktree/worktrees.ts";
import type { Run } from "../runner/context.ts";

export const BRANCH_PREFIX = "lineage-experiment/";
export const FOLDER_PREFIX = "experiment-";

/**
 * A work log of committed entries only, so that a trial does not see what the user's checkout has gained
 * meanwhile.
 */
class CommittedLog extends WorkLog {
  override readCheckout(): LoggedEntry[] {
    return [];
  }
}

export class Scratch {
  /** The branch that trials land on. */
  readonly base: string;
  /** Every trial works in this one folder, because agents find their sessions and caches by path. */
  readonly #trials: string;
  /** The folder of the judge's worktree. */
  readonly judge: string;
  readonly #folder: string;
  readonly #prefix: string;
  readonly #run: Run;
  readonly #startedAt: string | undefined;

  /** Trials see the log's branch as it was at `startedAt`. */
  constructor(run: Run, experiment: string, startedAt?: string) {
    this.#startedAt = startedAt;
    this.#run = run;
    this.#prefix = `${BRANCH_PREFIX}${experiment}/`;
    this.base = `${this.#prefix}base`;
    this.#folder = join(worktreesFolder(run.repository), FOLDER_PREFIX + experiment);
    this.#trials = join(this.#folder, "trials");
    this.judge = join(this.#folder, "judge");
  }

  /** The run, with an arm's line, on the scratch branches. It has no backlog, so nothing is ticked or closed. */
  createRun(
    { line }: Config,
    own: Partial<Pick<Run, "journal" | "agents" | "signal" | "onProgress">> = {},
  ): Run {
    const { base } = this;
    const run = this.#run;
    const context = {
      ...run,
      ...own,
      base,
      scratch: this.#prefix,
      // A trial's entries go on its scratch base, and so never reach the log's branch.
      config: { ...run.config, base, line, log: "base" as const },
      rules: { ...run.rules, line },
      backlog: null,
      log: new CommittedLog(run.repository, () => {}, { asOf: this.#startedAt }),
    };
    return {
      ...context,
      worktrees: new Worktrees(context, this.#trials),
      destination: createScratchDestination(context),
    };
  }

  async readBranches(): Promise<Record<string, string>> {
    const format = "--format=%(refname:lstrip=2) %(objectname)";
    const rows = await this.#run.repository.git.run(["for-each-ref", format, `refs/heads/${this.#prefix}`]);
    return Object.fromEntries(
      rows.split("\n").flatMap((row) => (row ? [row.split(" ") as [string, string]] : [])),
    );
  }

  /** Makes these the only scratch branches, in one step. */
  async setBranches(tips: Readonly<Record<string, string>>): Promise<void> {
    const others = Object.keys(await this.readBranches()).filter((branch) => !(branch in tips));
    const updates = [
      ...others.map((branch) => `delete refs/heads/${branch}\n`),
      ...Object.entries(tips).map(([branch, commit]) => `update refs/heads/${branch} ${commit}\n`),
    ];
    if (updates.length > 0)
      await this.#run.repository.git.run(["update-ref", "--stdin"], { input: updates.join("") });
  }

  /** Removes the worktrees. What a killed agent left in one goes to its branch first. */
  async removeWorktrees(): Promise<void> {
    if (!existsSync(this.#folder)) return;
    await this.createRun(this.#run.config).worktrees.recover();
    for (const folder of [this.#trials, this.judge])
      for (const worktree of loadWorktrees(this.#run, folder)) worktree.remove();
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
