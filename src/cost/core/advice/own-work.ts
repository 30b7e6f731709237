/** Which entries of the work log are a session's own, and which of the others concern it. */
import { type LoggedEntry, reportsWork } from "../../../core/log/entry.ts";
import { isProjectWide, isUnfinished, ofThread, threadsOf } from "../../../core/log/thread.ts";
import { eventsOfKind, type Story, wasInTurn } from "../../../core/transcript/story.ts";
import { earlierBriefIn } from "./earlier-brief.ts";
import { type RememberedPickup, type TakenUp, workTakenUp } from "./pickups.ts";

export interface SessionInLog {
  story: Story;
  /** The agent's id for the session. */
  session?: string | undefined;
  entries: readonly LoggedEntry[];
  pickedUp?: RememberedPickup | undefined;
}

/** Each list is oldest first. */
export interface OwnWork {
  /** Where its work stood when it last knew: its newest report, or the one that it picked up since. */
  latest: LoggedEntry | undefined;
  /** Set when `latest` is not its own. */
  takenUp: TakenUp | undefined;
  /** The session's own entries on that thread. */
  own: LoggedEntry[];
  /** What others had written on that thread before the session came to it. */
  history: LoggedEntry[];
  /** What others have written since, on that thread or on none. */
  related: LoggedEntry[];
  /** What others have written since it began on other work, where that may still concern it. */
  unclear: LoggedEntry[];
  /** The rest of what has been written since it began. */
  unrelated: LoggedEntry[];
  /** The newest report of each other thread that it left unfinished, or that a person has since handed off. */
  nearby: LoggedEntry[];
}

type Place = "own" | "history" | "related" | "unclear" | "unrelated";

/** An entry's time and its command's come from two processes. */
const CLOCK_SLACK_MS = 1000;

export function ownWorkOf({ story, session, entries, pickedUp }: SessionInLog): OwnWork {
  const inherited = earlierBriefIn(story)?.handoffs ?? [];
  const handoffs = eventsOfKind(story, "command").filter((run) => run.entries);
  const isOwn = (entry: LoggedEntry): boolean => {
    const at = Date.parse(entry.at);
    const name = entry.path.slice(entry.path.lastIndexOf("/") + 1);
    // The same command line may also have printed older entries.
    const printed = handoffs.some((run) => run.entries?.includes(name) && at >= run.at - CLOCK_SLACK_MS);
    const beforeFork = at <= (story.lastRecordOf?.[entry.session ?? ""] ?? 0);
    return (
      printed || beforeFork || inherited.includes(entry.path) || (!!session && entry.session === session)
    );
  };
  const mine = entries.filter(isOwn);
  const written = mine.findLast(reportsWork);
  const pickups = workTakenUp(story, entries, pickedUp);
  const last = pickups.findLast(
    ({ entry, at }) => !written || (at > Date.parse(written.at) && isUnfinished(entry)),
  );
  const latest = last?.entry ?? written;
  const newest = latest ?? mine.findLast((entry) => !isProjectWide(entry));
  const thread = new Set(newest && ofThread(entries, newest));
  // A continued session knows of nothing that was written between its predecessor's handoff and its brief.
  const since = Math.min(story.startedAt, ...mine.map(({ at }) => Date.parse(at)));
  const shown = pickups.findLast(({ entry }) => thread.has(entry));
  const began = [...thread][0]?.at;
  const isHistory = (entry: LoggedEntry): boolean => {
    if (mine.includes(entry) || !newest || !began || entry.at < began) return false;
    if (!thread.has(entry) && !isProjectWide(entry)) return false;
    const at = Date.parse(entry.at);
    return reportsWork(entry)
      ? (at < since && entry.at <= newest.at) || entry.at <= (shown?.entry.at ?? "")
      : at < Math.max(since, shown?.at ?? 0);
  };
  const work: Record<Place, LoggedEntry[]> = {
    own: [],
    history: [],
    related: [],
    unclear: [],
    unrelated: [],
  };
  const placeOf = (entry: LoggedEntry): Place => {
    if (mine.includes(entry))
      return thread.has(entry) || isProjectWide(entry) ? "own" : reportsWork(entry) ? "unclear" : "related";
    if (thread.has(entry) && !isProjectWide(entry)) return "related";
    if (!namesWork(entry)) return entry.session === undefined ? "related" : "unclear";
    const files = [...entry.files, ...entry.report.verified.flatMap((fact) => fact.files)];
    if (sharesFile(story, entry, files)) return "unclear";
    const hasOwnFiles = eventsOfKind(story, "file").length > 0;
    return (newest && namesWork(newest)) || (hasOwnFiles && files.length > 0) ? "unrelated" : "unclear";
  };
  for (const entry of entries) {
    if (isHistory(entry)) work.history.push(entry);
    else if (Date.parse(entry.at) >= since || thread.has(entry)) work[placeOf(entry)].push(entry);
  }
  const left = [...mine, ...pickups.map(({ entry }) => entry)];
  const nearby = threadsOf(entries).filter(
    (entry) =>
      !thread.has(entry) &&
      (left.includes(entry) ? isUnfinished(entry) : isByHand(entry) && Date.parse(entry.at) >= since),
  );
  return { ...work, latest, takenUp: last && !mine.includes(last.entry) ? last : undefined, nearby };
}

/** Whether a person wrote it, in a plain terminal. */
export function isByHand({ kind, session }: LoggedEntry): boolean {
  return session === undefined && (kind === "handoff" || kind === "amendment");
}

/** The entries that may concern the session, and that it neither wrote nor was told of. */
export function newsFor(log: SessionInLog): LoggedEntry[] {
  const { story, session } = log;
  const { own, related, unclear } = ownWorkOf(log);
  const printed = eventsOfKind(story, "command").flatMap((run) => run.entries ?? []);
  const isKnown = (entry: LoggedEntry): boolean =>
    Date.parse(entry.at) <= story.startedAt ||
    printed.some((name) => entry.path.endsWith(name)) ||
    ((own.includes(entry) || (!!session && entry.session === session)) &&
      wasInTurn(story, Date.parse(entry.at)));
  return [...own, ...related, ...unclear].filter((entry) => !isKnown(entry));
}

function namesWork({ task, report }: LoggedEntry): boolean {
  return task !== null || Boolean(report.goal);
}

/** Whether the entry is about a file that the session used, or names one in what it refutes. */
function sharesFile(story: Story, { report }: LoggedEntry, files: readonly string[]): boolean {
  const used = [...new Set(eventsOfKind(story, "file").map(({ path }) => `/${path}`))];
  const commands = eventsOfKind(story, "command");
  const refuted = report.refuted.flatMap(({ claim, why }) => `${claim} ${why}`.match(/[\w./-]+\.\w+/g) ?? []);
  return (
    [...files, ...refuted].some((file) => used.some((path) => path.endsWith(`/${file}`))) ||
    files.some((file) => commands.some(({ command }) => command.includes(file)))
  );
}
