/**
 * Opens and closes the repository for every kind of run: local, a fleet's, a worker's, an experiment's and
 * `doctor`'s. It takes the lock, builds the `Run`, and recovers from a killed run.
 */
import { setMaxListeners } from "node:events";
import { createAgents } from "../agents/create.ts";
import { pricesWith } from "../agents/prices.ts";
import type { RedBase } from "../core/check.ts";
import type { Need } from "../core/needs-you.ts";
import { USUAL_FEEDBACK } from "../core/proposal/feedback.ts";
import { type RunEnd } from "../core/schedule/schedule.ts";
import type { ListedTask, TaskStatus } from "../core/status.ts";
import { count } from "../core/text.ts";
import type { Usage } from "../core/usage.ts";
import type { EmbeddedSettings } from "../project/config/embedded.ts";
import { Journal } from "../project/journal/journal.ts";
import { trust } from "../project/trust.ts";
import { findBase, listBacklog, openWorkspace, withMaskedTitle } from "../project/workspace.ts";
import { createBaseDestination } from "../repo/landing/destination.ts";
import { recoverRepository } from "../repo/recovery.ts";
import { Worktrees } from "../repo/worktree/worktrees.ts";
import { ProcessRegistry, processRegistryFolder } from "../system/process/registry.ts";
import { stayAwake } from "../system/process/stay-awake.ts";
import { Queue } from "../system/queue.ts";
import { mask } from "../system/secrets/mask.ts";
import type { Progress, Run } from "./context.ts";
import { type RunRequest } from "./request.ts";
import { clearStopRequests, RunLimits, watchForStopNow } from "./stop.ts";

export interface RunnerOptions extends RunRequest {
  directory: string;
  /** Makes repairing a red base the first task. */
  repair?: boolean;
  /** How many tasks to work at once. The default is 1. */
  jobs?: number;
  /** Keeps going when no task can move. `interval` is the seconds between its polls. */
  watch?: boolean;
  interval?: number;
  /** Caps what this run spends, in dollars. */
  budget?: number;
  budgetTokens?: number;
  /** Stops the agent politely and ends the run. Running again carries on. */
  signal?: AbortSignal;
  /** Kills all that the run has started, at once. */
  killSignal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  embedded?: EmbeddedSettings;
  /** For a run inside another program. `stop --now` calls this in place of sending that program a signal. */
  onStopNow?: () => void;
  /** Gives the run the abridged work log, which is all that working on tasks needs. */
  abridgesLog?: boolean;
}

export interface RunnerResult {
  end: RunEnd;
  statuses: TaskStatus[];
  needs: Need[];
  /** The tasks that this run worked on. */
  taken: string[];
  /** What this run spent, and what all runs here have. */
  spent: Usage;
  usage: Usage;
  redBase?: RedBase;
  /** Why the run ended while tasks could still have moved. */
  halt?: string;
  /** What is in the way that a person must clear, such as a refused push or an empty balance. */
  obstacle?: string;
  /** Null for `test: none`. */
  test: string | null;
}

/** A run gives each notice once, but a watch may meet the same trouble on another day. */
const NOTICE_AGAIN_MS = 6 * 3_600_000;

/** Holds the lock and the worktrees for as long as `use` takes. `listed` is the backlog as it was read at the start. */
export async function withRun<Result>(
  options: RunnerOptions,
  use: (run: Run, listed: ListedTask[]) => Promise<Result>,
): Promise<Result> {
  const onProgress = options.onProgress ?? (() => {});
  let [noticed, noticedSince] = [new Set<string>(), Date.now()];
  const notice = (text: string): void => {
    if (options.watch && Date.now() - noticedSince > NOTICE_AGAIN_MS)
      [noticed, noticedSince] = [new Set(), Date.now()];
    if (!noticed.has(text)) onProgress({ type: "notice", text });
    noticed.add(text);
  };
  const opened = await openWorkspace(options.directory, notice, options.embedded);
  const workspace = options.abridgesLog ? { ...opened, log: opened.log.abridged } : opened;
  const { repository } = workspace;
  trust(workspace);
  const listed = await listBacklog({ ...workspace, watches: options.watch });
  const base = await findBase(workspace);
  await Promise.all([repository.requireIdentity(), repository.loadSettings()]);

  const journal = new Journal(repository.records, notice);
  let watching: NodeJS.Timeout | undefined;
  const letSleep = stayAwake();
  try {
    clearStopRequests(repository.records);
    if (options.onStopNow) {
      journal.lock.markEmbedded();
      watching = watchForStopNow(repository.records, options.onStopNow);
    }
    const { feedback = options.watch ? USUAL_FEEDBACK : null } = workspace.config;
    const config = { ...workspace.config, base, feedback };
    const processes = new ProcessRegistry(processRegistryFolder(repository.records));
    options.killSignal?.addEventListener("abort", () => processes.killAll());
    const agents = await createAgents(config.agents, repository.root);
    const abilities = Object.fromEntries([...agents].map(([name, agent]) => [name, agent.abilities]));
    const context = {
      ...workspace,
      config,
      base,
      processes,
      signal: options.signal ?? new AbortController().signal,
      setups: new Queue(),
    };
    setMaxListeners(0, context.signal);
    const run = {
      ...context,
      rules: { line: config.line, abilities, allow: config.allow },
      agents,
      watches: options.watch,
      prices: pricesWith(config.prices),
      journal,
      limits: new RunLimits(repository.records, options),
      worktrees: new Worktrees(context),
      destination: createBaseDestination(context),
      onProgress: (progress: Progress) => onProgress(maskProgress(progress)),
    };

    const leftovers = await processes.stopLeftovers();
    if (leftovers > 0) notice(`Stopped ${count(leftovers, "program")} that an earlier run had left going.`);
    await recoverRepository(context, run.worktrees, journal.lock.killed);
    journal.lock.markRecovered();
    workspace.log.refuseUnreadable();
    return await use(run, listed).finally(() => run.worktrees.close());
  } finally {
    clearInterval(watching);
    letSleep();
    journal.close();
  }
}

/** A live view cuts text to the terminal's width, which could cut a secret in two before the terminal masks it. */
function maskProgress(progress: Progress): Progress {
  if (progress.type === "event") return { ...progress, journey: withMaskedTitle(progress.journey) };
  return "text" in progress ? mask(progress) : progress;
}

/** A copy of the run with these changes. It has worktrees of its own, which see the changes: close them after use. */
export function deriveRun(run: Run, changes: Partial<Run>): Run {
  const derived = { ...run, ...changes };
  derived.worktrees = new Worktrees(derived);
  return derived;
}
