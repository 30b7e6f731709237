/** How what a run hears, from its workers, its tasks and a person, changes the board. */
import { failingStreak, STREAK } from "../../core/schedule/streak.ts";
import { totalTokens } from "../../core/usage.ts";
import type { Board, Hand } from "./board.ts";
import { type Greeting, type Loss, markAfter, type News, type RunSignals, type Ticket } from "./protocol.ts";
import { excused } from "./repair.ts";

export function greet(board: Board, greeting: Greeting, now: number): void {
  if (greeting.run !== board.terms.run) return;
  const known = board.workers.find(({ name }) => name === greeting.name);
  // Whatever made it unfit, a person has to mend that and start it again.
  if (known?.state === "unfit" && known.boot === greeting.boot && greeting.state !== "leaving") return;
  board.workers = board.workers.filter((worker) => worker !== known);
  if (greeting.state !== "leaving") board.workers.push({ ...excused(board, greeting), heard: now });
}

export function hear(board: Board, { hand: id, after, events, ask, end }: News): void {
  const hand = board.hands.find((each) => each.id === id);
  const ticket = board.tickets.find(({ task }) => task.id === hand?.task.id);
  if (!hand || !ticket) return;
  ticket.mark = markAfter(after, events);
  // Also when its worker has died: the task's workflow outlives that, and speaks next.
  hand.landing = false;
  for (const event of events) {
    if (event.type === "turn-started") hand.spending[event.visit] ??= 0;
    if (event.type !== "turn-ended") continue;
    board.spent += event.turn.usage.usd ?? 0;
    board.tokens = (board.tokens ?? 0) + totalTokens(event.turn.usage);
    board.uncounted ??= event.turn.uncounted;
    hand.spending[event.visit] = null;
  }
  if (ask || end) board.hands = board.hands.filter((each) => each !== hand);
  if (ask) {
    board.hands.push({ ...hand, ask });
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

/**
 * Frees the worker and the landing queue. The task's journey went with its workflow, so it waits for the next
 * run, which has that from the events. Returns what to say, unless the task had ended after all.
 */
export function lose(board: Board, { hand: id, how }: Loss): { task: string; text: string } | undefined {
  const hand = board.hands.find((each) => each.id === id);
  const ticket = board.tickets.find(({ task }) => task.id === hand?.task.id);
  if (!hand || !ticket) return undefined;
  board.hands = board.hands.filter((each) => each !== hand);
  for (const usd of Object.values(hand.spending)) board.spent += usd ?? 0;
  ticket.state = "waiting";
  board.loss = `The workflow of task ${hand.task.id} ${how}. Its work is kept, and the next run goes on with it.`;
  return { task: hand.task.id, text: board.loss };
}

export function noteSpending(board: Board, { hand: id, visit, usd }: RunSignals["spending"]): void {
  const hand = board.hands.find((each) => each.id === id);
  if (hand && hand.spending[visit] !== null) hand.spending[visit] = usd;
}

/** A word counts if whoever said it had seen all that the task has done. So one that comes twice counts once. */
export function takeWords(board: Board): void {
  const inHand = ({ task }: Ticket): boolean => board.hands.some((hand) => hand.task.id === task.id);
  for (const word of board.reopened.filter((each) => !inHand(each))) {
    const ticket = board.tickets.find(({ task, mark }) => task.id === word.task.id && mark === word.mark);
    // The word has the text that the task stopped with, and a person may have edited it before this run.
    if (ticket) Object.assign(ticket, word, { task: ticket.task });
  }
  board.reopened = board.reopened.filter(inHand);
}
