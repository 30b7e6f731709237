/** One worker's activities, as a workflow calls them. */
import {
  ActivityCancellationType,
  ActivityFailure,
  CancellationScope,
  condition,
  isCancellation,
  proxyActivities,
  TimeoutFailure,
} from "@temporalio/workflow";
import { type Activities, type Outcome, type Terms, workerQueue } from "../core/protocol.ts";

/** Temporal repeats nothing by itself: where an action is repeated is for the journey and the run to say. */
export function activitiesOf({ fleet, patienceSeconds }: Terms, worker: string): Activities {
  return proxyActivities<Activities>({
    taskQueue: workerQueue(fleet, worker),
    scheduleToStartTimeout: patienceSeconds * 1000,
    heartbeatTimeout: patienceSeconds * 1000,
    // Every action has time limits of its own.
    startToCloseTimeout: "365 days",
    retry: { maximumAttempts: 1 },
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  });
}

/** An activity's outcome or, from a worker that fell silent, what its last heartbeat said. */
export async function heardOf(activity: Promise<Outcome>): Promise<Outcome> {
  try {
    return await activity;
  } catch (error) {
    if (isCancellation(error)) return { facts: [], holds: true };
    if (!(error instanceof ActivityFailure && error.cause instanceof TimeoutFailure)) throw error;
    const last = error.cause.lastHeartbeatDetails as Outcome | undefined;
    return { facts: last?.facts ?? [], holds: false };
  }
}

/** As `heardOf`, and cancels the activity as soon as `isBraked`. */
export async function heardUntil(isBraked: () => boolean, start: () => Promise<Outcome>): Promise<Outcome> {
  const scope = new CancellationScope();
  let over = false;
  const acting = heardOf(scope.run(start)).finally(() => (over = true));
  await Promise.race([acting, condition(() => over || isBraked())]);
  if (!over) scope.cancel();
  return acting;
}
