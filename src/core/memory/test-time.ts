/** How long the tests take, as a session is told it, and how long its commands may therefore run. */
import type { Start } from "../actions.ts";
import { type Check, isGreen } from "../check.ts";
import type { Journey } from "../journey/state.ts";
import { count } from "../text.ts";

/** The figure is coarse, so that two timings of one suite give the same prompt, and can share a cache. */
const SECONDS = [10, 30];
const MINUTES = [1, 2, 5, 10, 15, 20, 30, 45, 60];
/** A prompt does not mention a suite that is quicker than this. */
const INSTANT_SECONDS = 2;
const SHORTEST_COMMAND_SECONDS = 120;
/** A suite that only just meets `timeout` at the gate must still finish for the agent. */
const MARGIN_SECONDS = 300;

/** How long one shell command may run: when the model names no limit, and at most. */
export interface CommandSeconds {
  usual: number;
  most: number;
}

interface Timings {
  journey: Journey;
  baseTestSeconds: number | undefined;
  /** Oldest first. */
  journeys: readonly Journey[];
}

export function testTime(test: string | null, timings: Timings): string | null {
  const taken = secondsOf(test, timings);
  if (taken === undefined || taken < INSTANT_SECONDS) return null;
  const seconds = SECONDS.find((each) => taken <= each);
  return `up to ${seconds ? `${seconds} seconds` : count(coarseMinutes(taken), "minute")}`;
}

/** Long enough for the suite, and no longer, since a command such as a server never ends. */
export function commandSeconds(
  { test, timeoutSeconds }: { test: string | null; timeoutSeconds: number },
  start: Start,
  timings: Timings,
): CommandSeconds {
  const most = timeoutSeconds + MARGIN_SECONDS;
  // Agents put the figure in a tool's description, so another would cost a resume or a fork its whole cache.
  const kept = timings.journey.visits
    .filter(({ session }) => start.how !== "new" && session === start.session)
    .flatMap(({ turns }) => turns.flatMap((turn) => turn.commandSeconds ?? []))
    .at(-1);
  const taken = secondsOf(test, timings);
  const wanted = kept ?? (taken === undefined ? timeoutSeconds : 2 * 60 * coarseMinutes(taken));
  return { usual: Math.min(Math.max(wanted, SHORTEST_COMMAND_SECONDS), most), most };
}

function coarseMinutes(seconds: number): number {
  const minutes = seconds / 60;
  return MINUTES.find((each) => minutes <= each) ?? Math.ceil(minutes / 30) * 30;
}

/** From the task's own newest gate, or else this run's check of the base, or else any task's gate. */
function secondsOf(test: string | null, { journey, baseTestSeconds, journeys }: Timings): number | undefined {
  // A red run may have stopped early.
  const passed = ({ visits }: Journey): Check | undefined =>
    visits
      .flatMap(({ gates }) => gates.flatMap(({ checks }) => checks))
      .findLast((check) => check.command === test && isGreen(check));
  if (test === null) return undefined;
  return passed(journey)?.seconds ?? baseTestSeconds ?? passed(journeys.findLast(passed) ?? journey)?.seconds;
}
