/** Which of a task's due actions begins next in a fleet, and whether the run must first be asked for a worker. */
import { type Action, keyOf } from "../../core/actions.ts";
import { homeOf } from "../../core/journey/machines.ts";
import { dueActions, type Journey, visitNumbered } from "../../core/journey/state.ts";
import { stepNamed } from "../../core/line.ts";
import type { Ask, Brake, Grant, Terms } from "./protocol.ts";

/** Where a task stands with the fleet. It is handed on when its workflow continues as new. */
export interface Footing {
  /** The worker that has the task's lease. Its `allowance` falls as the task's turns end. */
  holder: Grant | null;
  silent: string | null;
  epoch: number;
  errands: number;
  brake?: Brake;
}

export type Next =
  | { kind: "hold"; reason: string }
  | { kind: "sleep"; action: Action & { kind: "sleep" } }
  | { kind: "act"; action: Action; holder: Grant }
  | { kind: "ask"; action: Action; ask: Ask };

export const NO_FOOTING: Footing = { holder: null, silent: null, epoch: 0, errands: 0 };

export function isBraked({ brake }: Footing, { kind }: Action): boolean {
  if (!brake) return false;
  return brake.level === "now" || kind === "sleep" || (brake.level === "spent" && kind === "turn");
}

/**
 * Undefined while nothing can begin. A race's approaches go side by side on the holder, and the task
 * moves to another worker only once that has done all it can, so no uncommitted edit is left behind.
 */
export function nextOf(
  terms: Terms,
  footing: Footing,
  journey: Journey,
  underWay: readonly Action[],
): Next | undefined {
  const { brake, holder } = footing;
  if (brake?.level === "now") return undefined;
  const begun = new Set(underWay.map(keyOf));
  const due = dueActions(journey).filter((action) => !begun.has(keyOf(action)));
  if (brake && due.some((action) => isBraked(footing, action))) return { kind: "hold", reason: brake.reason };
  const sleep = due.find((action) => action.kind === "sleep");
  if (sleep) return { kind: "sleep", action: sleep };

  const busy = underWay.some(({ kind }) => kind !== "sleep");
  const needs = due.map((action) => ({ action, ask: askFor(terms, footing, journey, action) }));
  const suited = holder ? needs.filter(({ ask }) => suits(holder, ask)) : [];
  const ready = holder && suited.find(({ ask }) => !needsLeave(holder, ask, busy));
  if (ready) return { kind: "act", action: ready.action, holder };
  // What has a home comes first, so that the journey learns at once if that is lost.
  const first = suited[0] ?? needs.find(({ ask }) => ask.home !== null) ?? needs[0];
  return first && !busy ? { kind: "ask", ...first } : undefined;
}

function askFor({ rules }: Terms, { silent }: Footing, journey: Journey, action: Action): Ask {
  const visit = "visit" in action ? visitNumbered(journey, action.visit) : undefined;
  const step = visit && stepNamed(rules.line, visit.step);
  const merges = action.kind === "land" && !(step?.kind === "land" && step.via !== "merge");
  return {
    agent: action.kind === "survey" || action.kind === "turn" ? (visit?.assignee?.agent ?? null) : null,
    home: homeOf(rules.line, journey, action),
    lands: merges || action.kind === "park",
    paid: action.kind === "turn",
    silent,
  };
}

function suits({ worker, agents }: Grant, { agent, home }: Ask): boolean {
  return (agent === null || agents.length === 0 || agents.includes(agent)) && (home ?? worker) === worker;
}

/** Asking takes two signals, so it is only for a turn in the landing queue, or for what is left of a budget. */
function needsLeave({ allowance, tokenAllowance }: Grant, { lands, paid }: Ask, busy: boolean): boolean {
  const left = Math.min(allowance ?? Infinity, tokenAllowance ?? Infinity);
  return lands || (paid && left < Infinity && !(busy && left > 0));
}
