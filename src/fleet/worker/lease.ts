/**
 * A worker's right to push for one task, held as a ref on the remote. Each push also moves that ref, in one atomic
 * compare-and-swap. A new worker moves the ref first, so the remote itself refuses the worker that was replaced.
 */

import type { NamedTask } from "../../core/task.ts";
import type { RefUpdate, Remote } from "../../repo/git/remote.ts";
import type { Repository } from "../../repo/repository.ts";
import { InputError } from "../../system/input-error.ts";
import { Queue } from "../../system/queue.ts";
import { fleetRef } from "../core/refs.ts";
import { createTokenCommit } from "../membership.ts";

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
  readonly #epoch: number;
  /** The remote's refs, as they were claimed or last pushed. */
  readonly #tips = new Map<string, string | null>();
  /** Pushes run one at a time, even for a race's approaches: each expects the lease's value that the last one left. */
  readonly #pushes = new Queue();

  constructor(by: Claimant, task: NamedTask, epoch: number) {
    this.#by = by;
    this.#ref = fleetRef("leases", task);
    this.#epoch = epoch;
  }

  tipOf(ref: string): string | null {
    return this.#tips.get(ref) ?? null;
  }

  /** Takes the lease, fetches `refs`, and returns the previous holder. Throws LeaseLost if a later claim has it. */
  async claim(refs: readonly string[] = []): Promise<string | undefined> {
    const { repository, remote } = this.#by;
    const all = [...new Set([this.#ref, ...refs])];
    for (let tries = 1; ; tries++) {
      const tips = await remote.readTips(all);
      for (const [index, ref] of all.entries()) this.#tips.set(ref, tips[index] ?? null);
      const there = all.filter((ref) => this.tipOf(ref));
      if (there.length > 0) await remote.fetchOnly(there);
      const token = this.tipOf(this.#ref);
      const message = token ? (await repository.readCommit(token)).message : "";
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

  /** Also fails if a person has pushed to the ref meanwhile. */
  push(ref: string, to: string, from = this.tipOf(ref)): Promise<void> {
    return this.#push([{ ref, from, to }]);
  }

  /** False when the base is no longer at `from`. */
  async moveBase(base: string, from: string, to: string): Promise<boolean> {
    try {
      await this.push(`refs/heads/${base}`, to, from);
      return true;
    } catch (error) {
      if (error instanceof InputError && (await this.#by.remote.readTip(base)) !== from) return false;
      throw error;
    }
  }

  /** Deletes refs, which may include the lease. An old holder's push then still fails, as it expects another value. */
  async remove(refs: readonly string[]): Promise<void> {
    const moves = refs.map((ref) => ({ ref, from: this.tipOf(ref), to: null })).filter(({ from }) => from);
    if (moves.length === 0) return;
    await (refs.includes(this.#ref)
      ? this.#by.remote.updateRefs(moves, { hooks: false })
      : this.#push(moves));
  }

  /** The lease gets a new value each time, since git would not send, and so not check, a ref that is unchanged. */
  #push(moves: readonly RefUpdate[]): Promise<void> {
    const { repository, remote, worker } = this.#by;
    return this.#pushes.join(async () => {
      const to = await createTokenCommit(repository, `Claim ${this.#epoch} by ${worker}`);
      const renewal = { ref: this.#ref, from: this.tipOf(this.#ref), to };
      try {
        await remote.updateRefs([renewal, ...moves], { hooks: moves.some((move) => move.to) });
      } catch (error) {
        const [now = null] = await remote.readTips([this.#ref]);
        if (now === renewal.from) throw error;
        // If the lease is at `to`, the push went through and only its answer was lost.
        if (now !== to) throw new LeaseLost(`Another worker has taken ${this.#ref}`);
      }
      for (const move of [renewal, ...moves]) this.#tips.set(move.ref, move.to);
    });
  }
}
