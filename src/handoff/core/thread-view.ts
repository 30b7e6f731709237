/** What a pick-up shows of one thread: its own items, and the lessons of other work on the same files. */
import { mentionsFile } from "../../core/gate/judge.ts";
import { briefOf } from "../../core/log/brief.ts";
import { isSameText, plainSentences, plainText } from "../../core/log/claims.ts";
import type { LoggedEntry } from "../../core/log/entry.ts";
import {
  correctionsIn,
  idsStatedIn,
  type Note,
  type Standing,
  standingOf,
  withoutRefuted,
} from "../../core/log/standing.ts";
import { RECENT } from "../../core/log/summary.ts";
import { isProjectWide, ofThread, threadIdOf, titleOf } from "../../core/log/thread.ts";
import { type Report, reportOf, shortRefutedLine, triedLine } from "../../core/report.ts";
import { oneLine } from "../../core/text.ts";

const MAX_RELATED = 8;
/** Only so many of a thread's files are looked for in other entries' words. */
const MAX_MENTIONED = 50;
const WIDTH = 320;
const NO_ITEMS = reportOf({ outcome: "done", state: "" });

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

/** What other threads' entries do to the items of `reports`: they may close, reverse, refute or confirm them. */
function effectsOn(
  reports: readonly Report[],
  entries: readonly LoggedEntry[],
): (entry: LoggedEntry) => Note {
  const refutedHere = new Set(reports.flatMap(({ refuted }) => refuted.map(({ claim }) => plainText(claim))));
  const keyOf = (entry: LoggedEntry, text: string): string => `${threadIdOf(entry)} ${plainText(text)}`;
  const facts = new Set(
    entries.flatMap((entry) => entry.report.verified.map(({ fact }) => keyOf(entry, fact))),
  );
  return (entry) => {
    const { resolves, decisions, refuted, verified } = entry.report;
    const report = {
      ...NO_ITEMS,
      resolves,
      decisions: decisions.filter(({ reverses }) => reverses),
      // "The new test passes" means another thing in each thread that says it.
      refuted: refuted.filter(({ claim }) => isProjectWide(entry) || !facts.has(keyOf(entry, claim))),
      verified: verified.filter(({ fact }) => refutedHere.has(plainText(fact))),
    };
    return { blobs: entry.blobs, report };
  };
}

/** The items of the `wanted` entries that still stand, with the later refutations and reversals of what they say. */
export function standingIn(entries: readonly LoggedEntry[], wanted: readonly LoggedEntry[]): Standing {
  const isWanted = new Set(wanted);
  const reports = wanted.map(({ report }) => report);
  const first = entries.findIndex((entry) => isWanted.has(entry));
  const effectOf = effectsOn(reports, entries);
  const standing = standingOf(
    entries.slice(Math.max(0, first)).map((entry) => (isWanted.has(entry) ? entry : effectOf(entry))),
  );
  const asserted = assertionsIn(reports);
  const stated = new Set(reports.flatMap(idsStatedIn));
  const decided = reports.flatMap(({ decisions }) => decisions.map(({ what }) => what));
  const isReversal = (reverses = ""): boolean =>
    stated.has(reverses) || decided.some((what) => isSameText(what, reverses));
  return {
    ...standing,
    refuted: standing.refuted.filter(({ id, claim }) => stated.has(id) || asserted.has(plainText(claim))),
    decisions: standing.decisions.filter(({ id, reverses }) => stated.has(id) || isReversal(reverses)),
    keeps: [],
    waits: [],
  };
}

/** The reports' claims and sentences, as plain text. */
function assertionsIn(reports: readonly Report[]): Set<string> {
  const texts = reports.flatMap(({ state, why_stopped = "", next, verified, to_check }) => [
    state,
    why_stopped,
    ...next,
    ...to_check,
    ...verified.map(({ fact }) => fact),
  ]);
  return new Set(texts.flatMap(plainSentences));
}

export function filesOf({ files, report }: LoggedEntry): string[] {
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
  sameThread: readonly LoggedEntry[],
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
      const closeness =
        mentioned.length > 0 || sameThread.includes(entry) ? 2 : isProjectWide(entry) ? 1 : overlap;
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
  /** The thread's entries that its state does not stand on. Only their lessons are shown. */
  apart: readonly LoggedEntry[];
  /** Files that the reader may be about to work on, besides the thread's. */
  inHand: readonly string[];
  blobsNow: Readonly<Record<string, string>>;
}

/** The keeps and waits are left out, since the summary shows them. */
export function threadViewOf(
  entries: readonly LoggedEntry[],
  newest: LoggedEntry,
  { apart, inHand, blobsNow }: ThreadSources,
): { thread: ThreadView; brief: string } {
  const visible = entries.filter((entry) => !apart.includes(entry));
  const own = entriesAbout(visible, newest);
  const isOwn = new Set(own);
  const { tried, refuted } = standingIn(visible, own);
  const standing = { ...standingIn(visible, own.slice(-RECENT)), tried, refuted };

  const shown = new Set(refuted.map(({ id }) => id));
  const lessons = lessonsOf(
    entries.filter((entry) => !isOwn.has(entry)),
    standingOf(entries).refuted.filter(({ id }) => !shown.has(id)),
    new Set([...own.flatMap(filesOf), ...inHand]),
    apart,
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
  const asserted = assertionsIn(own.filter((each) => !isProjectWide(each)).map(({ report }) => report));
  // A correction for the whole project supersedes only a state that it bears on.
  const bearsOn = (entry: LoggedEntry): boolean =>
    !isProjectWide(entry) ||
    entry.report.refuted.some(
      ({ claim }) =>
        asserted.has(plainText(claim)) ||
        withoutRefuted(newest.report.state, { refuted: [{ claim, why: "" }] }) !== newest.report.state,
    );
  const supersededBy = correctionsIn(visible.slice(visible.indexOf(newest) + 1).filter(bearsOn), standing);
  return { thread, brief: wholeBrief(newest, { standing, supersededBy, blobsNow }) };
}

function wholeBrief(
  newest: LoggedEntry,
  source: Pick<Parameters<typeof briefOf>[0], "standing" | "supersededBy" | "blobsNow">,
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
