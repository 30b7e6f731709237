/** Records a handoff: lints it, runs the tests, and writes its entry and the summary. */

import { isAbsolute, relative } from "node:path";
import { type Check, isGreen } from "../core/check.ts";
import { type ClosingResult, checkCommandOf } from "../core/gate/closing.ts";
import { pathMatcherOf } from "../core/gate/paths.ts";
import { ofTask, refOf } from "../core/identity.ts";
import {
  type Entry,
  entryPath,
  entryWithoutVisits,
  type LoggedEntry,
  reportsWork,
} from "../core/log/entry.ts";
import { openItemsOf, type Standing, standingOf } from "../core/log/standing.ts";
import { titleOf, unfinishedOf, workKey } from "../core/log/summary.ts";
import { findingLine, type Proof, proofLine } from "../core/proof/proof.ts";
import { shortProof } from "../core/proof/shorten.ts";
import type { Report } from "../core/report.ts";
import { count, listed } from "../core/text.ts";
import { UNTRUSTED } from "../project/trust.ts";
import { runCheck } from "../repo/gate/checks.ts";
import { closeItems, prepareInCheckout } from "../repo/gate/named-checks.ts";
import { applyEdits, summaryEdit, writeEntry } from "../repo/landing/harness-files.ts";
import {
  hashCheckoutFiles,
  isWorkFile,
  listCheckoutFiles,
  listUncommittedFiles,
  measureDriftSince,
} from "../repo/log/drift.ts";
import { isWithin } from "../system/paths.ts";
import { mask } from "../system/secrets/mask.ts";
import { commitToBranch } from "./branch-entry.ts";
import { type Checkout, describeTests, findKnownTask, requireConfig, testCheckout } from "./checkout.ts";
import { commitHandoff, type HandoffCommit } from "./commit.ts";
import { type Draft, isAmendment, reportFrom } from "./core/draft.ts";
import { hasErrors, type Lint, lintHandoff } from "./core/lint.ts";
import { HOW_TO_FINISH } from "./core/rules.ts";

/** An entry lists at most this many files. More would be generated output. */
const MAX_FILES = 2000;

export interface HandoffRequest {
  draft: Draft;
  task?: string;
  commit?: boolean;
  /** Gives a proof for the entry. It is called only for a handoff that the lint accepts. */
  prove?: (decisions: Report["decisions"]) => Promise<Proof>;
}

export interface HandoffResult {
  /** The entry's path. Null when the lint refused it, and nothing was written. */
  entry: string | null;
  lint: Lint[];
  tests: { ok: boolean; detail: string } | null;
  proof?: Proof;
  commit: HandoffCommit | null;
  /** The unfinished entry that this one takes the place of in the summary. */
  supersedes?: { path: string; title: string };
  /** The goals of other unfinished handoffs with no task, when this one has none either. */
  unfinished?: string[];
}

export async function recordHandoff(checkout: Checkout, request: HandoffRequest): Promise<HandoffResult> {
  const { repository, config } = checkout;
  requireConfig(checkout);
  if (request.commit) await repository.requireIdentity();
  const earlier = await checkout.log.readCurrent();
  const named =
    request.task === undefined ? null : await findKnownTask(checkout, earlier, request.task, { orNew: true });
  const task = named && refOf(named);
  const previous = ofTask(earlier, task).findLast(reportsWork);
  const report = withRelativePaths(repository.root, reportFrom(request.draft, previous));

  const open = openItemsOf(earlier);
  const files = await listCheckoutFiles(repository);
  const lint = lintHandoff(report, {
    open,
    ids: report.resolves.length > 0 ? idsIn(standingOf(earlier)) : [],
    checkNames: Object.keys(config.checks),
    missingPaths: pathsIn(report).filter((path) => !files.some(pathMatcherOf([path]))),
  });
  const closing = hasErrors(lint) ? null : await closeResolved(checkout, open, report);
  for (const { text } of closing?.problems ?? []) lint.unshift({ level: "error", rule: "still-open", text });
  if (!closing || hasErrors(lint)) return { entry: null, lint, tests: null, commit: null };

  // Before the tests, whose leavings in the checkout would be taken for part of the work.
  const proof = await request.prove?.(report.decisions);
  const check = await testCheckout(checkout);
  const detail = check ? describeTests(checkout, check) : `no tests were run: ${UNTRUSTED}`;
  const seen = await readChanges(checkout, earlier, report, files);
  const checks: Check[] = [...(check ? [check] : []), ...closing.checks];
  const kind = isAmendment(request.draft) ? "amendment" : "handoff";
  const entry = mask<Entry>({
    ...entryWithoutVisits({ at: timeAfter(earlier), kind, task, report }, checks),
    ...seen,
    ...(proof && { proof: shortProof(proof) }),
    remarks: [
      ...seen.remarks,
      ...(check ? [] : ["The tests were not run, since the user had not yet run this configuration."]),
      ...(previous && kind === "amendment"
        ? [`The state and the reason are those of ${previous.path}.`]
        : []),
    ],
  });
  return {
    entry: entryPath(entry),
    ...(kind === "handoff" && effectOnUnfinished(unfinishedOf(earlier), entry)),
    lint,
    tests: { ok: check !== null && isGreen(check), detail },
    proof,
    commit: await storeEntry(checkout, entry, earlier, request),
  };
}

/** Null when the entry is left uncommitted, as was asked. */
async function storeEntry(
  checkout: Checkout,
  entry: Entry,
  earlier: readonly LoggedEntry[],
  request: HandoffRequest,
): Promise<HandoffCommit | null> {
  const { repository, config } = checkout;
  if (config.log === "branch") {
    const commit = await commitToBranch(checkout, entry);
    if (commit.sha === null) writeEntry(repository.root, entry, []);
    return commit;
  }
  const { path, entries } = writeEntry(repository.root, entry, earlier);
  const summary = summaryEdit(config.notes, entries);
  applyEdits(repository.root, [summary]);
  return request.commit ? commitHandoff(checkout, titleOf(entry), path, summary) : null;
}

function effectOnUnfinished(
  unfinished: readonly LoggedEntry[],
  entry: Entry,
): Pick<HandoffResult, "supersedes" | "unfinished"> {
  const replaced = ofTask(unfinished, entry.task).find((each) => workKey(each) === workKey(entry));
  const others = unfinished.filter(
    (each) => each !== replaced && !each.task && !entry.task && each.report.goal,
  );
  return {
    supersedes: replaced && { path: replaced.path, title: titleOf(replaced) },
    unfinished: others.map(titleOf),
  };
}

function idsIn({ keeps, waits, facts, decisions, toCheck }: Standing): string[] {
  return [...keeps, ...waits, ...toCheck, ...facts, ...decisions].map(({ id }) => id);
}

function pathsIn({ keep, verified }: Report): string[] {
  return [...new Set([...keep.flatMap(({ paths }) => paths), ...verified.flatMap(({ files }) => files)])];
}

/** Agents give absolute paths, which would mean nothing in another clone. */
function withRelativePaths(root: string, report: Report): Report {
  const fromRoot = (path: string): string =>
    (isAbsolute(path) && isWithin(root, path) ? relative(root, path) : path)
      .replaceAll("\\", "/")
      .replace(/^\.\//, "");
  return {
    ...report,
    keep: report.keep.map((keep) => ({ ...keep, paths: keep.paths.map(fromRoot) })),
    verified: report.verified.map((fact) => ({ ...fact, files: fact.files.map(fromRoot) })),
  };
}

/** Closes the keeps and waits that the report resolves, running the check of each that has one. */
async function closeResolved(
  checkout: Checkout,
  open: Pick<Standing, "keeps" | "waits">,
  { resolves }: Report,
): Promise<ClosingResult> {
  const { checks } = checkout.config;
  const unprovable = [...open.keeps, ...open.waits].filter(
    ({ id, check }) =>
      !checkout.trusted && checkCommandOf(checks, check) && resolves.some((each) => each.id === id),
  );
  if (unprovable.length > 0) {
    const text = `${listed(unprovable.map(({ id }) => id))} cannot be closed without running a check: ${UNTRUSTED}.`;
    return { closed: [], checks: [], problems: [{ rule: "note", text }] };
  }
  const head = (await checkout.repository.resolveCommit("HEAD")) ?? "";
  return closeItems(open, resolves, checks, async (command) =>
    runCheck(await prepareInCheckout(checkout, command), head),
  );
}

/** The entry's files and blobs. They come from git, never from the author's report. */
async function readChanges(
  checkout: Checkout,
  earlier: readonly LoggedEntry[],
  report: Report,
  files: readonly string[],
): Promise<Pick<Entry, "files" | "blobs" | "remarks">> {
  const { repository, config } = checkout;
  const uncommitted = (await listUncommittedFiles(repository)).filter((path) => isWorkFile(config, path));
  const newest = earlier.findLast(reportsWork);
  const changed = newest ? (await measureDriftSince(checkout, newest)).files : uncommitted;
  const watched = [...files.filter(pathMatcherOf(pathsIn(report))), ...uncommitted].slice(0, MAX_FILES);
  const blobs = await hashCheckoutFiles(repository, watched);
  return {
    files: changed.slice(0, MAX_FILES),
    blobs: Object.fromEntries(watched.map((path) => [path, blobs[path] ?? ""])),
    remarks:
      uncommitted.length > 0
        ? [
            `The checkout had ${count(uncommitted.length, "uncommitted file")}, which any test run included: ${listed(uncommitted, 10)}`,
          ]
        : [],
  };
}

/**
 * Now, or just after the newest entry if that is later: the log is ordered by time, and another machine's
 * clock may be ahead.
 */
function timeAfter(earlier: readonly LoggedEntry[]): string {
  const newest = earlier.at(-1);
  return new Date(Math.max(Date.now(), newest ? Date.parse(newest.at) + 1 : 0)).toISOString();
}

export function handoffText({
  entry,
  lint,
  tests,
  proof,
  commit,
  supersedes,
  unfinished = [],
}: HandoffResult): string {
  return [
    ...lint.map(({ level, text }) => `${level}: ${text}`),
    entry === null ? "The handoff was refused, and no entry was written." : `Wrote ${entry}`,
    ...(supersedes
      ? [
          `It supersedes the unfinished "${supersedes.title}" (${supersedes.path}). Separate work needs a goal or a task of its own.`,
        ]
      : []),
    ...(unfinished.length > 0
      ? [`Still unfinished: ${listed(unfinished.map((goal) => `"${goal}"`))}. ${HOW_TO_FINISH}`]
      : []),
    ...(tests ? [`Tests: ${tests.detail}.`] : []),
    ...(proof ? [`Proof: ${proofLine(proof)}.`, ...proof.findings.map(findingLine)] : []),
    ...(commit
      ? [commit.detail]
      : entry
        ? ["It is not committed. Commit it with your work, so that other clones have it."]
        : []),
  ].join("\n");
}
