/** What a session is told when it starts, resumes or has been compacted. */
import { twoRules } from "../core/handoff/rules.ts";
import { keepsText } from "../core/log/artifacts.ts";
import { refutedLine } from "../core/log/lines.ts";
import { openOf } from "../core/log/standing.ts";
import { listed } from "../core/text.ts";
import { type Desk, openDesk } from "../handoff/desk.ts";
import { pickUp } from "../handoff/pickup.ts";
import { pickupText, warningsText } from "../handoff/pickup-text.ts";
import { invocationIn } from "../install/invocation.ts";
import { isWork } from "../repo/drift.ts";
import type { HookEvent } from "./event.ts";
import { type Changes, takeSnapshot } from "./snapshot.ts";

/** A person is waiting for the session to open. */
const CHECK_SECONDS = 15;

export async function startText(event: HookEvent, signal: AbortSignal): Promise<string> {
  const notices: string[] = [];
  const opened = await openDesk(event.directory, {
    typed: false,
    signal,
    notice: (text) => notices.push(text),
  });
  const timeoutSeconds = Math.min(opened.config.timeoutSeconds, CHECK_SECONDS);
  const desk = { ...opened, config: { ...opened.config, timeoutSeconds } };
  // Compaction comes in the middle of a turn, whose snapshot must stand.
  if (event.source === "compact") return openItems(desk);

  const changes = takeSnapshot(event);
  if (event.source === "resume" || event.source === "fork") return resumeText(desk, changes);
  const rules = twoRules(invocationIn(desk.repository.root).typed, desk.config.test);
  const pickup = pickupText(await pickUp(desk));
  return [`Two rules hold in this project.\n${rules}`, pickup, ...notices.slice(0, 5)].join("\n\n");
}

async function openItems({ log }: Desk): Promise<string> {
  const items = keepsText(openOf(await log.current()));
  return items && `These still stand in the project's work log:\n${items}`;
}

async function resumeText(desk: Desk, { since, files }: Changes): Promise<string> {
  const changed = files.filter((path) => isWork(desk.config, path));
  const news = (await desk.log.current()).filter(({ at }) => since === null || at > since);
  const refuted = news.flatMap(({ report }) => report.refuted).slice(-10);
  const parts = [
    changed.length > 0 && `These files have changed, so read them again: ${listed(changed, 20)}`,
    refuted.length > 0 &&
      `Proved wrong, so do not build on it:\n${refuted.map((each) => `- ${refutedLine(each)}`).join("\n")}`,
    // The warnings need no check's result, so none is run.
    warningsText(await pickUp({ ...desk, trusted: false })),
    news.length > 0 && (await openItems(desk)),
  ].filter(Boolean);
  return parts.length > 0
    ? ["Some of what this session knows may no longer be true.", ...parts].join("\n\n")
    : "";
}
