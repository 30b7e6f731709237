/** The events of every turn. Each finds out cheaply whether there is anything to do, and only then loads the code for it. */
import { mayInterrupt } from "../../core/hook-level.ts";
import { isNearlyFull, isSmall } from "../core/when-to-ask.ts";
import { isWorthHolding, mayNeedWarning } from "../core/when-to-warn.ts";
import { HOOK_TRAITS } from "./agents.ts";
import type { HookCall } from "./call.ts";
import { block, type HookAnswer, inform } from "./event.ts";
import { acceptKeptFiles, haveKeptFilesChanged } from "./keep-watch.ts";
import {
  noteToolUse,
  readLastToolUse,
  readRecord,
  type SessionRecord,
  withRequest,
  writeRecord,
} from "./session-files.ts";
import { type Changes, findOwnStashes, takeSnapshot } from "./snapshot.ts";

/** Masking takes a tenth of an idle hook's time, which plain words are spared. */
const MAY_HOLD_SECRET = /[\d=:]|\S{16}/;

/**
 * Puts a new snapshot in the record, and returns what has changed since the last. Write the record only once those
 * changes are in it, so that a hook which is killed loses none.
 */
function renewSnapshot({ place }: HookCall, record: SessionRecord, isOwnTurn: boolean): Changes | null {
  const { snapshot, changes } = takeSnapshot(place, record.snapshot);
  if (record.snapshot) snapshot.ownStashes = findOwnStashes(record.snapshot, snapshot, isOwnTurn);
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
  const changes = renewSnapshot(call, record, until !== null);
  if (!changes || until === null) return changes?.files ?? [];
  const own = await (await import("./stop.ts")).recordCutTurn(call, record, changes, until);
  record.carried = [...new Set([...record.carried, ...own])];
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
  const last = HOOK_TRAITS[agent].readLastRequest(event.transcript);
  if (!last || !mayNeedWarning(last, record.warned, Date.now())) return null;
  const warning = await call.findWarning(event.transcript);
  if (!warning) return null;
  record.warned = { at: Date.now(), contextTokens: warning.contextTokens };
  const isHeld =
    mayInterrupt(level) &&
    !record.mayWake &&
    isWorthHolding(last, event.prompt, Date.now()) &&
    HOOK_TRAITS[agent].isAttended(event.transcript);
  return isHeld
    ? block(`${warning.text}\nNothing was sent. To go on here all the same, send your prompt again.`)
    : inform(event, "", warning.text);
}

export async function endTool(call: HookCall): Promise<HookAnswer> {
  const { event, place } = call;
  const answer = haveKeptFilesChanged(call) ? await (await import("./kept.ts")).tellOfKeptEdits(call) : null;
  const record = readRecord(place, event.session);
  // The turn began in another checkout, and has just entered this one.
  if (!record.snapshot) writeRecord(place, { ...record, snapshot: takeSnapshot(place, null).snapshot });
  noteToolUse(place, event.session);
  return answer;
}

export async function endTurn(call: HookCall): Promise<HookAnswer> {
  const { event, place } = call;
  const record = readRecord(place, event.session);
  const mayHaveEdited =
    readLastToolUse(place, record) !== null ||
    record.mayWake ||
    event.mayWake ||
    !HOOK_TRAITS[call.agent].reportsEveryTool;
  record.mayWake = event.mayWake;
  const found = renewSnapshot(call, record, mayHaveEdited);
  const changes = found && (mayHaveEdited || !(await isCalledAfterTools(call))) ? found : null;
  if (record.requests.some((request) => MAY_HOLD_SECRET.test(request)))
    record.requests = (await import("../../system/secrets/mask.ts")).mask(record.requests);
  const mayAsk = call.level === "ask" && !record.askedAt && !isSmall(record.lines);
  const hasWork = changes !== null || record.carried.length > 0;
  const isFull = (hasWork || mayAsk) && isContextNearlyFull(call);
  if (hasWork || isFull) return (await import("./stop.ts")).answerStop(call, record, changes, isFull);
  writeRecord(place, record);
  return null;
}

/** The hooks that Lineage 0.1 put in a project are not, so to them any turn may have edited. */
async function isCalledAfterTools({ agent, place, everywhere }: HookCall): Promise<boolean> {
  return everywhere || (await import("../install/advice.ts")).hasHook(agent, place.root, "PostToolUse");
}

function isContextNearlyFull({ agent, event }: HookCall): boolean {
  const last = HOOK_TRAITS[agent].readLastRequest(event.transcript);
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
