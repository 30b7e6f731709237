/** Pick-up: what the log says, compared with the repository as it is now. */

import { type Check, isGreen } from "../core/check.ts";
import { checkCommandOf } from "../core/gate/closing.ts";
import { ofTask } from "../core/identity.ts";
import { type LoggedEntry, reportsWork, uncommittedIn } from "../core/log/entry.ts";
import {
  idsStatedIn,
  openItemsOf,
  type Standing,
  type StandingKeep,
  type StandingWait,
  staleFiles,
} from "../core/log/standing.ts";
import { RECENT, summaryOf } from "../core/log/summary.ts";
import { titleOf, unfinishedOf } from "../core/log/thread.ts";
import type { Proof } from "../core/proof/proof.ts";
import type { Task } from "../core/task.ts";
import { oneLine } from "../core/text.ts";
import { UNTRUSTED } from "../project/trust.ts";
import { runNamedChecks } from "../repo/gate/named-checks.ts";
import {
  createDriftCache,
  type Drift,
  hashCheckoutFiles,
  isWorkFile,
  listUncommittedFiles,
  measureDriftFrom,
} from "../repo/log/drift.ts";
import { findKeptEdits } from "../repo/log/kept-edits.ts";
import { noteMissingEntries } from "../repo/log/missing-entries.ts";
import { findRecordPlace } from "../repo/log/record-place.ts";
import type { Checkout } from "./checkout.ts";
import { entriesAbout, filesOf, standingIn, type ThreadView, threadViewOf } from "./core/thread-view.ts";
import type { UnreportedWork } from "./core/unreported-text.ts";
import {
  checkoutThread,
  entriesApartFrom,
  newestReportOf,
  type OtherReport,
  sessionThread,
  type Whereabouts,
} from "./core/which-thread.ts";
import { listUnreportedWork } from "./hooks/unreported.ts";
import { findOldNotes } from "./old-notes.ts";
import {
  compareBranch,
  findBranchTip,
  findStoppedTasks,
  type StoppedTask,
  type TaskBranch,
} from "./task-branch.ts";
import { findNamedWork } from "./thread-names.ts";
import { findWhereabouts, rememberPickup } from "./whereabouts.ts";

/** A named check's present result. `passed` is null when none was run, and `detail` then says why. */
interface CheckStatus {
  passed: boolean | null;
  detail: string;
}

type ShownCheck = Omit<LoggedEntry["checks"][number], "exitCode" | "knownFailures"> & {
  exit_code: number | null;
  known_failures?: number;
};

export interface Pickup {
  task: Task | null;
  /** For a thread that was named, or is the session's own, it leaves other work out. */
  summary: string;
  thread: (ThreadView & { others: OtherReport[] }) | null;
  /** The entry that drift is measured from, with the brief of its task. */
  entry:
    | (Pick<LoggedEntry, "path" | "at"> & {
        /** What to give `git show`, for an entry that is on the log's branch. */
        object?: string;
        /** How many newer entries only add or close items. */
        later: number;
        checks: ShownCheck[];
        /** How many files were uncommitted when those ran. */
        uncommitted: number;
        proof: Proof | null;
        goal: string | null;
        brief: string;
      })
    | null;
  /** The file that `summary` was taken from, when there is no log yet. */
  notes: string | null;
  drift: Drift;
  branch: TaskBranch | null;
  stale: StaleFact[];
  /** `changed` are the kept files with changes that no decision covers. `deleted` are those of them that are gone. */
  keep: (StandingKeep & CheckStatus & { changed: string[]; deleted: string[] })[];
  waiting_on: (StandingWait & CheckStatus)[];
  /** The goals of unfinished handoffs that have no task. */
  open_goals: string[];
  stopped: StoppedTask[];
  /** The other sessions that changed files and left no handoff, as far as the hooks saw them. */
  unreported?: UnreportedWork;
}

export async function pickUp(checkout: Checkout, name?: string): Promise<Pickup> {
  if (checkout.fault)
    checkout.notice(
      `The configuration cannot be read, so this is from the work log alone, and no check was run.\n${checkout.fault.message}`,
    );
  await noteMissingEntries(checkout);
  const entries = await checkout.log.readCurrent();
  const pickup = await compareWithLog(checkout, entries, name);
  if (pickup.entry) rememberPickup(checkout, pickup.entry.path, name !== undefined);
  return { ...pickup, unreported: await listUnreportedWork(checkout, entries) };
}

interface Subject {
  task: Task | null;
  /** The entry that says where it stands. */
  newest: LoggedEntry | undefined;
  /** Whether the reader is known to be at this work, and so is not told of other work. */
  isChosen: boolean;
}

async function findSubject(
  checkout: Checkout,
  entries: readonly LoggedEntry[],
  name: string | undefined,
  here: Whereabouts,
): Promise<Subject> {
  const isAmendment = ({ kind }: LoggedEntry): boolean => kind === "amendment";
  if (name === undefined) {
    const own = sessionThread(entries, here);
    const newest = own ?? checkoutThread(entries, here) ?? entries.findLast(isAmendment);
    return { task: null, newest, isChosen: own !== undefined };
  }
  const { task, thread } = await findNamedWork(checkout, entries, name);
  const own = task ? ofTask(entries, task) : [thread];
  const last = own.at(-1);
  return {
    task,
    newest: last && (newestReportOf(task ? own : entries, last, here) ?? own.findLast(isAmendment)),
    isChosen: true,
  };
}

/** The pick-up for `entries`, which are the checkout's current log. `name` is a task or a goal. */
export async function compareWithLog(
  checkout: Checkout,
  entries: readonly LoggedEntry[],
  name?: string,
): Promise<Pickup> {
  const here = await findWhereabouts(checkout, entries);
  const { task, newest, isChosen } = await findSubject(checkout, entries, name, here);
  const { apart = [], others = [] } = newest ? entriesApartFrom(entries, newest, here) : {};
  const visible = entries.filter((each) => !apart.includes(each));
  const own = newest ? entriesAbout(visible, newest) : [];
  const old = entries.length === 0 ? await findOldNotes(checkout) : null;

  const since = createDriftCache(checkout);
  const from = newest ?? entries.findLast(reportsWork);
  const drift = await (from
    ? since(from)
    : measureDriftFrom(checkout, old?.commit ?? (await checkout.repository.resolveCommit("HEAD"))));

  const { keeps, waits } = openItemsOf(entries);
  const results = await runNamedChecks(checkout, checkout.trusted ? [...keeps, ...waits] : []);
  const checked = ({ check }: { check?: string }): CheckStatus =>
    checkStatusOf(checkout, check, results.get(check));

  const unfinished = unfinishedOf(entries);
  const watched = isChosen
    ? []
    : [...entries.slice(-RECENT), ...unfinished, ...entriesStating(entries, keeps)];
  const facts = await findStaleFacts(
    checkout,
    entries,
    standingIn(visible, [...own.slice(-RECENT), ...watched]),
  );
  const parked = own.findLast(({ kind }) => kind === "parked" || kind === "landed");
  const place = await findRecordPlace(checkout, "HEAD");
  const only = isChosen ? own : undefined;
  const uncommitted = (await listUncommittedFiles(checkout.repository)).filter((path) =>
    isWorkFile(checkout.config, path),
  );
  // A reader who has not chosen may take up any unfinished work.
  const inHand = [...(isChosen ? [] : unfinished.flatMap(filesOf)), ...uncommitted];
  const view = newest && threadViewOf(entries, newest, { apart, inHand, blobsNow: facts.blobsNow });
  return {
    task,
    summary: old?.text ?? summaryOf(entries, { forAgent: true, place, only }),
    thread: view ? { ...view.thread, others } : null,
    entry: newest && view ? { ...(await describeEntry(checkout, newest, own)), brief: view.brief } : null,
    notes: old?.file ?? null,
    drift,
    branch: parked?.branch ? await compareBranch(checkout, parked, parked.branch) : null,
    stale: facts.stale,
    keep: (await findKeptEdits(checkout, entries, since)).map(({ keep, deleted, edited }) => ({
      ...keep,
      ...checked(keep),
      changed: [...deleted, ...edited].sort(),
      deleted,
    })),
    stopped: isChosen && !task ? [] : await findStoppedTasks(checkout, task),
    open_goals: unfinished.filter((each) => !each.task && each.report.goal).map(titleOf),
    waiting_on: waits.map((wait) => ({ ...wait, ...checked(wait) })),
  };
}

function checkStatusOf(checkout: Checkout, name: string | undefined, check: Check | undefined): CheckStatus {
  if (check) {
    const lastLine = oneLine(check.output.trim().split("\n").at(-1) ?? "", 160);
    const verb = isGreen(check) ? "passes" : check.result === "timed-out" ? "timed out" : "fails";
    return { passed: isGreen(check), detail: `check ${name} ${verb}${lastLine ? `: ${lastLine}` : ""}` };
  }
  if (!name) return { passed: null, detail: "it names no check, so find out for yourself" };
  return { passed: null, detail: `check ${oneLine(name, 60)} was not run: ${whyNotRun(checkout, name)}` };
}

function whyNotRun({ config, fault, trusted }: Checkout, name: string): string {
  if (fault) return "lineage.yaml cannot be read";
  if (!checkCommandOf(config.checks, name)) return "lineage.yaml has no check of that name";
  return trusted ? "the checks before it took all the time, and `lineage pickup` runs it" : UNTRUSTED;
}

/** The newest entry that states each keep. */
function entriesStating(entries: readonly LoggedEntry[], keeps: readonly StandingKeep[]): LoggedEntry[] {
  const keepers = entries.filter(({ report }) => report.keep.length > 0);
  return keeps.flatMap(({ id }) => keepers.findLast(({ report }) => idsStatedIn(report).includes(id)) ?? []);
}

async function describeEntry(
  { log }: Checkout,
  newest: LoggedEntry,
  own: readonly LoggedEntry[],
): Promise<Omit<NonNullable<Pickup["entry"]>, "brief">> {
  return {
    path: newest.path,
    at: newest.at,
    object: await log.onBranch.locate(newest.path),
    later: own.filter((each) => each.at > newest.at).length,
    checks: newest.checks.map(({ exitCode, knownFailures, ...check }) => ({
      ...check,
      exit_code: exitCode,
      known_failures: knownFailures,
    })),
    uncommitted: uncommittedIn(newest),
    proof: newest.proof ?? null,
    goal: newest.task?.title ?? newest.report.goal ?? null,
  };
}

export interface StaleFact {
  id: string;
  fact: string;
  /** Those of its files that have changed. */
  files: string[];
}

/**
 * The facts whose files have changed since. A parked task's facts are compared with
 * its branch, and all others with the checkout.
 */
async function findStaleFacts(
  checkout: Checkout,
  entries: readonly LoggedEntry[],
  { facts }: Standing,
): Promise<{ stale: StaleFact[]; blobsNow: Record<string, string> }> {
  const inCheckout = await hashCheckoutFiles(
    checkout.repository,
    facts.flatMap(({ files }) => files),
  );
  const stale: StaleFact[] = [];
  const blobsNow = { ...inCheckout };
  for (const fact of facts) {
    const source = entries.find(({ blobs }) => blobs === fact.blobs);
    const tip = source?.branch ? await findBranchTip(checkout, source.branch) : null;
    const now = tip ? await checkout.repository.readBlobIds(tip, fact.files) : inCheckout;
    const files = staleFiles(fact, now);
    if (files.length > 0) stale.push({ id: fact.id, fact: fact.fact, files });
    if (tip) Object.assign(blobsNow, now);
  }
  return { stale, blobsNow };
}
