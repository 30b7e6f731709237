/** The journal folded into journeys. */
import { DECISION_TYPES, type Event, type EventOf } from "./events.ts";
import { beginJourney, evolve } from "./journey/evolve.ts";
import { canFollow } from "./journey/sequence.ts";
import type { Journey } from "./journey/state.ts";
import { isWhole, type KnownJourney, summarise } from "./journey/summary.ts";
import { RECENT_JOURNEYS } from "./memory/experience.ts";
import { NO_USAGE, sumUsage, type Usage } from "./usage.ts";

/** All that a history knows, as plain data. */
export interface HistoryState {
  journeys: readonly KnownJourney[];
  /** The indexes of the journeys that their tasks' next events belong to. */
  current: readonly number[];
  usage: Usage;
}

const EMPTY: HistoryState = { journeys: [], current: [], usage: NO_USAGE };

export class History {
  readonly #journeys: KnownJourney[];
  /** Indexes into `#journeys`, by a task's id. */
  readonly #current = new Map<string, number>();
  /** The indexes of the landed journeys that are still whole. */
  readonly #landed = new Set<number>();
  readonly #keepsAll: boolean;
  readonly #total: { usage: Usage };
  readonly #meters: { usage: Usage }[];

  /** Unless it `keepsAll`, a landed journey is summarised once it is no longer among the newest. */
  constructor({ journeys, current, usage }: HistoryState = EMPTY, { keepsAll = false } = {}) {
    this.#journeys = [...journeys];
    this.#keepsAll = keepsAll;
    this.#total = { usage };
    this.#meters = [this.#total];
    for (const index of current) this.#current.set(journeys[index]?.task.id ?? "", index);
    journeys.forEach((journey, index) => this.#put(index, journey));
  }

  /** Oldest first. A task that is done again has more than one. */
  get journeys(): readonly KnownJourney[] {
    return this.#journeys;
  }

  /** The journeys that have their visits: all that are unfinished, and the newest of the others. */
  get whole(): Journey[] {
    return this.#journeys.filter(isWhole);
  }

  /** What all the journeys have spent, even those that are damaged. */
  get usage(): Usage {
    return this.#total.usage;
  }

  get state(): HistoryState {
    return { journeys: this.#journeys, current: [...this.#current.values()], usage: this.usage };
  }

  /** The journey that was last started or resumed under this id, whichever backlog its task is in. */
  journeyOf(task: string): KnownJourney | undefined {
    return this.#journeys[this.#current.get(task) ?? -1];
  }

  /** Starts a count of what is spent from now on. */
  meter(): () => Usage {
    const meter = { usage: NO_USAGE };
    this.#meters.push(meter);
    return () => meter.usage;
  }

  /** A copy that has these events too. */
  with(events: readonly Event[]): History {
    const copy = new History(this.state, { keepsAll: this.#keepsAll });
    for (const event of events) copy.apply(event);
    return copy;
  }

  /** False if the event cannot follow those before it. Only a summary of its journey is then kept. */
  apply(event: Event): boolean {
    if (event.type === "turn-ended")
      for (const meter of this.#meters) meter.usage = sumUsage([meter.usage, event.turn.usage]);
    if (event.type === "task-started") return this.#begin(event);
    const index = this.#indexOf(event);
    const journey = this.#journeys[index];
    // A person may decide on a task that this clone has never worked.
    if (!journey) return DECISION_TYPES.includes(event.type);
    if (event.type === "task-resumed") this.#current.set(event.task, index);

    const follows = !isWhole(journey) || canFollow(journey, event);
    if (isWhole(journey) && follows) {
      this.#put(index, evolve(journey, event));
      return true;
    }
    const summary = { ...(isWhole(journey) ? summarise(journey) : journey), now: event.at };
    const landing = event.type === "landing-tried" ? event.landing : undefined;
    this.#put(
      index,
      landing?.kind === "landed" ? { ...summary, phase: "landed", commit: landing.commit } : summary,
    );
    return follows;
  }

  #begin(event: EventOf<"task-started">): boolean {
    if (event.definition.id !== event.task) return false;
    this.#current.set(event.task, this.#journeys.push(beginJourney(event)) - 1);
    for (const index of this.#landed) {
      const journey = this.#journeys[index];
      if (isWhole(journey) && index < this.#journeys.length - RECENT_JOURNEYS)
        this.#put(index, summarise(journey));
    }
    return true;
  }

  /** The journey that the event names, or else its task's current one. */
  #indexOf(event: Event): number {
    const current = this.#current.get(event.task) ?? -1;
    const id = "journey" in event ? event.journey : undefined;
    if (id === undefined || this.#journeys[current]?.id === id) return current;
    const named = this.#journeys.findLastIndex((each) => each.id === id && each.task.id === event.task);
    return named < 0 ? current : named;
  }

  #put(index: number, journey: KnownJourney): void {
    this.#journeys[index] = journey;
    if (!this.#keepsAll && journey.phase === "landed" && isWhole(journey)) this.#landed.add(index);
    else this.#landed.delete(index);
  }
}
