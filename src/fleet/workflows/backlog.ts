/** The workflow of a fleet's run. It starts a workflow for each task, and grants their requests for workers. */
import {
  condition,
  continueAsNew,
  defineQuery,
  ParentClosePolicy,
  proxyActivities,
  setHandler,
  sleep,
  startChild,
  upsertMemo,
  workflowInfo,
} from "@temporalio/workflow";
import { orderFor, type PlaceOrder } from "../../core/landing/queue.ts";
import { type DispatchOrder, dispatch } from "../core/dispatch.ts";
import { endingOf, missingWorkerNotice } from "../core/ending.ts";
import {
  type LostWorkflow,
  ORDER_QUERY,
  type PlaceHolder,
  type RunActivities,
  type RunEnding,
} from "../core/protocol.ts";
import { isLanding, type RunState } from "../core/run-state.ts";
import {
  applyLostWorkflow,
  applyPlaceUpdate,
  applySpending,
  applyTaskUpdate,
  applyWorkerStatus,
} from "../core/updates.ts";
import { on, send } from "./signals.ts";
import { taskWorkflow } from "./task.ts";

/** How long the run gives workers to find it before it judges by those it has. They poll every second. */
const JOIN_WINDOW_MS = 5000;
/** The time allowed for asking the server about one workflow. */
const LOOK_UP_MS = 200;

export async function backlogWorkflow(runState: RunState): Promise<RunEnding> {
  let changed = true;
  const markingChanged =
    <Value>(change: (value: Value) => unknown) =>
    (value: Value): void => {
      change(value);
      changed = true;
    };
  on(
    "greeting",
    markingChanged((status) => applyWorkerStatus(runState, status, Date.now())),
  );
  on(
    "news",
    markingChanged((update) => applyTaskUpdate(runState, update)),
  );
  on(
    "spending",
    markingChanged((spending) => applySpending(runState, spending)),
  );
  on(
    "placed",
    markingChanged((placed) => applyPlaceUpdate(runState, placed)),
  );
  setHandler(defineQuery<PlaceOrder | null, [PlaceHolder]>(ORDER_QUERY), (holder) =>
    isLanding(runState, holder) ? orderFor(runState.queue, holder.hand) : null,
  );
  on(
    "reopened",
    markingChanged((ticket) => runState.reopened.push(ticket)),
  );
  on(
    "stop",
    markingChanged(({ now }) => (runState.stop = now ? "now" : (runState.stop ?? "asked"))),
  );

  runState.gathering ??= Date.now() + JOIN_WINDOW_MS;
  if (runState.gathering > Date.now())
    void sleep(runState.gathering - Date.now() + 1).then(
      markingChanged(() => {}),
      () => {},
    );

  const takeLosses = markingChanged((losses: LostWorkflow[]) => {
    const lost = losses.flatMap((loss) => applyLostWorkflow(runState, loss) ?? []);
    if (lost.length > 0) upsertMemo({ lost });
  });
  let checkingWorkflows = false;

  for (let want: string | null = null; ; ) {
    await condition(() => changed);
    changed = false;
    await Promise.all(dispatch(runState, Date.now()).map((order) => carryOut(runState, order)));
    if (!checkingWorkflows && runState.hands.length > 0) {
      checkingWorkflows = true;
      void findLostWorkflows(runState)
        .finally(() => (checkingWorkflows = false))
        .then(takeLosses, () => {});
    }
    if (changed && !workflowInfo().continueAsNewSuggested) continue;
    const ending = endingOf(runState, Date.now());
    if (ending && !changed) return ending;
    if (workflowInfo().continueAsNewSuggested) return continueAsNew<typeof backlogWorkflow>(runState);
    const wanted = Date.now() < runState.gathering ? null : missingWorkerNotice(runState);
    if (wanted !== want) upsertMemo({ want: wanted });
    want = wanted;
  }
}

/**
 * Polls for task workflows that have closed. Temporal reports a child's end only to the execution that started it,
 * and the run may have continued as new since.
 */
async function findLostWorkflows(runState: RunState): Promise<LostWorkflow[]> {
  const timeout = runState.terms.patienceSeconds * 1000;
  const workflows = runState.hands.map(({ id }) => id);
  runState.rollCall ??= Date.now();
  await sleep(Math.max(1, runState.rollCall + timeout - Date.now()));
  runState.rollCall = Date.now();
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
  const { hand } = order;
  const sendOrder = (): Promise<void> => {
    if (order.kind === "brake") return send(hand, "braked", order.brake);
    if (order.kind === "tell") return send(hand, "told", order.events);
    const { worker, agents, allowance, tokenAllowance } = order;
    return send(hand, "granted", { worker, agents, allowance, tokenAllowance });
  };
  // It fails only if the task has just ended, and then its last update is on the way.
  await sendOrder().catch(() => {});
}
