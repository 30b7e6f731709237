/** A worker's activities: it claims a task, does its errands, and releases it. */
import type { RedBase } from "../../core/check.ts";
import { isOffered } from "../../core/proposal/proposal.ts";
import { oneLine } from "../../core/text.ts";
import { GitError } from "../../repo/git/git.ts";
import { Worktrees } from "../../repo/worktree/worktrees.ts";
import { deleteBranches, releaseWorktrees } from "../../runner/actions/task-worktree.ts";
import type { Run } from "../../runner/context.ts";
import { requireHost } from "../../runner/host.ts";
import { checkBase } from "../../runner/preflight/preflight.ts";
import { closeWaits } from "../../runner/waits.ts";
import { InputError } from "../../system/input-error.ts";
import type { Activities, Claim, Errand, Outcome } from "../core/protocol.ts";
import type { Ground } from "../ground.ts";
import type { Server } from "../temporal/server.ts";
import { runErrand } from "./errand.ts";
import { Hold } from "./hold.ts";
import { LeaseLost } from "./lease.ts";
import { Link } from "./link.ts";
import { Pulse } from "./pulse.ts";
import { Shift } from "./shift.ts";

const LOST: Outcome = { facts: [], holds: false };
const REMEMBERED_JOURNEYS = 20;

const nameOf = ({ epoch, journey }: Claim): string => `${journey.id} ${epoch}`;

export class Station {
  readonly activities: Activities = {
    claim: (claim) =>
      this.#activity((pulse) => this.#shift.alone(pulse.cancelled, () => this.#claim(claim, pulse))),
    act: (errand) =>
      this.#activity((pulse) =>
        this.#shift.beside(nameOf(errand), pulse.cancelled, (signal) => this.#act(errand, pulse, signal)),
      ),
    release: (claim) =>
      this.#activity((pulse) => this.#shift.alone(pulse.cancelled, () => this.#release(claim, pulse))),
  };

  /** Its `signal` and `moveBase` are those of the activities under way. */
  readonly #run: Run;
  readonly #leaving: AbortSignal;
  readonly #link: Link;
  readonly #shift: Shift;
  readonly #server: Server;
  readonly #fleet: string;
  readonly #name: string;
  #held: { claim: string; hold: Hold } | undefined;

  constructor(run: Run, ground: Ground, server: Server, name: string) {
    // The clone that follows the run closes tasks: only it may have the backlog's database.
    this.#run = { ...run, base: `lineage-fleet/${run.base}`, past: [], backlog: null };
    this.#run.worktrees = new Worktrees(this.#run);
    this.#leaving = run.signal;
    this.#link = new Link(this.#run, ground);
    this.#shift = new Shift(run.signal, (signal) => (this.#run.signal = signal));
    this.#server = server;
    this.#fleet = ground.fleet;
    this.#name = name;
  }

  /** A worker that is started again may be sent a task as it checks. Neither stops the other. */
  checkBase(): Promise<RedBase | undefined> {
    return this.#shift.inTurn(async () => {
      await this.#letGo();
      await this.#link.fetchBase();
      await requireHost(this.#run, this.#link.base);
      return checkBase(this.#run, undefined);
    });
  }

  close(): Promise<void> {
    return this.#shift.inTurn(() => this.#run.worktrees.close());
  }

  async #activity(work: (pulse: Pulse) => Promise<Outcome>): Promise<Outcome> {
    const pulse = new Pulse(this.#server, this.#leaving);
    try {
      // One that reached this worker as it froze must not push aside what it has been given since.
      await pulse.confirm();
      const { facts, holds } = await work(pulse);
      return { facts, holds: holds && !this.#leaving.aborted };
    } catch (error) {
      if (error instanceof LeaseLost) {
        const text = `${error.message}, so nothing more is pushed for the task.`;
        this.#run.onProgress({ type: "notice", text });
        return { facts: pulse.legacy, holds: false };
      }
      if (!(error instanceof InputError || error instanceof GitError)) throw error;
      const reason = await this.#run.secrets.mask(`On ${this.#name}: ${oneLine(error.message, 600)}`);
      return { facts: [...pulse.legacy, { type: "held", reason, pausesRun: true }], holds: false };
    } finally {
      pulse.stop();
    }
  }

  async #claim(claim: Claim, pulse: Pulse): Promise<Outcome> {
    if (this.#leaving.aborted) return LOST;
    await this.#letGo();
    const hold = new Hold(this.#run, this.#link, this.#name, claim);
    await hold.take(pulse);
    this.#held = { claim: nameOf(claim), hold };
    const { id, title } = claim.journey.task;
    this.#run.onProgress({ type: "stage", text: `[${id}] ${oneLine(title, 100)}` });
    return { facts: [], holds: true };
  }

  async #act(errand: Errand, pulse: Pulse, signal: AbortSignal): Promise<Outcome> {
    const hold = this.#holdFor(errand, pulse);
    if (!hold) return LOST;
    if (["gate", "land", "park"].includes(errand.action.kind)) await this.#link.fetchBase();
    const who = { server: this.#server, fleet: this.#fleet, worker: this.#name };
    const facts = await runErrand({ run: { ...this.#run, signal }, hold, pulse, ...who }, errand);
    return { facts, holds: true };
  }

  async #release(claim: Claim, pulse: Pulse): Promise<Outcome> {
    const { journey } = claim;
    const run = this.#run;
    const hold = this.#holdFor(claim, pulse);
    if (!hold) return LOST;
    await this.#letGo();
    run.past = [...(run.past ?? []), journey].slice(-REMEMBERED_JOURNEYS);
    if (journey.phase !== "moving" && run.config.remote === null) await closeWaits(run, journey);
    await hold.close(pulse);
    // A copy here would go on counting as a proposal after a person had declined it.
    if (isOffered(journey)) await deleteBranches(run, journey);
    return LOST;
  }

  #holdFor(claim: Claim, pulse: Pulse): Hold | undefined {
    if (this.#held?.claim !== nameOf(claim)) return undefined;
    const { hold } = this.#held;
    hold.journey = claim.journey;
    this.#run.moveBase = (from, to) => hold.moveBase(pulse, from, to);
    return hold;
  }

  /** Commits what the last task left in its worktrees, in this clone only. */
  async #letGo(): Promise<void> {
    if (this.#held) await releaseWorktrees(this.#run, this.#held.hold.journey);
    this.#held = undefined;
  }
}
