/** Whether a fleet's run has ended, and what it waits for if not. */
import { type Board, brakeOf, firstAgent, queueIn, serves } from "./board.ts";
import type { Ending } from "./protocol.ts";
import { awaitsVerdict, unmended } from "./repair.ts";

/** How the run has ended. Undefined while a task is in hand, or could yet be. */
export function endingOf(board: Board, now: number): Ending | undefined {
  if (board.hands.length > 0) return undefined;
  const ending = { taken: board.taken, interrupted: board.stop === "now", redBase: unmended(board)?.red };
  const halt = brakeOf(board)?.reason ?? board.streak;
  if (halt !== undefined || (queueIn(board).length === 0 && !awaitsVerdict(board)))
    return { ...ending, halt: halt ?? board.loss };
  const [first] = board.workers;
  if (!first || now < (board.gathering ?? 0) || board.workers.some(({ state }) => state !== "unfit"))
    return undefined;
  return {
    ...ending,
    halt: `No worker can go on. ${first.name}: ${first.why}`,
    redBase: ending.redBase ?? first.redBase,
  };
}

/** Says which task no worker can take, if there is one. Ask it after `dispatch`. */
export function wantOf(board: Board): string | null {
  const able = board.workers.filter(({ state }) => state !== "unfit");
  const needs = [
    ...board.hands.flatMap(({ task, ask }) => (ask ? [{ task, agent: ask.agent }] : [])),
    ...(board.hands.length > 0 ? [] : queueIn(board)).map((each) => ({
      task: each.task,
      agent: firstAgent(board, each),
    })),
  ];
  const unmet = needs.find(({ task, agent }) => !able.some((worker) => serves(worker, task, agent)));
  if (!unmet || able.length === 0) return unmet ? "The run waits for a worker." : null;
  const { task, agent } = unmet;
  const what = [
    agent && `the agent "${agent}"`,
    task.owners?.[0] ? `the owner "${task.owners[0]}"` : "any owner",
  ];
  return `Task ${task.id} waits for a worker that serves ${what.filter(Boolean).join(" and ")}.`;
}
