/** Which earlier work a session took up. */
import type { LoggedEntry } from "../../../core/log/entry.ts";
import { isUnfinished, titleOf } from "../../../core/log/thread.ts";
import { eventsOfKind, type Story } from "../../../core/transcript/story.ts";
import { earlierBriefIn } from "./earlier-brief.ts";
import { asksToCarryOn, isInquiry, isOwnCommand, saysSomething } from "./requests.ts";

/** A pick-up as Lineage remembers it. It may be the start hook's, which is not among a transcript's commands. */
export interface RememberedPickup {
  path: string;
  named: boolean;
  at: string;
}

export interface TakenUp {
  /** The entry that the session was shown. */
  entry: LoggedEntry;
  at: number;
  /** When the user asked for what led to it. */
  askedAt: number;
}

/**
 * Oldest first. A pick-up that names nothing shows the newest work to any session, so it counts only when the user
 * asked to carry that work on.
 */
export function workTakenUp(
  story: Story,
  entries: readonly LoggedEntry[],
  remembered: RememberedPickup | undefined,
): TakenUp[] {
  const inherited = earlierBriefIn(story)?.pickedUp;
  const prompts = eventsOfKind(story, "prompt");
  const pickups = [
    ...entries
      .filter(({ path }) => path === inherited)
      .map(({ path, at }) => ({ path, named: true, at: Date.parse(at) })),
    ...eventsOfKind(story, "command").flatMap(({ pickedUp, at }) => (pickedUp ? { ...pickedUp, at } : [])),
    ...(remembered ? [{ ...remembered, at: Date.parse(remembered.at) }] : []),
  ];
  return pickups
    .toSorted((a, b) => a.at - b.at)
    .flatMap(({ path, named, at }) => {
      const entry = entries.find((each) => each.path.endsWith(path));
      if (!entry) return [];
      const title = titleOf(entry);
      const asking = prompts.filter(({ text }) => isOwnCommand(text) || saysSomething(text));
      const request =
        asking.findLast((each) => each.at <= at) ??
        prompts.find((each) => asking.includes(each) || asksToCarryOn(each.text, title));
      const isAsked = request !== undefined && asksToCarryOn(request.text, title);
      // A named pick-up may only answer a question about that work.
      const isLookUp = path !== inherited && request !== undefined && isInquiry(request.text) && !isAsked;
      const isWanted = isUnfinished(entry)
        ? (named && !isLookUp) || isAsked
        : named && (isAsked || path === inherited);
      return isWanted ? { entry, at, askedAt: prompts.findLast((each) => each.at <= at)?.at ?? at } : [];
    });
}
