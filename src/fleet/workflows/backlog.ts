/** The workflow of a fleet's run. It starts a workflow for each task, and grants their requests for workers. */
import {
  condition,
  continueAsNew,
  ParentClosePolicy,
  proxyActivities,
  sleep,
  startChild,
  upsertMemo,
  workflowInfo,
} from "@temporalio/workflow";
import { type DispatchOrder, dispatch } from "../core/dispatch.ts";
import { endingOf, missingWorkerNotice } from "../core/ending.ts";
import type { LostWorkflow, RunActivities, RunEnding } from "../core/protocol.ts";
import type { RunState } from "../core/run-state.ts";
import { applyLostWorkflow, applySpending, applyTaskUpdate, applyWorkerStatus } from "../core/updates.ts";
import { on, send } from "./signals.ts";
import { taskWorkflow } from "./task.ts";

/** How long the run gives workers to find it before it judges by those it has. They poll every second. */
const JOIN_WINDOW_MS = 5000;
/** The time allowed for asking the server about one workflow. */
const LOOK_UP_MS = 200;

export async function backlogWorkflow(state: RunState): Promise<RunEnding> {
  let changed = true;
  const markingChanged =
    <Value>(change: (value: Value) => unknown) =>
    (value: Value): void => {
      change(value);
      changed = true;
    };
  on(
    "greeting",
    markingChanged((status) => applyWorkerStatus(state, status, Date.now())),
  );
  on(
    "news",
    markingChanged((update) => applyTaskUpdate(state, update)),
  );
  on(
    "spending",
    markingChanged((spending) => applySpending(state, spending)),
  );
  on(
    "reopened",
    markingChanged((ticket) => state.reopened.push(ticket)),
  );
  on(
    "stop",
    markingChanged(({ now }) => (state.stop = now ? "now" : (state.stop ?? "asked"))),
  );

  state.gathering ??= Date.now() + JOIN_WINDOW_MS;
  if (state.gathering > Date.now())
    void sleep(state.gathering - Date.now() + 1).then(
      markingChanged(() => {}),
      () => {},
    );

  const takeLosses = markingChanged((losses: LostWorkflow[]) => {
    const lost = losses.flatMap((loss) => applyLostWorkflow(state, loss) ?? []);
    if (lost.length > 0) upsertMemo({ lost });
  });
  let checkingWorkflows = false;

  for (let want: string | null = null; ; ) {
    await condition(() => changed);
    changed = false;
    await Promise.all(dispatch(state, Date.now()).map((order) => carryOut(state, order)));
    if (!checkingWorkflows && state.hands.length > 0) {
      checkingWorkflows = true;
      void findLostWorkflows(state)
        .finally(() => (checkingWorkflows = false))
        .then(takeLosses, () => {});
    }
    if (changed && !workflowInfo().continueAsNewSuggested) continue;
    const ending = endingOf(state, Date.now());
    if (ending && !changed) return ending;
    if (workflowInfo().continueAsNewSuggested) return continueAsNew<typeof backlogWorkflow>(state);
    const wanted = Date.now() < state.gathering ? null : missingWorkerNotice(state);
    if (wanted !== want) upsertMemo({ want: wanted });
    want = wanted;
  }
}

/**
 * Polls for task workflows that have closed. Temporal reports a child's end only to the execution that started it,
 * and the run may have continued as new since.
 */
async function findLostWorkflows(state: RunState): Promise<LostWorkflow[]> {
  const timeout = state.terms.patienceSeconds * 1000;
  const workflows = state.hands.map(({ id }) => id);
  state.rollCall ??= Date.now();
  await sleep(Math.max(1, state.rollCall + timeout - Date.now()));
  state.rollCall = Date.now();
  const options = {
    startToCloseTimeout: timeout + workflows.length * LOOK_UP_MS,
    retry: { maximumAttempts: 1 },
  };
  return proxyActivities<RunActivities>(options)
    .closedOf(workflows)
    .catch(() => []);
}

async function carryOut({ terms }: RunState, order: DispatchOrder): Promise<void> {
  if (order.kind === "start") {
    await startChild(taskWorkflow, {
      workflowId: order.hand,
      args: [{ terms, ticket: order.ticket }],
      // The task's workflow outlives this execution, and signals whichever one continues it.
      parentClosePolicy: ParentClosePolicy.ABANDON,
    });
    return;
  }
  const sent =
    order.kind === "grant"
      ? send(order.hand, "granted", {
          worker: order.worker,
          agents: order.agents,
          allowance: order.allowance,
          tokenAllowance: order.tokenAllowance,
        })
      : send(order.hand, "braked", order.brake);
  // It fails only if the task has just ended, and then its last update is on the way.
  await sent.catch(() => {});
}
