/** Tells a session that it has just edited kept code, once for each keep. */
import { existsSync, writeFileSync } from "node:fs";
import { describeKeep } from "../../core/gate/judge.ts";
import { type KeptEdits, keptEditProblems } from "../../core/gate/kept.ts";
import { pathMatcherOf } from "../../core/gate/paths.ts";
import type { LoggedEntry } from "../../core/log/entry.ts";
import { openItemsOf, type StandingKeep } from "../../core/log/standing.ts";
import { headedList, listed } from "../../core/text.ts";
import { listCheckoutFiles } from "../../repo/log/drift.ts";
import { findKeptEdits } from "../../repo/log/kept-edits.ts";
import { errorCode } from "../../system/input-error.ts";
import type { Checkout } from "../checkout.ts";
import { ASK_FIRST } from "../core/rules.ts";
import { findInvocation } from "../install/invocation.ts";
import { findBroughtIn } from "./brought-in.ts";
import type { HookCall } from "./call.ts";
import { type HookAnswer, inform } from "./event.ts";
import { hasChanged, readKeepWatch, readLogStamp, watchFiles } from "./keep-watch.ts";
import { openForHook } from "./open.ts";
import { readRecord, sessionFile } from "./session-files.ts";
import { takeSnapshot } from "./snapshot.ts";

const MAX_SHOWN = 8;

/** A turn's changes include those that a person or another session made while it ran. */
export const IF_NOT_YOURS = "If you did not make this edit, leave it and tell the user.";

export async function tellOfKeptEdits(call: HookCall): Promise<HookAnswer> {
  const { place, event } = call;
  const [watch, log] = [readKeepWatch(call), readLogStamp(place)];
  const checkout = await openForHook(call);
  const entries = await checkout.log.readCurrent();
  const { changes } = takeSnapshot(place, readRecord(place, event.session).snapshot);
  const broughtIn = changes && (await findBroughtIn(checkout.repository, place, entries, changes));
  const edits = await findKeptEditsAmong(
    checkout,
    entries,
    (path) => hasChanged(place, watch, path) && !broughtIn?.has(path),
  );
  const untold = edits.filter(({ keep }) => markAsTold(call, keep));
  await watchKeeps(call, checkout, entries, log);
  if (untold.length === 0) return null;
  const forUser = untold.map(
    ({ keep, deleted, edited }) => `${listed([...deleted, ...edited])} (${describeKeep(keep)})`,
  );
  return inform(
    event,
    [keptEditsText(checkout, untold), IF_NOT_YOURS, ...(checkout.trusted ? [] : [ASK_FIRST])].join("\n"),
    `Lineage: kept code has changed: ${listed(forUser)}`,
  );
}

/** The open keeps that have an uncovered change in one of these files, each with only those files. */
export async function findKeptEditsAmong(
  checkout: Checkout,
  entries: readonly LoggedEntry[],
  isAmong: (path: string) => boolean,
): Promise<KeptEdits[]> {
  return (await findKeptEdits(checkout, entries))
    .map(({ keep, deleted, edited }) => ({
      keep,
      deleted: deleted.filter(isAmong),
      edited: edited.filter(isAmong),
    }))
    .filter(({ deleted, edited }) => deleted.length + edited.length > 0);
}

export function keptEditsText({ repository }: Checkout, edits: readonly KeptEdits[]): string {
  const { typed } = findInvocation(repository.root);
  const lines = edits.slice(0, MAX_SHOWN).flatMap((each) => keptEditProblems(each, typed));
  const more = edits.length > MAX_SHOWN ? [`and more, which \`${typed} check\` lists`] : [];
  return headedList("Code that the work log says must stay has changed", [...lines, ...more]).join("\n");
}

/** Watches the files of the keeps that the session has not been told of. `log` is the stamp from before `entries` were read. */
export async function watchKeeps(
  call: HookCall,
  { repository }: Checkout,
  entries: readonly LoggedEntry[],
  log: string,
): Promise<void> {
  const paths = openItemsOf(entries).keeps.flatMap((keep) =>
    existsSync(toldFile(call, keep)) ? [] : keep.paths,
  );
  const files = paths.length > 0 ? (await listCheckoutFiles(repository)).filter(pathMatcherOf(paths)) : [];
  watchFiles(call, log, files);
}

function toldFile({ place, event }: HookCall, { id }: StandingKeep): string {
  return sessionFile(place, event.session, id);
}

/** False if it has been told, perhaps by the hook of a tool that ran beside this one. */
function markAsTold(call: HookCall, keep: StandingKeep): boolean {
  try {
    writeFileSync(toldFile(call, keep), "", { flag: "wx" });
    return true;
  } catch (error) {
    if (errorCode(error) !== "EEXIST") throw error;
    return false;
  }
}
