/** A task that this worker has claimed: it fetches the task's branches, and pushes them under the task's lease. */

import type { Journey } from "../../core/journey/state.ts";
import { branchOf } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";
import { readBaseTip } from "../../repo/context.ts";
import { prepareToPush } from "../../repo/landing/outgoing.ts";
import { NeedsHumanError } from "../../repo/needs-human-error.ts";
import type { ProposalRemote, Run } from "../../runner/context.ts";
import { InputError } from "../../system/input-error.ts";
import type { TaskClaim } from "../core/protocol.ts";
import { approachesOf, branchRef, fleetRef, fleetRefs, obsoleteRefs, workRef } from "../core/refs.ts";
import type { BaseTracker } from "./base-tracker.ts";
import type { Heartbeat } from "./heartbeat.ts";
import { Lease, LeaseLost } from "./lease.ts";

export type ReplacedCommit = Record<"from" | "to", string>;

export class ClaimedTask {
  /** The journey as the latest activity gave it. */
  journey: Journey;
  readonly #run: Run;
  readonly #tracker: BaseTracker;
  readonly #lease: Lease;
  readonly #worker: string;

  constructor(run: Run, tracker: BaseTracker, worker: string, { epoch, journey }: TaskClaim) {
    this.journey = journey;
    this.#run = run;
    this.#tracker = tracker;
    this.#worker = worker;
    this.#lease = new Lease(
      { repository: run.repository, remote: tracker.remote, worker },
      journey.task,
      epoch,
    );
  }

  /** Takes the lease, and brings this clone's copies of the task's branches into line with the remote. */
  async take(heartbeat: Heartbeat): Promise<void> {
    const { journey } = this;
    const { task } = journey;
    const approaches = [undefined, ...approachesOf(this.#run.config.line, journey)];
    const refs = [...fleetRefs(task), ...approaches.map((approach) => branchRef(task, approach))];
    const before = await this.#tracker
      .retry(() => this.#lease.claim(refs))
      .catch(async (error: unknown) => {
        if (!(error instanceof LeaseLost)) throw error;
        await heartbeat.confirm();
        const fix = "If no run is going, delete that ref from the remote.";
        throw new InputError({ cause: `${error.message}.`, fix });
      });
    await this.#tracker.fetchBase();

    const { repository } = this.#run;
    for (const approach of approaches) {
      const head = branchRef(task, approach);
      const pushed = this.#lease.tipOf(workRef(journey, approach)) ?? this.#lease.tipOf(head);
      // This clone's own copy of a branch counts only if no other worker has had the task since.
      const own = before === this.#worker ? await repository.resolveCommit(head) : null;
      const ahead = own && (!pushed || (await repository.git.isAncestor(pushed, own)));
      if (!ahead) await repository.git.run(["update-ref", ...(pushed ? [head, pushed] : ["-d", head])]);
    }
  }

  /**
   * Pushes the branch if it has moved. If commits had to be squashed to drop a secret or a huge file, returns the
   * old tip and the new.
   */
  async pushBranch(heartbeat: Heartbeat, approach?: string): Promise<ReplacedCommit | undefined> {
    const branch = branchOf(this.journey.task, approach);
    const ref = workRef(this.journey, approach);
    const [tip, pushed] = [await this.#run.repository.readTip(branch), this.#lease.tipOf(ref)];
    if (tip === null || tip === (pushed ?? (await readBaseTip(this.#run)))) return undefined;
    const to = await prepareToPush(this.#run, branch, tip, pushed);
    if (to === null) return undefined;
    await this.#fenced(heartbeat, () => this.#lease.push(ref, to));
    return to === tip ? undefined : { from: tip, to };
  }

  /** Pushes a commit that no branch has, and that another worker may need: a proposal, or one in the landing queue. */
  keepCommit(heartbeat: Heartbeat, kind: "proposed" | "queued", commit: string): Promise<void> {
    return this.#fenced(heartbeat, () => this.#lease.push(fleetRef(kind, this.journey.task), commit));
  }

  async moveBase(heartbeat: Heartbeat, from: string, to: string): Promise<boolean> {
    const tracker = this.#tracker;
    const moved = await this.#fenced(heartbeat, () => this.#lease.moveBase(tracker.base, from, to)).catch(
      (error: unknown) => {
        throw error instanceof InputError
          ? new NeedsHumanError(oneLine(error.message), { pausesRun: true })
          : error;
      },
    );
    const { repository, base } = this.#run;
    await (moved ? repository.git.run(["update-ref", `refs/heads/${base}`, to]) : tracker.fetchBase());
    return moved;
  }

  proposalRemote(heartbeat: Heartbeat): ProposalRemote {
    return {
      remote: this.#tracker.remote,
      push: (branch, from, to) =>
        this.#fenced(heartbeat, () => this.#lease.push(`refs/heads/${branch}`, to, from)),
    };
  }

  /** Pushes what the task still needs, and deletes its other refs from the remote. Release its worktrees first. */
  async close(heartbeat: Heartbeat): Promise<void> {
    const { journey } = this;
    const { line } = this.#run.config;
    const spent = obsoleteRefs(line, journey);
    for (const approach of [undefined, ...approachesOf(line, journey)])
      if (!spent.includes(workRef(journey, approach))) await this.pushBranch(heartbeat, approach);
    await this.#lease.remove(spent);
  }

  /** Pushes only after the server has confirmed that this worker still has the task. */
  #fenced<Result>(heartbeat: Heartbeat, push: () => Promise<Result>): Promise<Result> {
    return this.#tracker.retry(() => heartbeat.confirm().then(push));
  }
}
