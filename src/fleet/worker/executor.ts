/** A worker's activities: it claims a task, performs its actions, and releases it. */

import type { RedBase } from "../../core/check.ts";
import { awaitsMerge } from "../../core/proposal/proposal.ts";
import { oneLine } from "../../core/text.ts";
import { GitError } from "../../repo/git/git.ts";
import { deleteBranches, releaseWorktrees } from "../../runner/actions/task-worktree.ts";
import type { Run } from "../../runner/context.ts";
import { requireHost } from "../../runner/host.ts";
import { checkBase } from "../../runner/preflight/preflight.ts";
import { deriveRun } from "../../runner/run.ts";
import { closeWaits } from "../../runner/waits.ts";
import { InputError } from "../../system/input-error.ts";
import type { ActionRequest, ActivityResult, TaskClaim, WorkerActivities } from "../core/protocol.ts";
import type { Membership } from "../membership.ts";
import type { Server } from "../temporal/server.ts";
import { performAction } from "./action.ts";
import { BaseTracker } from "./base-tracker.ts";
import { ClaimedTask } from "./claimed-task.ts";
import { createRemoteDestination, RemoteQueue } from "./destination.ts";
import { Heartbeat } from "./heartbeat.ts";
import { LeaseLost } from "./lease.ts";
import { ActivityScheduler } from "./scheduler.ts";

const NOT_HELD: ActivityResult = { facts: [], holds: false };
const REMEMBERED_JOURNEYS = 20;

const claimKey = ({ epoch, journey }: TaskClaim): string => `${journey.id} ${epoch}`;

export class TaskExecutor {
  readonly activities: WorkerActivities = {
    claim: (claim) =>
      this.#activity((heartbeat) =>
        this.#scheduler.runExclusive(heartbeat.cancelled, () => this.#claim(claim, heartbeat)),
      ),
    act: (request) =>
      this.#activity((heartbeat) =>
        this.#scheduler.runInGroup(claimKey(request), heartbeat.cancelled, (signal) =>
          this.#act(request, heartbeat, signal),
        ),
      ),
    release: (claim) =>
      this.#activity((heartbeat) =>
        this.#scheduler.runExclusive(heartbeat.cancelled, () => this.#release(claim, heartbeat)),
      ),
  };

  /** Its `signal` is replaced with that of the activities under way. */
  readonly #run: Run;
  readonly #leaving: AbortSignal;
  readonly #tracker: BaseTracker;
  readonly #scheduler: ActivityScheduler;
  readonly #server: Server;
  readonly #fleet: string;
  readonly #name: string;
  #held: { key: string; claimed: ClaimedTask } | undefined;

  constructor(run: Run, membership: Membership, server: Server, name: string) {
    // With no backlog, a worker closes no task. The clone that follows the run does: only it may have the database.
    this.#run = deriveRun(run, { base: `lineage-fleet/${run.base}`, past: [], backlog: null });
    this.#leaving = run.signal;
    this.#tracker = new BaseTracker(this.#run, membership);
    this.#scheduler = new ActivityScheduler(run.signal, (signal) => (this.#run.signal = signal));
    this.#server = server;
    this.#fleet = membership.fleet;
    this.#name = name;
  }

  /** A restarted worker may be sent a task while it checks the base. The two then run in turn. */
  checkBase(): Promise<RedBase | undefined> {
    return this.#scheduler.enqueue(async () => {
      await this.#releaseHeld();
      await this.#tracker.fetchBase();
      await requireHost(this.#run, this.#tracker.base);
      return checkBase(this.#run, undefined);
    });
  }

  close(): Promise<void> {
    return this.#scheduler.enqueue(() => this.#run.worktrees.close());
  }

  async #activity(work: (heartbeat: Heartbeat) => Promise<ActivityResult>): Promise<ActivityResult> {
    const heartbeat = new Heartbeat(this.#server, this.#leaving);
    try {
      // An activity that reached this worker as it froze may have timed out. It must not abort newer work.
      await heartbeat.confirm();
      const { facts, holds } = await work(heartbeat);
      return { facts, holds: holds && !this.#leaving.aborted };
    } catch (error) {
      if (error instanceof LeaseLost) {
        const text = `${error.message}, so nothing more is pushed for the task.`;
        this.#run.onProgress({ type: "notice", text });
        return { facts: heartbeat.fallbackFacts, holds: false };
      }
      if (!(error instanceof InputError || error instanceof GitError)) throw error;
      const reason = `On ${this.#name}: ${oneLine(error.message, 600)}`;
      return { facts: [...heartbeat.fallbackFacts, { type: "held", reason, pausesRun: true }], holds: false };
    } finally {
      heartbeat.stop();
    }
  }

  async #claim(claim: TaskClaim, heartbeat: Heartbeat): Promise<ActivityResult> {
    if (this.#leaving.aborted) return NOT_HELD;
    await this.#releaseHeld();
    const claimed = new ClaimedTask(this.#run, this.#tracker, this.#name, claim);
    await claimed.take(heartbeat);
    this.#held = { key: claimKey(claim), claimed };
    const { id, title } = claim.journey.task;
    this.#run.onProgress({ type: "stage", text: `[${id}] ${oneLine(title, 100)}` });
    return { facts: [], holds: true };
  }

  async #act(request: ActionRequest, heartbeat: Heartbeat, signal: AbortSignal): Promise<ActivityResult> {
    const claimed = this.#claimedFor(request);
    if (!claimed) return NOT_HELD;
    if (["gate", "land", "park"].includes(request.action.kind)) await this.#tracker.fetchBase();
    const who = { server: this.#server, fleet: this.#fleet, worker: this.#name };
    const context = { run: this.#run, claimed, heartbeat, ...who };
    const destination = {
      ...createRemoteDestination(context, this.#tracker),
      queue: new RemoteQueue(context),
    };
    const facts = await performAction({ ...context, run: { ...this.#run, signal, destination } }, request);
    return { facts, holds: true };
  }

  async #release(claim: TaskClaim, heartbeat: Heartbeat): Promise<ActivityResult> {
    const { journey } = claim;
    const run = this.#run;
    const claimed = this.#claimedFor(claim);
    if (!claimed) return NOT_HELD;
    await this.#releaseHeld();
    run.past = [...(run.past ?? []), journey].slice(-REMEMBERED_JOURNEYS);
    const destination = createRemoteDestination({ run, claimed, heartbeat }, this.#tracker);
    if (journey.phase !== "moving" && run.config.remote === null)
      await closeWaits({ ...run, destination }, journey);
    await claimed.close(heartbeat);
    // A local copy of the branch would still count as a proposal after a person had declined it.
    if (awaitsMerge(journey)) await deleteBranches(run, journey);
    return NOT_HELD;
  }

  /** Undefined if this worker does not have that claim. */
  #claimedFor(claim: TaskClaim): ClaimedTask | undefined {
    if (this.#held?.key !== claimKey(claim)) return undefined;
    const { claimed } = this.#held;
    claimed.journey = claim.journey;
    return claimed;
  }

  /** Forgets the claimed task, and commits what it left in its worktrees, in this clone only. */
  async #releaseHeld(): Promise<void> {
    if (this.#held) await releaseWorktrees(this.#run, this.#held.claimed.journey);
    this.#held = undefined;
  }
}
