/** Advances a task's journey inside its workflow, and sends the events to the run's workflow. */
import { uuid4, workflowInfo } from "@temporalio/workflow";
import type { Event, Fact } from "../../core/events.ts";
import { advance } from "../../core/journey/advance.ts";
import type { Journey } from "../../core/journey/state.ts";
import { keepsPlace } from "../../core/landing/place.ts";
import { safeName } from "../../core/task-id.ts";
import {
  type JournalPosition,
  positionAfter,
  type QueuedTask,
  type RunSettings,
  type TaskUpdate,
} from "../core/protocol.ts";
import { send } from "./signals.ts";

export class JourneyRecorder {
  journey: Journey;
  readonly #terms: RunSettings;
  readonly #ticket: QueuedTask;
  readonly #unsent: Event[];
  #position: JournalPosition;
  #sending: Promise<void> = Promise.resolve();

  /** `continued` is true when an earlier execution of this workflow has already started or resumed the task. */
  constructor(terms: RunSettings, ticket: QueuedTask, continued: boolean) {
    const { task, journey, mark, heard: decisions } = ticket;
    this.#terms = terms;
    this.#ticket = ticket;
    this.#position = mark;
    this.#unsent = [...decisions];
    const first: Fact = journey
      ? { type: "task-resumed", definition: task }
      : { type: "task-started", journey: `${safeName(task.id)}-${uuid4().slice(0, 8)}`, definition: task };
    this.journey = continued && journey ? journey : this.#advance(journey, first);
  }

  /** A fact from the inbox keeps its time, by which its sender knows it again. */
  record(fact: Fact, at?: string): void {
    this.journey = this.#advance(this.journey, fact, at);
  }

  /** Sends the new events to the run, in order, and does not wait. */
  sendUpdate(more?: Pick<TaskUpdate, "ask" | "end">): void {
    const events = this.#unsent.splice(0);
    if (events.length === 0 && !more) return;
    const update = {
      task: this.#ticket.task.id,
      hand: workflowInfo().workflowId,
      after: this.#position,
      events,
      keepsPlace: keepsPlace(this.journey),
    };
    this.#position = positionAfter(this.#position, events);
    this.#sending = this.#sending.then(() => send(this.#terms.fleet, "news", { ...update, ...more }));
  }

  /** Waits until every event is sent. Returns the task as the next execution of this workflow needs it. */
  async close(): Promise<QueuedTask> {
    this.sendUpdate();
    await this.#sending;
    return { ...this.#ticket, journey: this.journey, mark: this.#position, heard: [] };
  }

  #advance(before: Journey | undefined, fact: Fact, at = new Date().toISOString()): Journey {
    const stamped = { ...fact, task: this.#ticket.task.id, at };
    const { journey, events } = advance(this.#terms.rules, before, stamped);
    this.#unsent.push(...events);
    return journey;
  }
}
