/** A pick-up as plain text, the same for a person and for an agent. */
import { describeCheck } from "../core/check.ts";
import { testedText } from "../core/log/checked-text.ts";
import { proofLine } from "../core/proof/proof.ts";
import { count, headedList, listed, oneLine, paragraphs, quoted } from "../core/text.ts";
import { HOW_TO_FINISH } from "./core/rules.ts";
import { unreportedWorkText } from "./core/unreported-text.ts";
import type { OtherReport } from "./core/which-thread.ts";
import type { Pickup } from "./pickup.ts";

const MAX_LISTED = 10;

function section(heading: string, lines: readonly string[], room = Number.POSITIVE_INFINITY): string {
  const more = lines.length > room ? [`and ${lines.length - room} more`] : [];
  return headedList(heading, [...lines.slice(0, room), ...more]).join("\n");
}

export function pickupText(pickup: Pickup): string {
  return paragraphs(
    summaryText(pickup),
    pickup.open_goals.length > 0 ? HOW_TO_FINISH : "",
    newestEntryText(pickup),
    lessonsText(pickup),
    driftText(pickup),
    branchText(pickup),
    ...pickup.stopped.map(stoppedText),
    unreportedText(pickup),
    warningsText(pickup),
    checksText(pickup),
  );
}

export function unreportedText({ unreported }: Pickup): string {
  return unreported ? unreportedWorkText(unreported) : "";
}

function summaryText({ summary, notes }: Pickup): string {
  if (notes)
    return `There is no work log yet. This is the newest part of ${notes}, which nothing has checked:\n\n${summary.replace(/^/gm, "  ")}`;
  return summary || "There is no work log yet. `lineage handoff` writes its first entry.";
}

export function newestEntryText({ entry, task, thread }: Pickup): string {
  if (!entry) return task ? `Task ${task.id} has no entry yet.` : "";
  const checks = entry.checks.map((check) => {
    const result = describeCheck({
      ...check,
      exitCode: check.exit_code,
      knownFailures: check.known_failures,
      output: "",
    });
    const tested = testedText(check.commit.slice(0, 7), entry.uncommitted);
    return check.result === "none"
      ? `Not checked: ${result}`
      : `Checked by Lineage: ${result}${tested && `,${tested}`}`;
  });
  const proof = entry.proof ? [`Checked by Lineage: ${oneLine(proofLine(entry.proof))}`] : [];
  return [
    `Newest entry${task ? ` for task ${task.id}` : ""}${entry.later > 0 ? " that reports work" : ""}: ${entry.object ? `git show ${entry.object}` : entry.path}`,
    ...checks,
    ...proof,
    entry.brief,
    ...(thread?.others ?? []).map(otherReportLine),
  ].join("\n");
}

function otherReportLine({ kind, entry, branch, done }: OtherReport): string {
  const how = done ? "as done" : "unfinished";
  if (kind === "later")
    return `Another session has since handed this work off, ${how}: ${entry}. That is its own account. Ask the user before you act on it or undo its work.`;
  if (kind === "elsewhere")
    return `On the branch ${branch}, which is not merged here, this work was handed off ${how}: ${entry}`;
  return `A merge brought a handoff of this work that the one above did not know of, ${how}${branch ? `, from ${branch}` : ""}: ${entry}`;
}

function lessonsText({ thread }: Pickup): string {
  if (!thread) return "";
  const { entries, related, unrelated } = thread.left_out;
  const lessons = (n: number): string =>
    count(n, "failed attempt or refutation", "failed attempts and refutations");
  const leftOut = [
    entries > 0 &&
      `the claims and decisions of this work's ${count(entries, "older entry", "older entries")}`,
    related > 0 && `${lessons(related)} about its files`,
    unrelated > 0 && `${lessons(unrelated)} of other work`,
  ].filter(Boolean);
  const lines = thread.related.map(
    ({ text, at, work, files }) =>
      `${text} [${[at.slice(0, 10), oneLine(work, 60), listed(files)].filter(Boolean).join("; ")}]`,
  );
  const example =
    entries > 0 ? thread.id : (thread.related.find(({ files }) => files.length > 0)?.files[0] ?? "WORDS");
  return [
    section("Learned in other work", lines),
    leftOut.length > 0 && `Left out: ${leftOut.join("; ")}. To find them: lineage search ${quoted(example)}`,
  ]
    .filter(Boolean)
    .join("\n");
}

function driftText({ drift, summary, notes, entry }: Pickup): string {
  const heading = notes
    ? `Since ${notes} was last committed`
    : summary
      ? `Since ${entry ? "that entry" : "the log's newest report of work"}`
      : "In the checkout";
  const lines = [
    ...drift.commits
      .slice(0, MAX_LISTED)
      .map(({ sha, subject }) => `${sha.slice(0, 7)} ${oneLine(subject, 100)}`),
    ...(drift.commits.length > MAX_LISTED
      ? [`and ${count(drift.commits.length - MAX_LISTED, "older commit")}`]
      : []),
    ...(drift.files.length > 0
      ? [`${count(drift.files.length, "file")} changed: ${listed(drift.files, 20)}`]
      : []),
    ...(drift.caveat ? [drift.caveat] : []),
  ];
  return section(heading, lines) || (summary ? `${heading}, nothing has changed.` : "");
}

function branchText({ branch }: Pickup): string {
  if (!branch) return "";
  const { name, tip, commits, files, overlap } = branch;
  if (!tip)
    return `Its work is on the branch ${name}, which this clone does not have. Fetch it, or push it from the clone that ran the task.`;
  return section(`Its work is on the branch ${name}`, [
    `It changes ${listed(files, MAX_LISTED) || "no file"}`,
    ...(commits ?? [])
      .slice(0, MAX_LISTED)
      .map(({ sha, subject }) => `Added since it parked: ${sha.slice(0, 7)} ${oneLine(subject, 100)}`),
    ...(commits ? [] : ["This clone has too little history to tell what was added since it parked"]),
    ...(overlap.length > 0 ? [`Changed here too, so it may conflict: ${listed(overlap, MAX_LISTED)}`] : []),
  ]);
}

function stoppedText({ id, step, branch, files, brief }: Pickup["stopped"][number]): string {
  return `A run left task ${id} at "${step}", with its work on the branch ${branch} (${listed(files, MAX_LISTED) || "no change yet"}). \`lineage run\` carries it on.\n${brief}`;
}

/** Warnings about stale facts, and about kept files that have been changed or deleted. */
export function warningsText({ stale, keep }: Pickup): string {
  const kept = (filesOf: (each: Pickup["keep"][number]) => string[]): string[] =>
    keep
      .filter((each) => filesOf(each).length > 0)
      .map((each) => `${listed(filesOf(each))} (${each.id}: ${oneLine(each.what, 100)})`);
  return paragraphs(
    section(
      "To be kept in place, but deleted",
      kept(({ deleted }) => deleted),
    ),
    section(
      "Stale, so check again before you rely on it",
      stale
        .toReversed()
        .map(({ id, fact, files }) => `${oneLine(fact, 200)} (${id}; ${listed(files)} changed)`),
      MAX_LISTED,
    ),
    section(
      "Kept in place, and changed since",
      kept(({ changed, deleted }) => changed.filter((path) => !deleted.includes(path))),
    ),
  );
}

function checksText({ keep, waiting_on }: Pickup): string {
  const items = [...waiting_on, ...keep.filter(({ check }) => check)];
  const lines = items.map(({ id, what, detail }) => `${id} (${oneLine(what, 80)}): ${detail}`);
  const passed = items.find((item) => item.passed);
  return paragraphs(
    section("Checked just now", lines),
    passed
      ? `An item whose check passes stays open until an entry closes it: lineage handoff --resolves "${passed.id}: how you know"`
      : "",
  );
}
