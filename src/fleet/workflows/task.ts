/** Drives one task's journey, as `runner/drive.ts` does, with each action performed by a worker. */
import {
  ActivityCancellationType,
  ActivityFailure,
  CancellationScope,
  condition,
  continueAsNew,
  isCancellation,
  proxyActivities,
  rootCause,
  TimeoutFailure,
  uuid4,
  workflowInfo,
} from "@temporalio/workflow";
import type { Action } from "../../core/actions.ts";
import type { Event, Fact } from "../../core/events.ts";
import {
  type Activities,
  type Ask,
  type Brake,
  type Grant,
  type Mark,
  markAfter,
  type News,
  type Outcome,
  type Terms,
  type Ticket,
  workerQueue,
} from "../../core/fleet/protocol.ts";
import { advance } from "../../core/journey/advance.ts";
import { homeOf } from "../../core/journey/machines.ts";
import { dueActions, type Journey, visitNumbered } from "../../core/journey/state.ts";
import { safeName } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";
import { bareTurn } from "../../core/turn.ts";
import { on, send } from "./signals.ts";

/** Where a task stands with the fleet. It is handed on when the workflow continues as new. */
interface Footing {
  holder: string | null;
  silent: string | null;
  epoch: number;
  errands: number;
  brake?: Brake;
}

interface Charge {
  terms: Terms;
  ticket: Ticket;
  footing?: Footing;
}

export async function taskWorkflow(charge: Charge): Promise<void> {
  const onward = await new Drive(charge).run();
  if (onward) await continueAsNew<typeof taskWorkflow>(onward);
}

function stops({ level }: Brake, { kind }: Action): boolean {
  return level === "now" || kind === "sleep" || (level === "spent" && kind === "turn");
}

class Drive {
  readonly #terms: Terms;
  readonly #ticket: Ticket;
  readonly #footing: Footing;
  #journey: Journey;
  #mark: Mark;
  #untold: Event[];
  #telling: Promise<void> = Promise.resolve();
  #granted: Grant | null = null;
  /** The agent that the holder was last chosen for. */
  #agent: string | null = null;
  /** The errand whose agent has yet to be seen to start. */
  #unbegun: number | null = null;

  constructor({ terms, ticket, footing }: Charge) {
    const { task, journey, mark, heard } = ticket;
    this.#terms = terms;
    this.#ticket = ticket;
    this.#footing = footing ?? { holder: null, silent: null, epoch: 0, errands: 0 };
    this.#mark = mark;
    this.#untold = [...heard];
    const first: Fact = journey
      ? { type: "task-resumed", definition: task }
      : { type: "task-started", journey: `${safeName(task.id)}-${uuid4().slice(0, 8)}`, definition: task };
    this.#journey = footing && journey ? journey : this.#advance(journey, first);

    on("granted", (grant) => (this.#granted = grant));
    on("braked", (brake) => (this.#footing.brake = brake));
    on("begun", ({ errand, fact }) => {
      if (errand !== this.#unbegun) return;
      this.#record(fact);
      this.#tell();
    });
  }

  /** Returns what to go on with, when the history has grown long. */
  async run(): Promise<Charge | undefined> {
    const footing = this.#footing;
    try {
      for (let action = this.#due(); action && footing.brake?.level !== "now"; action = this.#due()) {
        await this.#step(action);
        if (!workflowInfo().continueAsNewSuggested) continue;
        this.#tell();
        await this.#telling;
        const ticket = { ...this.#ticket, journey: this.#journey, mark: this.#mark, heard: [] };
        return { terms: this.#terms, ticket, footing };
      }
    } catch (error) {
      // A bug. The run must still learn that the task is out of hand, and the next run tries it again.
      const reason = `Lineage failed on ${footing.holder ?? "a worker"}: ${oneLine(rootCause(error) ?? "", 400)}`;
      this.#record({ type: "held", reason, pausesRun: false });
    }
    this.#tell();
    const { epoch, holder } = footing;
    if (holder)
      await this.#on(holder)
        .release({ epoch, journey: this.#journey })
        .catch(() => {});
    const { phase, parking, held, task } = this.#journey;
    this.#tell({ end: { phase, parking, held, task: { id: task.id, title: task.title } } });
    await this.#telling;
    return undefined;
  }

  /** A fleet refuses a race, so no two actions are ever due at once. */
  #due(): Action | undefined {
    return dueActions(this.#journey)[0];
  }

  #isBraked(action: Action): boolean {
    return this.#footing.brake !== undefined && stops(this.#footing.brake, action);
  }

  async #step(action: Action): Promise<void> {
    const { brake } = this.#footing;
    if (brake && this.#isBraked(action))
      return this.#record({ type: "held", reason: brake.reason, pausesRun: true });
    if (action.kind === "sleep") {
      this.#tell();
      const left = Math.max(1, Date.parse(action.until) - Date.now());
      if (!(await condition(() => this.#isBraked(action), left)))
        this.#record({ type: "slept", visit: action.visit });
      return;
    }
    const home = homeOf(this.#terms.rules.line, this.#journey, action);
    const worker = await this.#workerFor(action, home);
    if (worker === null || !(await this.#claim(worker)) || this.#isBraked(action)) return;
    if (home !== null && home !== worker) return this.#record({ type: "stranded", machine: home });
    await this.#act(worker, action);
  }

  /** Null when a brake came first. */
  async #workerFor(action: Action, home: string | null): Promise<string | null> {
    const { holder, silent } = this.#footing;
    const visit = action.kind === "survey" || action.kind === "turn" ? action.visit : null;
    const ask: Ask = {
      agent: visit === null ? null : (visitNumbered(this.#journey, visit).assignee?.agent ?? null),
      home,
      lands: action.kind === "land" || action.kind === "park",
      paid: action.kind === "turn",
      silent,
    };
    // Asking takes two signals, so it is left out where the answer is known.
    const suits = [null, this.#agent].includes(ask.agent) && [null, holder].includes(home);
    if (holder !== null && suits && !ask.lands && !(ask.paid && this.#terms.budget !== null)) {
      this.#tell();
      return holder;
    }
    this.#granted = null as Grant | null;
    this.#agent = ask.agent;
    this.#footing.silent = null;
    this.#tell({ ask });
    await condition(() => this.#granted !== null || this.#isBraked(action));
    return this.#granted?.worker ?? null;
  }

  /** A worker that fell silent is asked once more: it may be the server that was away. */
  async #claim(worker: string): Promise<boolean> {
    const footing = this.#footing;
    if (footing.holder === worker) return true;
    // The server's clock, so that a claim also outranks those of earlier runs.
    footing.epoch = Math.max(footing.epoch + 1, Date.now());
    footing.holder = null;
    const claim = { epoch: footing.epoch, journey: this.#journey };
    const { facts, holds } = await heardOf(this.#on(worker).claim(claim));
    for (const fact of facts) this.#record(fact);
    if (holds) footing.holder = worker;
    else if (facts.length === 0) footing.silent = worker;
    return holds;
  }

  async #act(worker: string, action: Action): Promise<void> {
    const footing = this.#footing;
    const number = ++footing.errands;
    this.#unbegun = number;
    const errand = {
      number,
      action,
      epoch: footing.epoch,
      journey: this.#journey,
      allowance: this.#granted?.allowance ?? null,
    };
    const scope = new CancellationScope();
    let over = false;
    const acting = heardOf(scope.run(() => this.#on(worker).act(errand))).finally(() => (over = true));
    await Promise.race([acting, condition(() => over || this.#isBraked(action))]);
    if (!over) scope.cancel();
    const { facts, holds } = await acting;

    for (const fact of facts) if (fact.type !== "turn-started" || this.#unbegun !== null) this.#record(fact);
    // Its worker died before a heartbeat could tell of the turn.
    if (action.kind === "turn" && this.#unbegun === null && !facts.some(({ type }) => type === "turn-ended"))
      this.#record({ type: "turn-ended", visit: action.visit, turn: bareTurn({ kind: "interrupted" }) });
    this.#unbegun = null;
    if (!holds) footing.holder = null;
  }

  /** Temporal repeats nothing by itself: where an action is repeated is for the journey and the run to say. */
  #on(worker: string): Activities {
    const patience = this.#terms.patienceSeconds * 1000;
    return proxyActivities<Activities>({
      taskQueue: workerQueue(this.#terms.fleet, worker),
      scheduleToStartTimeout: patience,
      heartbeatTimeout: patience,
      // Every action has time limits of its own.
      startToCloseTimeout: "365 days",
      retry: { maximumAttempts: 1 },
      cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
    });
  }

  #record(fact: Fact): void {
    if (fact.type === "turn-started") this.#unbegun = null;
    this.#journey = this.#advance(this.#journey, fact);
  }

  #advance(before: Journey | undefined, fact: Fact): Journey {
    const stamped = { ...fact, task: this.#ticket.task.id, at: new Date().toISOString() };
    const { journey, events } = advance(this.#terms.rules, before, stamped);
    this.#untold.push(...events);
    return journey;
  }

  /** Sends the new events to the run, in order, and does not wait. */
  #tell(more?: Pick<News, "ask" | "end">): void {
    const events = this.#untold.splice(0);
    if (events.length === 0 && !more) return;
    const news = { task: this.#ticket.task.id, hand: workflowInfo().workflowId, after: this.#mark, events };
    this.#mark = markAfter(this.#mark, events);
    this.#telling = this.#telling.then(() => send(this.#terms.fleet, "news", { ...news, ...more }));
  }
}

/** An activity's outcome or, from a worker that fell silent, what its last heartbeat said. */
async function heardOf(activity: Promise<Outcome>): Promise<Outcome> {
  try {
    return await activity;
  } catch (error) {
    if (isCancellation(error)) return { facts: [], holds: true };
    if (!(error instanceof ActivityFailure && error.cause instanceof TimeoutFailure)) throw error;
    const last = error.cause.lastHeartbeatDetails as Outcome | undefined;
    return { facts: last?.facts ?? [], holds: false };
  }
}
