/** What a session is told when it starts, resumes or has been compacted. */

import { keepsText } from "../../core/log/artifacts.ts";
import { openItemsOf, type Standing } from "../../core/log/standing.ts";
import { refutedLine } from "../../core/report.ts";
import { listed, oneLine, paragraphs } from "../../core/text.ts";
import { isWorkFile } from "../../repo/log/drift.ts";
import { type Checkout, openCheckout } from "../checkout.ts";
import { ASK_FIRST, twoRules } from "../core/rules.ts";
import { findInvocation } from "../install/invocation.ts";
import { pickUp } from "../pickup.ts";
import { newestEntryText, pickupText, warningsText } from "../pickup-text.ts";
import type { HookEvent } from "./event.ts";
import { type TurnChanges, takeSnapshot } from "./snapshot.ts";

/** A person is waiting for the session to open, so all the checks share this long. */
const CHECK_SECONDS = 15;
/** Claude Code replaces a hook's text of over about 10 kB with a 2 kB preview. */
const MAX_BYTES = 9000;
/** The part of `MAX_BYTES` that the keeps and waits may take. */
const ITEM_BYTES = 5000;
const STILL_STAND = "These still stand in the project's work log:";

export async function buildStartText(event: HookEvent, signal: AbortSignal): Promise<string> {
  const notices: string[] = [];
  const opened = await openCheckout(event.directory, {
    typed: false,
    signal,
    notice: (text) => notices.push(text),
  });
  const checkout = { ...opened, deadline: Date.now() + CHECK_SECONDS * 1000 };
  const lineage = findInvocation(checkout.repository.root).typed;
  const consent = checkout.trusted ? "" : ASK_FIRST;
  const { whole, first = [], rest = [] } = await loadStartParts(event, checkout, lineage);
  if (whole === "") return "";
  const shown = notices.slice(0, 5);
  const text = paragraphs(consent, whole, ...shown);
  if (fits(text)) return text;
  const items = compactItems(openItemsOf(await checkout.log.readCurrent()));
  const shortened = shown.map((notice) => oneLine(notice, 200));
  return cutToFit([consent, ...first, items && `${STILL_STAND}\n${items}`, ...shortened, ...rest], lineage);
}

/**
 * `whole` is the full text. If it is too long, `first`, the keeps and waits, and `rest` are sent instead, cut
 * to fit.
 */
interface StartParts {
  whole: string;
  first?: string[];
  rest?: string[];
}

async function loadStartParts(event: HookEvent, checkout: Checkout, lineage: string): Promise<StartParts> {
  // Take no snapshot: compaction comes in the middle of a turn, and the stop hook needs the one from the
  // turn's start.
  if (event.source === "compact") return { whole: await loadOpenItems(checkout) };

  const changes = takeSnapshot(event);
  if (event.source === "resume" || event.source === "fork") return loadResumeParts(checkout, changes);
  const rules = `Two rules hold in this project.\n${twoRules(lineage, checkout.config.test)}`;
  const pickup = await pickUp(checkout);
  return {
    whole: `${rules}\n\n${pickupText(pickup)}`,
    first: [rules],
    rest: [warningsText(pickup), newestEntryText(pickup)],
  };
}

async function loadOpenItems({ log }: Checkout): Promise<string> {
  const items = keepsText(openItemsOf(await log.readCurrent()));
  return items && `${STILL_STAND}\n${items}`;
}

async function loadResumeParts(checkout: Checkout, { since, files }: TurnChanges): Promise<StartParts> {
  const changed = files.filter((path) => isWorkFile(checkout.config, path));
  const newEntries = (await checkout.log.readCurrent()).filter(({ at }) => since === null || at > since);
  const refuted = newEntries.flatMap(({ report }) => report.refuted).slice(-10);
  const parts = [
    changed.length > 0 && `These files have changed, so read them again: ${listed(changed, 20)}`,
    refuted.length > 0 &&
      `Proved wrong, so do not build on it:\n${refuted.map((each) => `- ${refutedLine(each)}`).join("\n")}`,
    // Marked untrusted so that no check is run: the warnings need none.
    warningsText(await pickUp({ ...checkout, trusted: false })),
  ].filter((part): part is string => Boolean(part));
  const items = newEntries.length > 0 ? await loadOpenItems(checkout) : "";
  if (parts.length === 0 && !items) return { whole: "" };
  const opening = "Some of what this session knows may no longer be true.";
  return { whole: paragraphs(opening, ...parts, items), first: [opening], rest: parts };
}

function fits(text: string): boolean {
  return Buffer.byteLength(text) <= MAX_BYTES;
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
  const room = MAX_BYTES - Buffer.byteLength(pointer);
  const text = paragraphs(...parts);
  if (Buffer.byteLength(text) <= room) return text + pointer;
  return `${Buffer.from(text)
    .toString("utf8", 0, room - 3)
    .replace(/\ufffd$/, "")}…${pointer}`;
}
