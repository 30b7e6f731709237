/** The events of every turn. Each finds out cheaply whether there is anything to do, and only then loads the code for it. */
import { mayInterrupt } from "../../core/hook-level.ts";
import { withRequest } from "../core/requests.ts";
import { isNearlyFull } from "../core/when-to-ask.ts";
import { isDear, mayNeedWarning } from "../core/when-to-warn.ts";
import { HOOK_TRAITS, readLastRequest } from "./agents.ts";
import type { HookCall } from "./call.ts";
import { block, type HookAnswer, inform } from "./event.ts";
import { acceptKeptFiles } from "./keep-watch.ts";
import { readLastToolUse, readRecord, type SessionRecord, writeRecord } from "./session-files.ts";
import { type Changes, takeSnapshot } from "./snapshot.ts";

/**
 * Puts a new snapshot in the record, and returns what has changed since the last. Write the record only once those
 * changes are in it, so that a hook which is killed loses none.
 */
function renewSnapshot({ place }: HookCall, record: SessionRecord): Changes | null {
  const { snapshot, changes } = takeSnapshot(place, record.snapshot);
  record.snapshot = snapshot;
  record.toolUsedAt = readLastToolUse(place, record) ?? record.toolUsedAt;
  return changes;
}

/**
 * Takes a snapshot between turns. A turn that was cut short had no stop, so its work is recorded now. Returns the other
 * files that have changed, which are not the session's to hand off.
 */
export async function catchUp(call: HookCall, record: SessionRecord): Promise<string[]> {
  const until = readLastToolUse(call.place, record);
  const changes = renewSnapshot(call, record);
  if (!changes || until === null) return changes?.files ?? [];
  const own = await (await import("./stop.ts")).recordCutTurn(call, record, changes, until);
  return changes.files.filter((path) => !own.includes(path));
}

export async function beginTurn(call: HookCall): Promise<HookAnswer> {
  const { event, place } = call;
  const record = readRecord(place, event.session);
  await catchUp(call, record);
  acceptKeptFiles(call);
  const warning = await warnOfPrice(call, record);
  writeRecord(place, { ...record, requests: withRequest(record.requests, event.prompt), ended: false });
  return warning;
}

/** Warns when a prompt is about to pay for the whole context again. A dear one is held back if a person can resend it. */
async function warnOfPrice(call: HookCall, record: SessionRecord): Promise<HookAnswer> {
  const { agent, event, level } = call;
  const last = readLastRequest(agent, event.transcript);
  if (!last || !mayNeedWarning(last, record.warned, Date.now())) return null;
  const warning = await call.findWarning(event.transcript);
  if (!warning) return null;
  record.warned = { at: Date.now(), contextTokens: warning.contextTokens };
  const isTyped = !record.mayWake && !event.prompt.startsWith("<");
  const isHeld =
    mayInterrupt(level) &&
    isDear(warning.contextTokens) &&
    isTyped &&
    HOOK_TRAITS[agent].isAttended(event.transcript);
  return isHeld
    ? block(`${warning.text}\nNothing was sent. To go on here all the same, send your prompt again.`)
    : inform(event, "", warning.text);
}

export async function endTurn(call: HookCall): Promise<HookAnswer> {
  const { event, place } = call;
  const record = { ...readRecord(place, event.session), mayWake: event.mayWake };
  const changes = renewSnapshot(call, record);
  const mayAsk = call.level === "ask" && record.work && !record.askedAt && !record.askedWhenFull;
  const isFull = Boolean(changes || mayAsk) && isContextNearlyFull(call);
  if (changes || isFull) return (await import("./stop.ts")).answerStop(call, record, changes, isFull);
  writeRecord(place, record);
  return null;
}

function isContextNearlyFull({ agent, event }: HookCall): boolean {
  const last = readLastRequest(agent, event.transcript);
  const window = event.windowTokens ?? last?.windowTokens ?? HOOK_TRAITS[agent].usualWindowTokens;
  return last !== null && window !== undefined && isNearlyFull(last.contextTokens, window);
}

export async function endSession(call: HookCall): Promise<HookAnswer> {
  const { event, place } = call;
  const record = readRecord(place, event.session);
  // Otherwise the snapshot stays, so that a resume hears of all that has changed since the last turn.
  if (readLastToolUse(place, record) !== null) await catchUp(call, record);
  writeRecord(place, { ...record, requests: [], ended: true });
  return null;
}
