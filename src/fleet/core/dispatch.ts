/** Which worker does what, and whose turn it is to land. The backlog's workflow carries the orders out. */
import { safeName, type Task } from "../../core/task.ts";
import { type Board, brakeOf, firstAgent, purseOf, queueIn, serves } from "./board.ts";
import { takeWords } from "./hearing.ts";
import { type Ask, type Brake, type Grant, type Greeting, handPrefix, type Ticket } from "./protocol.ts";
import { considerRepair } from "./repair.ts";

export type Order =
  | { kind: "start"; hand: string; ticket: Ticket }
  | ({ kind: "grant"; hand: string } & Grant)
  | { kind: "brake"; hand: string; brake: Brake };

/** Tasks that wait for a busy agent must not pile up without end. Temporal allows 2,000 children. */
const HANDS_A_WORKER = 4;
const MAX_HANDS = 1500;
/** A worker that checks the base greets once in each `patienceSeconds`. */
const MISSED_GREETINGS = 3;

/** What is to be done now. The board takes it as done. Begun tasks come before new ones. */
export function dispatch(board: Board, now: number): Order[] {
  takeWords(board);
  // Nothing is asked of a worker that is checking, so only its silence can show that it has died.
  const since = now - board.terms.patienceSeconds * 1000 * MISSED_GREETINGS;
  board.workers = board.workers.filter(({ state, heard }) => !(state === "checking" && heard < since));
  considerRepair(board, now);
  const brake = brakeOf(board);
  const brakes = board.hands.flatMap((hand): Order[] => {
    if (!brake || hand.braked === brake.level) return [];
    hand.braked = brake.level;
    return [{ kind: "brake", hand: hand.id, brake }];
  });
  return [...brakes, ...answerAsks(board, brake, now), ...(brake || board.streak ? [] : startTasks(board))];
}

/** The workers that could do what is asked. While the task's home is among the living, no other can. */
function candidates(board: Board, task: Task, { agent, home }: Ask, now: number): Greeting[] {
  const able = board.workers.filter((worker) => worker.state !== "unfit" && serves(worker, task, agent));
  const own = able.filter(({ name }) => name === home);
  const awaited = home !== null && now < (board.gathering ?? 0);
  return (own.length > 0 || awaited ? own : able).filter(({ state }) => state === "ready");
}

function answerAsks(board: Board, brake: Brake | undefined, now: number): Order[] {
  const asking = board.hands.flatMap((hand) =>
    hand.ask ? [{ hand, ask: hand.ask, names: candidates(board, hand.task, hand.ask, now) }] : [],
  );
  // First all let go of the workers that they cannot use, or two tasks could wait for each other's.
  for (const { hand, names } of asking)
    if (!names.some(({ name }) => name === hand.worker)) hand.worker = null;
  const busy = new Set(board.hands.map(({ worker }) => worker));
  return asking.flatMap(({ hand, ask, names }): Order[] => {
    hand.worker ??= names.find(({ name }) => !busy.has(name))?.name ?? null;
    busy.add(hand.worker);
    const queued = ask.lands && board.hands.some(({ landing }) => landing);
    if (hand.worker === null || queued || (ask.paid && brake?.level === "spent")) return [];
    Object.assign(hand, { ask: null, landing: ask.lands, spending: ask.paid ? {} : hand.spending });
    const purse = purseOf(board);
    const allowance = purse.cap === null ? null : purse.allowance;
    const tokenAllowance = purse.tokenCap === null ? undefined : Math.max(1, purse.tokenCap - purse.tokens);
    const agents = names.find(({ name }) => name === hand.worker)?.agents ?? [];
    return [{ kind: "grant", hand: hand.id, worker: hand.worker, agents, allowance, tokenAllowance }];
  });
}

function startTasks(board: Board): Order[] {
  const busy = new Set(board.hands.map(({ worker }) => worker));
  const free = new Set(board.workers.filter(({ name, state }) => state === "ready" && !busy.has(name)));
  const most = Math.min(MAX_HANDS, board.workers.length * HANDS_A_WORKER);
  const orders: Order[] = [];
  for (const ticket of free.size > 0 ? queueIn(board) : []) {
    if (free.size === 0 || board.hands.length >= most) break;
    const { task } = ticket;
    const worker = [...free].find((each) => serves(each, task, firstAgent(board, ticket)));
    if (!worker) continue;
    free.delete(worker);
    const id = `${handPrefix(board.terms.fleet, board.terms.run)}${++board.started}/${safeName(task.id)}`;
    orders.push({ kind: "start", hand: id, ticket: { ...ticket } });
    const brief = { ...task, description: "" };
    Object.assign(ticket, { journey: undefined, heard: [] });
    board.hands.push({ id, task: brief, worker: worker.name, ask: null, landing: false, spending: {} });
    if (!board.taken.includes(task.id)) board.taken.push(task.id);
  }
  return orders;
}
