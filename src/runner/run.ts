/** A run: takes the lock, proves the base, and works the tasks. */
import { setMaxListeners } from "node:events";
import { createAgent } from "../agents/create.ts";
import { pricesWith } from "../agents/prices.ts";
import type { RedBase } from "../core/check.ts";
import { isOfferedOn } from "../core/proposal/proposal.ts";
import { repairOf } from "../core/schedule/repair.ts";
import { endOf, inScope, queueOf, type RunEnd, type Scope } from "../core/schedule/schedule.ts";
import type { ListedTask, TaskStatus } from "../core/status.ts";
import { count } from "../core/text.ts";
import type { Usage } from "../core/usage.ts";
import type { Given } from "../project/config/given.ts";
import { Journal } from "../project/journal/journal.ts";
import { keepRedBase } from "../project/journal/red-base.ts";
import { learnSecrets } from "../project/own-secrets.ts";
import { trust } from "../project/trust.ts";
import { baseOf, listedTasks, openWorkspace, statusesOf, withMaskedTitle } from "../project/workspace.ts";
import { Obstacle } from "../repo/obstacle.ts";
import { recover } from "../repo/recovery.ts";
import { baseTip } from "../repo/site.ts";
import { Worktrees } from "../repo/worktree/worktrees.ts";
import { InputError } from "../system/input-error.ts";
import { Ledger, ledgerFolder } from "../system/process/ledger.ts";
import { Queue } from "../system/process/queue.ts";
import { stayAwake } from "../system/process/stay-awake.ts";
import { takeOverFromFleet } from "./after-fleet.ts";
import { Brakes, forgetStops, watchForStopNow } from "./brakes.ts";
import type { Progress, Run } from "./context.ts";
import { drive } from "./drive.ts";
import { followUp } from "./follow-up.ts";
import { requireHost, takeInMerged } from "./host.ts";
import { workJobs } from "./jobs.ts";
import { withNotify } from "./notify.ts";
import { lackOfRoom, requireRoom } from "./preflight/disk.ts";
import { checkBase, probeAgents } from "./preflight/preflight.ts";
import { type Request, scopeOf, withRequested } from "./request.ts";
import { closeWaits, unpark } from "./waits.ts";

export interface RunOptions extends Request {
  directory: string;
  /** Makes mending a red base the first task. */
  repair?: boolean;
  /** How many tasks to work at once. The default is 1. */
  jobs?: number;
  /** Caps what this run spends, in dollars. */
  budget?: number;
  budgetTokens?: number;
  /** Stops the agent politely and ends the run. Running again carries on. */
  signal?: AbortSignal;
  /** Kills all that the run has started, at once. */
  killSignal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  given?: Given;
  /** For a run inside another program: `stop --now` has this called, and sends that program no signal. */
  onStopNow?: () => void;
}

export interface RunResult {
  end: RunEnd;
  statuses: TaskStatus[];
  /** The tasks that this run worked on. */
  taken: string[];
  /** What this run spent, and what all runs here have. */
  spent: Usage;
  usage: Usage;
  redBase?: RedBase;
  /** Why the run ended while tasks could still have moved. */
  halt?: string;
  /** Null for `test: none`. */
  test: string | null;
}

/** Throws an InputError, before anything is spent, for whatever would stop every task. */
export function runBacklog(options: RunOptions): Promise<RunResult> {
  return withRun(options, (held, listed) => withNotify(held, (run) => work(run, options, listed)));
}

/** Holds the lock and the worktrees for as long as `use` takes. */
export async function withRun<Result>(
  options: RunOptions,
  use: (run: Run, listed: ListedTask[]) => Promise<Result>,
): Promise<Result> {
  const onProgress = options.onProgress ?? (() => {});
  const noticed = new Set<string>();
  const notice = (text: string): void => {
    if (!noticed.has(text)) onProgress({ type: "notice", text });
    noticed.add(text);
  };
  const workspace = await openWorkspace(options.directory, notice, options.given);
  const { repository } = workspace;
  const listed = await listedTasks(workspace);
  const base = await baseOf(workspace);
  await Promise.all([repository.requireIdentity(), repository.loadSettings()]);
  await learnSecrets(workspace);
  trust(workspace);

  const journal = new Journal(repository.records);
  let watching: NodeJS.Timeout | undefined;
  const letSleep = stayAwake();
  try {
    forgetStops(repository.records);
    if (options.onStopNow) {
      journal.lock.markEmbedded();
      watching = watchForStopNow(repository.records, options.onStopNow);
    }
    const config = { ...workspace.config, base };
    const ledger = new Ledger(ledgerFolder(repository.records));
    options.killSignal?.addEventListener("abort", () => ledger.killAll());
    const agents = new Map(
      Object.entries(config.agents).map(([name, settings]) => [name, createAgent(settings, repository.root)]),
    );
    const abilities = Object.fromEntries([...agents].map(([name, agent]) => [name, agent.abilities]));
    const site = {
      ...workspace,
      config,
      base,
      ledger,
      signal: options.signal ?? new AbortController().signal,
      setups: new Queue(),
      landings: new Queue(),
    };
    setMaxListeners(0, site.signal);
    const run = {
      ...site,
      rules: { line: config.line, abilities, allow: config.allow },
      agents,
      prices: pricesWith(config.prices),
      journal,
      brakes: new Brakes(repository.records, options),
      worktrees: new Worktrees(site),
      onProgress: (progress: Progress) =>
        onProgress(
          progress.type === "event"
            ? { ...progress, journey: withMaskedTitle(workspace, progress.journey) }
            : progress,
        ),
    };

    const leftovers = await ledger.stopLeftovers();
    if (leftovers > 0) notice(`Stopped ${count(leftovers, "program")} that an earlier run had left going.`);
    await recover(site, run.worktrees, journal.lock.killed);
    journal.lock.markRecovered();
    return await use(run, listed).finally(() => run.worktrees.close());
  } finally {
    clearInterval(watching);
    letSleep();
    journal.close();
  }
}

async function work(run: Run, options: RunOptions, firstListed: ListedTask[]): Promise<RunResult> {
  await takeOverFromFleet(run);
  const { history } = run.journal;
  const spent = history.meter();
  const taken = new Set<string>();
  let listed = firstListed;
  const look = async ({ commits = false } = {}): Promise<TaskStatus[]> => {
    run.journal.takeInbox();
    listed = await reread(run, listed);
    return withRequested(await statusesOf(run, history, listed, { commits }), options);
  };
  const scope = scopeOf(await look(), options, run.config);

  let redBase: RedBase | undefined;
  let halt: string | undefined;
  let obstructed = false;
  try {
    requireRoom(run);
    await takeInMerged(run);
    obstructed = (await followUp(run)) !== undefined;
    await closeWaits(run);
    await unpark(run, inScope(await look(), scope));
    redBase = await begin(run, queueOf(await look(), scope, taken), options, taken);
    if (!redBase) halt = await workJobs(run, { jobs: options.jobs ?? 1, scope, taken, look });
  } catch (error) {
    const obstacle = error instanceof Obstacle ? error : lackOfRoom(error);
    if (obstacle) run.notice(obstacle.message);
    else if (!run.signal.aborted) throw error;
    obstructed = true;
  }

  keepRedBase(run.repository.records, redBase);
  const statuses = await look({ commits: true });
  if (queueOf(statuses, scope, taken).length === 0) halt = undefined;
  const asked: Scope = { ...scope, only: scope.only && new Set([...scope.only, ...taken]) };
  return {
    end: endOf(statuses, asked, {
      interrupted: run.signal.aborted,
      redBase: redBase !== undefined,
      obstructed: obstructed || halt !== undefined,
    }),
    statuses: statuses.map((status) => withMaskedTitle(run, status)),
    taken: [...taken],
    spent: spent(),
    usage: history.usage,
    redBase,
    halt,
    test: run.config.test,
  };
}

/** A person may be half-way through editing the backlog. The run goes on with what it last read. */
async function reread(run: Run, last: ListedTask[]): Promise<ListedTask[]> {
  try {
    return await listedTasks(run);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    run.notice(`The backlog cannot be read just now, so its last readable state is used. ${error.message}`);
    return last;
  }
}

/** Checks the host, the agents and the base. Returns the base's failure, unless a repair has mended it. */
async function begin(
  run: Run,
  queue: readonly TaskStatus[],
  { repair = false }: RunOptions,
  taken: Set<string>,
): Promise<RedBase | undefined> {
  const [first] = queue;
  if (!first && !repair) return undefined;
  await requireHost(run, run.base);
  await probeAgents(run);
  const tip = await baseTip(run);
  if (!repair && queue.every(({ journey }) => isOfferedOn(journey, tip))) return undefined;
  const red = await checkBase(run, first?.task);
  const mending = red && repairOf(red, run.journal.history.journeys, { asked: repair });
  if (!mending) return red;
  taken.add(mending.task.id);
  return (await drive(run, mending)).phase === "landed" ? undefined : red;
}
