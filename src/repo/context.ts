/** What a run passes to everything in `repo/`: the repository, the base and the project's settings. */
import type { LogPlace } from "../core/log/branch.ts";
import type { ProofMode } from "../core/proof/proof.ts";
import { branchOf, type NamedTask } from "../core/task.ts";
import type { ProcessRegistry } from "../system/process/registry.ts";
import type { Wrap } from "../system/process/wrap.ts";
import type { Queue } from "../system/queue.ts";
import type { Sandbox } from "../system/sandbox/sandbox.ts";
import type { WorkLog } from "./log/work-log.ts";
import { NeedsHumanError } from "./needs-human-error.ts";
import type { Repository } from "./repository.ts";

/** The part of lineage.yaml that describes the project: its files, its commands and their limits. */
export interface ProjectConfig {
  /** This and the other paths are relative to the repository's root, with forward slashes. */
  backlog: string | null;
  backlogIsFolder: boolean;
  /** Which way to read the backlog, where there are several. */
  readAs: string | undefined;
  notes: string;
  log: LogPlace;
  /** Where tasks' branches are pushed. Null when nothing is. */
  remote: string | null;
  /** The files and folders that Lineage and the user may write, but not an agent. A folder ends in "/". */
  harnessFiles: string[];
  /** Null for `test: none`. */
  test: string | null;
  proof: ProofMode;
  /** Globs of result files, for a runner that is not recognised. */
  results: string[];
  knownFailures: boolean;
  setup: string | null;
  start: string | null;
  ready: string | null;
  copy: string[];
  timeoutSeconds: number;
  wrap: Wrap | null;
  sandbox: Sandbox | null;
  checks: Record<string, string>;
  protect: string[];
  exempt: string[];
}

export interface RepoContext {
  repository: Repository;
  base: string;
  /** Set only by `verify`, whose base need not be a branch. */
  baseCommit?: string;
  /**
   * Set only in an experiment: the prefix of its scratch branches. What lands on those is thrown away, so it
   * must have no side effect: the user's checkout is not edited, and nothing is sent outside.
   */
  scratch?: string;
  config: ProjectConfig;
  log: WorkLog;
  processes: ProcessRegistry;
  signal: AbortSignal;
  /** Set-ups run one at a time, since they share git's locks and a package manager's cache. */
  setups: Queue;
  /** Shows the user a warning that does not stop the run. */
  notice: (text: string) => void;
}

/** Whether code that an agent wrote runs isolated from the user's files, in the sandbox or under `wrap`. */
export function isConfined({ sandbox, wrap }: ProjectConfig): boolean {
  return sandbox !== null || wrap !== null;
}

/** The branch of a task, or of one approach to it, with an experiment's prefix if there is one. */
export function branchIn(
  { scratch = "" }: Pick<RepoContext, "scratch">,
  task: NamedTask,
  approach?: string,
): string {
  return scratch + branchOf(task, approach);
}

/** The commit at the tip of the base. Pauses the run when that branch has been deleted. */
export async function readBaseTip({
  repository,
  base,
  baseCommit,
}: Pick<RepoContext, "repository" | "base" | "baseCommit">): Promise<string> {
  const tip = baseCommit ?? (await repository.readTip(base));
  if (tip) return tip;
  throw new NeedsHumanError(
    `The base branch ${base} is gone. Bring it back, or set \`base\` in lineage.yaml.`,
    {
      pausesRun: true,
    },
  );
}
