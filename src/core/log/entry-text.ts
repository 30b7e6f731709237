/** An entry as a file: Markdown for people, then one comment that holds the same facts for programs. */

import { FORMATS } from "../formats.ts";
import { shortHash } from "../hash.ts";
import { REPORT_FIELDS as FIELDS, type ListRow, type ReportField } from "../report.ts";
import { formatTokens, formatUsd, oneLine, paragraphs } from "../text.ts";
import { totalTokens } from "../usage.ts";
import { CHECKED_HEADING, checkedText } from "./checked-text.ts";
import type { Entry } from "./entry.ts";
import { code, fenced, inline, multiline } from "./markdown.ts";
import { splitScripts } from "./scripts.ts";
import { titleOf } from "./thread.ts";

export const DATA_START = "<!-- lineage:entry ";
export const DATA_END = " -->";

interface EntrySection {
  /** Empty for text that follows the byline directly. */
  heading: string;
  /** A section with no text is left out. */
  text: string;
}

function listSection<Item>(
  { heading, line }: ListRow<Item>,
  items: readonly Item[],
  format = bullet,
): EntrySection {
  return { heading, text: items.map((item) => format(line(item))).join("\n") };
}

function bullet(line: string): string {
  return `- ${inline(line)}`;
}

function bullets(lines: readonly string[]): string {
  return lines.map(bullet).join("\n");
}

/** A fenced script inside a next step keeps its line breaks. */
function stepBullet(text: string): string {
  const blocks = splitScripts(text).map((piece) =>
    piece.isScript ? fenced(piece.text) : inline(piece.text),
  );
  return `- ${blocks.join("\n\n").replace(/\n(?=.)/g, "\n  ")}`;
}

/** The lines after a finding's first are a command's output, and are fenced. */
function findingBullet(text: string): string {
  const [first = "", ...output] = text.split("\n");
  const rest = output.join("\n").trim();
  return `${bullet(first)}${rest ? `\n\n${fenced(rest).replace(/^(?=.)/gm, "  ")}\n` : ""}`;
}

function answerLine({ text, question }: NonNullable<Entry["answers"]>[number]): string {
  return question ? `${text} (asked: ${oneLine(question, 200)})` : text;
}

/** What else Lineage saw. The path along the line is news only if a visit did not pass. */
function recordText({ remarks, excuses, visits }: Entry): string {
  const path = visits.map(
    ({ step, memory, outcome }) => `${step} (${memory ? `${memory}, ` : ""}${outcome})`,
  );
  return bullets([
    ...excuses.map(({ file, change, why }) => `${code(file)} ${change}. The agent's reason: ${why}`),
    ...remarks,
    ...(visits.some(({ outcome }) => outcome !== "done") ? [`Path: ${path.join(" → ")}`] : []),
  ]);
}

/** Empty for an entry with neither a task nor a goal. */
function nameOf(entry: Entry): string {
  return entry.task || entry.report.goal ? titleOf(entry) : "";
}

/** The sections in the order of the file. Null for a field that has no section of its own. */
function sectionsOf(
  entry: Entry,
): Record<ReportField | "answers" | "checks" | "takenOut" | "record", EntrySection | null> {
  const { report, kind } = entry;
  const unlessTitle = (text = ""): string => (oneLine(text) === nameOf(entry) ? "" : multiline(text));
  const findings = listSection(FIELDS.findings, report.findings, findingBullet);
  const takenOut = entry.takenOut.map(
    ({ file, text }) =>
      `The agent changed ${code(file)}, which only Lineage writes${text ? `:\n\n${fenced(text)}` : "."}`,
  );
  return {
    state: {
      heading: kind === "landed" ? "" : FIELDS.state.heading,
      text: unlessTitle(report.state),
    },
    goal: { heading: FIELDS.goal.heading, text: unlessTitle(report.goal) },
    why_stopped: { heading: FIELDS.why_stopped.heading, text: multiline(report.why_stopped ?? "") },
    answers: { heading: "Answers from people", text: bullets((entry.answers ?? []).map(answerLine)) },
    keep: listSection(FIELDS.keep, report.keep),
    waiting_on: listSection(FIELDS.waiting_on, report.waiting_on),
    checks: { heading: CHECKED_HEADING, text: checkedText(entry) },
    verified: listSection(FIELDS.verified, report.verified),
    decisions: listSection(FIELDS.decisions, report.decisions),
    refuted: listSection(FIELDS.refuted, report.refuted),
    tried: listSection(FIELDS.tried, report.tried),
    findings: { ...findings, text: findings.text.trimEnd() },
    resolves: listSection(FIELDS.resolves, report.resolves),
    to_check: listSection(FIELDS.to_check, report.to_check),
    next: listSection(FIELDS.next, report.next, stepBullet),
    links: listSection(FIELDS.links, report.links),
    takenOut: { heading: "Taken out of the tree", text: paragraphs(...takenOut) },
    record: { heading: "Record", text: recordText(entry) },
    outcome: null,
    failure: null,
    change: null,
    replies: null,
  };
}

/** The reader of handoffs takes the outcome from this line. */
function bylineOf({ at, kind, task, branch, base, commit, report, usage }: Entry): string {
  const tokens = totalTokens(usage);
  const facts = [
    `${at.slice(0, 16).replace("T", " ")} UTC`,
    kind !== "landed" && report.outcome,
    task && `task ${code(task.id)}`,
    branch && `work on branch ${code(branch)}`,
    commit ? `at commit ${commit.slice(0, 10)}` : base && `on top of commit ${base.slice(0, 10)}`,
    tokens > 0 && `${formatTokens(tokens)} tokens`,
    usage.usd && formatUsd(usage.usd),
  ];
  return facts.filter(Boolean).join(", ");
}

function bodyOf(entry: Entry): string {
  const kind = entry.kind.replace(/^./, (letter) => letter.toUpperCase());
  const name = inline(nameOf(entry));
  return paragraphs(
    `# ${kind}${name && `: ${name}`}`,
    bylineOf(entry),
    ...Object.values(sectionsOf(entry)).map(
      (section) => section?.text && paragraphs(section.heading && `## ${section.heading}`, section.text),
    ),
  );
}

/**
 * A digest of each line, to find which one was edited by hand. Only letters and digits count, so a formatter
 * may change spacing, bullets and escapes.
 */
export function lineDigests(body: string): { line: number; digest: string }[] {
  return body.split("\n").flatMap((text, index) => {
    const letters = text.replace(/[^\p{L}\p{N}]/gu, "");
    return letters ? [{ line: index + 1, digest: shortHash(letters).slice(0, 3) }] : [];
  });
}

/** Detects a careless edit to an entry's data. It is not a signature: anyone can compute it again. */
export function dataDigest(data: object): string {
  return shortHash(JSON.stringify(data));
}

export function entryText(entry: Entry): string {
  const body = bodyOf(entry);
  const seal = lineDigests(body)
    .map(({ digest }) => digest)
    .join("");
  const fields = { version: FORMATS.entry, ...entry, seal };
  const data = JSON.stringify({ ...fields, digest: dataDigest(fields) })
    .replaceAll("<", "\\u003c")
    .replaceAll(">", "\\u003e");
  return `${body}\n\n${DATA_START}${data}${DATA_END}\n`;
}
