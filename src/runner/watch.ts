/** What `run --watch` adds to a run: it polls for news while a slot is free, and outlasts whatever would end a run. */
import type { RedBase } from "../core/check.ts";
import type { Journey } from "../core/journey/state.ts";
import { awaitsMerge, proposalsOf } from "../core/proposal/proposal.ts";
import type { WatchOrders } from "../core/schedule/job-slots.ts";
import { inScope, type RunScope } from "../core/schedule/schedule.ts";
import { awaitedPullOf, isWatchOver, WatchList } from "../core/schedule/watch-list.ts";
import type { TaskStatus } from "../core/status.ts";
import { count, oneLine, sentence } from "../core/text.ts";
import { saveRedBase } from "../project/journal/red-base.ts";
import { readBaseTip } from "../repo/context.ts";
import { GitError } from "../repo/git/git.ts";
import { NeedsHumanError } from "../repo/needs-human-error.ts";
import { InputError, messageOf } from "../system/input-error.ts";
import { isStale } from "./actions/proposal.ts";
import type { TaskSelection } from "./backlog-run.ts";
import type { Run } from "./context.ts";
import { requireHost, takeInMerged } from "./host.ts";
import { checkBase } from "./preflight/preflight.ts";
import { closeWaits, unpark } from "./waits.ts";

/** The seconds between polls, when those reach another machine and when they do not. */
const INTERVAL = { remote: 60, local: 5 };
/** Waits' checks are the user's own commands, and may be slow. */
const POLLS_BETWEEN_WAITS = 10;
/** After failures in a row, polls are at most this many intervals apart. */
const MAX_BACKOFF = 8;

export class Watch implements WatchOrders {
  /** Set while the base fails its tests. */
  redBase: RedBase | undefined;
  isOver = false;
  readonly #run: Run;
  readonly #selection: TaskSelection;
  readonly #taken: ReadonlySet<string>;
  readonly #intervalMs: number;
  readonly #list = new WatchList();
  #polls = 0;
  #nextPollAt = 0;
  /** How many polls in a row have failed, and how many checks before a task. */
  readonly #failures = { poll: 0, check: 0 };
  /** The newest tip of the base that proposals were compared with, and that was tested. */
  #seenTip = "";
  #testedTip = "";
  /** The tasks that have parked, and whether the last of them failed alike. */
  readonly #parked = new Set<string>();
  #hasStreak = false;
  #stage = "";

  constructor(run: Run, selection: TaskSelection, taken: ReadonlySet<string>, seconds?: number) {
    const { remote, issues, backlogCommand } = run.config;
    this.#run = run;
    this.#selection = selection;
    this.#taken = taken;
    this.#intervalMs =
      1000 * (seconds ?? (remote || issues || backlogCommand ? INTERVAL.remote : INTERVAL.local));
  }

  get woken(): Set<string> {
    return this.#list.woken;
  }

  get onlyBegun(): boolean {
    return this.#hasStreak;
  }

  get msUntilPoll(): number {
    return this.#nextPollAt - Date.now();
  }

  /** Looks for news, and wakes the tasks that it concerns. */
  async poll(): Promise<void> {
    const [run, { readStatuses, scope }] = [this.#run, this.#selection];
    this.#nextPollAt = Date.now() + this.#intervalMs;
    run.backlog?.refresh?.();
    await this.#unlessFailing("poll", async () => {
      // The backlog is read before the fetch, so that whatever it has as finished is on the base.
      let statuses = await readStatuses();
      await takeInMerged(run);
      if (++this.#polls % POLLS_BETWEEN_WAITS === 0) {
        await closeWaits(run);
        await unpark(run, inScope(statuses, scope));
      }
      statuses = inScope(await readStatuses(), scope);
      this.#list.notePoll(statuses);
      await this.#wakeStale(statuses);
      const urls = statuses.flatMap(({ journey }) => awaitedPullOf(journey) ?? []);
      if (urls.length > 0) this.#list.noteStamps(statuses, await (await run.openHost()).readStamps(urls));
    });
  }

  /** Whether these tasks may start. As before a run's first task, the remote must be open and the base green. */
  async admits(
    statuses: readonly TaskStatus[],
    ready: readonly TaskStatus[],
    scope: RunScope,
  ): Promise<boolean> {
    this.isOver = isWatchOver(statuses, scope, this.#taken);
    // A person has retried one of them, as they were asked to once the cause was fixed.
    if (ready.filter(({ task }) => this.#parked.delete(task.id)).length > 0) this.#hasStreak = false;
    const [first] = ready.filter(({ journey }) => journey || !this.#hasStreak);
    if (!first) this.#failures.check = 0;
    if (!first || this.#failures.poll > 0) return false;
    return (await this.#unlessFailing("check", () => this.#checkBefore(ready, first))) && !this.redBase;
  }

  async #checkBefore(ready: readonly TaskStatus[], first: TaskStatus): Promise<void> {
    const run = this.#run;
    if (ready.some(({ journey }) => !journey)) await requireHost(run, run.base);
    const tip = await readBaseTip(run);
    if (tip === this.#testedTip) return;
    this.#stage = "";
    this.#noteBase(tip, await checkBase(run, first.task));
  }

  #noteBase(tip: string, red: RedBase | undefined): void {
    const run = this.#run;
    this.#testedTip = tip;
    this.redBase = red;
    saveRedBase(run.repository.records, red);
    if (red)
      this.#pause(`${run.base} is red: ${sentence(red.cause)} No task starts until it has a new commit.`);
  }

  /** `halt` is why a run that does not watch would end now. */
  noteEnd(journey: Journey, halt: string | undefined): void {
    this.#list.noteEnd(journey);
    this.#stage = "";
    if (journey.phase === "parked") this.#parked.add(journey.task.id);
    // A commit that this run has put on the base was tested.
    if (journey.commit && proposalsOf(journey.visits).length === 0) this.#noteBase(journey.commit, undefined);
    if (!halt || journey.held?.pausesRun) return;
    this.#hasStreak = true;
    this.#pause(halt.replace(/, and run again\.$/, "."));
  }

  /** Says what the run is waiting for, when that has changed. */
  showIdle(statuses: readonly TaskStatus[]): void {
    const pulls = statuses.filter(({ journey }) => awaitedPullOf(journey)).length;
    const text = `Watching ${pulls > 0 ? `${count(pulls, "pull request")}, and ` : ""}for new tasks and answers`;
    if (text !== this.#stage) this.#run.onProgress({ type: "stage", text });
    this.#stage = text;
  }

  async #wakeStale(statuses: readonly TaskStatus[]): Promise<void> {
    const tip = await readBaseTip(this.#run);
    if (tip === this.#seenTip) return;
    for (const { task, journey } of statuses) {
      const proposal = awaitsMerge(journey) && proposalsOf(journey?.visits ?? []).at(-1);
      if (proposal && (await isStale(this.#run, proposal))) this.woken.add(task.id);
    }
    this.#seenTip = tip;
  }

  /** Returns false if the remote, the host or something in the checkout is in the way. No task then starts until a poll gets through. */
  async #unlessFailing(kind: "poll" | "check", attempt: () => Promise<void>): Promise<boolean> {
    try {
      await attempt();
      this.#failures[kind] = 0;
      return true;
    } catch (error) {
      const isExpected = [InputError, NeedsHumanError, GitError].some((each) => error instanceof each);
      if (!isExpected || this.#run.signal.aborted) throw error;
      const text = `No task starts for now, and the run will try again. ${oneLine(messageOf(error))}`;
      // One failure is usual for a host, and is worth nobody's attention.
      const failures = ++this.#failures[kind];
      if (failures === 3) this.#pause(text);
      else if (failures === 1) this.#run.notice(text);
      this.#nextPollAt = Date.now() + this.#intervalMs * Math.min(MAX_BACKOFF, 2 ** (failures - 1));
      return false;
    }
  }

  #pause(text: string): void {
    this.#run.onProgress({ type: "notice", text, needsPerson: true });
  }
}
