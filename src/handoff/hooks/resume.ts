/** A session that is resumed or forked: what it missed, and whether the user should think again. */
import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { LoggedEntry } from "../../core/log/entry.ts";
import { refutedLine } from "../../core/report.ts";
import { count, headedList, listed } from "../../core/text.ts";
import { isWorkFile } from "../../repo/log/drift.ts";
import { listFolder } from "../../system/paths.ts";
import type { Checkout } from "../checkout.ts";
import { refutedSince } from "../core/missed.ts";
import { isDear } from "../core/when-to-warn.ts";
import { compareWithLog } from "../pickup.ts";
import { warningsText } from "../pickup-text.ts";
import { findWhereabouts } from "../whereabouts.ts";
import { HOOK_TRAITS } from "./agents.ts";
import type { HookCall } from "./call.ts";
import type { SessionRecord } from "./session-files.ts";

const MAX_REFUTED = 10;
/** Claude Code counts a session's idle time from the end of an answer, and its transcript may date the start. */
const SAME_ANSWER_MS = 600_000;

/** The session whose conversation this one carries on. */
export interface Origin {
  session: string;
  transcript: string;
}

/**
 * A fork of Claude Code has no transcript until its first answer, and is not told its parent. That is the session
 * beside it whose last request has the size and the age that the event gives.
 */
export function findOrigin({ agent, event }: HookCall): Origin {
  const { idleSeconds, contextTokens } = event.resumed;
  if (event.source !== "fork" || idleSeconds === undefined || existsSync(event.transcript)) return event;
  const answeredAt = Date.now() - idleSeconds * 1000;
  const folder = dirname(event.transcript);
  for (const name of listFolder(folder).filter((each) => each.endsWith(".jsonl"))) {
    const transcript = join(folder, name);
    if (statSync(transcript).mtimeMs < answeredAt - SAME_ANSWER_MS) continue;
    const last = HOOK_TRAITS[agent].readLastRequest(transcript);
    if (!last || Math.abs(last.at - answeredAt) > SAME_ANSWER_MS) continue;
    if (last.contextTokens === contextTokens) return { session: basename(name, ".jsonl"), transcript };
  }
  return event;
}

/** What to show the user before they type. It is empty for a session that is warm or cheap. */
export async function warnOnResume(call: HookCall, origin: Origin, record: SessionRecord): Promise<string> {
  if (call.event.resumed.cacheExpired === false || !existsSync(origin.transcript)) return "";
  const warning = await call.findWarning(origin.transcript);
  if (!warning) return "";
  // The prompt's hook comes next, and can still hold the prompt back.
  const isLeftToPrompt = HOOK_TRAITS[call.agent].startsWithPrompt && isDear(warning.contextTokens);
  record.warned = isLeftToPrompt ? null : { at: Date.now(), contextTokens: warning.contextTokens };
  return isLeftToPrompt ? "" : warning.text;
}

/** `since` is when the session was last told of the log, if that is known. `files` were changed by others. */
export async function listMissed(
  checkout: Checkout,
  entries: readonly LoggedEntry[],
  since: string | null,
  files: readonly string[],
): Promise<string[]> {
  const changed = files.filter((path) => isWorkFile(checkout.config, path));
  const refuted = refutedSince(entries, since, await findWhereabouts(checkout, entries));
  const more =
    refuted.length > MAX_REFUTED ? [`and ${count(refuted.length - MAX_REFUTED, "older one")}`] : [];
  const lines = [...refuted.slice(-MAX_REFUTED).map(refutedLine), ...more];
  return [
    changed.length > 0 ? `These files have changed, so read them again: ${listed(changed, 20)}` : "",
    headedList("Proved wrong, so do not build on it", lines).join("\n"),
    // Marked untrusted so that no check is run: the warnings need none.
    warningsText(await compareWithLog({ ...checkout, trusted: false }, entries)),
  ].filter(Boolean);
}
