/** Drives one task's journey until it lands, parks or waits. */
import { type Action, actionKeyOf } from "../core/actions.ts";
import type { Event, Fact } from "../core/events.ts";
import { advance } from "../core/journey/advance.ts";
import { isOutdated, mustInterrupt } from "../core/journey/answers.ts";
import { dueActions, type Journey } from "../core/journey/state.ts";
import { strandedLocally } from "../core/journey/workers.ts";
import { keepsPlace } from "../core/landing/place.ts";
import type { TaskStatus } from "../core/status.ts";
import { readCurrentWording } from "../project/current-wording.ts";
import { perform } from "./actions/perform.ts";
import { releaseWorktrees } from "./actions/task-worktree.ts";
import { newJourneyId, type Run } from "./context.ts";

/** How often the inbox is read for what a person has said to the task. */
const POLL_MS = 200;

/** `news` is what has happened to a journey meanwhile, if that ends it. */
export async function drive(
  run: Run,
  { task, journey }: Pick<TaskStatus, "task" | "journey">,
  news?: Fact,
): Promise<Journey> {
  run.journal.lock.addTask(task.id);
  let driver: Driver | undefined;
  try {
    const first: Fact = journey
      ? { type: "task-resumed", definition: task }
      : { type: "task-started", journey: newJourneyId(task), definition: task };
    driver = new Driver(run, task.id, journey, news ?? first);
    return await driver.finish();
  } finally {
    await run.destination.queue.tell(task.id, { type: "left" });
    if (driver) await releaseWorktrees(run, driver.journey);
    run.journal.lock.removeTask(task.id);
  }
}

class Driver {
  journey: Journey;
  readonly #run: Run;
  readonly #task: string;
  readonly #underWay = new Map<string, { action: Action; stop: AbortController }>();
  readonly #pending: Promise<void>[] = [];
  readonly #bugs: unknown[] = [];

  constructor(run: Run, task: string, begun: Journey | undefined, first: Fact) {
    this.#run = run;
    this.#task = task;
    this.journey = this.#advance(begun, first);
  }

  async finish(): Promise<Journey> {
    const polling = setInterval(() => this.#takeInbox(), POLL_MS);
    this.#takeInbox();
    this.#updateActions();
    // The list grows as each answer makes more actions due.
    for (const performing of this.#pending) await performing;
    clearInterval(polling);
    if (this.#bugs.length > 0) throw this.#bugs[0];
    return this.journey;
  }

  #advance(before: Journey | undefined, fact: Fact): Journey {
    const run = this.#run;
    const stamped = { ...fact, task: this.#task, at: new Date().toISOString() };
    const { journey, events } = advance(run.rules, before, stamped);
    run.journal.append(events);
    for (const event of events) run.onProgress({ type: "event", event, journey });
    if (!keepsPlace(journey)) void run.destination.queue.tell(this.#task, { type: "left" });
    return journey;
  }

  #record(fact: Fact): void {
    this.journey = this.#advance(this.journey, fact);
    this.#updateActions();
  }

  /** Stops the actions that must give way to a person, and starts those that are due. */
  #updateActions(): void {
    for (const { action, stop } of this.#underWay.values())
      if (mustInterrupt(this.journey, action)) stop.abort();
    for (const action of dueActions(this.journey)) {
      if (this.#underWay.has(actionKeyOf(action)) || this.#run.signal.aborted || this.#bugs.length > 0)
        continue;
      this.#pending.push(this.#perform(action).catch((error: unknown) => void this.#bugs.push(error)));
    }
  }

  async #perform(action: Action): Promise<void> {
    const run = this.#run;
    const stop = new AbortController();
    const passOn = (): void => stop.abort(run.signal.reason);
    run.signal.addEventListener("abort", passOn);
    this.#underWay.set(actionKeyOf(action), { action, stop });
    const own = { ...run, signal: stop.signal, isOutdated: () => this.#isOutdated() };
    const stranded = strandedLocally(run.rules.line, this.journey, action);
    const answer = await Promise.resolve(
      stranded ?? perform(own, this.journey, action, (fact) => this.#record(fact)),
    ).finally(() => run.signal.removeEventListener("abort", passOn));
    // No review is paid for work on a text that has since changed.
    if (answer?.type === "gated") await this.#takeRewording();
    this.#underWay.delete(actionKeyOf(action));
    if (answer) this.#record(answer);
    else this.#updateActions();
  }

  async #isOutdated(): Promise<boolean> {
    await this.#takeRewording();
    this.#takeInbox();
    return isOutdated(this.journey);
  }

  async #takeRewording(): Promise<void> {
    const run = this.#run;
    const definition =
      !run.scratch && (await readCurrentWording(run, run.journal.history, this.journey.task));
    if (definition) this.#record({ type: "reworded", definition });
  }

  /** Any other decision is for a task that stands still, and stays in the inbox until this one does. */
  #takeInbox(): void {
    const isForNow = (event: Event): boolean =>
      (event.type === "answered" || event.type === "taken") && event.journey === this.journey.id;
    try {
      this.#run.journal.takeFromInbox(isForNow, (event) => this.#record(event as Fact));
    } catch (error) {
      this.#bugs.push(error);
    }
  }
}
