/** How long the tests take, as a session is told it. */
import { type Check, isGreen } from "../check.ts";
import type { Journey } from "../journey/state.ts";
import { count } from "../text.ts";

/** The figure is coarse, so that two timings of one suite give the same prompt, and can share a cache. */
const SECONDS = [10, 30];
const MINUTES = [1, 2, 5, 10, 15, 20, 30, 45, 60];
/** A suite that is over at once is not worth a word. */
const INSTANT_SECONDS = 2;

interface Timings {
  journey: Journey;
  baseCheck: Check | undefined;
  /** Oldest first. */
  journeys: readonly Journey[];
}

/** From the task's own newest gate, or else this run's check of the base, or else any task's gate. */
export function testTime(test: string | null, { journey, baseCheck, journeys }: Timings): string | null {
  // A red run may have stopped early.
  const passed = ({ visits }: Journey): Check | undefined =>
    visits
      .flatMap(({ gates }) => gates.flatMap(({ checks }) => checks))
      .findLast((check) => check.command === test && isGreen(check));
  if (test === null) return null;
  const check = passed(journey) ?? baseCheck ?? passed(journeys.findLast(passed) ?? journey);
  if (!check || check.seconds < INSTANT_SECONDS) return null;
  const seconds = SECONDS.find((each) => check.seconds <= each);
  if (seconds) return `up to ${seconds} seconds`;
  const minutes = check.seconds / 60;
  const limit = MINUTES.find((each) => minutes <= each) ?? Math.ceil(minutes / 30) * 30;
  return `up to ${count(limit, "minute")}`;
}
