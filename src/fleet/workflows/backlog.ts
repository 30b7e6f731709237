/** A fleet's run: one workflow, which starts a workflow for each task and answers what those ask. */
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
import type { Board } from "../core/board.ts";
import { dispatch, type Order } from "../core/dispatch.ts";
import { endingOf, wantOf } from "../core/ending.ts";
import { greet, hear, lose, noteSpending } from "../core/hearing.ts";
import type { Ending, Loss, RunActivities } from "../core/protocol.ts";
import { on, send } from "./signals.ts";
import { taskWorkflow } from "./task.ts";

/** Workers look for a run every second. */
const GATHERING_MS = 5000;
/** What asking the server about one workflow may take. */
const LOOK_UP_MS = 200;

export async function backlogWorkflow(board: Board): Promise<Ending> {
  let changed = true;
  const noting =
    <Value>(change: (value: Value) => unknown) =>
    (value: Value): void => {
      change(value);
      changed = true;
    };
  on(
    "greeting",
    noting((greeting) => greet(board, greeting, Date.now())),
  );
  on(
    "news",
    noting((news) => hear(board, news)),
  );
  on(
    "spending",
    noting((spending) => noteSpending(board, spending)),
  );
  on(
    "reopened",
    noting((ticket) => board.reopened.push(ticket)),
  );
  on(
    "stop",
    noting(({ now }) => (board.stop = now ? "now" : (board.stop ?? "asked"))),
  );

  board.gathering ??= Date.now() + GATHERING_MS;
  if (board.gathering > Date.now())
    void sleep(board.gathering - Date.now() + 1).then(
      noting(() => {}),
      () => {},
    );

  const takeLosses = noting((losses: Loss[]) => {
    const lost = losses.flatMap((loss) => lose(board, loss) ?? []);
    if (lost.length > 0) upsertMemo({ lost });
  });
  let calling = false;

  for (let want: string | null = null; ; ) {
    await condition(() => changed);
    changed = false;
    await Promise.all(dispatch(board, Date.now()).map((order) => carryOut(board, order)));
    if (!calling && board.hands.length > 0) {
      calling = true;
      void callRoll(board)
        .finally(() => (calling = false))
        .then(takeLosses, () => {});
    }
    if (changed && !workflowInfo().continueAsNewSuggested) continue;
    const ending = endingOf(board, Date.now());
    if (ending && !changed) return ending;
    if (workflowInfo().continueAsNewSuggested) return continueAsNew<typeof backlogWorkflow>(board);
    const wanted = Date.now() < board.gathering ? null : wantOf(board);
    if (wanted !== want) upsertMemo({ want: wanted });
    want = wanted;
  }
}

/** Temporal tells of a child's end only to the execution that started it, and a run outlives its executions. */
async function callRoll(board: Board): Promise<Loss[]> {
  const patience = board.terms.patienceSeconds * 1000;
  const hands = board.hands.map(({ id }) => id);
  board.rollCall ??= Date.now();
  await sleep(Math.max(1, board.rollCall + patience - Date.now()));
  board.rollCall = Date.now();
  const options = {
    startToCloseTimeout: patience + hands.length * LOOK_UP_MS,
    retry: { maximumAttempts: 1 },
  };
  return proxyActivities<RunActivities>(options)
    .closedOf(hands)
    .catch(() => []);
}

async function carryOut({ terms }: Board, order: Order): Promise<void> {
  if (order.kind === "start") {
    await startChild(taskWorkflow, {
      workflowId: order.hand,
      args: [{ terms, ticket: order.ticket }],
      // It outlives this execution, and signals whichever continues it.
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
  // The task has just ended, and its news is on the way.
  await sent.catch(() => {});
}
