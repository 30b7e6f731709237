/** What a session is told when it starts, resumes or has been compacted. */

import { keepsText } from "../../core/log/artifacts.ts";
import { openOf } from "../../core/log/standing.ts";
import { refutedLine } from "../../core/report.ts";
import { listed, oneLine, paragraphs } from "../../core/text.ts";
import { isWork } from "../../repo/log/drift.ts";
import { type Checkout, openCheckout } from "../checkout.ts";
import { ASK_FIRST, twoRules } from "../core/rules.ts";
import { invocationIn } from "../install/invocation.ts";
import { pickUp } from "../pickup.ts";
import { newestEntryText, pickupText, warningsText } from "../pickup-text.ts";
import type { HookEvent } from "./event.ts";
import { compactItems, cutToFit, fits } from "./limit.ts";
import { type Changes, takeSnapshot } from "./snapshot.ts";

/** A person is waiting for the session to open, so all the checks share this long. */
const CHECK_SECONDS = 15;
const STILL_STAND = "These still stand in the project's work log:";

export async function startText(event: HookEvent, signal: AbortSignal): Promise<string> {
  const notices: string[] = [];
  const opened = await openCheckout(event.directory, {
    typed: false,
    signal,
    notice: (text) => notices.push(text),
  });
  const checkout = { ...opened, deadline: Date.now() + CHECK_SECONDS * 1000 };
  const lineage = invocationIn(checkout.repository.root).typed;
  const consent = checkout.trusted ? "" : ASK_FIRST;
  const { whole, first = [], rest = [] } = await partsFor(event, checkout, lineage);
  if (whole === "") return "";
  const shown = notices.slice(0, 5);
  const text = paragraphs(consent, whole, ...shown);
  if (fits(text)) return text;
  const items = compactItems(openOf(await checkout.log.current()));
  const shortened = shown.map((notice) => oneLine(notice, 200));
  return cutToFit([consent, ...first, items && `${STILL_STAND}\n${items}`, ...shortened, ...rest], lineage);
}

/** The whole text, and for when that is too long, what goes before and after the keeps and waits. */
interface Parts {
  whole: string;
  first?: string[];
  rest?: string[];
}

async function partsFor(event: HookEvent, checkout: Checkout, lineage: string): Promise<Parts> {
  // Compaction comes in the middle of a turn, whose snapshot must stand.
  if (event.source === "compact") return { whole: await openItems(checkout) };

  const changes = takeSnapshot(event);
  if (event.source === "resume" || event.source === "fork") return resumeParts(checkout, changes);
  const rules = `Two rules hold in this project.\n${twoRules(lineage, checkout.config.test)}`;
  const pickup = await pickUp(checkout);
  return {
    whole: `${rules}\n\n${pickupText(pickup)}`,
    first: [rules],
    rest: [warningsText(pickup), newestEntryText(pickup)],
  };
}

async function openItems({ log }: Checkout): Promise<string> {
  const items = keepsText(openOf(await log.current()));
  return items && `${STILL_STAND}\n${items}`;
}

async function resumeParts(checkout: Checkout, { since, files }: Changes): Promise<Parts> {
  const changed = files.filter((path) => isWork(checkout.config, path));
  const news = (await checkout.log.current()).filter(({ at }) => since === null || at > since);
  const refuted = news.flatMap(({ report }) => report.refuted).slice(-10);
  const parts = [
    changed.length > 0 && `These files have changed, so read them again: ${listed(changed, 20)}`,
    refuted.length > 0 &&
      `Proved wrong, so do not build on it:\n${refuted.map((each) => `- ${refutedLine(each)}`).join("\n")}`,
    // The warnings need no check's result, so none is run.
    warningsText(await pickUp({ ...checkout, trusted: false })),
  ].filter((part): part is string => Boolean(part));
  const items = news.length > 0 ? await openItems(checkout) : "";
  if (parts.length === 0 && !items) return { whole: "" };
  const opening = "Some of what this session knows may no longer be true.";
  return { whole: paragraphs(opening, ...parts, items), first: [opening], rest: parts };
}
