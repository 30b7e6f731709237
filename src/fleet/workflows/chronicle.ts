/** A task's journey as its workflow knows it, and the news of it that goes to the run. */
import { uuid4, workflowInfo } from "@temporalio/workflow";
import type { Event, Fact } from "../../core/events.ts";
import { advance } from "../../core/journey/advance.ts";
import type { Journey } from "../../core/journey/state.ts";
import { safeName } from "../../core/task.ts";
import { type Mark, markAfter, type News, type Terms, type Ticket } from "../core/protocol.ts";
import { send } from "./signals.ts";

export class Chronicle {
  journey: Journey;
  readonly #terms: Terms;
  readonly #ticket: Ticket;
  readonly #untold: Event[];
  #mark: Mark;
  #telling: Promise<void> = Promise.resolve();

  /** `continued` when an earlier execution of this workflow has taken the task up already. */
  constructor(terms: Terms, ticket: Ticket, continued: boolean) {
    const { task, journey, mark, heard } = ticket;
    this.#terms = terms;
    this.#ticket = ticket;
    this.#mark = mark;
    this.#untold = [...heard];
    const first: Fact = journey
      ? { type: "task-resumed", definition: task }
      : { type: "task-started", journey: `${safeName(task.id)}-${uuid4().slice(0, 8)}`, definition: task };
    this.journey = continued && journey ? journey : this.#advance(journey, first);
  }

  record(fact: Fact): void {
    this.journey = this.#advance(this.journey, fact);
  }

  /** Sends the new events to the run, in order, and does not wait. */
  tell(more?: Pick<News, "ask" | "end">): void {
    const events = this.#untold.splice(0);
    if (events.length === 0 && !more) return;
    const news = { task: this.#ticket.task.id, hand: workflowInfo().workflowId, after: this.#mark, events };
    this.#mark = markAfter(this.#mark, events);
    this.#telling = this.#telling.then(() => send(this.#terms.fleet, "news", { ...news, ...more }));
  }

  /** Waits until the run has heard everything, and returns the ticket to go on with. */
  async close(): Promise<Ticket> {
    this.tell();
    await this.#telling;
    return { ...this.#ticket, journey: this.journey, mark: this.#mark, heard: [] };
  }

  #advance(before: Journey | undefined, fact: Fact): Journey {
    const stamped = { ...fact, task: this.#ticket.task.id, at: new Date().toISOString() };
    const { journey, events } = advance(this.#terms.rules, before, stamped);
    this.#untold.push(...events);
    return journey;
  }
}
