/** Drives one task's journey, as `runner/drive.ts` does, with each action performed by a worker. */
import {
  condition,
  continueAsNew,
  defineQuery,
  rootCause,
  setHandler,
  workflowInfo,
} from "@temporalio/workflow";
import type { Action } from "../../core/actions.ts";
import type { Event, Fact } from "../../core/events.ts";
import { isOutdated, mustInterrupt } from "../../core/journey/answers.ts";
import { oneLine } from "../../core/text.ts";
import { bareTurn } from "../../core/turn.ts";
import { totalTokens } from "../../core/usage.ts";
import {
  OUTDATED_QUERY,
  type QueuedTask,
  type RunSettings,
  type WorkerGrant,
  type WorkerRequest,
} from "../core/protocol.ts";
import {
  INITIAL_TASK_STATE,
  isStopped,
  type NextMove,
  nextMove,
  type TaskWorkflowState,
} from "../core/task-state.ts";
import { activitiesOf, awaitResult, runUntilStopped } from "./activities.ts";
import { JourneyRecorder } from "./recorder.ts";
import { on } from "./signals.ts";

interface TaskWorkflowInput {
  terms: RunSettings;
  ticket: QueuedTask;
  /** Set when the workflow has continued as new. Temporal stores the name. */
  footing?: TaskWorkflowState;
}

export async function taskWorkflow(input: TaskWorkflowInput): Promise<void> {
  const onward = await new TaskDriver(input).run();
  if (onward) await continueAsNew<typeof taskWorkflow>(onward);
}

class TaskDriver {
  readonly #terms: RunSettings;
  readonly #taskState: TaskWorkflowState;
  readonly #recorder: JourneyRecorder;
  readonly #underWay = new Set<Action>();
  /** By the number of an ActionRequest. Each receives the facts that come while its action is still running. */
  readonly #listeners = new Map<number, (fact: Fact) => void>();
  #granted: WorkerGrant | null = null;
  #changed = false;
  /** Set once this execution will perform nothing more. */
  #closing = false;
  #bug: string | undefined;

  constructor({ terms, ticket, footing: taskState }: TaskWorkflowInput) {
    this.#terms = terms;
    this.#taskState = taskState ?? { ...INITIAL_TASK_STATE };
    this.#recorder = new JourneyRecorder(terms, ticket, taskState !== undefined);
    on("granted", (grant) => (this.#granted = grant));
    on("braked", (stopOrder) => {
      this.#taskState.brake = stopOrder;
      this.#changed = true;
    });
    on("begun", ({ errand: number, fact }) => this.#listeners.get(number)?.(fact));
    this.#taskState.told ??= ticket.heard.map(({ at }) => at);
    on("told", (events) => this.#hear(events));
    setHandler(defineQuery<boolean>(OUTDATED_QUERY), () => isOutdated(this.#recorder.journey));
  }

  /** What comes too late stays in its sender's inbox, and is sent again when the task has stopped. */
  #hear(events: readonly Event[]): void {
    const told = (this.#taskState.told ??= []);
    for (const event of events) {
      const isNews = (event.type === "answered" || event.type === "reworded") && !told.includes(event.at);
      if (!isNews || this.#closing || event.journey !== this.#recorder.journey.id) continue;
      told.push(event.at);
      this.#recorder.record(event, event.at);
      this.#changed = true;
    }
  }

  /** Returns the input for the next execution if the history has grown long, and undefined once the task stops. */
  async run(): Promise<TaskWorkflowInput | undefined> {
    const [terms, taskState, recorder] = [this.#terms, this.#taskState, this.#recorder];
    for (let next = this.#next(); next || this.#underWay.size > 0; next = this.#next()) {
      this.#closing = this.#underWay.size === 0 && this.#changed && workflowInfo().continueAsNewSuggested;
      if (this.#closing) return { terms, ticket: await recorder.close(), footing: taskState };
      await (next ? this.#begin(next).catch((error: unknown) => this.#noteBug(error)) : this.#wait());
    }
    this.#closing = true;
    // After a bug, the run must still learn that the task has stopped. The next run tries it again.
    if (this.#bug) recorder.record({ type: "held", reason: this.#bug, pausesRun: false });
    recorder.sendUpdate();
    const { journey } = recorder;
    if (taskState.holder)
      await activitiesOf(terms, taskState.holder.worker)
        .release({ epoch: taskState.epoch, journey })
        .catch(() => {});
    const { phase, parking, held, task } = journey;
    recorder.sendUpdate({ end: { phase, parking, held, task: { id: task.id, title: task.title } } });
    await recorder.close();
    return undefined;
  }

  #next(): NextMove | undefined {
    if (this.#bug) return undefined;
    return nextMove(this.#terms, this.#taskState, this.#recorder.journey, [...this.#underWay]);
  }

  #wait(): Promise<void> {
    this.#recorder.sendUpdate();
    this.#changed = false;
    return condition(() => this.#changed);
  }

  async #begin(next: NextMove): Promise<void> {
    if (next.kind === "hold")
      return this.#recorder.record({ type: "held", reason: next.reason, pausesRun: true });
    if (next.kind === "sleep") return this.#track(next.action, this.#sleep(next.action));
    const holder = next.kind === "act" ? next.holder : await this.#acquireWorker(next.action, next.ask);
    if (holder) this.#track(next.action, this.#act(holder, next.action));
  }

  #track(action: Action, doing: Promise<void>): void {
    this.#underWay.add(action);
    void doing
      .catch((error: unknown) => this.#noteBug(error))
      .finally(() => {
        this.#underWay.delete(action);
        this.#changed = true;
      });
  }

  #noteBug(error: unknown): void {
    const worker = this.#taskState.holder?.worker ?? "a worker";
    this.#bug ??= `Lineage failed on ${worker}: ${oneLine(rootCause(error) ?? "", 400)}`;
  }

  async #sleep(action: Action & { kind: "sleep" }): Promise<void> {
    const left = Math.max(1, Date.parse(action.until) - Date.now());
    if (!(await condition(() => isStopped(this.#taskState, action), left)))
      this.#recorder.record({ type: "slept", visit: action.visit });
  }

  /** Asks the run for a worker, and has it claim the task. Null if the action must not begin after all. */
  async #acquireWorker(action: Action, ask: WorkerRequest): Promise<WorkerGrant | null> {
    const taskState = this.#taskState;
    this.#granted = null as WorkerGrant | null;
    taskState.silent = null;
    this.#recorder.sendUpdate({ ask });
    await condition(() => this.#granted !== null || isStopped(taskState, action));
    const grant = this.#granted;
    if (!grant || !(await this.#claim(grant)) || isStopped(taskState, action)) return null;
    if (ask.home === null || ask.home === grant.worker) return grant;
    this.#recorder.record({ type: "stranded", machine: ask.home });
    return null;
  }

  /** A worker that fell silent may be sent one more claim, since it may be the server that was down. */
  async #claim(grant: WorkerGrant): Promise<boolean> {
    const taskState = this.#taskState;
    if (taskState.holder?.worker !== grant.worker) {
      // The epoch follows the server's clock, so that a claim also outranks those of earlier runs.
      taskState.epoch = Math.max(taskState.epoch + 1, Date.now());
      taskState.holder = null;
      const claim = { epoch: taskState.epoch, journey: this.#recorder.journey };
      const { facts, holds } = await awaitResult(activitiesOf(this.#terms, grant.worker).claim(claim));
      for (const fact of facts) this.#recorder.record(fact);
      if (!holds && facts.length === 0) taskState.silent = grant.worker;
      if (!holds) return false;
    }
    taskState.holder = grant;
    return true;
  }

  async #act(holder: WorkerGrant, action: Action): Promise<void> {
    const taskState = this.#taskState;
    const number = ++taskState.errands;
    // One fact may arrive by a signal, in a heartbeat and in the result. It is recorded once.
    const recorded = new Set<Fact["type"]>();
    const recordOnce = (fact: Fact): void => {
      if (!recorded.has(fact.type)) this.#recorder.record(fact);
      recorded.add(fact.type);
      this.#changed = true;
    };
    this.#listeners.set(number, recordOnce);
    const { journey } = this.#recorder;
    const { allowance, tokenAllowance } = holder;
    const actionRequest = { number, action, epoch: taskState.epoch, journey, allowance, tokenAllowance };
    const { facts, holds } = await runUntilStopped(
      () => isStopped(taskState, action) || mustInterrupt(this.#recorder.journey, action),
      () => activitiesOf(this.#terms, holder.worker).act(actionRequest),
    ).finally(() => this.#listeners.delete(number));

    for (const fact of facts) {
      recordOnce(fact);
      if (fact.type !== "turn-ended") continue;
      if (holder.allowance !== null) holder.allowance -= fact.turn.usage.usd ?? 0;
      if (holder.tokenAllowance !== undefined) holder.tokenAllowance -= totalTokens(fact.turn.usage);
    }
    // Close a turn that began but has no end: the worker may have died before a heartbeat could report it.
    if (action.kind === "turn" && recorded.has("turn-started"))
      recordOnce({ type: "turn-ended", visit: action.visit, turn: bareTurn({ kind: "interrupted" }) });
    if (!holds) taskState.holder = null;
  }
}
