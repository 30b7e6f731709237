/** Who is credited in a task's commit. Agents commit under the user's identity, so only the journal can tell. */
import type { Journey } from "../journey/state.ts";
import { oneLine } from "../text.ts";
import { harmless, withoutDirectives } from "./body.ts";
import type { Trailer } from "./message.ts";

export interface AuthoredCommit {
  /** As "Name <email>". */
  author: string;
  authoredAt: string;
  message: string;
}

/** The commits that lead to `to`, and not to `from`. */
export interface CommitRange {
  from?: string;
  to: string;
}

/**
 * The parts of a task's branch that no person is known to have made. `given` is where the branch stood when a person
 * was given it, if that holds work which the journal does not know of.
 */
export function agentRangesOf({ visits }: Pick<Journey, "visits">, given?: string): CommitRange[] {
  // A killed turn's edits were saved as the task was taken. What came before that turn may be a person's.
  const killedAt = visits.find(({ unsaved }) => unsaved)?.changedFrom?.commit;
  // A journey may begin on another clone's work.
  const inherited =
    (killedAt ? undefined : given) ?? (visits[0]?.route.byHand ? undefined : visits[0]?.work?.commit);
  return [
    ...(inherited ? [{ to: inherited }] : []),
    ...(killedAt && given ? [{ from: killedAt, to: given }] : []),
    ...visits.flatMap(({ changedFrom, work, route }) =>
      changedFrom && work && !route.byHand ? { from: changedFrom.commit, to: work.commit } : [],
    ),
  ];
}

/** Ids are not compared, since a rebase gives an agent's commit a new one. */
export function withoutCommits(
  all: readonly AuthoredCommit[],
  others: readonly AuthoredCommit[],
): AuthoredCommit[] {
  const keyOf = ({ author, authoredAt, message }: AuthoredCommit): string =>
    [author, authoredAt, message.split("\n", 1)[0]].join("\n");
  const known = new Set(others.map(keyOf));
  return all.filter((commit) => !known.has(keyOf(commit)));
}

/** One "Name <email>" for each address, with nothing in it that git or a host would act on. */
export function creditedPeople(authors: readonly string[]): string[] {
  const people = new Map<string, string>();
  for (const author of authors) {
    const [, given = author, address = ""] = /^(.*)<([^<>]*)>\s*$/s.exec(author) ?? [];
    const email = withoutDirectives(address.replace(/[\s#\p{Cc}]/gu, "")).slice(0, 254);
    const name = oneLine(harmless(oneLine(given.replace(/[<>:\p{Cc}]/gu, " "), 100))) || "Unknown";
    const key = (email || name).toLowerCase();
    if (!people.has(key)) people.set(key, `${name} <${email}>`);
  }
  return [...people.values()];
}

export function coAuthorTrailers(authors: readonly string[]): Trailer[] {
  return creditedPeople(authors).map((person) => ["Co-authored-by", person]);
}
