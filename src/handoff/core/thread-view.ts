/** What a pick-up shows of one thread: its own items, and the lessons of other work on the same files. */
import { mentionsFile } from "../../core/gate/judge.ts";
import { briefOf } from "../../core/log/brief.ts";
import { plainText } from "../../core/log/claims.ts";
import type { LoggedEntry } from "../../core/log/entry.ts";
import { type Standing, standingOf, withoutRefuted } from "../../core/log/standing.ts";
import { RECENT } from "../../core/log/summary.ts";
import { isProjectWide, ofThread, threadIdOf, titleOf } from "../../core/log/thread.ts";
import { type Report, shortRefutedLine, triedLine } from "../../core/report.ts";
import { oneLine } from "../../core/text.ts";

const MAX_RELATED = 8;
/** Only so many of a thread's files are looked for in other entries' words. */
const MAX_MENTIONED = 50;
const WIDTH = 320;

/** A failed attempt or a refutation from other work. */
export interface Lesson {
  text: string;
  /** The entry's path. */
  entry: string;
  at: string;
  work: string;
  /** The thread's files that it concerns. Empty for a refutation that concerns the whole project. */
  files: string[];
}

export interface ThreadView {
  id: string;
  title: string;
  related: Lesson[];
  left_out: {
    /** The thread's older entries, of which only the failed attempts and refutations are shown. */
    entries: number;
    /** Lessons that concern its files. */
    related: number;
    /** Lessons that concern other files. */
    unrelated: number;
  };
}

/** The thread's entries, with the project-wide amendments that were made since it began. */
export function entriesAbout(entries: readonly LoggedEntry[], newest: LoggedEntry): LoggedEntry[] {
  const own = new Set(ofThread(entries, newest));
  const start = entries.findIndex((entry) => own.has(entry));
  return entries
    .slice(start)
    .filter((entry) => entry.kind !== "evidence" && (own.has(entry) || isProjectWide(entry)));
}

/** The items that the `wanted` entries state, out of `all` that stand in the whole log. */
export function standingIn(all: Standing, wanted: Iterable<LoggedEntry>): Standing {
  const reports = [...wanted].map(({ report }) => report);
  const stated = <Item>(
    items: Item[],
    textOf: (item: Item) => string,
    texts: (report: Report) => string[],
  ): Item[] => {
    const known = new Set(reports.flatMap(texts));
    return items.filter((item) => known.has(textOf(item)));
  };
  return {
    facts: stated(
      all.facts,
      ({ fact }) => fact,
      ({ verified }) => verified.map(({ fact }) => fact),
    ),
    decisions: stated(
      all.decisions,
      ({ what }) => what,
      ({ decisions }) => decisions.map(({ what }) => what),
    ),
    toCheck: stated(
      all.toCheck,
      ({ text }) => text,
      ({ to_check }) => to_check,
    ),
    // Another thread's refutation of what this one said concerns it too.
    refuted: stated(
      all.refuted,
      ({ claim }) => plainText(claim),
      ({ refuted, verified, to_check }) =>
        [...refuted.map(({ claim }) => claim), ...verified.map(({ fact }) => fact), ...to_check].map(
          plainText,
        ),
    ),
    tried: standingOf([...wanted]).tried,
    keeps: [],
    waits: [],
  };
}

function filesOf({ files, report }: LoggedEntry): string[] {
  return [
    ...files,
    ...report.verified.flatMap((fact) => fact.files),
    ...report.keep.flatMap(({ paths }) => paths),
  ];
}

/** Other work's lessons, oldest first, each with how closely it concerns `files`. Zero is not at all. */
function lessonsOf(
  others: readonly LoggedEntry[],
  refuted: Standing["refuted"],
  files: ReadonlySet<string>,
): (Lesson & { closeness: number })[] {
  const standing = new Set(refuted.map(({ claim }) => claim));
  const named = [...files].slice(-MAX_MENTIONED);
  const byText = new Map<string, Lesson & { closeness: number }>();
  for (const entry of others) {
    const { tried, refuted: own } = entry.report;
    const texts = [
      ...tried.map((each) => `Tried: ${oneLine(triedLine(each), WIDTH)}`),
      ...own.filter(({ claim }) => standing.has(claim)).map((each) => shortRefutedLine(each, WIDTH)),
    ];
    if (texts.length === 0) continue;
    const touched = new Set(filesOf(entry));
    const shared = [...touched].filter((file) => files.has(file));
    for (const text of texts) {
      const mentioned = named.filter(
        (file) => text.includes(file.slice(file.lastIndexOf("/") + 1)) && mentionsFile(text, file),
      );
      // Work that touched a hundred files says little about any one of them.
      const overlap = shared.length / Math.max(1, touched.size);
      const closeness = mentioned.length > 0 ? 2 : isProjectWide(entry) ? 1 : overlap;
      const work = isProjectWide(entry) ? "the whole project" : titleOf(entry);
      byText.set(text, {
        text,
        entry: entry.path,
        at: entry.at,
        work,
        files: [...new Set([...mentioned, ...shared])],
        closeness,
      });
    }
  }
  return [...byText.values()];
}

interface ThreadSources {
  /** What stands in the whole log. */
  all: Standing;
  /** The files that are uncommitted now. */
  inHand: readonly string[];
  blobsNow: Readonly<Record<string, string>>;
}

/** The keeps and waits are left out, since the summary shows them. */
export function threadViewOf(
  entries: readonly LoggedEntry[],
  newest: LoggedEntry,
  { all, inHand, blobsNow }: ThreadSources,
): { thread: ThreadView; brief: string } {
  const own = entriesAbout(entries, newest);
  const isOwn = new Set(own);
  const { tried, refuted } = standingIn(all, own);
  const standing = { ...standingIn(all, own.slice(-RECENT)), tried, refuted };

  const shown = new Set(refuted.map(({ id }) => id));
  const lessons = lessonsOf(
    entries.filter((entry) => !isOwn.has(entry)),
    all.refuted.filter(({ id }) => !shown.has(id)),
    new Set([...own.flatMap(filesOf), ...inHand]),
  );
  const related = lessons.filter(({ closeness }) => closeness > 0).sort((a, b) => a.closeness - b.closeness);
  const thread = {
    id: threadIdOf(newest),
    title: titleOf(newest),
    related: related
      .slice(-MAX_RELATED)
      .reverse()
      .map(({ closeness: _closeness, ...lesson }) => lesson),
    left_out: {
      entries: Math.max(0, own.length - RECENT),
      related: Math.max(0, related.length - MAX_RELATED),
      unrelated: lessons.length - related.length,
    },
  };
  const later = entries.slice(entries.indexOf(newest) + 1).flatMap(({ report }) => report.refuted);
  const refutedSince = refuted.filter(({ claim }) => later.some((each) => each.claim === claim));
  return { thread, brief: wholeBrief(newest, { standing, refutedSince, blobsNow }) };
}

function wholeBrief(
  newest: LoggedEntry,
  source: Pick<Parameters<typeof briefOf>[0], "standing" | "refutedSince" | "blobsNow">,
): string {
  // The next steps are added here, because the brief would put each on one line and so break a script.
  const latest = { ...newest.report, next: [] };
  const steps = newest.report.next
    .map((step) => withoutRefuted(step, source.standing))
    .filter(Boolean)
    .map((step) => `- ${step.replaceAll("\n", "\n  ")}`);
  return [
    briefOf({ ...source, title: titleOf(newest), latest, files: [] }, Number.POSITIVE_INFINITY),
    ...(steps.length > 0 ? ["Next:", ...steps] : []),
  ].join("\n");
}
