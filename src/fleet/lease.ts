/**
 * A worker's right to push for one task: a ref on the remote. Every push moves it too, atomically, from the
 * value that this worker left. A successor moves it first, so the remote itself refuses whoever it replaced.
 */
import { branchOf, safeName } from "../core/task.ts";
import { InputError } from "../input/input-error.ts";
import type { RefMove, Remote } from "../repo/git/remote.ts";
import type { Repository } from "../repo/repository.ts";
import { tokenCommit } from "./ground.ts";

export class LeaseLost extends Error {
  override readonly name = "LeaseLost";
}

export interface Claimant {
  repository: Repository;
  remote: Remote;
  worker: string;
}

/** The worker that is being replaced may still be pushing. */
const CLAIM_TRIES = 3;

export class Lease {
  readonly #by: Claimant;
  readonly #ref: string;
  readonly #branch: string;
  readonly #epoch: number;
  #token: string | null = null;
  #pushed: string | null = null;

  constructor(by: Claimant, task: string, epoch: number) {
    this.#by = by;
    this.#ref = `refs/lineage/leases/${safeName(task)}`;
    this.#branch = `refs/heads/${branchOf(task)}`;
    this.#epoch = epoch;
  }

  /** The remote's tip of the task's branch. */
  get pushed(): string | null {
    return this.#pushed;
  }

  /** Fetches the task's branch, and returns who had the lease. Throws LeaseLost when a later claim has it. */
  async claim(): Promise<string | undefined> {
    const { repository, remote } = this.#by;
    for (let tries = 1; ; tries++) {
      [this.#token = null, this.#pushed = null] = await remote.tipsOf([this.#ref, this.#branch]);
      const there = [this.#token && this.#ref, this.#pushed && this.#branch].filter((ref) => ref !== null);
      if (there.length > 0) await remote.fetchOnly(there);
      const message = this.#token ? (await repository.partsOf(this.#token)).message : "";
      const [, epoch = "0", holder] = /^Claim (\d+) by (.*)/.exec(message) ?? [];
      if (Number(epoch) >= this.#epoch) throw new LeaseLost(`${holder} has a later claim, in ${this.#ref}`);
      try {
        await this.#push([]);
        return holder;
      } catch (error) {
        if (!(error instanceof LeaseLost) || tries === CLAIM_TRIES) throw error;
      }
    }
  }

  /** It fails, too, when a person has pushed to the branch meanwhile. */
  async pushBranch(to: string): Promise<void> {
    await this.#push([{ ref: this.#branch, from: this.#pushed, to }]);
    this.#pushed = to;
  }

  /** False when the base is no longer at `from`. */
  async moveBase(base: string, from: string, to: string): Promise<boolean> {
    try {
      await this.#push([{ ref: `refs/heads/${base}`, from, to }]);
      return true;
    } catch (error) {
      if (error instanceof InputError && (await this.#by.remote.tipOf(base)) !== from) return false;
      throw error;
    }
  }

  /** For a task that has landed. With no lease there, an old holder's push still finds the wrong value. */
  async remove(): Promise<void> {
    const moves = [
      { ref: this.#ref, from: this.#token, to: null },
      { ref: this.#branch, from: this.#pushed, to: null },
    ];
    await this.#by.remote.move(
      moves.filter(({ from }) => from !== null),
      { hooks: false },
    );
  }

  /** The lease gets a new value each time, since git does not send the remote a ref that stays as it is. */
  async #push(moves: readonly RefMove[]): Promise<void> {
    const { repository, remote, worker } = this.#by;
    const to = await tokenCommit(repository, `Claim ${this.#epoch} by ${worker}`);
    try {
      await remote.move([{ ref: this.#ref, from: this.#token, to }, ...moves], { hooks: moves.length > 0 });
    } catch (error) {
      const [now = null] = await remote.tipsOf([this.#ref]);
      if (now === this.#token) throw error;
      // Else the push went through, and only its answer was lost.
      if (now !== to) throw new LeaseLost(`Another worker has taken ${this.#ref}`);
    }
    this.#token = to;
  }
}
