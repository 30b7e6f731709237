/** Learns from a repository's recent commits how it writes a subject. */
import { oneLine } from "../text.ts";

/** What stands before a subject's text, as in "fix(web): ", "net/http: ", "[doc] " or "ABC-12 ". */
export type Style = "conventional" | "ticket" | "area" | "tag" | "plain";

export interface Convention {
  /** Null when the history is too short to show one. */
  style: Style | null;
  /** The types, areas or tags in use, the most used first. */
  labels: string[];
  /** The scopes of Conventional Commits that are in use, the most used first. */
  scopes: string[];
  /** A ticket's prefix, with `%` for its key, as in "[%] ". */
  ticketForm: string;
  /** The case in which the text begins. Null when there is no telling. */
  letter: "capital" | "lower" | null;
  /** Whether a tool such as commitlint checks it. */
  linted: boolean;
  /** The most characters that a subject may have. */
  width: number;
  /** A few subjects that follow it, newest first. */
  examples: string[];
}

export interface PastCommit {
  author: string;
  subject: string;
}

export interface ParsedSubject {
  style: Style;
  /** All that stands before `text`. */
  prefix: string;
  /** The type, ticket, area or tag. */
  label: string;
  scope: string;
  text: string;
}

/** The types that commitlint's usual rules accept. */
export const TYPES = "feat fix docs test refactor perf build ci chore style revert".split(" ");
/** Their limit for every line of a message. */
export const MAX_LINE = 100;
export const USUAL_WIDTH = 72;

export const TICKET = /[A-Z][A-Z\d]+-\d+/;
/** The first that matches gives the style. */
const PREFIXES: [Style, RegExp][] = [
  ["conventional", new RegExp(`^(?<label>${TYPES.join("|")})(?:\\((?<scope>[^()]+)\\))?!?: +`)],
  ["ticket", new RegExp(`^\\[?(?<label>${TICKET.source})\\]?:? +`)],
  ["area", /^(?<label>[\w./*-]+(?:(?:, ?|: )[\w./*-]+)*)(?:\([^()]+\))?!?: +/],
  ["tag", /^\[(?<label>[\w./ -]+)\]:? +/],
];

const BOT = /\[bot\]|\bbot\b|dependabot|renovate|greenkeeper|semantic-release|github-actions/i;
/** Subjects that a tool wrote. The last two are Lineage's own commits that have no trailer. */
const AUTOMATIC =
  /^(?:Merge |Revert "|(?:fixup|squash|amend)! |initial commit$|(?:\S+ ){0,2}v?\d+\.\d+\S*$)|\b(?:hand off|no longer waiting on): /i;
/** A project's habits change, so only this many of the newest subjects count. */
const SAMPLE = 50;
const MIN_SUBJECTS = 3;

export function parseSubject(subject: string): ParsedSubject {
  for (const [style, pattern] of PREFIXES) {
    const match = pattern.exec(subject);
    if (!match) continue;
    const { label = "", scope = "" } = match.groups ?? {};
    return { style, prefix: match[0], label, scope, text: subject.slice(match[0].length) };
  }
  return { style: "plain", prefix: "", label: "", scope: "", text: subject };
}

/** `commits` is newest first. `linted` says that a tool such as commitlint asks for Conventional Commits. */
export function conventionOf(commits: readonly PastCommit[], { linted = false } = {}): Convention {
  const written = commits
    .filter(({ author, subject }) => !BOT.test(author) && !AUTOMATIC.test(subject) && subject.includes(" "))
    .map(({ subject }) => parseSubject(subject.replace(/ \(#\d+\)$/, "")));
  const shown = styleOf(written.slice(0, SAMPLE));
  // commitlint can be set up to ask for tickets or tags, and the history then shows that.
  const style = linted && shown !== "ticket" && shown !== "tag" ? "conventional" : shown;
  // "docs: " and "test: " are areas too.
  const own = written.filter(
    (each) => each.style === style || (style === "area" && each.style === "conventional"),
  );
  const recent = own.slice(0, SAMPLE);
  const lengths = recent.map(({ prefix, text }) => prefix.length + text.length).toSorted((a, b) => a - b);
  const long = lengths[Math.floor(lengths.length * 0.95)] ?? MAX_LINE;
  return {
    style,
    linted,
    labels: mostUsedFirst(own.map(({ label }) => label)),
    scopes: mostUsedFirst(own.map(({ scope }) => scope)),
    ticketForm: mostUsedFirst(recent.map(({ prefix }) => prefix.replace(TICKET, "%")))[0] ?? "",
    letter: letterOf(recent) ?? (style === "conventional" ? "lower" : null),
    width: Math.min(MAX_LINE, Math.max(USUAL_WIDTH, long)),
    examples: recent.slice(0, 5).map(({ prefix, text }) => oneLine(prefix + text, MAX_LINE)),
  };
}

/** A prefix is the convention when at least half of the subjects have it. */
function styleOf(subjects: readonly ParsedSubject[]): Style | null {
  const used = (...styles: Style[]): number => subjects.filter(({ style }) => styles.includes(style)).length;
  const isUsual = (times: number): boolean => times >= 2 && times >= subjects.length / 2;
  if (isUsual(used("conventional", "area")))
    return used("conventional") >= used("area") ? "conventional" : "area";
  const other = (["ticket", "tag"] as const).find((style) => isUsual(used(style)));
  return other ?? (subjects.length >= MIN_SUBJECTS ? "plain" : null);
}

function letterOf(subjects: readonly ParsedSubject[]): Convention["letter"] {
  const starting = (pattern: RegExp): number => subjects.filter(({ text }) => pattern.test(text)).length;
  const [capital, lower] = [starting(/^\p{Lu}\p{Ll}/u), starting(/^\p{Ll}/u)];
  if (capital > 2 * lower) return "capital";
  return lower > 2 * capital ? "lower" : null;
}

function mostUsedFirst(words: readonly string[]): string[] {
  const times = new Map<string, number>();
  for (const word of words) if (word) times.set(word, (times.get(word) ?? 0) + 1);
  return [...times].toSorted(([, a], [, b]) => b - a).map(([word]) => word);
}
