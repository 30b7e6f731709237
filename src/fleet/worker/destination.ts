/** Where a worker's commits go: through the run's landing queue, to the base on the remote. */
import { setTimeout as sleep } from "node:timers/promises";
import type { PlaceOrder, PlaceUpdate } from "../../core/landing/queue.ts";
import { readBaseTip } from "../../repo/context.ts";
import { createDestination, type Destination } from "../../repo/landing/destination.ts";
import type { QueueClient } from "../../repo/landing/queue.ts";
import type { ActionContext } from "./action.ts";
import type { BaseTracker } from "./base-tracker.ts";
import { LeaseLost } from "./lease.ts";

/** The files only decide who waits behind a conflict, and the run's state must stay small. */
const MAX_FILES = 500;
/** A worker asks for its order often just after a change, and more slowly through a long suite. */
const POLL_MS = { least: 50, most: 2000, shareOfWait: 0.1 };

/** Without the run's queue, for a commit that no action makes. It lands only if the base has not moved. */
export function createRemoteDestination(
  { run, claimed, heartbeat }: Pick<ActionContext, "run" | "claimed" | "heartbeat">,
  tracker: BaseTracker,
): Destination {
  const isMissing = async (commit: string): Promise<boolean> => !(await run.repository.resolveCommit(commit));
  return {
    ...createDestination(run, ({ parent, commit }) => claimed.moveBase(heartbeat, parent, commit)),
    async fetchParent(parent) {
      if (parent === null || (await isMissing(parent))) await tracker.fetchBase();
      if (parent !== null && (await isMissing(parent))) await tracker.remote.fetchOnly([parent]);
      return parent ?? readBaseTip(run);
    },
  };
}

/** The queue in the run's workflow. A place there goes by the id of its task's workflow, whatever name it is given. */
export class RemoteQueue implements QueueClient {
  readonly #context: ActionContext;
  #changedAt = performance.now();

  constructor(context: ActionContext) {
    this.#context = context;
  }

  async tell(_name: string, update: PlaceUpdate): Promise<void> {
    const { claimed, heartbeat, server, fleet, worker } = this.#context;
    // The task's workflow says this when the action ends, and can do so even if this worker has died.
    if (update.type === "stepped-out") return;
    if (update.type === "made") await claimed.keepCommit(heartbeat, "queued", update.commit);
    const sent = update.type === "joined" ? { ...update, files: update.files.slice(0, MAX_FILES) } : update;
    const place = { hand: heartbeat.workflow, worker, update: sent };
    await this.#retry(() => server.signal(fleet, "placed", place));
    this.#changedAt = performance.now();
  }

  async awaitOrder(
    _name: string,
    isWanted: (order: PlaceOrder) => boolean,
    signal: AbortSignal,
  ): Promise<PlaceOrder> {
    const { heartbeat, server, fleet, worker } = this.#context;
    for (let asked = Number.NEGATIVE_INFINITY; ; await sleep(POLL_MS.least, undefined, { signal })) {
      signal.throwIfAborted();
      const pause = Math.min(POLL_MS.most, (asked - this.#changedAt) * POLL_MS.shareOfWait);
      if (performance.now() < asked + pause) continue;
      asked = performance.now();
      // A query fails while the server is down, or when it goes to a frozen worker.
      const order = await server
        .readOrder(fleet, { hand: heartbeat.workflow, worker })
        .catch(() => undefined);
      if (order === null) throw new LeaseLost("The run has given up on this worker");
      if (order && isWanted(order)) return order;
    }
  }

  /** Waits out a server that is down. Throws LeaseLost if the run has given up on this worker meanwhile. */
  async #retry(call: () => Promise<void>): Promise<void> {
    for (;;) {
      try {
        return await call();
      } catch {
        await sleep(POLL_MS.most);
        await this.#context.heartbeat.confirm();
      }
    }
  }
}
