/** Reads the journal and the work log for one backlog, and sets apart what they hold of other backlogs. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { BacklogSource } from "../backlog/source.ts";
import type { History } from "../core/history.ts";
import { ofBacklog } from "../core/identity.ts";
import type { KnownJourney } from "../core/journey/summary.ts";
import type { EntryOutline } from "../core/log/outline.ts";
import { withCarried } from "../core/schedule/carried.ts";
import { matchEarlierTasks, withCorrectedTitles } from "../core/schedule/earlier-tasks.ts";
import { ownCommitsOf, standingLandings } from "../core/schedule/landings.ts";
import { identifyBacklog, knownBacklogs } from "../core/schedule/which-backlog.ts";
import { needsMissedTick, type TaskMatch, withMatches } from "../core/schedule/which-task.ts";
import type { ListedTask } from "../core/status.ts";
import { type BacklogRef, branchOf, hasSameText } from "../core/task.ts";
import { readLandedCommits } from "../repo/log/landed-commits.ts";
import type { WorkLog } from "../repo/log/work-log.ts";
import type { Repository } from "../repo/repository.ts";
import { readTasksAt } from "./committed-backlog.ts";
import type { Config } from "./config/config.ts";
import { findTipWithFleetWork } from "./journal/fleet-note.ts";
import { withOlderBacklogs } from "./older-backlogs.ts";
import { findNeverTicked, readSeenTicks } from "./tick-history.ts";

export interface BacklogContext {
  repository: Repository;
  config: Config;
  backlog: BacklogSource | null;
  log: WorkLog;
}

export interface BacklogRecords {
  /** The base's tip. Null when it has no commit. */
  tip: string | null;
  /** The user's copy of the backlog. Each task names its backlog, and has the id that it had before any edit. */
  listed: ListedTask[];
  /** The base's copy. */
  onBase: ListedTask[];
  /** These three have the backlog's tasks, and those that were given as text. */
  entries: EntryOutline[];
  journeys: KnownJourney[];
  proposed: EntryOutline[];
  /** Other backlogs' tasks. `entries` ends with their unmerged proposals, which name a `branch`. */
  others: { entries: EntryOutline[]; journeys: KnownJourney[] };
}

/** The commit whose work log counts: the base's tip, or the remote's if a fleet has landed more. Null with no commit. */
export async function readLogTip({
  repository,
  config,
}: Pick<BacklogContext, "repository" | "config">): Promise<string | null> {
  const own = await (config.base === null
    ? repository.resolveCommit("HEAD")
    : repository.readTip(config.base));
  return findTipWithFleetWork(repository, own);
}

export async function readBacklogRecords(
  context: BacklogContext,
  history: History,
  written: readonly ListedTask[],
): Promise<BacklogRecords> {
  const { repository, config, log } = context;
  const fromSource = withCarried(
    withBegunWording(context, written, history),
    history.journeys,
    () => context.backlog?.listOtherwise?.() ?? [],
    context.backlog?.listTags?.() ?? [],
  );
  const tip = await readLogTip(context);
  const logged: EntryOutline[] = await log.abridged.readAll(tip);
  const offered = await log.abridged.readProposed(tip, logged);
  const named = await withOlderBacklogs(repository, history.journeys, fromSource);
  const backlog = identify(context, fromSource, [...logged, ...offered], named);

  const ownJourneys = new Set(ofBacklog(named, backlog));
  const journeys = history.journeys.filter((_, index) => ownJourneys.has(named[index] as KnownJourney));
  const otherJourneys = named.filter((journey) => !ownJourneys.has(journey));
  // An older release's entry names no backlog, but its journey may.
  const otherIds = new Set<string | null>(otherJourneys.map(({ id }) => id));
  const ownEntries = new Set(
    ofBacklog([...logged, ...offered], backlog).filter(({ journey }) => !otherIds.has(journey)),
  );
  const asWritten: BacklogRecords = {
    tip,
    listed: fromSource.map((task) => (backlog && task.source === "backlog" ? { ...task, backlog } : task)),
    onBase:
      tip && config.backlog
        ? await readTasksAt(repository, tip, config.backlog, written[0]?.readAs ?? config.readAs)
        : [],
    entries: logged.filter((entry) => ownEntries.has(entry)),
    journeys,
    proposed: offered.filter((entry) => ownEntries.has(entry)),
    others: {
      entries: [...logged, ...offered].filter((entry) => !ownEntries.has(entry)),
      journeys: otherJourneys,
    },
  };
  // A tracker keeps its ids for good.
  return context.backlog?.doneBy === "tick" ? withEarlierIds(repository, asWritten) : asWritten;
}

/** A begun task is not sent back because Lineage has come to remove more hidden text. */
function withBegunWording(
  { backlog }: BacklogContext,
  listed: readonly ListedTask[],
  history: History,
): readonly ListedTask[] {
  if (!backlog?.isOnlyCleaned) return listed;
  return listed.map((task) => {
    const journey = history.journeyOf(task.id);
    const isKept =
      journey &&
      journey.phase !== "landed" &&
      !hasSameText(journey.task, task) &&
      backlog.isOnlyCleaned?.(journey.task, task);
    return isKept ? { ...task, title: journey.task.title, description: journey.task.description } : task;
  });
}

async function withEarlierIds(repository: Repository, records: BacklogRecords): Promise<BacklogRecords> {
  const { listed, onBase, entries, proposed } = records;
  const found = matchEarlierTasks(listed, onBase, records);
  const missed = await findMissed(repository, records, found.filter(needsMissedTick));
  const matches = found.filter((match) => !needsMissedTick(match) || missed.has(match.earlier.id));
  return {
    ...records,
    listed: withMatches(listed, matches),
    onBase: withMatches(onBase, matches),
    entries: withCorrectedTitles(entries, matches),
    proposed: withCorrectedTitles(proposed, matches),
  };
}

/** The ids of these matches' landed tasks that were never ticked under their earlier titles. */
async function findMissed(
  repository: Repository,
  records: BacklogRecords,
  matches: readonly TaskMatch[],
): Promise<Set<string>> {
  const backlog = matches[0]?.listed.backlog;
  if (!backlog) return new Set();
  const landings = standingLandings(records.entries, records.journeys);
  const seen = readSeenTicks(repository, backlog.name, backlog.id);
  const unseen = matches.flatMap(({ listed, earlier: { id, title } }) => {
    const entry = landings.get(id);
    return entry?.task?.backlog && !seen.has(entry.path) ? [{ task: { ...listed, id, title }, entry }] : [];
  });
  if (unseen.length === 0) return new Set();
  const base = { path: backlog.name, tip: records.tip, commits: await findTaskCommits(repository, records) };
  return new Set((await findNeverTicked(repository, base, unseen)).map(({ task }) => task.id));
}

/** What to say when a plan has just been written over one with unfinished work, since it may only be reworded. */
export function describeLeftBehind({
  listed,
  entries,
  journeys,
  others,
}: BacklogRecords): string | undefined {
  const backlog = listed[0]?.backlog;
  if (!backlog || [...entries, ...journeys].some(({ task }) => task?.backlog)) return undefined;
  const left = others.journeys.filter(
    ({ task, phase }) => phase !== "landed" && task.backlog?.name === backlog.name,
  );
  const branches = left.map(({ task }) => branchOf(task));
  return left.length === 0
    ? undefined
    : `Most of ${backlog.name} has changed, so it counts as a new plan. The old plan's unfinished work stays on ${branches.join(", ")}. To carry that on, give one of those tasks its old title back before you run.`;
}

function identify(
  { repository, backlog }: BacklogContext,
  listed: readonly ListedTask[],
  entries: readonly EntryOutline[],
  journeys: readonly KnownJourney[],
): BacklogRef | undefined {
  // While the configuration cannot be read, the page lists the journal's tasks, which name theirs.
  if (!backlog) return listed.findLast((task) => task.backlog)?.backlog;
  const exists = (name: string): boolean => name === backlog.name || existsSync(join(repository.root, name));
  const tags = backlog.listTags?.() ?? [];
  // A carried task is finished under the records of its own tag.
  const tag =
    tags.find((each) => listed.some(({ carried, readAs }) => carried && readAs === each)) ?? tags[0];
  const otherTags = tags.filter((each) => each !== tag);
  const now = { name: backlog.name, listed, reusesIds: backlog.doneBy === "tick", exists, tag, otherTags };
  return identifyBacklog(now, knownBacklogs(entries, journeys));
}

/** The newest commit on the base that landed each of the backlog's tasks, by the task's id. */
export async function findTaskCommits(
  repository: Repository,
  { tip, entries, others }: BacklogRecords,
): Promise<Map<string, string>> {
  const oldest = entries.find(({ kind }) => kind === "landed");
  if (!tip || !oldest) return new Map();
  const dayBefore = new Date(Date.parse(oldest.at) - 86_400_000).toISOString();
  const merged = others.entries.filter(({ branch }) => branch === null);
  return ownCommitsOf(await readLandedCommits(repository, tip, dayBefore), entries, merged);
}
