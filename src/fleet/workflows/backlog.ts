/** A fleet's run: one workflow, which starts a workflow for each task and answers what those ask. */
import {
  condition,
  continueAsNew,
  ParentClosePolicy,
  sleep,
  startChild,
  upsertMemo,
  workflowInfo,
} from "@temporalio/workflow";
import type { Board } from "../../core/fleet/board.ts";
import { dispatch, type Order } from "../../core/fleet/dispatch.ts";
import { endingOf, wantOf } from "../../core/fleet/ending.ts";
import { greet, hear, noteSpending } from "../../core/fleet/hearing.ts";
import type { Ending } from "../../core/fleet/protocol.ts";
import { on, send } from "./signals.ts";
import { taskWorkflow } from "./task.ts";

/** Workers look for a run every second. */
const GATHERING_MS = 5000;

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

  for (let want: string | null = null; ; ) {
    await condition(() => changed);
    changed = false;
    await Promise.all(dispatch(board, Date.now()).map((order) => carryOut(board, order)));
    if (changed && !workflowInfo().continueAsNewSuggested) continue;
    const ending = endingOf(board, Date.now());
    if (ending && !changed) return ending;
    if (workflowInfo().continueAsNewSuggested) return continueAsNew<typeof backlogWorkflow>(board);
    const wanted = Date.now() < board.gathering ? null : wantOf(board);
    if (wanted !== want) upsertMemo({ want: wanted });
    want = wanted;
  }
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
        })
      : send(order.hand, "braked", order.brake);
  // The task has just ended, and its news is on the way.
  await sent.catch(() => {});
}
