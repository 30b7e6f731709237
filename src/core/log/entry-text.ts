/** An entry as a file: Markdown for people, then one comment that holds the same facts for programs. */

import { FORMATS } from "../formats.ts";
import { shortHash } from "../hash.ts";
import { describeFinding } from "../report.ts";
import { formatSeconds, formatTokens, formatUsd, listed } from "../text.ts";
import { totalTokens } from "../usage.ts";
import { itemId } from "./claims.ts";
import type { Entry } from "./entry.ts";
import { decisionLine, factLine, keepLine, refutedLine, triedLine, waitLine } from "./lines.ts";
import { code, fenced, inline, multiline } from "./markdown.ts";
import { piecesOf } from "./scripts.ts";
import { titleOf } from "./summary.ts";

export const DATA_START = "<!-- lineage:entry ";
export const DATA_END = " -->";

const RESULTS = {
  passed: "passed",
  flaky: "failed, then passed (flaky)",
  failed: "failed",
  "timed-out": "timed out",
};

function bullets(lines: readonly string[]): string {
  return lines.map((line) => `- ${inline(line)}`).join("\n");
}

/** A script in a step keeps its lines. */
function stepItem(text: string): string {
  const blocks = piecesOf(text).map((piece) => (piece.isScript ? fenced(piece.text) : inline(piece.text)));
  return `- ${blocks.join("\n\n").replace(/\n(?=.)/g, "\n  ")}`;
}

function checked({ checks }: Entry): string {
  if (checks.length === 0) return "Lineage ran no check.";
  const lines = checks.map(({ command, commit, result, at, seconds }) =>
    result === "none"
      ? "- No tests were run: the project has no test command (`test: none`)."
      : `- ${code(command)} ${RESULTS[result]} ${commit ? `on commit ${commit.slice(0, 10)}` : "before the first commit"} (${at.slice(0, 16).replace("T", " ")} UTC, ${formatSeconds(seconds)})`,
  );
  return `Run by Lineage itself:\n\n${lines.join("\n")}`;
}

function findings({ report }: Entry): string {
  return report.findings
    .map((finding) => {
      const [first = "", ...output] = describeFinding(finding).split("\n");
      const rest = output.join("\n").trim();
      return `- ${inline(first)}${rest ? `\n\n${fenced(rest).replace(/^(?=.)/gm, "  ")}\n` : ""}`;
    })
    .join("\n")
    .trimEnd();
}

function record({ files, remarks, excuses, visits, usage }: Entry): string {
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

function bodyOf(entry: Entry): string {
  const { report, task } = entry;
  const where = [task && `task ${code(task.id)}`, entry.branch && `work on branch ${code(entry.branch)}`];
  const sections: [heading: string, text: string, whenEmpty?: string][] = [
    [
      "Goal",
      [multiline(report.goal || task?.title || ""), bullets(report.links)].filter(Boolean).join("\n\n"),
      "Not stated.",
    ],
    ["Current state", multiline(report.state)],
    ["Why we stopped", multiline(report.why_stopped ?? ""), "The work is done."],
    [
      "Keep in place",
      bullets(report.keep.map((keep) => keepLine({ ...keep, id: itemId("keep", keep.what) }))),
    ],
    [
      "Waiting on",
      bullets(report.waiting_on.map((wait) => waitLine({ ...wait, id: itemId("wait", wait.what) }))),
    ],
    ["Checked", checked(entry)],
    [
      "Claimed as verified",
      bullets(
        report.verified.map(
          (fact) => `${factLine(fact)} (${[itemId("fact", fact.fact), ...fact.files].join("; ")})`,
        ),
      ),
    ],
    [
      "Changes to the plan",
      bullets(report.decisions.map((each) => `${decisionLine(each)} (${itemId("decision", each.what)})`)),
    ],
    ["Wrong assumptions", bullets(report.refuted.map(refutedLine))],
    ["Failed attempts", bullets(report.tried.map(triedLine))],
    ["Open findings", findings(entry)],
    ["Closed", bullets(report.resolves.map(({ id, evidence }) => `${id}: ${evidence}`))],
    [
      "Still needs checking",
      bullets(report.to_check.map((text) => `${text} (${itemId("toCheck", text)})`)),
      "Nothing was named.",
    ],
    ["Next", report.next.map(stepItem).join("\n"), "Nothing was named."],
    [
      "Taken out of the tree",
      entry.takenOut
        .map(
          ({ file, text }) =>
            `The agent changed ${code(file)}, which only Lineage writes${text ? `:\n\n${fenced(text)}` : "."}`,
        )
        .join("\n\n"),
    ],
    ["Record", record(entry)],
  ];
  return [
    `# ${entry.kind.replace(/^./, (letter) => letter.toUpperCase())}: ${inline(titleOf(entry))}`,
    [`${entry.at.slice(0, 16).replace("T", " ")} UTC`, ...where].filter(Boolean).join(", ") +
      '. "Checked" and "Record" are what Lineage saw. The rest is its author\'s account.',
    ...sections.flatMap(([heading, text, whenEmpty]) =>
      text || whenEmpty ? [`## ${heading}`, text || whenEmpty] : [],
    ),
  ].join("\n\n");
}

/**
 * A digest of each line's letters and digits. It finds the line of a hand edit, and lets a formatter
 * change spacing, bullets and escapes.
 */
export function lineDigests(body: string): { line: number; digest: string }[] {
  return body.split("\n").flatMap((text, index) => {
    const letters = text.replace(/[^\p{L}\p{N}]/gu, "");
    return letters ? [{ line: index + 1, digest: shortHash(letters).slice(0, 3) }] : [];
  });
}

/** Shows an edit to the data. It is no signature: anyone can compute it again. */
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
