/**
 * Decides which listed tasks are earlier ones in other words. An id is made from a task's text, so without this an
 * edit would strand the task's work, or have it built twice. A match must be the only one for both its tasks.
 */
import { distance } from "fastest-levenshtein";
import { shortHash } from "../hash.ts";
import type { ListedTask } from "../status.ts";
import { idFromTitle } from "../task-id.ts";
import {
  initialsOf,
  isWordedAlike,
  keepsLines,
  keepsMostWords,
  titleLike,
  titlesOf,
  unticked,
  type Wording,
  type Written,
  wordedAs,
} from "./wording.ts";

/** A task as its file gives it. */
export type WrittenTask = ListedTask & Written;

/** A task as it was last recorded, or as another copy of the backlog has it. */
export interface EarlierTask {
  id: string;
  title: string;
  /** An entry has none. */
  description?: string;
  landed?: boolean;
}

export interface TaskMatch {
  listed: WrittenTask;
  earlier: EarlierTask;
  /** How the listed task reads, with any lines that were added under the earlier title in its description. */
  wording: Wording;
}

/** Among more lost tasks than this with like titles, none is unmistakable. */
const MAX_ALIKE = 50;
const MAX_HASHED_LINES = 40;
const HASHES = /(?:-[0-9a-f]{6})+$/;

/** `otherCopy` is another copy of the backlog. Two tasks that it lists side by side are not one. */
export function matchTasks(
  listed: readonly WrittenTask[],
  earlier: ReadonlyMap<string, EarlierTask>,
  otherCopy: readonly WrittenTask[] = [],
): TaskMatch[] {
  const retitled = listed.flatMap((task) => {
    const own = earlier.get(task.id);
    const match = own && own.title !== task.title && matchOf(task, own);
    return match && asksNoMore(match) ? [match] : [];
  });
  const ids = new Set(listed.map(({ id }) => id));
  const lost = groupBy(
    [...earlier.values()].filter(({ id }) => !ids.has(id)),
    ({ title }) => initialsOf(title),
  );
  if (lost.size === 0) return retitled;

  const candidates = listed.flatMap((task) =>
    (earlier.has(task.id) ? [] : [...new Set(titlesOf(task).map(initialsOf))])
      .map((initials) => lost.get(initials) ?? [])
      .flatMap((alike) => (alike.length > MAX_ALIKE ? [] : alike))
      .flatMap((each) => matchOf(task, each) ?? [])
      .filter((match) => couldHaveHadId(match) && isSameTwin(match) && asksNoMore(match)),
  );
  return [...retitled, ...unambiguous(withoutNeighbours(candidates, otherCopy))];
}

/**
 * Whether an open task is matched to a landed one of another title. A corrected title keeps its tick, so that is
 * right only if the tick was never made, which the caller must find out.
 */
export function needsMissedTick({ listed, earlier, wording }: TaskMatch): boolean {
  return earlier.landed === true && !listed.done && wording.title !== earlier.title;
}

/** The tasks under the ids and in the wording of their matches, which may have been made for another copy. */
export function withMatches(tasks: readonly WrittenTask[], matches: readonly TaskMatch[]): ListedTask[] {
  const byId = new Map(matches.map((match) => [match.listed.id, match]));
  return tasks.map((written) => {
    const found = byId.get(written.id);
    const match = found?.listed.title === written.title ? found : undefined;
    if (!match && !written.titleLines && !written.dependsOn?.some((id) => byId.has(id))) return written;
    const { titleLines: _, ...task } = written;
    return {
      ...task,
      ...(match && { id: match.earlier.id, ...wordedAs(match.wording.title, written) }),
      dependsOn: task.dependsOn?.map((id) => byId.get(id)?.earlier.id ?? id),
    };
  });
}

/** Whether the id ends in a hash of the task's text, as it does when another task shares its title. */
export function isTwin({ id, title }: Pick<EarlierTask, "id" | "title">): boolean {
  const hashesOf = (name: string): number => HASHES.exec(name)?.[0].length ?? 0;
  return hashesOf(id) > 0 && hashesOf(id) > hashesOf(idFromTitle(title));
}

function matchOf(listed: WrittenTask, earlier: EarlierTask): TaskMatch | undefined {
  const title = titleLike(earlier.title, listed);
  if (title === undefined) return undefined;
  const wording = wordedAs(title, listed);
  // One letter may be all that tells two titles apart, so what was said under the earlier one must still be there.
  const isOther =
    title !== earlier.title &&
    listed.id !== earlier.id &&
    !listed.done &&
    !(earlier.landed ? keepsLines : keepsMostWords)(earlier.description ?? "", wording.description);
  return isOther ? undefined : { listed, earlier, wording };
}

/** An open task with lines that its landed work never saw is new work. */
function asksNoMore({ listed, earlier, wording }: TaskMatch): boolean {
  const added = wordedAs(wording.title, { ...listed, description: "" }).description;
  return !earlier.landed || listed.done || keepsLines(added, earlier.description ?? "");
}

/** An id that a person wrote does not change with the text, but for the hash that tells repeated ones apart. */
function couldHaveHadId(match: TaskMatch): boolean {
  const { listed, earlier } = match;
  const stemOf = (id: string): string => id.replace(HASHES, "");
  const made = stemOf(idFromTitle(earlier.title));
  // The earlier task may have kept its id through a corrected title already.
  const wasMade = distance(stemOf(earlier.id), made) <= Math.max(2, made.length / 3);
  const isMade = stemOf(listed.id) === stemOf(idFromTitle(listed.title));
  return (wasMade && isMade) || stemOf(listed.id) === earlier.id || hadHash(match);
}

/** Twins share a title, so the rest of their text must say which is which. */
function isSameTwin(match: TaskMatch): boolean {
  const { listed, earlier, wording } = match;
  if (!isTwin(listed) && !isTwin(earlier)) return true;
  if (isUnchanged(match)) return true;
  if (earlier.landed && !listed.done) return false;
  if (hadHash(match)) return true;
  if (earlier.description !== undefined) return keepsLines(earlier.description, wording.description);
  return earlier.landed === true && !isTwin(earlier);
}

/** Whether nothing changed but, perhaps, the spelling of its title. */
function isUnchanged({ earlier, wording }: TaskMatch): boolean {
  const { title, description } = earlier;
  return description === undefined
    ? hashes(earlier, ownLinesOf(wording))
    : isWordedAlike({ title, description }, { ...wording, title });
}

/** Whether the earlier id has the hash of the listed text, without some lines that were added in one place. */
function hadHash({ listed, earlier }: TaskMatch): boolean {
  if (!HASHES.test(earlier.id)) return false;
  const lines = ownLinesOf(listed);
  if (hashes(earlier, lines)) return true;
  return (
    lines.length <= MAX_HASHED_LINES &&
    lines.some((_, from) =>
      lines.slice(from).some((_line, more) => hashes(earlier, lines.toSpliced(from, more + 1))),
    )
  );
}

/** The hash that `backlog/ids.ts` gives a twin. */
export function twinHashOf({ title, description }: Wording): string {
  return shortHash(`${title}\n${unticked(description)}`);
}

function hashes({ id, title }: EarlierTask, lines: readonly string[]): boolean {
  return id.endsWith(`-${twinHashOf({ title, description: lines.join("\n").trim() })}`);
}

/** A heading's introduction follows the line that names the heading, and is no part of an id. */
function ownLinesOf({ description }: Wording): string[] {
  return description.replace(/(?<=^Listed under: .*)\n[^]*/m, "").split("\n");
}

function withoutNeighbours(matches: readonly TaskMatch[], otherCopy: readonly WrittenTask[]): TaskMatch[] {
  if (matches.length === 0) return [];
  const ids = new Set(otherCopy.map(({ id }) => id));
  const byTitle = groupBy(otherCopy, ({ title }) => title);
  return matches.filter(({ listed, earlier }) => {
    const isListedOne = (other: WrittenTask): boolean =>
      other.id !== earlier.id && (other.id === listed.id || isWordedAlike(other, listed));
    return !(ids.has(earlier.id) && byTitle.get(listed.title)?.some(isListedOne));
  });
}

/** A task that is listed word for word as it was leaves no doubt, whatever else is like it. */
function unambiguous(matches: readonly TaskMatch[]): TaskMatch[] {
  const alone = (some: readonly TaskMatch[]): TaskMatch[] => {
    const byListed = groupBy(some, ({ listed }) => listed);
    const byEarlier = groupBy(some, ({ earlier }) => earlier);
    return some.filter(
      ({ listed, earlier }) => byListed.get(listed)?.length === 1 && byEarlier.get(earlier)?.length === 1,
    );
  };
  const exact = alone(
    matches.filter((each) => each.wording.title === each.earlier.title && isUnchanged(each)),
  );
  const settled = new Set(exact.flatMap(({ listed, earlier }) => [listed, earlier]));
  return [
    ...exact,
    ...alone(matches.filter(({ listed, earlier }) => !settled.has(listed) && !settled.has(earlier))),
  ];
}

function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
