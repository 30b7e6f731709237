/** Sends one activity's heartbeats, and learns from them whether the server still wants the activity. */
import { setTimeout as sleep } from "node:timers/promises";
import { Context } from "@temporalio/activity";
import { ActivityCancelledError, ActivityNotFoundError } from "@temporalio/client";
import type { Fact } from "../../core/events.ts";
import type { ActivityResult } from "../core/protocol.ts";
import type { Server } from "../temporal/server.ts";
import { LeaseLost } from "./lease.ts";

export const HEARTBEAT_MS = 1000;

export class Heartbeat {
  /** The facts that the workflow records if this worker dies. */
  fallbackFacts: Fact[] = [];
  readonly #server: Server;
  readonly #leaving: AbortSignal;
  readonly #context = Context.current();
  readonly #timer = setInterval(() => this.#context.heartbeat(this.#details), HEARTBEAT_MS);

  /** Call it inside the activity, whose context it reads. */
  constructor(server: Server, leaving: AbortSignal) {
    this.#leaving = leaving;
    this.#server = server;
  }

  /** Aborted when the workflow cancels the activity, or has given up on it. */
  get cancelled(): AbortSignal {
    return this.#context.cancellationSignal;
  }

  get workflow(): string {
    return this.#context.info.workflowExecution?.workflowId ?? "";
  }

  get #details(): ActivityResult {
    return { facts: this.fallbackFacts, holds: false };
  }

  /**
   * Throws LeaseLost if the server has given up on this activity. So a worker that was taken for dead pushes
   * nothing, even before another has taken its lease. If the server is down, this waits for it.
   */
  async confirm(): Promise<void> {
    for (;;) {
      try {
        return await this.#server.client.activity.heartbeat(this.#context.info.taskToken, this.#details);
      } catch (error) {
        if (error instanceof ActivityCancelledError) return;
        if (error instanceof ActivityNotFoundError || this.#leaving.aborted)
          throw new LeaseLost("The run has given up on this worker");
        await sleep(HEARTBEAT_MS);
      }
    }
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}
