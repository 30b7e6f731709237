/** What a fleet's run knows, and what follows from it. */
import { isAgentStep } from "../../core/line.ts";
import { RunBudget, STOP_ASKED } from "../../core/schedule/purse.ts";
import { isOwnedBy, queueOf, type Scope } from "../../core/schedule/schedule.ts";
import type { Ended } from "../../core/schedule/streak.ts";
import { withWaiting } from "../../core/schedule/waiting.ts";
import type { TaskStatus } from "../../core/status.ts";
import type { Task } from "../../core/task.ts";
import type { Ask, Brake, Greeting, Terms, Ticket } from "./protocol.ts";
import { type Repair, unmended } from "./repair.ts";

/** A task whose workflow is running. */
export interface Hand {
  id: string;
  task: Task;
  /** A worker has one task at a time, and keeps it through a usage limit. */
  worker: string | null;
  ask: Ask | null;
  landing: boolean;
  /** By visit, what the turn under way has cost so far. Null once the turn has ended. */
  spending: Record<number, number | null>;
  /** The strongest brake that it has been told of. */
  braked?: Brake["level"];
}

/** All that a run knows. It is handed on whole when the workflow continues as new. */
export interface Board {
  terms: Terms;
  scope: { only: string[] | null; owner?: string; maxTasks: number | null; offered?: string[] };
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
  /** Those of the turns that have ended. */
  tokens?: number;
  /** Why the budget could not count a turn, if it could not. */
  uncounted?: string;
  stop: "asked" | "now" | null;
  streak?: string;
  repair?: Repair;
  /** Until this time, workers may still be finding the run. */
  gathering?: number;
  /** When the run last asked whether its tasks' workflows are still going. */
  rollCall?: number;
  /** Says what became of the last that was not. */
  loss?: string;
}

export function newBoard(terms: Terms, scope: Board["scope"], tickets: Ticket[]): Board {
  const nothing = { reopened: [], hands: [], workers: [], taken: [], ended: [] };
  return { terms, scope, tickets, ...nothing, started: 0, spent: 0, stop: null };
}

export function purseOf({ terms, spent, tokens = 0, uncounted, hands }: Board): RunBudget {
  const purse = new RunBudget(terms);
  const underWay = hands.flatMap(({ spending }) => Object.values(spending));
  purse.add(
    underWay.reduce((sum: number, usd) => sum + (usd ?? 0), spent),
    tokens,
  );
  purse.uncounted = uncounted;
  return purse;
}

export function brakeOf(board: Board): Brake | undefined {
  const [{ reason }, stop] = [purseOf(board), board.stop];
  if (stop !== "now" && reason) return { level: "spent", reason };
  return stop ? { level: stop, reason: STOP_ASKED } : undefined;
}

export function serves({ owners, agents }: Greeting, task: Task, agent: string | null): boolean {
  const owned =
    owners.length === 0 || task.source === "repair" || owners.some((owner) => isOwnedBy(task, owner));
  return owned && (agent === null || agents.length === 0 || agents.includes(agent));
}

export function firstAgent({ terms }: Board, { journey }: Pick<Ticket, "journey">): string | null {
  const [step] = terms.rules.line;
  return !journey?.visits.length && isAgentStep(step) ? step.agent : null;
}

function scopeIn(board: Board): Scope {
  const { only, owner, maxTasks, offered } = board.scope;
  const repair = unmended(board);
  if (repair) return { only: new Set([repair.task]), maxTasks: Infinity };
  return { only: only && new Set(only), owner, maxTasks: maxTasks ?? Infinity, offered: new Set(offered) };
}

/** The tasks that could start now, in order. */
export function queueIn(board: Board): Ticket[] {
  const { tickets, taken, hands } = board;
  const scope = scopeIn(board);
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
