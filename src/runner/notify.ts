/** Runs the user's `notify` command when a person is needed and when the run ends. Its failure stops nothing. */

import { FORMATS } from "../core/formats.ts";
import { approvalWaitText } from "../core/journey/changes.ts";
import { visitNumbered } from "../core/journey/state.ts";
import type { Need } from "../core/needs-you.ts";
import { tallyOfNeeds } from "../core/needs-you-text.ts";
import { waitsForPerson } from "../core/steps/kinds.ts";
import { count, oneLine } from "../core/text.ts";
import { messageOf } from "../system/input-error.ts";
import { describeExit, succeeded, supervise } from "../system/process/supervise.ts";
import { mask } from "../system/secrets/mask.ts";
import type { Progress, Run } from "./context.ts";
import type { RunnerResult } from "./run.ts";

interface Notification {
  event: "parked" | "approval" | "waiting" | "ended";
  /** One line, for a person. */
  message: string;
  task?: { id: string; title: string };
  /** How the run ended. */
  end?: RunnerResult["end"] | "error";
  needs_you?: Need[];
  tasks?: Record<string, number>;
  spent?: RunnerResult["spent"];
}

const MAX_SECONDS = 30;

export async function withNotify(run: Run, work: (run: Run) => Promise<RunnerResult>): Promise<RunnerResult> {
  const command = run.config.notify;
  if (command === null) return work(run);
  const sent = new Set<Promise<void>>();
  /** A watch tries a waiting task again and again, and may find it waiting for the same reason. */
  const lastWaits = new Map<string, string>();
  const onProgress = (progress: Progress): void => {
    run.onProgress(progress);
    if (progress.type === "event" && ["offered", "visit-started"].includes(progress.event.type))
      lastWaits.delete(progress.event.task);
    const notification = notificationFor(progress);
    if (!notification) return;
    const { event, task, message } = notification;
    if (task && lastWaits.get(task.id) === message) return;
    if (task && event === "waiting") lastWaits.set(task.id, message);
    const sending: Promise<void> = send(run, command, notification).then(() => void sent.delete(sending));
    sent.add(sending);
  };
  const sendLast = async (notification: Notification): Promise<void> => {
    await Promise.all(sent);
    await send(run, command, notification);
  };

  const result = await work({ ...run, onProgress }).catch(async (error: unknown) => {
    await sendLast({ event: "ended", end: "error", message: `The run failed: ${messageOf(error)}` });
    throw error;
  });
  await sendLast(endNotification(result));
  return result;
}

function notificationFor(progress: Progress): Notification | undefined {
  if (progress.type === "notice" && progress.needsPerson) return { event: "waiting", message: progress.text };
  if (progress.type !== "event") return undefined;
  const { event, journey } = progress;
  const { id, title } = journey.task;
  const about = (kind: Notification["event"], text: string): Notification => ({
    event: kind,
    message: `"${title}" ${text}`,
    task: { id, title },
  });
  // An answer that came while it parked has opened it again.
  if (event.type === "parked" && journey.phase === "parked")
    return about("parked", `is parked: ${journey.parking?.reason}`);
  if (event.type === "held" || event.type === "paused") return about("waiting", `waits: ${event.reason}`);
  if (event.type === "visit-started" && waitsForPerson(event.kind))
    return about("approval", approvalWaitText(journey, visitNumbered(journey, event.visit)));
  return undefined;
}

function endNotification({ end, statuses, needs, spent, halt, redBase }: RunnerResult): Notification {
  const tasks: Record<string, number> = { done: 0, parked: 0, waiting: 0, open: 0 };
  for (const { state } of statuses) tasks[state] = (tasks[state] ?? 0) + 1;
  const tally = `${tasks.done} of ${count(statuses.length, "task")} done, ${tasks.parked} parked, ${tasks.waiting} waiting`;
  const wanted = tallyOfNeeds(needs.filter(({ kind }) => kind !== "run"));
  const message = `${wanted && `Needs you: ${wanted}. `}The run ended (${end}): ${tally}. ${halt ?? redBase?.cause ?? ""}`;
  return { event: "ended", end, message, needs_you: needs, tasks, spent };
}

/**
 * The notification is passed in variables and on stdin. It is never part of the shell line, so it cannot inject a
 * command.
 */
async function send(run: Run, command: string, notification: Notification): Promise<void> {
  try {
    const masked = mask(notification);
    const facts = { version: FORMATS.output, ...masked, message: oneLine(masked.message, 1000) };
    const exit = await supervise({
      command,
      directory: run.repository.root,
      env: {
        LINEAGE_EVENT: facts.event,
        LINEAGE_MESSAGE: facts.message,
        LINEAGE_TASK: facts.task?.id ?? "",
        LINEAGE_TITLE: oneLine(facts.task?.title ?? "", 1000),
        LINEAGE_END: facts.end ?? "",
      },
      stdin: `${JSON.stringify(facts)}\n`,
      seconds: Math.min(MAX_SECONDS, run.config.timeoutSeconds),
      processes: run.processes,
    });
    const output = oneLine(exit.output, 200);
    if (!succeeded(exit)) run.notice(`\`notify\` ${describeExit(exit)}${output && `: ${output}`}`);
  } catch (error) {
    run.notice(`\`notify\` could not be run: ${messageOf(error)}`);
  }
}
