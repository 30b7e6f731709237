/** Finds what was added to a task on the base, which the user's own copy of the backlog may lack. */
import { findItem } from "../../backlog/backlog.ts";
import type { Fact } from "../../core/events.ts";
import { shortHash } from "../../core/hash.ts";
import type { Journey } from "../../core/journey/state.ts";
import { unticked } from "../../core/schedule/wording.ts";
import { placeOfMark } from "../../repo/landing/harness-files.ts";
import { mask } from "../../system/secrets/mask.ts";
import type { Run } from "../context.ts";

/**
 * The lines that `commit` has under the task, and that no session has seen. They
 * come as an answer: a rewording would be undone by the next reading of the user's copy.
 */
export async function findAddedOnBase(
  { repository, config, backlog }: Run,
  { task, visits, answers, sessions }: Journey,
  commit: string,
): Promise<Fact | undefined> {
  const [place, began] = [placeOfMark(config, task), visits[0]?.work?.base];
  if (!place || !began) return undefined;
  const { path, readAs } = place;
  const readAt = async (at: string): Promise<string> => {
    const bytes = await repository.readFile(at, path);
    return (bytes && findItem(bytes, task, readAs)?.description) || "";
  };
  const seen = [
    task.description,
    ...sessions.map((each) => each.task.description),
    ...answers.map(({ text }) => text),
  ];
  const unseen = withoutLinesOf(seen, await readAt(commit));
  // The user may have taken an older line out of their own copy. A fleet's worker has no such copy to go by.
  const added = unseen && backlog ? withoutLinesOf([await readAt(began)], unseen) : unseen;
  const text = `This was added to the task in ${path}:\n${added}`;
  const id = `base-${shortHash(added)}`;
  // A secret in the lines is masked in the answer, so only its id shows that it was given.
  return added && !answers.some((each) => each.id === id)
    ? { type: "answered", id, text: mask(text), fromBacklog: true }
    : undefined;
}

function withoutLinesOf(others: readonly string[], text: string): string {
  const keyOf = (line: string): string => unticked(line).trim();
  const known = new Set(["", ...others.flatMap((each) => each.split("\n").map(keyOf))]);
  return text
    .split("\n")
    .filter((line) => !known.has(keyOf(line)))
    .join("\n");
}
