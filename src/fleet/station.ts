/** A worker's activities: it takes a task from the remote, performs its actions, and pushes what they make. */
import { setTimeout as sleep } from "node:timers/promises";
import type { RedBase } from "../core/check.ts";
import type { Fact } from "../core/events.ts";
import type { Activities, Claim, Errand, Outcome } from "../core/fleet/protocol.ts";
import { type Journey, visitNumbered } from "../core/journey/state.ts";
import { branchOf } from "../core/task.ts";
import { oneLine } from "../core/text.ts";
import { bareTurn } from "../core/turn.ts";
import { InputError } from "../input/input-error.ts";
import { Queue } from "../process/queue.ts";
import { GitError } from "../repo/git/git.ts";
import { fitToPush } from "../repo/landing/outgoing.ts";
import { baseTip, Obstacle } from "../repo/site.ts";
import { Worktrees } from "../repo/worktree/worktrees.ts";
import { perform } from "../runner/actions/perform.ts";
import { killedTurn } from "../runner/actions/spending.ts";
import { releaseWorktrees } from "../runner/actions/task-worktree.ts";
import { Brakes } from "../runner/brakes.ts";
import { outputFile, type Run } from "../runner/context.ts";
import { checkBase } from "../runner/preflight/preflight.ts";
import { packedSize } from "./codec.ts";
import type { Ground } from "./ground.ts";
import { Lease, LeaseLost } from "./lease.ts";
import { BEAT_MS, Pulse } from "./pulse.ts";
import type { Server } from "./server.ts";
import { withOwnCommand } from "./settings.ts";

type Renamed = Record<"from" | "to", string>;

const LOST: Outcome = { facts: [], holds: false };
const HELD: Outcome = { facts: [], holds: true };
/** Packed. A journey is many facts, and must fit in one of Temporal's payloads of 2 MB. */
const MAX_FACT_BYTES = 200_000;
const REMOTE_WAITS_MS = [1000, 4000, 10_000];
const REMEMBERED_JOURNEYS = 20;

export class Station {
  readonly activities: Activities = {
    claim: (claim) => this.#activity((pulse) => this.#claim(claim, pulse)),
    act: (errand) => this.#activity((pulse) => this.#act(errand, pulse)),
    release: (claim) => this.#activity((pulse) => this.#release(claim, pulse)),
  };

  /** Its `signal` and `moveBase` are those of the activity under way. */
  readonly #run: Run;
  readonly #leaving: AbortSignal;
  readonly #ground: Ground;
  readonly #server: Server;
  readonly #name: string;
  readonly #queue = new Queue();
  #underWay: AbortController | undefined;
  #hold: (Claim & { lease: Lease }) | undefined;

  constructor(run: Run, ground: Ground, server: Server, name: string) {
    // A branch of its own follows the remote's base, so the clone's checkout is never touched.
    this.#run = { ...run, base: `lineage-fleet/${run.base}`, past: [] };
    this.#run.worktrees = new Worktrees(this.#run);
    this.#leaving = run.signal;
    this.#ground = ground;
    this.#server = server;
    this.#name = name;
  }

  /** A worker that is started again may be sent a task as it checks. Neither stops the other. */
  checkBase(): Promise<RedBase | undefined> {
    return this.#queue.join(async () => {
      this.#run.signal = this.#leaving;
      await this.#letGo();
      await this.#fetchBase();
      return checkBase(this.#run, undefined);
    });
  }

  close(): Promise<void> {
    return this.#queue.join(() => this.#run.worktrees.close());
  }

  /** A worker is given one thing at a time. So whatever it is still doing has been given up on. */
  #alone<Result>(cancelled: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    this.#underWay?.abort();
    const own = new AbortController();
    this.#underWay = own;
    const abort = (): void => own.abort();
    const causes = [this.#leaving, cancelled];
    return this.#queue.join(() => {
      for (const cause of causes) cause.addEventListener("abort", abort);
      if (causes.some(({ aborted }) => aborted)) abort();
      this.#run.signal = own.signal;
      return work().finally(() => {
        for (const cause of causes) cause.removeEventListener("abort", abort);
      });
    });
  }

  async #activity(work: (pulse: Pulse) => Promise<Outcome>): Promise<Outcome> {
    const pulse = new Pulse(this.#server);
    try {
      // One that reached this worker as it froze must not push aside what it has been given since.
      await pulse.confirm(this.#leaving);
      const { facts, holds } = await this.#alone(pulse.cancelled, () => work(pulse));
      return { facts, holds: holds && !this.#leaving.aborted };
    } catch (error) {
      if (error instanceof LeaseLost) {
        this.#run.onProgress({
          type: "notice",
          text: `${error.message}, so nothing more is pushed for the task.`,
        });
        return { facts: pulse.legacy, holds: false };
      }
      if (!(error instanceof InputError || error instanceof GitError)) throw error;
      const reason = await this.#run.secrets.mask(`On ${this.#name}: ${oneLine(error.message, 600)}`);
      return { facts: [...pulse.legacy, { type: "held", reason, pausesRun: true }], holds: false };
    } finally {
      pulse.stop();
    }
  }

  async #claim({ epoch, journey }: Claim, pulse: Pulse): Promise<Outcome> {
    if (this.#leaving.aborted) return LOST;
    const { repository } = this.#run;
    await this.#letGo();
    const by = { repository, remote: this.#ground.remote, worker: this.#name };
    const lease = new Lease(by, journey.task.id, epoch);
    const before = await this.#persist(() => lease.claim()).catch(async (error: unknown) => {
      if (!(error instanceof LeaseLost)) throw error;
      await pulse.confirm(this.#leaving);
      throw new InputError({
        cause: `${error.message}.`,
        fix: "If no run is going, delete that ref from the remote.",
      });
    });
    await this.#fetchBase();

    // What this clone has of the branch counts only if nobody has had the task since.
    const branch = branchOf(journey.task.id);
    const own = before === this.#name ? await repository.tipOf(branch) : null;
    const ahead = own && (!lease.pushed || (await repository.git.isAncestor(lease.pushed, own)));
    const move = lease.pushed ? [`refs/heads/${branch}`, lease.pushed] : ["-d", `refs/heads/${branch}`];
    if (!ahead) await repository.git.run(["update-ref", ...move]);
    this.#hold = { epoch, journey, lease };
    this.#run.onProgress({ type: "stage", text: `[${journey.task.id}] ${oneLine(journey.task.title, 100)}` });
    return HELD;
  }

  async #act(errand: Errand, pulse: Pulse): Promise<Outcome> {
    const { journey } = errand;
    const lease = this.#leaseFor(errand);
    if (!lease) return LOST;
    const run = this.#run;
    const action = withOwnCommand(run.config.line, journey, errand.action);
    if (action.kind === "land" || action.kind === "park" || action.kind === "gate") await this.#fetchBase();
    run.moveBase = async (from, to) => {
      const push = (): Promise<boolean> =>
        pulse.confirm(this.#leaving).then(() => lease.moveBase(this.#ground.base, from, to));
      const moved = await this.#persist(push).catch((error: unknown) => {
        throw error instanceof InputError ? new Obstacle(oneLine(error.message), { pausesRun: true }) : error;
      });
      await (moved
        ? run.repository.git.run(["update-ref", `refs/heads/${run.base}`, to])
        : this.#fetchBase());
      return moved;
    };

    const started: Fact[] = [];
    let watch: NodeJS.Timeout | undefined;
    const onStart = (fact: Fact): void => {
      if (fact.type !== "turn-started") return;
      const begun = { ...fact, machine: this.#name };
      started.push(begun);
      pulse.legacy = [begun];
      // The outcome and the heartbeats say it too, so this only makes it known sooner.
      this.#server.signal(pulse.workflow, "begun", { errand: errand.number, fact: begun }).catch(() => {});
      watch = setInterval(() => void this.#watchTurn(errand, begun, pulse), BEAT_MS);
    };
    const brakes = new Brakes(run.repository.records, errand.allowance ?? undefined);
    const fact = await perform({ ...run, brakes }, journey, action, onStart).finally(() =>
      clearInterval(watch),
    );
    if (!fact) return { facts: started, holds: true };

    const facts = [...started, ...bounded(fact)];
    // A turn has been paid for, even if its work never reaches the remote.
    pulse.legacy = facts.flatMap((each): Fact[] =>
      each.type === "turn-ended"
        ? [{ ...each, work: undefined }]
        : each.type === "turn-started"
          ? [each]
          : [],
    );
    const renamed = await this.#pushBranch(journey, lease, pulse);
    return { facts: renamed ? withCommit(facts, renamed) : facts, holds: true };
  }

  /** Keeps the heartbeats, and the run's budget, told of what the turn has spent. */
  async #watchTurn(
    { journey, allowance }: Errand,
    begun: Fact & { visit: number },
    pulse: Pulse,
  ): Promise<void> {
    const { repository, secrets, ledger, prices } = this.#run;
    const { visit } = begun;
    const part = visitNumbered(journey, visit).turns.length + 1;
    const file = outputFile(repository.records, journey, visit, part, "spent.json");
    const unknown = { session: "", began: "", directory: "", scratch: "", ledger, prices };
    const { usage, requests, seconds, ...rest } = await killedTurn(file, undefined, unknown);
    const before = pulse.legacy.find((fact) => fact.type === "turn-ended")?.turn;
    if (before && before.end.kind !== "interrupted") return;
    const turn = { ...(await secrets.mask(rest)), usage, requests, seconds };
    pulse.legacy = [begun, { type: "turn-ended", visit, turn }];
    if (allowance === null || usage.usd === null || usage.usd === before?.usage.usd) return;
    const spending = { hand: pulse.workflow, usd: usage.usd };
    await this.#server.signal(this.#ground.fleet, "spending", spending).catch(() => {});
  }

  async #release(claim: Claim, pulse: Pulse): Promise<Outcome> {
    const { journey } = claim;
    const lease = this.#leaseFor(claim);
    if (!lease) return LOST;
    await this.#letGo();
    this.#run.past = [...(this.#run.past ?? []), journey].slice(-REMEMBERED_JOURNEYS);
    await (journey.phase === "landed" ? lease.remove() : this.#pushBranch(journey, lease, pulse));
    return LOST;
  }

  #leaseFor({ epoch, journey }: Claim): Lease | undefined {
    const hold = this.#hold;
    return hold?.epoch === epoch && hold.journey.id === journey.id ? hold.lease : undefined;
  }

  /** Commits what the last task left in its worktree, in this clone only. */
  async #letGo(): Promise<void> {
    if (this.#hold) await releaseWorktrees(this.#run, this.#hold.journey);
    this.#hold = undefined;
  }

  /** Says so when another commit, with the same files, has taken the place of the branch's tip. */
  async #pushBranch({ task }: Journey, lease: Lease, pulse: Pulse): Promise<Renamed | undefined> {
    const branch = branchOf(task.id);
    const tip = await this.#run.repository.tipOf(branch);
    if (tip === null || tip === (lease.pushed ?? (await baseTip(this.#run)))) return undefined;
    const to = await fitToPush(this.#run, branch, tip, lease.pushed);
    if (to === null) return undefined;
    await this.#persist(() => pulse.confirm(this.#leaving).then(() => lease.pushBranch(to)));
    return to === tip ? undefined : { from: tip, to };
  }

  #fetchBase(): Promise<void> {
    const { remote, base } = this.#ground;
    return this.#persist(() => remote.fetchOnly([`+refs/heads/${base}:refs/heads/${this.#run.base}`]));
  }

  /** A remote that fails for a moment must not take the worker out of the run. */
  async #persist<Result>(attempt: () => Promise<Result>): Promise<Result> {
    for (const wait of REMOTE_WAITS_MS) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof InputError) || this.#run.signal.aborted) throw error;
        await sleep(wait);
      }
    }
    return attempt();
  }
}

function withCommit(facts: Fact[], { from, to }: Renamed): Fact[] {
  return JSON.parse(JSON.stringify(facts).replaceAll(from, to)) as Fact[];
}

/** A fact that is too large to send parks its task. A turn's cost is kept. */
function bounded(fact: Fact): Fact[] {
  if (packedSize(fact) <= MAX_FACT_BYTES) return [fact];
  const reason = `What the step reported is too large for a fleet (over ${MAX_FACT_BYTES / 1000} KB, packed)`;
  if (fact.type !== "turn-ended")
    return [{ type: "broke", visit: "visit" in fact ? fact.visit : undefined, reason }];
  const { usage, requests, seconds } = fact.turn;
  const turn = { ...bareTurn({ kind: "crashed", cause: reason }), usage, requests, seconds };
  return [{ type: "turn-ended", visit: fact.visit, turn }];
}
