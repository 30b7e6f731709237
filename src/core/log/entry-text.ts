/** An entry as a file: Markdown for people, then one comment that holds the same facts for programs. */

import { FORMATS } from "../formats.ts";
import { shortHash } from "../hash.ts";
import { REPORT_FIELDS as FIELDS, type ListRow, type ReportField } from "../report.ts";
import { formatTokens, formatUsd, listed, paragraphs } from "../text.ts";
import { totalTokens } from "../usage.ts";
import { checkedText } from "./checked-text.ts";
import type { Entry } from "./entry.ts";
import { code, fenced, inline, multiline } from "./markdown.ts";
import { splitScripts } from "./scripts.ts";
import { titleOf } from "./summary.ts";

export const DATA_START = "<!-- lineage:entry ";
export const DATA_END = " -->";

interface EntrySection {
  heading: string;
  text: string;
  /** Without this, an empty section is left out. */
  whenEmpty?: string;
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

function recordText({ files, remarks, excuses, visits, usage }: Entry): string {
  const path = visits.map(
    ({ step, memory, outcome }) => `${step} (${memory ? `${memory}, ` : ""}${outcome})`,
  );
  const tokens = totalTokens(usage);
  const cost = [
    tokens > 0 && `${formatTokens(tokens)} tokens`,
    usage.usd !== null && formatUsd(usage.usd),
  ].filter(Boolean);
  return bullets([
    ...(files.length > 0 ? [`Files changed: ${listed(files.map(code), 30)}`] : []),
    ...excuses.map(({ file, change, why }) => `${code(file)} ${change}. The agent's reason: ${why}`),
    ...remarks,
    ...(path.length > 0 ? [`Path: ${path.join(" → ")}`] : []),
    ...(cost.length > 0 ? [`Cost: ${cost.join(", ")}`] : []),
  ]);
}

/** The sections in the order of the file. Null for a field that has no section of its own. */
function sectionsOf(
  entry: Entry,
): Record<ReportField | "checks" | "takenOut" | "record", EntrySection | null> {
  const { report, task } = entry;
  const goal = paragraphs(multiline(report.goal || task?.title || ""), bullets(report.links));
  const findings = listSection(FIELDS.findings, report.findings, findingBullet);
  const takenOut = entry.takenOut.map(
    ({ file, text }) =>
      `The agent changed ${code(file)}, which only Lineage writes${text ? `:\n\n${fenced(text)}` : "."}`,
  );
  return {
    goal: { heading: FIELDS.goal.heading, text: goal, whenEmpty: "Not stated." },
    state: { heading: FIELDS.state.heading, text: multiline(report.state) },
    why_stopped: {
      heading: FIELDS.why_stopped.heading,
      text: multiline(report.why_stopped ?? ""),
      whenEmpty: "The work is done.",
    },
    keep: listSection(FIELDS.keep, report.keep),
    waiting_on: listSection(FIELDS.waiting_on, report.waiting_on),
    checks: { heading: "Checked", text: checkedText(entry) },
    verified: listSection(FIELDS.verified, report.verified),
    decisions: listSection(FIELDS.decisions, report.decisions),
    refuted: listSection(FIELDS.refuted, report.refuted),
    tried: listSection(FIELDS.tried, report.tried),
    findings: { ...findings, text: findings.text.trimEnd() },
    resolves: listSection(FIELDS.resolves, report.resolves),
    to_check: { ...listSection(FIELDS.to_check, report.to_check), whenEmpty: "Nothing was named." },
    next: { ...listSection(FIELDS.next, report.next, stepBullet), whenEmpty: "Nothing was named." },
    takenOut: { heading: "Taken out of the tree", text: paragraphs(...takenOut) },
    record: { heading: "Record", text: recordText(entry) },
    links: null,
    outcome: null,
    failure: null,
  };
}

function bodyOf(entry: Entry): string {
  const { task } = entry;
  const where = [task && `task ${code(task.id)}`, entry.branch && `work on branch ${code(entry.branch)}`];
  const sections = Object.values(sectionsOf(entry)).filter((section) => section !== null);
  return [
    `# ${entry.kind.replace(/^./, (letter) => letter.toUpperCase())}: ${inline(titleOf(entry))}`,
    [`${entry.at.slice(0, 16).replace("T", " ")} UTC`, ...where].filter(Boolean).join(", ") +
      '. "Checked" and "Record" are what Lineage saw. The rest is its author\'s account.',
    ...sections.flatMap(({ heading, text, whenEmpty }) =>
      text || whenEmpty ? [`## ${heading}`, text || whenEmpty] : [],
    ),
  ].join("\n\n");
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
