/** A worker's hold on one task: it takes the task's branches from the remote, and pushes what becomes of them. */

import type { Journey } from "../../core/journey/state.ts";
import { branchOf } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";
import { fitToPush } from "../../repo/landing/outgoing.ts";
import { Obstacle } from "../../repo/obstacle.ts";
import { baseTip } from "../../repo/site.ts";
import type { Outlet, Run } from "../../runner/context.ts";
import { InputError } from "../../system/input-error.ts";
import type { Claim } from "../core/protocol.ts";
import { approachesOf, carrierOf, headOf, ownRef, ownRefs, spentRefs } from "../core/refs.ts";
import { Lease, LeaseLost } from "./lease.ts";
import type { Link } from "./link.ts";
import type { Pulse } from "./pulse.ts";

export type Renamed = Record<"from" | "to", string>;

export class Hold {
  /** As the newest errand had it. */
  journey: Journey;
  readonly #run: Run;
  readonly #link: Link;
  readonly #lease: Lease;
  readonly #worker: string;

  constructor(run: Run, link: Link, worker: string, { epoch, journey }: Claim) {
    this.journey = journey;
    this.#run = run;
    this.#link = link;
    this.#worker = worker;
    this.#lease = new Lease(
      { repository: run.repository, remote: link.remote, worker },
      journey.task.id,
      epoch,
    );
  }

  /** Takes the lease, and brings this clone's copies of the task's branches into line with the remote. */
  async take(pulse: Pulse): Promise<void> {
    const { journey } = this;
    const { id } = journey.task;
    const approaches = [undefined, ...approachesOf(this.#run.config.line, journey)];
    const refs = [...ownRefs(id), ...approaches.map((approach) => headOf(id, approach))];
    const before = await this.#link
      .persist(() => this.#lease.claim(refs))
      .catch(async (error: unknown) => {
        if (!(error instanceof LeaseLost)) throw error;
        await pulse.confirm();
        const fix = "If no run is going, delete that ref from the remote.";
        throw new InputError({ cause: `${error.message}.`, fix });
      });
    await this.#link.fetchBase();

    const { repository } = this.#run;
    for (const approach of approaches) {
      const head = headOf(id, approach);
      const pushed = this.#lease.tipOf(carrierOf(journey, approach)) ?? this.#lease.tipOf(head);
      // What this clone has of a branch counts only if nobody has had the task since.
      const own = before === this.#worker ? await repository.commitOf(head) : null;
      const ahead = own && (!pushed || (await repository.git.isAncestor(pushed, own)));
      if (!ahead) await repository.git.run(["update-ref", ...(pushed ? [head, pushed] : ["-d", head])]);
    }
  }

  /** Says so when another commit, with the same files, has taken the place of the branch's tip. */
  async pushBranch(pulse: Pulse, approach?: string): Promise<Renamed | undefined> {
    const branch = branchOf(this.journey.task.id, approach);
    const ref = carrierOf(this.journey, approach);
    const [tip, pushed] = [await this.#run.repository.tipOf(branch), this.#lease.tipOf(ref)];
    if (tip === null || tip === (pushed ?? (await baseTip(this.#run)))) return undefined;
    const to = await fitToPush(this.#run, branch, tip, pushed);
    if (to === null) return undefined;
    await this.#fenced(pulse, () => this.#lease.push(ref, to));
    return to === tip ? undefined : { from: tip, to };
  }

  /** A proposal is recorded before any branch has it, and a successor must find its commit all the same. */
  keepProposal(pulse: Pulse, commit: string): Promise<void> {
    return this.#fenced(pulse, () => this.#lease.push(ownRef("proposed", this.journey.task.id), commit));
  }

  async moveBase(pulse: Pulse, from: string, to: string): Promise<boolean> {
    const link = this.#link;
    const moved = await this.#fenced(pulse, () => this.#lease.moveBase(link.base, from, to)).catch(
      (error: unknown) => {
        throw error instanceof InputError ? new Obstacle(oneLine(error.message), { pausesRun: true }) : error;
      },
    );
    const { repository, base } = this.#run;
    await (moved ? repository.git.run(["update-ref", `refs/heads/${base}`, to]) : link.fetchBase());
    return moved;
  }

  outlet(pulse: Pulse): Outlet {
    return {
      remote: this.#link.remote,
      push: (branch, from, to) =>
        this.#fenced(pulse, () => this.#lease.push(`refs/heads/${branch}`, to, from)),
    };
  }

  /** Leaves on the remote what the task still needs, and nothing else. Release its worktrees first. */
  async close(pulse: Pulse): Promise<void> {
    const { journey } = this;
    const { line } = this.#run.config;
    const spent = spentRefs(line, journey);
    for (const approach of [undefined, ...approachesOf(line, journey)])
      if (!spent.includes(carrierOf(journey, approach))) await this.pushBranch(pulse, approach);
    await this.#lease.remove(spent);
  }

  #fenced<Result>(pulse: Pulse, push: () => Promise<Result>): Promise<Result> {
    return this.#link.persist(() => pulse.confirm().then(push));
  }
}
