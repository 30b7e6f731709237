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
import {
  type ActivityResult,
  type RunSettings,
  type WorkerActivities,
  workerQueue,
} from "../core/protocol.ts";

/** Temporal's retries are off: the journey and the run decide whether an action is repeated, and on which worker. */
export function activitiesOf({ fleet, patienceSeconds }: RunSettings, worker: string): WorkerActivities {
  return proxyActivities<WorkerActivities>({
    taskQueue: workerQueue(fleet, worker),
    scheduleToStartTimeout: patienceSeconds * 1000,
    heartbeatTimeout: patienceSeconds * 1000,
    // Every action has time limits of its own.
    startToCloseTimeout: "365 days",
    retry: { maximumAttempts: 1 },
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  });
}

/** Returns the activity's result or, if its worker fell silent, the facts in its last heartbeat. */
export async function awaitResult(activity: Promise<ActivityResult>): Promise<ActivityResult> {
  try {
    return await activity;
  } catch (error) {
    if (isCancellation(error)) return { facts: [], holds: true };
    if (!(error instanceof ActivityFailure && error.cause instanceof TimeoutFailure)) throw error;
    const last = error.cause.lastHeartbeatDetails as ActivityResult | undefined;
    return { facts: last?.facts ?? [], holds: false };
  }
}

/** As `awaitResult`, but cancels the activity as soon as `shouldStop` is true. */
export async function runUntilStopped(
  shouldStop: () => boolean,
  start: () => Promise<ActivityResult>,
): Promise<ActivityResult> {
  const scope = new CancellationScope();
  let over = false;
  const acting = awaitResult(scope.run(start)).finally(() => (over = true));
  await Promise.race([acting, condition(() => over || shouldStop())]);
  if (!over) scope.cancel();
  return acting;
}
