/** Records a handoff: lints it, runs the tests, and writes its entry and the summary. */

import { isAbsolute, relative } from "node:path";
import { type Check, isGreen } from "../core/check.ts";
import { type ClosingResult, checkCommandOf } from "../core/gate/closing.ts";
import { describeKeep } from "../core/gate/judge.ts";
import { answersForEdit, keptEditProblems } from "../core/gate/kept.ts";
import { pathMatcherOf } from "../core/gate/paths.ts";
import { refOf } from "../core/identity.ts";
import { type Entry, entryPath, type LoggedEntry } from "../core/log/entry.ts";
import { type Standing, standingOf } from "../core/log/standing.ts";
import { isUnfinished, threadIdOf, threadNamed, titleOf, unfinishedOf } from "../core/log/thread.ts";
import { findingLine, type Proof, proofLine } from "../core/proof/proof.ts";
import { shortProof } from "../core/proof/shorten.ts";
import type { Report } from "../core/report.ts";
import { listed } from "../core/text.ts";
import { UNTRUSTED } from "../project/trust.ts";
import { runCheck } from "../repo/gate/checks.ts";
import { closeItems, prepareInCheckout } from "../repo/gate/named-checks.ts";
import { createDriftCache, listCheckoutFiles } from "../repo/log/drift.ts";
import { findKeptEdits } from "../repo/log/kept-edits.ts";
import { isWithin } from "../system/paths.ts";
import { mask } from "../system/secrets/mask.ts";
import { type Checkout, describeTests, findKnownTask, requireConfig, testCheckout } from "./checkout.ts";
import type { HandoffCommit } from "./commit.ts";
import { type Draft, isAmendment, reportFrom } from "./core/draft.ts";
import { hasErrors, type Lint, lintHandoff, proposalLint } from "./core/lint.ts";
import { lintLookalikes, lintUnknownFacts, withClaimsSpeltOut } from "./core/lookalikes.ts";
import { proposalsOf } from "./core/proposals.ts";
import { HOW_TO_FINISH } from "./core/rules.ts";
import { newestReportOf, threadToAmend, threadToCarryOn, type Whereabouts } from "./core/which-thread.ts";
import { buildEntry, type NewEntry, pathsIn, storeEntry } from "./new-entry.ts";
import { requireThread } from "./thread-names.ts";
import { findWhereabouts } from "./whereabouts.ts";

export interface HandoffRequest {
  draft: Draft;
  task?: string;
  commit?: boolean;
  /** Lines for the entry's record, such as what an import left out. */
  remarks?: readonly string[];
  /** Gives a proof for the entry. It is called only for a handoff that the lint accepts. */
  prove?: (decisions: Report["decisions"]) => Promise<Proof>;
}

export interface HandoffResult {
  /** The entry's path. Null when the lint refused it, and nothing was written. */
  entry: string | null;
  /** The work that it is about. Null for an amendment that concerns the whole project. */
  thread?: { id: string; title: string } | null;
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
  const here = await findWhereabouts(checkout, earlier);
  const { task, previous } = await findThread(checkout, earlier, request, here);
  const standing = standingOf(earlier);
  const report = withClaimsSpeltOut(
    withRelativePaths(repository.root, reportFrom(request.draft, previous)),
    standing,
  );

  const files = await listCheckoutFiles(repository);
  const lint = lintHandoff(report, {
    open: standing,
    ids: idsIn(standing),
    checkNames: Object.keys(config.checks),
    missingPaths: pathsIn(report).filter((path) => !files.some(pathMatcherOf([path]))),
  });
  // From the draft, since an amendment's report repeats the prose of the entry before it.
  const proposals = proposalsOf(request.draft, {
    known: standing,
    checkNames: Object.keys(config.checks),
    files,
  });
  lint.unshift(...lintUnknownFacts(report));
  lint.push(...proposals.map(proposalLint));
  const closing = hasErrors(lint) ? null : await closeResolved(checkout, standing, report);
  for (const { text } of closing?.problems ?? []) lint.unshift({ level: "error", rule: "still-open", text });
  if (!closing || hasErrors(lint)) return { entry: null, lint, tests: null, commit: null };

  // Before the tests, whose leavings in the checkout would be taken for part of the work.
  const proof = await request.prove?.(report.decisions);
  const check = await testCheckout(checkout);
  const detail = check ? describeTests(checkout, check) : `no tests were run: ${UNTRUSTED}`;
  const checks: Check[] = [...(check ? [check] : []), ...closing.checks];
  const kind = isAmendment(request.draft) ? "amendment" : "handoff";
  const built = await buildEntry(checkout, { kind, task, report, earlier, previous, here, files, checks });
  const untested = check
    ? []
    : ["The tests were not run, since the user had not yet run this configuration."];
  const entry = mask<Entry>({
    ...built,
    ...(proof && { proof: shortProof(proof) }),
    remarks: [...built.remarks, ...untested, ...(request.remarks ?? [])],
  });
  const path = entryPath(entry);
  const afterwards = await lintAgainstLog(checkout, earlier, { ...entry, path });
  return {
    entry: path,
    thread: entry.task || entry.thread ? { id: threadIdOf(entry), title: titleOf(entry) } : null,
    ...(kind === "handoff" && effectOnUnfinished(earlier, entry, previous)),
    lint: [...lint, ...afterwards],
    tests: { ok: check !== null && isGreen(check), detail },
    proof,
    commit: await storeEntry(checkout, entry, { earlier, here, commit: request.commit }),
  };
}

/** The task that the handoff is about, and the newest report of its thread. A new thread has none. */
async function findThread(
  checkout: Checkout,
  earlier: readonly LoggedEntry[],
  { task: name, draft }: HandoffRequest,
  here: Whereabouts,
): Promise<Pick<NewEntry, "task" | "previous">> {
  if (name !== undefined) {
    const task = refOf(await findKnownTask(checkout, earlier, name, { orNew: true }));
    return { task, previous: newestReportOf(earlier, { task, report: reportFrom(draft, undefined) }, here) };
  }
  const { goal } = draft;
  if (goal) {
    const named =
      isAmendment(draft) || /^t-[0-9a-f]{6}$/.test(goal)
        ? requireThread(earlier, goal)
        : threadNamed(earlier, goal);
    return { task: null, previous: named && newestReportOf(earlier, named, here) };
  }
  const previous = isAmendment(draft) ? threadToAmend(earlier, draft, here) : threadToCarryOn(earlier, here);
  return { task: previous?.task ?? null, previous };
}

/** Warnings that depend on the whole log, with the new entry in it. */
async function lintAgainstLog(
  checkout: Checkout,
  earlier: readonly LoggedEntry[],
  entry: LoggedEntry,
): Promise<Lint[]> {
  const log = [...earlier, entry];
  const since = createDriftCache(checkout);
  const after = await findKeptEdits(checkout, log, since);
  const before = entry.report.decisions.length > 0 ? await findKeptEdits(checkout, earlier, since) : [];
  const said = JSON.stringify(entry.report);
  // A decision that names only the file may have been made with no thought of the keep.
  const unwitting = before.filter(
    ({ keep, edited }) => !said.includes(keep.id) && edited.some((file) => answersForEdit(entry, keep, file)),
  );
  const warning = (text: string): Lint => ({ level: "warning", rule: "kept-edit", text });
  return [
    ...lintLookalikes(entry.report, standingOf(log)),
    ...after
      .flatMap((each) => keptEditProblems(each))
      .map((text) => warning(`\`lineage check\` will fail: ${text}`)),
    ...unwitting.map(({ keep, edited }) =>
      warning(
        `Its decision covers an edit to kept code, ${listed(edited)} (${describeKeep(keep)}). If what is kept is gone, restore it.`,
      ),
    ),
  ];
}

function effectOnUnfinished(
  earlier: readonly LoggedEntry[],
  entry: Entry,
  previous: LoggedEntry | undefined,
): Pick<HandoffResult, "supersedes" | "unfinished"> {
  const others = unfinishedOf(earlier).filter(
    (each) => !each.task && !entry.task && threadIdOf(each) !== threadIdOf(entry),
  );
  return {
    supersedes:
      previous && isUnfinished(previous) ? { path: previous.path, title: titleOf(previous) } : undefined,
    unfinished: others.map(titleOf),
  };
}

function idsIn({ keeps, waits, facts, refuted, decisions, toCheck }: Standing): string[] {
  return [...keeps, ...waits, ...toCheck, ...facts, ...refuted, ...decisions].map(({ id }) => id);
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

export function handoffText({
  entry,
  thread,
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
    ...(thread === null
      ? [
          "It concerns the whole project. To tie an amendment to one piece of work, give its --goal or --task.",
        ]
      : []),
    ...(thread && entry?.endsWith("-amendment.md") ? [`It adds to "${thread.title}" (${thread.id}).`] : []),
    ...(supersedes
      ? [
          `It supersedes the unfinished "${supersedes.title}" (${supersedes.path}). Separate work needs another goal or task.`,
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
