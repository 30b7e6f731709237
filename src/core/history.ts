import type { Event } from "./events.ts";
import { beginJourney, evolve } from "./journey/evolve.ts";
import type { Journey, TakenTurn } from "./journey/state.ts";
import { sumUsage, type Usage } from "./usage.ts";

/** The journal folded into journeys. */
export class History {
  /** Oldest first. A task that is done again has more than one. */
  readonly journeys: Journey[] = [];
  /** Indexes into `journeys`: by a journey's id, and by a task's id of the journey that its events belong to. */
  readonly #byId = new Map<string, number>();
  readonly #current = new Map<string, number>();

  apply(event: Event): void {
    if (event.type === "task-started") {
      const index = this.journeys.push(beginJourney(event)) - 1;
      this.#byId.set(event.journey, index);
      this.#current.set(event.task, index);
      return;
    }
    const named = "journey" in event ? this.#byId.get(event.journey ?? "") : undefined;
    const index = named ?? this.#current.get(event.task) ?? -1;
    const journey = this.journeys[index];
    if (!journey) return;
    if (event.type === "task-resumed") this.#current.set(event.task, index);
    this.journeys[index] = evolve(journey, event);
  }

  /** The journey that was last started or resumed under this id, whichever backlog its task is in. */
  journeyOf(task: string): Journey | undefined {
    return this.journeys[this.#current.get(task) ?? -1];
  }

  /** What all the journeys have spent. */
  get usage(): Usage {
    return sumUsage(this.#turns().map(({ usage }) => usage));
  }

  /** Starts a count of what is spent from now on. */
  meter(): () => Usage {
    const before = new Set(this.#turns());
    return () => sumUsage(this.#turns().flatMap((turn) => (before.has(turn) ? [] : [turn.usage])));
  }

  #turns(): TakenTurn[] {
    return this.journeys.flatMap(({ visits }) => visits.flatMap(({ turns }) => turns));
  }
}
