/** The end of a turn that did something: records its work, and asks for a handoff if that is due. */

import type { LoggedEntry } from "../../core/log/entry.ts";
import { code } from "../../core/log/markdown.ts";
import { count, listed } from "../../core/text.ts";
import { checkExit } from "../../repo/gate/exit-check.ts";
import { listUncommittedFiles } from "../../repo/log/drift.ts";
import { type Checkout, requireConfig } from "../checkout.ts";
import { ASK_FIRST, howToHandOff } from "../core/rules.ts";
import { isFinishedSince, linesOf, type SessionWork, uncovered, withTurn } from "../core/session-work.ts";
import { type AskReason, reasonsToAsk } from "../core/when-to-ask.ts";
import { runExitCheck } from "../exit.ts";
import { findInvocation } from "../install/invocation.ts";
import { HOOK_TRAITS } from "./agents.ts";
import type { HookCall } from "./call.ts";
import { block, type HookAnswer } from "./event.ts";
import { findKeptEditsAmong, IF_NOT_YOURS, keptEditsText } from "./kept.ts";
import { openForHook } from "./open.ts";
import { readRecord, type SessionRecord, writeRecord } from "./session-files.ts";
import type { Changes } from "./snapshot.ts";
import { measureTurn, type Turn } from "./turn-work.ts";

interface Recorded {
  checkout: Checkout;
  entries: readonly LoggedEntry[];
  /** The files that the turn changed itself. */
  files: SessionWork["files"];
}

/** Adds the turn to the record's work, and takes from it what handoffs have covered. */
async function recordTurn(call: HookCall, record: SessionRecord, turn: Turn | null): Promise<Recorded> {
  const checkout = await openForHook(call);
  const entries = await checkout.log.readCurrent();
  const informedAt = (session: string): string | null => readRecord(call.place, session).informedAt;
  const hasRecord = (session: string): boolean => readRecord(call.place, session).snapshot !== null;
  const takeOutCovered = (): void => {
    record.work = uncovered(record.work, record.session, entries, informedAt);
    if (!record.work && record.askedAt && isFinishedSince(record.askedAt, record.session, entries, hasRecord))
      record.askedAt = null;
  };
  takeOutCovered();
  const work = turn && (await measureTurn(checkout, call.place, entries, turn));
  if (work) {
    record.work = withTurn(record.work, work);
    record.requests = work.requests;
    takeOutCovered();
  }
  return { checkout, entries, files: work?.files ?? [] };
}

const pathsOf = (files: SessionWork["files"]): string[] => files.map(({ path }) => path);

/** The work without the files that are as they were before it, such as a scratch file that has been deleted. */
async function withoutUndone(
  { repository }: Checkout,
  { work, snapshot }: SessionRecord,
): Promise<SessionWork | null> {
  if (!work) return null;
  const diff = ["diff-tree", "-r", "--name-only", "-z", work.base, "HEAD", "--"];
  const committed = (await repository.git.runOrNull(diff))?.split("\0") ?? pathsOf(work.files);
  const differing = new Set([...committed, ...Object.keys(snapshot?.stamps ?? {})]);
  return { ...work, files: work.files.filter(({ path }) => differing.has(path)) };
}

/** Records a turn that had no stop, and whose last tool ran at `until`. Returns the files that it changed. */
export async function recordCutTurn(
  call: HookCall,
  record: SessionRecord,
  changes: Changes,
  until: number,
): Promise<string[]> {
  return pathsOf(
    (await recordTurn(call, record, { changes, requests: record.requests, words: "", until })).files,
  );
}

export async function answerStop(
  call: HookCall,
  record: SessionRecord,
  changes: Changes | null,
  isFull: boolean,
): Promise<HookAnswer> {
  const { event, place, level } = call;
  const turn = changes && { changes, requests: record.requests, words: event.lastMessage };
  const { checkout, entries, files: changed } = await recordTurn(call, record, turn);
  const pending = await withoutUndone(checkout, record);
  const carried = record.carried.filter((path) => !pathsOf(changed).includes(path));
  const files = [...changed, ...(pending?.files.filter(({ path }) => carried.includes(path)) ?? [])];
  record.carried = [];
  record.lines = pending ? linesOf(pending) : 0;
  writeRecord(place, record);
  if (event.askedAlready) return null;

  const own = new Set([...carried, ...pathsOf([...files, ...(pending?.files ?? [])])]);
  const kept = (await findKeptEditsAmong(checkout, entries, (path) => own.has(path))).filter(
    ({ keep }) => !record.askedKeeps.includes(keep.id),
  );
  const reasons = reasonsToAsk({
    level,
    turnFiles: files.filter(({ lines }) => lines > 0 || level === "strict").length,
    work: pending && { lines: record.lines },
    asked: record.askedAt !== null,
    isContextFull: isFull,
    keptEdits: kept.length,
  });
  if (reasons.includes("edited")) return askForCleanExit(call, checkout, pathsOf(files));
  if (reasons.length === 0) return null;

  const work = reasons.some((reason) => reason !== "kept") ? pending : null;
  writeRecord(place, {
    ...record,
    ...(work && { askedAt: new Date().toISOString() }),
    askedKeeps: [...record.askedKeeps, ...kept.map(({ keep }) => keep.id)],
  });
  const parts = [
    kept.length > 0 && keptEditsText(checkout, kept),
    work && (await handoffRequest(call, checkout, work, reasons)),
    `${IF_NOT_YOURS} You are asked only once.`,
    !checkout.trusted && ASK_FIRST,
  ];
  return block(`Lineage: ${parts.filter(Boolean).join("\n")}`);
}

async function handoffRequest(
  { agent }: HookCall,
  { repository }: Checkout,
  work: SessionWork,
  reasons: readonly AskReason[],
): Promise<string> {
  const files = pathsOf(work.files);
  const isCommitted = !(await listUncommittedFiles(repository)).some((path) => files.includes(path));
  const size = reasons.includes("full")
    ? "its context is near its end"
    : `that is about ${count(linesOf(work), "line")}`;
  return [
    `This session has changed ${listed(files)} with no handoff, and ${size}. Write one now, so that the next session knows why.${isCommitted ? "" : " Leave the commit to the user, unless they have asked you for it."}`,
    howToHandOff(findInvocation(repository.root).typed, isCommitted && HOOK_TRAITS[agent].canCommit),
  ].join("\n");
}

async function askForCleanExit(
  { agent }: HookCall,
  checkout: Checkout,
  changed: readonly string[],
): Promise<HookAnswer> {
  requireConfig(checkout);
  const { config, repository } = checkout;
  const { canCommit } = HOOK_TRAITS[agent];
  const failuresIn = ({ checks }: Awaited<ReturnType<typeof checkExit>>): string[] =>
    Object.entries(checks).flatMap(([name, { ok, detail }]) =>
      ok || (name === "committed" && !canCommit) ? [] : [`- ${name}: ${detail.slice(0, 2000)}`],
    );
  // The tests are slow, and a handoff will run them. They are run here only when all else is in order.
  const untested = failuresIn(await checkExit(checkout, async () => ({ ok: true, detail: "" })));
  const failures =
    untested.length === 0 && checkout.trusted ? failuresIn(await runExitCheck(checkout)) : untested;
  if (failures.length === 0) return null;
  const steps = [config.test !== null && `have ${code(config.test)} pass`, canCommit && "commit the work"]
    .filter(Boolean)
    .join(", ");
  return block(
    [
      `This turn changed ${listed(changed)}, and the exit is not clean:`,
      ...failures,
      "",
      `Before you stop, ${steps && `${steps} and `}write a handoff. If the work cannot be finished now${canCommit ? ", or the user does not want it committed" : ""}, say why in the handoff. ${IF_NOT_YOURS} You are asked only once.`,
      howToHandOff(findInvocation(repository.root).typed, canCommit),
      ...(checkout.trusted ? [] : [ASK_FIRST]),
    ].join("\n"),
  );
}
