import type { Event } from "./events.ts";
import { beginJourney, evolve } from "./journey/evolve.ts";
import type { Journey, TakenTurn } from "./journey/state.ts";
import { sumUsage, type Usage } from "./usage.ts";

/** The journal folded into journeys. */
export class History {
  /** Oldest first. A task that is done again has more than one. */
  readonly journeys: Journey[] = [];
  readonly #newest = new Map<string, number>();

  apply(event: Event): void {
    if (event.type === "task-started") {
      this.#newest.set(event.task, this.journeys.push(beginJourney(event)) - 1);
      return;
    }
    const index = this.#newest.get(event.task) ?? -1;
    const journey = this.journeys[index];
    if (journey) this.journeys[index] = evolve(journey, event);
  }

  journeyOf(task: string): Journey | undefined {
    return this.journeys[this.#newest.get(task) ?? -1];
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
