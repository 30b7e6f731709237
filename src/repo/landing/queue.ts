/** How a landing talks to the landing queue, and the queue of a run on one machine. */
import { EventEmitter, once } from "node:events";
import {
  EMPTY_QUEUE,
  orderFor,
  type PlaceOrder,
  type PlaceUpdate,
  updateQueue,
} from "../../core/landing/queue.ts";

export interface QueueClient {
  tell(name: string, update: PlaceUpdate): Promise<void>;
  /** Resolves once the place's order is one that `isWanted` accepts. Rejects when the signal is aborted. */
  awaitOrder(
    name: string,
    isWanted: (order: PlaceOrder) => boolean,
    signal: AbortSignal,
  ): Promise<PlaceOrder>;
}

export class LocalQueue implements QueueClient {
  #queue = EMPTY_QUEUE;
  readonly #changes = new EventEmitter().setMaxListeners(0);

  async tell(name: string, update: PlaceUpdate): Promise<void> {
    this.#queue = updateQueue(this.#queue, name, update);
    this.#changes.emit("change");
  }

  async awaitOrder(
    name: string,
    isWanted: (order: PlaceOrder) => boolean,
    signal: AbortSignal,
  ): Promise<PlaceOrder> {
    for (;;) {
      signal.throwIfAborted();
      const order = orderFor(this.#queue, name);
      if (isWanted(order)) return order;
      await once(this.#changes, "change", { signal });
    }
  }
}
