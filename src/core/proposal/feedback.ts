/** Decides which of a pull request's checks and comments go back to the builder. */
import type { Finding } from "../report.ts";
import { count, listed, oneLine, paragraphs } from "../text.ts";
import { markerOf } from "./marker.ts";
import type { Comment, HostCheck, Thread } from "./review.ts";

export interface FeedbackSettings {
  /** How often a pull request may send its task back before a person is needed. */
  rounds: number;
  /** The logins of bots and others whose comments count as a writer's do. */
  trust: readonly string[];
}

export const USUAL_FEEDBACK: FeedbackSettings = { rounds: 3, trust: [] };

/** One red check, or one thread. */
export interface FeedbackItem {
  kind: "check" | "thread";
  /** The check's name, or the thread's id. */
  source: string;
  /** The ids of the check or the comments. None of them goes back a second time. */
  covers: string[];
  file?: string;
  line?: number;
  /** What the builder is shown. */
  text: string;
}

/** The rest wait for the next round. */
const MAX_THREADS = 100;
const MAX_COMMENTS = 20;
const MAX_COMMENT = 10_000;
/** How long a red check waits for the others, and for the base's, so that one round can fix them all. */
const PATIENCE_MS = 30 * 60_000;

const PRAISE =
  /:[\w+-]+:|\+1|\b(?:lgtm|looks (?:good|great)(?: to me| now)?|thanks|thank you|thx|nice|great|perfect|ok(?:ay)?|approved|ship it)\b/gi;
/** A command to a bot, or a mention. On a line of code, either may be a path or a name in that code. */
const FOR_OTHERS = /^\/[a-z][\w-]*(?: \S+)?$|\bcc\b|@[\w./[\]-]+/gim;

function asksNothing(body: string, { file }: Thread): boolean {
  return !/[\p{L}\p{N}]/u.test((file ? body : body.replace(FOR_OTHERS, "")).replace(PRAISE, ""));
}

function isHeeded({ author, role }: Comment, trust: readonly string[]): boolean {
  const names = [author, author.replace(/\[bot\]$/, "")].map((name) => name.toLowerCase());
  return role === "writer" || trust.some((login) => names.includes(login.replace(/^@/, "").toLowerCase()));
}

export interface SortedThreads {
  items: FeedbackItem[];
  /** Who wrote what was not passed on. */
  ignored: string[];
}

/** `readable` gives what a reader sees of a comment, with its secrets masked. `covered` is what has gone back before. */
export function sortThreads(
  threads: readonly Thread[],
  covered: ReadonlySet<string>,
  { trust }: FeedbackSettings,
  readable: (body: string) => string,
): SortedThreads {
  const open = threads.filter(({ resolved }) => !resolved);
  const byPeople = ({ comments }: Thread): Comment[] => comments.filter((each) => !markerOf(each));
  const items = open.flatMap((thread): FeedbackItem[] => {
    const news = byPeople(thread).filter((each) => isHeeded(each, trust) && !covered.has(each.id));
    if (news.every(({ body }) => asksNothing(readable(body), thread))) return [];
    const said = thread.comments.slice(-MAX_COMMENTS).map((comment) => {
      if (!markerOf(comment) && !isHeeded(comment, trust))
        return "(A comment by somebody without write access is left out.)";
      const body = readable(comment.body).trim();
      const cut = body.length > MAX_COMMENT ? `${body.slice(0, MAX_COMMENT)}\n[The rest is left out.]` : body;
      return `${markerOf(comment) ? "The author replied" : `${comment.author} wrote`}:\n${cut}`;
    });
    const { id: source, file, line } = thread;
    return [
      { kind: "thread", source, covers: news.map(({ id }) => id), file, line, text: paragraphs(...said) },
    ];
  });
  const ignored = open.flatMap(byPeople).filter((each) => !isHeeded(each, trust));
  return { items: items.slice(0, MAX_THREADS), ignored: [...new Set(ignored.map(({ author }) => author))] };
}

export function newFailuresIn(checks: readonly HostCheck[], covered: ReadonlySet<string>): HostCheck[] {
  return checks.filter(({ id, state }) => state === "failed" && !covered.has(id));
}

export interface ChecksOn {
  head: readonly HostCheck[];
  /** On the commit that the work was made on. */
  base: readonly HostCheck[];
  /** On the base as it is now. Empty if it has not moved. */
  tip: readonly HostCheck[];
}

export interface SortedChecks {
  /** The task's own fault. */
  blamed: HostCheck[];
  /** Red on the base too. */
  excused: HostCheck[];
  /** They went back before, and the builder changed nothing. */
  unfixed: HostCheck[];
  /** Whether some failure cannot be judged, or had better not go back, until other checks have ended. */
  isEarly: boolean;
  /** Whether the base has been mended or broken since, so that only a run on the newest base can tell whose fault it is. */
  needsNewBase: boolean;
}

export function sortChecks(on: ChecksOn, covered: ReadonlySet<string>, now: string): SortedChecks {
  const failures = newFailuresIn(on.head, covered);
  const is = (state: HostCheck["state"], checks: readonly HostCheck[], { name }: HostCheck): boolean =>
    checks.some((each) => each.name === name && each.state === state);
  const excused = failures.filter((each) => is("failed", on.base, each) || is("failed", on.tip, each));
  const suspects = failures.filter((each) => !excused.includes(each));
  const mayWait = ({ endedAt }: HostCheck): boolean =>
    Date.parse(now) - Date.parse(endedAt ?? "") < PATIENCE_MS;
  const unjudged = suspects.filter((each) => mayWait(each) && is("running", [...on.base, ...on.tip], each));
  const blamed = suspects.filter((each) => !unjudged.includes(each));
  return {
    blamed,
    excused,
    unfixed: on.head.filter(({ id, state }) => state === "failed" && covered.has(id)),
    isEarly:
      suspects.length > 0 &&
      suspects.every(mayWait) &&
      (unjudged.length > 0 || on.head.some(({ state }) => state === "running")),
    needsNewBase: excused.some((each) => !is("failed", on.base, each) || is("passed", on.tip, each)),
  };
}

/** Each line of the log is marked, so that none can pass for a reviewer's comment. */
export function itemOfCheck({ id, name, url }: HostCheck, log: string): FeedbackItem {
  const text = paragraphs(
    `The check "${name}" failed.${url ? ` ${url}` : ""}`,
    log && `From its log:\n${log.replace(/^/gm, "| ")}`,
  );
  return { kind: "check", source: name, covers: [id], text };
}

/** "2 comments and the red check "test"". */
export function describeItems(items: readonly FeedbackItem[]): string {
  const checks = items.flatMap(({ kind, source }) => (kind === "check" ? `"${oneLine(source, 60)}"` : []));
  const threads = items.length - checks.length;
  return [
    threads > 0 && count(threads, "comment"),
    checks.length > 0 && `the red ${checks.length === 1 ? "check" : "checks"} ${listed(checks)}`,
  ]
    .filter(Boolean)
    .join(" and ");
}

export function findingOfItem({ kind, file, line, text }: FeedbackItem): Finding {
  return { severity: kind === "check" ? "blocker" : "major", file, line, text: oneLine(text, 500) };
}
