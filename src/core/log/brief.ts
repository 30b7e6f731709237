/** The brief: what a new session needs of a task's past, in about 30 lines and with no model call. */
import {
  decisionLine,
  factLine,
  keepLine,
  type ListField,
  type Report,
  shortRefutedLine,
  triedLine,
  waitLine,
} from "../report.ts";
import { count, listed, oneLine } from "../text.ts";
import { assertsClaim, withoutClaims } from "./claims.ts";
import { LOG_FOLDER } from "./entry.ts";
import { fitSections, type ListSection } from "./sections.ts";
import { type Standing, staleFiles, withoutRefuted } from "./standing.ts";

const LINES = 30;
const WIDTH = 320;
const NEXT_STEPS = 4;
const FILES = 12;
/** The room that an id takes at the end of a line. */
const ID_WIDTH = 11;

export interface BriefSource {
  title: string;
  /** The task's reports, folded, with the project's open keeps and waits. */
  standing: Standing;
  /** The newest report by someone who worked on the task. */
  latest: Report | undefined;
  /** The files that the task's branch has changed so far. */
  files: readonly string[];
  /** The files that its sessions read, oldest first. */
  read?: readonly string[];
  /** The ids of the refutations and reversals that came after `latest`. */
  supersededBy?: readonly string[];
  /** The current blob id of each file under a fact. A fact whose file has another id is marked stale. */
  blobsNow: Readonly<Record<string, string>>;
  /** Where the lines that did not fit can be read. The work log by default. */
  rest?: string;
}

/** `room` is a number of lines. With more than the default, long lines are not shortened either. */
export function briefOf(
  { title, standing, latest, files, read = [], supersededBy = [], blobsNow, rest }: BriefSource,
  room = LINES,
): string {
  const clean = (text = ""): string =>
    oneLine(withoutRefuted(text, standing), room > LINES ? undefined : 3 * WIDTH);
  const width = room > LINES ? Number.POSITIVE_INFINITY : WIDTH - ID_WIDTH;
  const withId = (line: string, id: string): string => `${oneLine(line, width)} (${id})`;
  const failure = latest?.failure;
  const cause = failure?.cause === latest?.why_stopped ? "" : clean(failure?.cause);
  const head = [
    ["Goal", oneLine(clean(latest?.goal) || title, WIDTH)],
    ["Superseded", latest && supersededText(supersededBy)],
    ["State, as last reported", clean(latest?.state)],
    [
      "Why it stopped",
      clean(latest?.why_stopped) || (latest?.why_stopped && "For a reason that has since been refuted."),
    ],
    ["Where it failed", [clean(failure?.at), cause].filter(Boolean).join(": ")],
    ["Changed so far, and in this directory", listed(files, FILES)],
    [
      "Read by earlier sessions, newest first",
      listed(read.filter((file) => !files.includes(file)).reverse(), FILES),
    ],
  ].flatMap(([label, text]) => (text ? [`${label}: ${text}`] : []));

  const facts = standing.facts.map((fact) => {
    const stale = staleFiles(fact, blobsNow);
    const line = factLine({
      ...fact,
      fact: withoutRefuted(fact.fact, standing),
      evidence: clean(fact.evidence),
    });
    return withId(stale.length > 0 ? `STALE (${listed(stale)} changed since): ${line}` : line, fact.id);
  });
  const tried = standing.tried.map(({ what, result }) => ({ what: clean(what), result: clean(result) }));
  const decisions = standing.decisions.flatMap(({ id, what, why, reverses }, index) => {
    const line = decisionLine({ what: clean(what), why: clean(why), reverses });
    const lookalike = standing.decisions
      .slice(index + 1)
      .find((later) => later.reverses && assertsClaim(what, later.reverses));
    const mark = lookalike ? ` [compare ${lookalike.id}, which reverses one like it]` : "";
    return clean(what) ? withId(line + mark, id) : [];
  });
  const claims = standing.refuted.map(({ claim }) => claim);
  const keeps = standing.keeps.map((keep) => {
    const isCut = withoutClaims(keep.why, claims) !== keep.why.trim();
    const why = withoutRefuted(keep.why, standing);
    return { ...keep, why: isCut ? `${why} (A reason given for this has since been refuted.)`.trim() : why };
  });
  const next = (latest?.next ?? []).map(clean).filter(Boolean);
  const nextShown = room > LINES ? next : next.slice(0, NEXT_STEPS);
  // Null for a list that a brief leaves out.
  const lists: Record<ListField, ListSection | null> = {
    keep: { heading: "Keep in place", lines: keeps.map(keepLine), whole: true },
    waiting_on: { heading: "Waiting on", lines: standing.waits.map(waitLine), whole: true },
    refuted: {
      heading: "Proved wrong, so do not build on it",
      lines: standing.refuted.map((each) => shortRefutedLine(each, width)),
    },
    verified: { heading: "Claimed as verified by earlier sessions", lines: facts },
    tried: { heading: "Tried, and failed", lines: tried.filter(({ what }) => what).map(triedLine) },
    decisions: { heading: "Decided", lines: decisions },
    to_check: {
      heading: "Still needs checking",
      lines: standing.toCheck.map(({ text, id }) => `${oneLine(withoutRefuted(text, standing))} (${id})`),
    },
    next: { heading: "Next", lines: nextShown, whole: true },
    links: null,
    resolves: null,
    findings: null,
  };
  const shown = Object.values(lists).filter((section) => section !== null);
  const { sections, dropped: older } = fitSections(shown, room - head.length - 1);
  const body = sections.flatMap(({ heading, lines, whole }) => [
    `${heading}:`,
    ...lines.map((line) => `- ${whole || room > LINES ? line : oneLine(line, WIDTH)}`),
  ]);
  const dropped = older + next.length - nextShown.length;
  const pointer =
    dropped > 0 ? [`${count(dropped, "more item")} left out: see ${rest ?? `${LOG_FOLDER}/`}`] : [];
  return [...head, ...body, ...pointer].join("\n");
}

function supersededText(supersededBy: readonly string[]): string {
  const ids = listed(supersededBy);
  return (
    ids &&
    `the state, the reason and the next steps were written before ${ids} below. Whatever in them rests on that no longer holds.`
  );
}
