/** The message of a commit that takes a task's work out. */
import { oneLine, paragraphs } from "../text.ts";
import { bodyFrom, harmless } from "./body.ts";
import { MAX_LINE, parseSubject } from "./convention.ts";
import { withTrailers } from "./message.ts";

export const REVERT_TRAILER = "Lineage-Reverted";

/**
 * The reverted commit's subject shows the repository's convention, or its `commit_message`. `part` is the title of
 * what goes out, when that is not the whole commit.
 */
export function revertSubjectOf(reverted: string, part?: string): string {
  const subject = harmless(part ? parseSubject(reverted).prefix + parseSubject(part).text : reverted);
  const { style, prefix, text } = parseSubject(subject);
  // A "!" would announce the breaking change once more.
  if (style === "conventional") return oneLine(`revert: ${prefix.replace("!", "")}${text}`, MAX_LINE);
  const ticket = style === "ticket" ? prefix : "";
  const room = MAX_LINE - `${ticket}Revert ""`.length;
  return `${ticket}Revert "${oneLine(subject.slice(ticket.length), room)}"`;
}

/** The first line after `head` is git's own, by which release tools drop both commits from a changelog. */
export function revertMessage(
  head: string,
  { task, commit, isPart, why }: { task: string; commit: string; isPart: boolean; why: string },
): string {
  const message = paragraphs(
    head,
    `This reverts ${isPart ? "part of " : ""}commit ${commit}.`,
    bodyFrom(why),
  );
  return withTrailers(message, [[REVERT_TRAILER, task]]);
}
