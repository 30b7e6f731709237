/** What work in a worktree needs from the run around it. */
import { branchOf } from "../core/task.ts";
import type { Ledger } from "../system/process/ledger.ts";
import type { Queue } from "../system/process/queue.ts";
import type { Wrap } from "../system/process/wrap.ts";
import type { Sandbox } from "../system/sandbox/sandbox.ts";
import type { Secrets } from "../system/secrets/secrets.ts";
import type { WorkLog } from "./log/work-log.ts";
import { Obstacle } from "./obstacle.ts";
import type { Repository } from "./repository.ts";

/** The part of the configuration that describes the project itself. */
export interface Project {
  /** Paths are from the repository's root, with forward slashes. */
  backlog: string | null;
  notes: string;
  /** Where tasks' branches are pushed. Null when nothing is. */
  remote: string | null;
  /** The files and folders that only the harness and the user write. */
  harnessFiles: string[];
  /** Null for `test: none`. */
  test: string | null;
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

export interface Site {
  repository: Repository;
  base: string;
  /**
   * Set within an experiment, to the prefix of its scratch branches. What lands there is thrown away,
   * so nothing may follow from it: no edit to the user's checkout, and no word to the outside.
   */
  scratch?: string;
  /**
   * Set on a fleet's worker, whose `base` is a private copy of a remote's. It moves that one, in place of
   * the user's checkout, and is false when the base is no longer at `from`.
   */
  moveBase?: (from: string, to: string) => Promise<boolean>;
  config: Project;
  log: WorkLog;
  secrets: Secrets;
  ledger: Ledger;
  signal: AbortSignal;
  /** Set-ups run one at a time, since they share git's locks and a package manager's cache. */
  setups: Queue;
  /** Whatever moves the base does so in its turn. It may set up meanwhile, and never the other way round. */
  landings: Queue;
  /** Tells the user of something that stops nothing. */
  notice: (text: string) => void;
}

/** Whether agents' code is kept from the user's files, by the sandbox or by `wrap`. */
export function isConfined({ sandbox, wrap }: Project): boolean {
  return sandbox !== null || wrap !== null;
}

/** The branch on which this site works a task, or one approach to it. */
export function branchIn({ scratch = "" }: Pick<Site, "scratch">, taskId: string, approach?: string): string {
  return scratch + branchOf(taskId, approach);
}

export async function baseTip({ repository, base }: Pick<Site, "repository" | "base">): Promise<string> {
  const tip = await repository.tipOf(base);
  if (tip) return tip;
  throw new Obstacle(`The base branch ${base} is gone. Bring it back, or set \`base\` in lineage.yaml.`, {
    pausesRun: true,
  });
}
