/** What a session and its user are told when it starts, resumes or has been compacted. */

import { MAX_HOOK_BYTES } from "../../agents/claude/compaction-hooks.ts";
import { keepsText } from "../../core/log/artifacts.ts";
import type { LoggedEntry } from "../../core/log/entry.ts";
import { openItemsOf, type Standing } from "../../core/log/standing.ts";
import { listed, oneLine, paragraphs } from "../../core/text.ts";
import { InputError } from "../../system/input-error.ts";
import type { Checkout } from "../checkout.ts";
import { ASK_FIRST, twoRules } from "../core/rules.ts";
import { findInvocation } from "../install/invocation.ts";
import { pickUp } from "../pickup.ts";
import { newestEntryText, pickupText, unreportedText, warningsText } from "../pickup-text.ts";
import { HOOK_TRAITS } from "./agents.ts";
import type { HookCall } from "./call.ts";
import { type HookAnswer, inform } from "./event.ts";
import { readLogStamp } from "./keep-watch.ts";
import { watchKeeps } from "./kept.ts";
import { openForHook } from "./open.ts";
import { findOrigin, listMissed, warnOnResume } from "./resume.ts";
import { readRecord, removeOldSessions, type SessionRecord, writeRecord } from "./session-files.ts";
import { catchUp } from "./turns.ts";

/** A person is waiting for the session to open, so all the checks share this long. */
const CHECK_SECONDS = 15;
/** The part of `MAX_HOOK_BYTES` that the keeps and waits may take. */
const ITEM_BYTES = 5000;
const STILL_STAND = "These still stand in the project's work log:";

/** `complaint` is about the level's setting, and is for the user. */
export async function answerStart(call: HookCall, complaint?: string): Promise<HookAnswer> {
  const record = { ...readRecord(call.place, call.event.session), ended: false };
  try {
    const { text, warning } = await buildStart(call, record);
    return inform(call.event, text, paragraphs(warning, complaint));
  } catch (error) {
    if (!(error instanceof InputError && error.complaints.some(({ file }) => file))) throw error;
    // Tell the user, who would otherwise assume that the session knows the keeps. Claude Code hides the
    // stderr of a hook that exits 0.
    return { systemMessage: `Lineage gave this session no pick-up. ${error.message}` };
  } finally {
    writeRecord(call.place, record);
  }
}

/**
 * `whole` is the full text. If it is too long, `first`, the keeps and waits, and `rest` are sent instead, cut
 * to fit. `warning` is for the user.
 */
interface StartParts {
  whole: string;
  first?: string[];
  rest?: string[];
  warning?: string;
}

interface Opening {
  call: HookCall;
  record: SessionRecord;
  checkout: Checkout;
  entries: readonly LoggedEntry[];
  lineage: string;
}

async function buildStart(
  call: HookCall,
  record: SessionRecord,
): Promise<{ text: string; warning?: string }> {
  const { source } = call.event;
  const notices: string[] = [];
  const opened = await openForHook(call, (text) => notices.push(text));
  const checkout = { ...opened, deadline: Date.now() + CHECK_SECONDS * 1000 };
  const lineage = findInvocation(checkout.repository.root).typed;
  const [now, log] = [new Date().toISOString(), readLogStamp(call.place)];
  const entries = await checkout.log.readCurrent();
  const load =
    source === "compact" ? compactedParts : ["resume", "fork"].includes(source) ? loadResumed : loadNew;
  const { whole, first = [], rest = [], warning } = await load({ call, record, checkout, entries, lineage });
  if (source !== "compact") {
    record.informedAt = now;
    await watchKeeps(call, checkout, entries, log);
  }
  if (whole === "") return { text: "", warning };

  const consent = checkout.trusted ? "" : ASK_FIRST;
  const shown = notices.slice(0, 5);
  const text = paragraphs(consent, whole, ...shown);
  if (fits(text)) return { text, warning };
  const items = compactItems(openItemsOf(entries));
  const shortened = shown.map((notice) => oneLine(notice, 200));
  const parts = [consent, ...first, items && `${STILL_STAND}\n${items}`, ...shortened, ...rest];
  return { text: cutToFit(parts, lineage), warning };
}

async function loadNew({ call, record, checkout, lineage }: Opening): Promise<StartParts> {
  removeOldSessions(call.place);
  await catchUp(call, record);
  const manner = { level: call.level, canCommit: HOOK_TRAITS[call.agent].canCommit };
  const rules = `Two rules hold in this project.\n${twoRules(lineage, checkout.config.test, manner)}`;
  const pickup = await pickUp(checkout);
  return {
    whole: paragraphs(rules, pickupText(pickup)),
    first: [rules],
    rest: [warningsText(pickup), newestEntryText(pickup), unreportedText(pickup)],
  };
}

/** It takes no snapshot: compaction comes in the middle of a turn, whose stop needs the one from its start. */
function compactedParts({ record, entries }: Opening): StartParts {
  record.warned = null;
  return { whole: openItemsText(entries) };
}

function openItemsText(entries: readonly LoggedEntry[]): string {
  const items = keepsText(openItemsOf(entries));
  return items && `${STILL_STAND}\n${items}`;
}

async function loadResumed({ call, record, checkout, entries }: Opening): Promise<StartParts> {
  const origin = findOrigin(call);
  if (origin.session !== record.session) {
    const { snapshot, informedAt } = readRecord(call.place, origin.session);
    Object.assign(record, { snapshot, informedAt });
  }
  const since = record.informedAt;
  const files = await catchUp(call, record);
  const missed = await listMissed({ ...checkout, session: origin.session }, entries, since, files);
  const isNews = ({ at, session }: LoggedEntry): boolean => at > (since ?? "") && session !== origin.session;
  const items = entries.some(isNews) ? openItemsText(entries) : "";
  const opening = "Some of what this session knows may no longer be true.";
  return {
    whole: missed.length > 0 || items ? paragraphs(opening, ...missed, items) : "",
    first: [opening],
    rest: missed,
    warning: await warnOnResume(call, origin, record),
  };
}

function fits(text: string): boolean {
  return Buffer.byteLength(text) <= MAX_HOOK_BYTES;
}

/** One line for each keep and wait, shortened so that all fit. A keep's reason is cut first. */
function compactItems({ keeps, waits }: Pick<Standing, "keeps" | "waits">): string {
  const lines = [
    ...keeps.map(
      ({ id, what, why, paths }) =>
        `Keep ${id}: ${oneLine(what, 100)}${paths.length > 0 ? ` (${listed(paths)})` : ""}${why && `. Why: ${why}`}`,
    ),
    ...waits.map(({ id, what }) => `Waiting on ${id}: ${what}`),
  ];
  const width = Math.max(60, Math.floor(ITEM_BYTES / lines.length));
  return lines.map((line) => `- ${oneLine(line, width)}`).join("\n");
}

/** As much of the parts as fits, in order, and then how to get the rest. */
function cutToFit(parts: readonly string[], lineage: string): string {
  const pointer = `\n\nThis is cut short: run \`${lineage} pickup\` for the rest.`;
  const room = MAX_HOOK_BYTES - Buffer.byteLength(pointer);
  const text = paragraphs(...parts);
  if (Buffer.byteLength(text) <= room) return text + pointer;
  return `${Buffer.from(text)
    .toString("utf8", 0, room - 3)
    .replace(/\ufffd$/, "")}…${pointer}`;
}
