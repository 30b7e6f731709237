/**
 * Decides whether a backlog is one that has been worked before. Its name does not settle that: a plan's file may be
 * moved, and the next plan may be written over it. Nor does a title, since plans share some.
 */
import { shortHash } from "../hash.ts";
import { type KnownJourney, workedAtOf } from "../journey/summary.ts";
import { reportsWork } from "../log/entry.ts";
import type { EntryOutline } from "../log/outline.ts";
import type { BacklogRef, Task, TaskRef } from "../task.ts";
import { titleLike, type Written } from "./wording.ts";

const SAMPLE_SIZE = 8;

/** A backlog as the journal and the work log last saw it. */
export interface KnownBacklog {
  ref: BacklogRef;
  /** Its tasks that were worked, by id. */
  tasks: Map<string, { title: string; landed: boolean }>;
}

export interface BacklogNow {
  name: string;
  listed: readonly (Pick<Task, "id"> & Written)[];
  /** False for a tracker, which keeps its ids for good. */
  reusesIds: boolean;
  /** Whether there is still a backlog of that name. */
  exists(name: string): boolean;
  /** Each of a Task Master file's tags is a backlog of its own, since each has ids from 1. */
  tag?: string;
  otherTags?: readonly string[];
}

/** The one that was worked last comes first. */
export function knownBacklogs(
  entries: readonly EntryOutline[],
  journeys: readonly KnownJourney[],
): KnownBacklog[] {
  const records: { task: TaskRef | null; at: string; landed: boolean }[] = [
    ...entries.filter(reportsWork).map(({ task, at, kind }) => ({ task, at, landed: kind === "landed" })),
    // A person's decision moves a journey's clock too, but only a run notes the backlog afresh.
    ...journeys.map((journey) => ({
      task: journey.task,
      at: workedAtOf(journey),
      landed: journey.phase === "landed",
    })),
  ];
  const known = new Map<string, KnownBacklog>();
  for (const { task, landed } of records.sort((a, b) => (a.at > b.at ? -1 : Number(a.at < b.at)))) {
    if (!task?.backlog) continue;
    const backlog = known.get(task.backlog.id) ?? { ref: task.backlog, tasks: new Map() };
    known.set(task.backlog.id, backlog);
    if (!backlog.tasks.has(task.id)) backlog.tasks.set(task.id, { title: task.title, landed });
  }
  return [...known.values()];
}

/** The first backlog that has this name. Clones that meet it apart must choose the same id. */
export function firstBacklogAt(name: string, listed: BacklogNow["listed"]): BacklogRef {
  const size = Math.min(SAMPLE_SIZE, listed.length);
  const sample = Array.from({ length: size }, (_, index) =>
    shortHash(listed[Math.floor(((index + 0.5) * listed.length) / size)]?.title ?? ""),
  ).join(" ");
  return { id: shortHash(name), name, sample };
}

export function identifyBacklog(now: BacklogNow, known: readonly KnownBacklog[]): BacklogRef {
  const first = firstBacklogAt(now.name, now.listed);
  const own = suffixOf(now.tag);
  const others = now.otherTags?.map(suffixOf) ?? [];
  const candidates = known.filter(({ ref }) => !others.includes(suffixIn(ref)));
  const isTaken = known.some(({ ref }) => ref.id === first.id + own);
  const fresh = isTaken ? shortHash(`${first.name}\n${first.sample}`) : first.id;
  return { ...first, id: findKnown(now, candidates)?.id ?? fresh + own };
}

/** How a tag shows in a backlog's id. "master" does not, since it is what a file without tags becomes. */
function suffixOf(tag = "master"): string {
  return tag === "master" ? "" : `-${shortHash(tag)}`;
}

function suffixIn({ id }: BacklogRef): string {
  return /-.*/.exec(id)?.[0] ?? "";
}

/** How much of a known backlog the listing still has. */
interface Likeness {
  ref: BacklogRef;
  /** How many titles were sampled, and the share of them that is still listed. */
  sampled: number;
  share: number;
  /** The worked tasks whose id is listed under the same title or a corrected one, and under another. */
  same: { landed: boolean }[];
  retitled: { landed: boolean }[];
}

function findKnown(now: BacklogNow, known: readonly KnownBacklog[]): BacklogRef | undefined {
  const byId = new Map(now.listed.map((task) => [task.id, task]));
  const isSame = (id: string, title: string): boolean =>
    titleLike(title, byId.get(id) ?? { title: "" }) !== undefined;
  const hashes = new Set(now.listed.map(({ title }) => shortHash(title)));
  const likenessOf = ({ ref, tasks }: KnownBacklog): Likeness => {
    const sample = ref.sample.split(" ");
    const listed = [...tasks].filter(([id]) => byId.has(id));
    return {
      ref,
      sampled: sample.length,
      share: sample.filter((hash) => hashes.has(hash)).length / sample.length,
      same: listed.flatMap(([id, task]) => (isSame(id, task.title) ? [task] : [])),
      retitled: listed.flatMap(([id, task]) => (isSame(id, task.title) ? [] : [task])),
    };
  };
  const closestFirst = known.map(likenessOf).sort((a, b) => b.share - a.share);
  const isHere = ({ ref }: Likeness): boolean => ref.name === now.name && suffixIn(ref) === suffixOf(now.tag);
  // A tag that is no longer there may have been renamed.
  const isGone = (each: Likeness): boolean =>
    each.ref.name === now.name ? !isHere(each) : !now.exists(each.ref.name);
  return (
    closestFirst.find((each) => isHere(each) && !(now.reusesIds && isWrittenOver(each))) ??
    closestFirst.find((each) => isMoved(each) && isGone(each))
  )?.ref;
}

/** Another plan has taken its ids, and most of it is gone. A change to one task is only a rewording. */
function isWrittenOver({ sampled, share, same, retitled }: Likeness): boolean {
  return retitled.length > 0 && sampled > 1 && share < 1 / 2 && same.every(({ landed }) => landed);
}

/** Most of it is listed, with all its unfinished work. */
function isMoved({ share, same, retitled }: Likeness): boolean {
  return share > 1 / 2 && retitled.length <= same.length && retitled.every(({ landed }) => landed);
}
