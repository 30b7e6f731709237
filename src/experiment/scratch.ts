/** One job of an experiment: its own branches and worktrees, and a run that is confined to them. */
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { approachesAt } from "../core/line.ts";
import type { LoggedEntry } from "../core/log/entry.ts";
import type { Config } from "../project/config/config.ts";
import { createScratchDestination } from "../repo/landing/destination.ts";
import { WorkLog } from "../repo/log/work-log.ts";
import type { Repository } from "../repo/repository.ts";
import { worktreesFolder } from "../repo/worktree/folder.ts";
import { CLEAN_CHECKOUTS } from "../repo/worktree/slot.ts";
import { removeTree } from "../repo/worktree/untrusted.ts";
import { loadWorktrees, Worktrees } from "../repo/worktree/worktrees.ts";
import type { Run } from "../runner/context.ts";
import { isWithin } from "../system/paths.ts";

export const BRANCH_PREFIX = "lineage-experiment/";
export const FOLDER_PREFIX = "experiment-";

/** The names of one job's branches and folders. */
export interface JobNames {
  job: number;
  prefix: string;
  /** The branch that trials land on. */
  base: string;
  /** The folder of the whole experiment. */
  all: string;
  /** Every trial of the job works in this one folder, because agents find their sessions and caches by path. */
  trials: string;
  /** For past tasks: the folder of the sealed repository and its caches. */
  sealed: string;
  /** The folder of the judge's worktrees, which all jobs share. */
  judge: string;
}

export function jobNamesOf({ original }: Repository, experiment: string, job = 0): JobNames {
  const suffix = job > 0 ? `.${job}` : "";
  const prefix = `${BRANCH_PREFIX}${experiment}${suffix}/`;
  const all = join(worktreesFolder(original), FOLDER_PREFIX + experiment);
  const [trials, sealed] = [join(all, `trials${suffix}`), join(all, `sealed${suffix}`)];
  return { job, prefix, base: `${prefix}base`, all, trials, sealed, judge: join(all, "judge") };
}

/** The job that a branch or a folder of `jobNamesOf` belongs to. */
export function jobIn(name: string): number {
  return Number(/^(?:[\w-]+\/)?\w+\.(\d+)/.exec(name)?.[1] ?? 0);
}

/** The first slot of a job, past all that the jobs before it may need for their races. */
export function firstSlotOf(job: number, configs: readonly Config[]): number {
  return (
    job * (1 + Math.max(...configs.flatMap(({ line }) => line).map((step) => approachesAt(step).length)))
  );
}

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
  readonly names: JobNames;
  /** The user's run, or one in a sealed repository. */
  readonly run: Run;
  readonly #options: { startedAt?: string; firstSlot?: number };

  /** Trials see the log's branch as it was at `startedAt`. */
  constructor(run: Run, names: JobNames, options: { startedAt?: string; firstSlot?: number } = {}) {
    this.run = run;
    this.names = names;
    this.#options = options;
  }

  /** The run, with an arm's line, on the scratch branches. It has no backlog, so nothing is ticked or closed. */
  createRun({ line }: Config, own: Partial<Pick<Run, "journal" | "agents" | "onProgress">> = {}): Run {
    const { run } = this;
    const { base, prefix, trials } = this.names;
    const context = {
      ...run,
      ...own,
      base,
      scratch: prefix,
      // A trial's entries go on its scratch base, and so never reach the log's branch.
      config: { ...run.config, base, line, log: "base" as const },
      rules: { ...run.rules, line },
      backlog: null,
      log: new CommittedLog(run.repository, () => {}, { asOf: this.#options.startedAt }),
    };
    return {
      ...context,
      worktrees: new Worktrees(context, trials, this.#options.firstSlot),
      destination: createScratchDestination(context),
    };
  }

  async readBranches(): Promise<Record<string, string>> {
    const format = "--format=%(refname:lstrip=2) %(objectname)";
    const rows = await this.run.repository.git.run([
      "for-each-ref",
      format,
      `refs/heads/${this.names.prefix}`,
    ]);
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
      await this.run.repository.git.run(["update-ref", "--stdin"], { input: updates.join("") });
  }

  /**
   * Removes the worktrees, with all that `setup` made there. What a killed agent left in one goes to its branch
   * first. `keepClean` spares the clean checkouts, in which no agent works.
   */
  async removeWorktrees({ keepClean = false } = {}): Promise<void> {
    if (!existsSync(this.names.trials)) return;
    const folder = realpathSync(this.names.trials);
    await this.createRun(this.run.config).worktrees.recover();
    for (const worktree of loadWorktrees(this.run, folder))
      if (!(keepClean && isWithin(join(folder, CLEAN_CHECKOUTS), worktree.path))) worktree.remove();
    if (!keepClean) removeTree(folder);
  }
}
