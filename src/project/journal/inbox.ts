/** The inbox: only a run may write the journal, so other commands leave each event here, in a file of its own. */
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import type { Event } from "../../core/events.ts";
import { FORMATS } from "../../core/formats.ts";
import { errorCode } from "../../system/input-error.ts";
import { maskForJournal } from "../../system/secrets/mask.ts";
import { replaceFile } from "../../system/text-file.ts";

/**
 * An event as a line of the journal, masked. `more` says that the next line is part of the same write, and that neither
 * counts without the other.
 */
export function journalLine(event: Event, more = false): string {
  const { at, task, type, ...rest } = maskForJournal(event);
  return `${JSON.stringify({ v: FORMATS.event, at, task, type, ...rest, more: more || undefined })}\n`;
}

export function postToInbox(records: string, event: Event): void {
  const folder = join(records, "inbox");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  replaceFile(join(folder, `${event.at.replace(/\D/g, "")}-${randomUUID()}.json`), journalLine(event));
}

/** What has been posted and not yet journalled, oldest first. */
export function readInbox(records: string): { path: string; line: string }[] {
  const folder = join(records, "inbox");
  if (!existsSync(folder)) return [];
  return readdirSync(folder)
    .filter((name) => name.endsWith(".json"))
    .toSorted()
    .flatMap((name) => {
      const path = join(folder, name);
      try {
        return [{ path, line: readFileSync(path, "utf8") }];
      } catch (error) {
        // A run has just taken it.
        if (errorCode(error) === "ENOENT") return [];
        throw error;
      }
    });
}

const CLAIMED = ".claimed.json";

function isClaimed(path: string): boolean {
  return path.endsWith(CLAIMED);
}

/** Renames a posted file so that it can no longer be withdrawn, and returns its path. Undefined if it just was. */
export function claimPosted(path: string): string | undefined {
  const claimed = isClaimed(path) ? path : path.replace(/\.json$/, CLAIMED);
  return unlessGone(() => renameSync(path, claimed)) ? claimed : undefined;
}

/** False if a run has claimed it. */
export function withdrawPosted(path: string): boolean {
  return !isClaimed(path) && unlessGone(() => unlinkSync(path));
}

function unlessGone(change: () => void): boolean {
  try {
    change();
    return true;
  } catch (error) {
    if (errorCode(error) === "ENOENT") return false;
    throw error;
  }
}
