/** Which worker does what, and whose turn it is to land. It is pure: the backlog's workflow carries it out. */
import { isAgentStep } from "../line.ts";
import { Purse, STOP_ASKED } from "../schedule/purse.ts";
import { isOwnedBy, queueOf, type Scope } from "../schedule/schedule.ts";
import { type Ended, failingStreak, STREAK } from "../schedule/streak.ts";
import { withWaiting } from "../schedule/waiting.ts";
import type { TaskStatus } from "../status.ts";
import { safeName, type Task } from "../task.ts";
import { NO_USAGE } from "../usage.ts";
import {
  type Ask,
  type Brake,
  type Ending,
  type Grant,
  type Greeting,
  markAfter,
  type News,
  type Terms,
  type Ticket,
} from "./protocol.ts";

/** A task whose workflow is running. */
export interface Hand {
  id: string;
  task: Task;
  /** A worker has one task at a time, and keeps it through a usage limit. */
  worker: string | null;
  ask: Ask | null;
  landing: boolean;
  /** What its turn has cost so far. Null between turns. */
  spending: number | null;
  /** The strongest brake that it has been told of. */
  braked?: Brake["level"];
}

/** All that a run knows. It is handed on whole when the workflow continues as new. */
export interface Board {
  terms: Terms;
  scope: { only: string[] | null; owner?: string; maxTasks: number | null };
  tickets: Ticket[];
  /** Words for tasks that were still in hand when they came. */
  reopened: Ticket[];
  /** In the order of their asking. */
  hands: Hand[];
  /** `heard` is when each last greeted. */
  workers: (Greeting & { heard: number })[];
  taken: string[];
  started: number;
  ended: Ended[];
  spent: number;
  stop: "asked" | "now" | null;
  streak?: string;
  /** Until this time, workers may still be finding the run. */
  gathering?: number;
}

export type Order =
  | { kind: "start"; hand: string; ticket: Ticket }
  | ({ kind: "grant"; hand: string } & Grant)
  | { kind: "brake"; hand: string; brake: Brake };

/** Tasks that wait for a busy agent must not pile up without end. Temporal allows 2,000 children. */
const HANDS_A_WORKER = 4;
const MAX_HANDS = 1500;
/** A worker that checks the base greets once in each `patienceSeconds`. */
const MISSED_GREETINGS = 3;

export function newBoard(terms: Terms, scope: Board["scope"], tickets: Ticket[]): Board {
  const nothing = { reopened: [], hands: [], workers: [], taken: [], ended: [] };
  return { terms, scope, tickets, ...nothing, started: 0, spent: 0, stop: null };
}

export function greet(board: Board, greeting: Greeting, now: number): void {
  if (greeting.run !== board.terms.run) return;
  const known = board.workers.find(({ name }) => name === greeting.name);
  // Whatever made it unfit, a person has to mend that and start it again.
  if (known?.state === "unfit" && known.boot === greeting.boot && greeting.state !== "leaving") return;
  board.workers = board.workers.filter((worker) => worker !== known);
  if (greeting.state !== "leaving") board.workers.push({ ...greeting, heard: now });
}

export function hear(board: Board, { hand: id, after, events, ask, end }: News): void {
  const hand = board.hands.find((each) => each.id === id);
  const ticket = board.tickets.find(({ task }) => task.id === hand?.task.id);
  if (!hand || !ticket) return;
  ticket.mark = markAfter(after, events);
  // Also when its worker has died: the task's workflow outlives that, and speaks next.
  hand.landing = false;
  for (const event of events) {
    if (event.type === "turn-started") hand.spending ??= 0;
    if (event.type !== "turn-ended") continue;
    board.spent += event.turn.usage.usd ?? 0;
    hand.spending = null;
  }
  if (ask || end) board.hands = board.hands.filter((each) => each !== hand);
  if (ask) {
    board.hands.push({ ...hand, ask, spending: null });
    board.workers = board.workers.filter(({ name }) => name !== ask.silent);
  }
  if (end) close(board, hand, ticket, end);
}

function close(board: Board, hand: Hand, ticket: Ticket, { held, ...ended }: NonNullable<News["end"]>): void {
  if (ended.phase === "landed") board.tickets = board.tickets.filter((each) => each !== ticket);
  else ticket.state = ended.phase === "parked" ? "parked" : "waiting";
  if (ended.phase !== "moving") board.ended = [...board.ended, ended].slice(-STREAK);
  board.streak ??= failingStreak(board.ended);
  // What would pause a local run, such as a login that has expired, is one machine's trouble here.
  const worker = board.workers.find(({ name }) => name === hand.worker);
  if (worker && held?.pausesRun) Object.assign(worker, { state: "unfit", why: held.reason });
}

export function noteSpending(board: Board, id: string, usd: number): void {
  const hand = board.hands.find((each) => each.id === id);
  if (hand && hand.spending !== null) hand.spending = usd;
}

function purseOf({ terms, spent, hands }: Board): Purse {
  const purse = new Purse(terms.budget);
  purse.settle("", { ...NO_USAGE, usd: hands.reduce((sum, hand) => sum + (hand.spending ?? 0), spent) });
  return purse;
}

function brakeOf(board: Board): Brake | undefined {
  const [purse, stop] = [purseOf(board), board.stop];
  if (stop !== "now" && purse.empty) return { level: "spent", reason: purse.reason };
  return stop ? { level: stop, reason: STOP_ASKED } : undefined;
}

function serves({ owners, agents }: Greeting, task: Task, agent: string | null): boolean {
  const owned = owners.length === 0 || owners.some((owner) => isOwnedBy(task, owner));
  return owned && (agent === null || agents.length === 0 || agents.includes(agent));
}

function firstAgent({ terms }: Board, { journey }: Pick<Ticket, "journey">): string | null {
  const [step] = terms.rules.line;
  return !journey?.visits.length && isAgentStep(step) ? step.agent : null;
}

function queueIn({ scope: { only, owner, maxTasks }, tickets, taken, hands }: Board): Ticket[] {
  const scope: Scope = { only: only && new Set(only), owner, maxTasks: maxTasks ?? Infinity };
  const inHand = new Set(hands.map(({ task }) => task.id));
  const byId = new Map(tickets.map((ticket) => [ticket.task.id, ticket]));
  const blank = { reason: null, commit: null, branch: null, approvable: false };
  const statuses = tickets.map(
    ({ task, state, journey }): TaskStatus => ({
      ...blank,
      task,
      journey,
      state: inHand.has(task.id) ? "running" : state,
    }),
  );
  return queueOf(withWaiting(statuses, scope), scope, new Set(taken)).flatMap(
    ({ task }) => byId.get(task.id) ?? [],
  );
}

/** A word counts if whoever said it had seen all that the task has done. So one that comes twice counts once. */
function takeWords(board: Board): void {
  const inHand = ({ task }: Ticket): boolean => board.hands.some((hand) => hand.task.id === task.id);
  for (const word of board.reopened.filter((each) => !inHand(each))) {
    const ticket = board.tickets.find(({ task, mark }) => task.id === word.task.id && mark === word.mark);
    if (ticket) Object.assign(ticket, word);
  }
  board.reopened = board.reopened.filter(inHand);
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
    Object.assign(hand, { ask: null, landing: ask.lands, spending: ask.paid ? 0 : null });
    const allowance = board.terms.budget === null ? null : purseOf(board).allowance;
    return [{ kind: "grant", hand: hand.id, worker: hand.worker, allowance }];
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
    const id = `${board.terms.fleet}/${board.terms.run}/${++board.started}/${safeName(task.id)}`;
    orders.push({ kind: "start", hand: id, ticket: { ...ticket } });
    const brief = { ...task, description: "" };
    Object.assign(ticket, { task: brief, journey: undefined, heard: [] });
    board.hands.push({ id, task: brief, worker: worker.name, ask: null, landing: false, spending: null });
    if (!board.taken.includes(task.id)) board.taken.push(task.id);
  }
  return orders;
}

/** What is to be done now. The board takes it as done. Begun tasks come before new ones. */
export function dispatch(board: Board, now: number): Order[] {
  takeWords(board);
  // Nothing is asked of a worker that is checking, so only its silence can show that it has died.
  const since = now - board.terms.patienceSeconds * 1000 * MISSED_GREETINGS;
  board.workers = board.workers.filter(({ state, heard }) => !(state === "checking" && heard < since));
  const brake = brakeOf(board);
  const brakes = board.hands.flatMap((hand): Order[] => {
    if (!brake || hand.braked === brake.level) return [];
    hand.braked = brake.level;
    return [{ kind: "brake", hand: hand.id, brake }];
  });
  return [...brakes, ...answerAsks(board, brake, now), ...(brake || board.streak ? [] : startTasks(board))];
}

/** How the run has ended. Undefined while a task is in hand, or could yet be. */
export function endingOf(board: Board, now: number): Ending | undefined {
  if (board.hands.length > 0) return undefined;
  const ending = { taken: board.taken, interrupted: board.stop === "now" };
  const halt = brakeOf(board)?.reason ?? board.streak;
  if (halt !== undefined || queueIn(board).length === 0) return { ...ending, halt };
  const [first] = board.workers;
  if (!first || now < (board.gathering ?? 0) || board.workers.some(({ state }) => state !== "unfit"))
    return undefined;
  return { ...ending, halt: `No worker can go on. ${first.name}: ${first.why}`, redBase: first.redBase };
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
