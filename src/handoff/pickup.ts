/** Pick-up: what the log says, compared with the repository as it is now. */

import { type Check, isGreen } from "../core/check.ts";
import { checkCommandOf } from "../core/gate/closing.ts";
import { ofTask } from "../core/identity.ts";
import { briefOf } from "../core/log/brief.ts";
import { itemId } from "../core/log/claims.ts";
import { type LoggedEntry, reportsWork } from "../core/log/entry.ts";
import {
  openItemsOf,
  type StandingKeep,
  type StandingWait,
  staleFiles,
  standingOf,
  withoutRefuted,
} from "../core/log/standing.ts";
import { RECENT, summaryOf, titleOf, unfinishedOf } from "../core/log/summary.ts";
import type { Proof } from "../core/proof/proof.ts";
import type { Task } from "../core/task.ts";
import { oneLine } from "../core/text.ts";
import { UNTRUSTED } from "../project/trust.ts";
import { runNamedChecks } from "../repo/gate/named-checks.ts";
import {
  createDriftCache,
  type Drift,
  hashCheckoutFiles,
  measureDriftFrom,
  measureKeepDrift,
} from "../repo/log/drift.ts";
import { noteMissingEntries } from "../repo/log/missing-entries.ts";
import { findRecordPlace } from "../repo/log/record-place.ts";
import { type Checkout, findKnownTask } from "./checkout.ts";
import { findOldNotes } from "./old-notes.ts";
import {
  compareBranch,
  findBranchTip,
  findStoppedTasks,
  type StoppedTask,
  type TaskBranch,
} from "./task-branch.ts";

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
  summary: string;
  /** The entry that drift is measured from, with the brief of its task. */
  entry:
    | (Pick<LoggedEntry, "path" | "at"> & {
        /** What to give `git show`, for an entry that is on the log's branch. */
        object?: string;
        /** How many newer entries only add or close items. */
        later: number;
        checks: ShownCheck[];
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
  /** `changed` are the kept files that differ from when the keep was last stated. `deleted` are gone. */
  keep: (StandingKeep & CheckStatus & { changed: string[]; deleted: string[] })[];
  waiting_on: (StandingWait & CheckStatus)[];
  /** The goals of unfinished handoffs that have no task. */
  open_goals: string[];
  stopped: StoppedTask[];
}

export async function pickUp(checkout: Checkout, name?: string): Promise<Pickup> {
  if (checkout.fault)
    checkout.notice(
      `The configuration cannot be read, so this is from the work log alone, and no check was run.\n${checkout.fault.message}`,
    );
  await noteMissingEntries(checkout);
  return compareWithLog(checkout, await checkout.log.readCurrent(), name);
}

/** The pick-up for `entries`, which are the checkout's current log. */
export async function compareWithLog(
  checkout: Checkout,
  entries: readonly LoggedEntry[],
  name?: string,
): Promise<Pickup> {
  const task = name === undefined ? null : await findKnownTask(checkout, entries, name);
  const all = task === null ? entries : ofTask(entries, task);
  const reports = entries.filter(({ kind }) => kind !== "evidence");
  const asked = task === null ? reports : ofTask(reports, task);
  const newest = asked.findLast(reportsWork) ?? asked.at(-1);
  const own = newest ? ofTask(reports, task ?? newest.task).slice(-RECENT) : [];
  const old = entries.length === 0 ? await findOldNotes(checkout) : null;

  const since = createDriftCache(checkout);
  const from = newest ?? reports.findLast(reportsWork);
  const drift = await (from
    ? since(from)
    : measureDriftFrom(checkout, old?.commit ?? (await checkout.repository.resolveCommit("HEAD"))));

  const { keeps, waits } = openItemsOf(entries);
  const results = await runNamedChecks(checkout, checkout.trusted ? [...keeps, ...waits] : []);
  const checked = ({ check }: { check?: string }): CheckStatus =>
    checkStatusOf(checkout, check, results.get(check));
  const keep: Pickup["keep"] = [];
  const keepEntries = entriesByKeep(entries);
  for (const each of keeps)
    keep.push({
      ...each,
      ...checked(each),
      ...(await measureKeepDrift(checkout.repository, entries, each, since)),
    });

  // With no task named, look for stale facts in recent entries, in unfinished work, and in the entries of
  // open keeps.
  const relevant = [
    ...entries.slice(-RECENT),
    ...unfinishedOf(entries),
    ...keeps.flatMap(({ id }) => keepEntries.get(id) ?? []),
  ];
  const parked = own.findLast(({ kind }) => kind === "parked" || kind === "landed");
  const facts = await findStaleFacts(checkout, entries, new Set(task ? own : [...own, ...relevant]));
  const place = await findRecordPlace(checkout, "HEAD");
  return {
    task,
    summary: old?.text ?? summaryOf(entries, { forAgent: true, place }),
    entry: newest
      ? {
          ...describeEntry(newest, own, entries, facts.blobsNow),
          object: await checkout.log.onBranch.locate(newest.path),
          later: all.length - 1 - all.indexOf(newest),
        }
      : null,
    notes: old?.file ?? null,
    drift,
    branch: parked?.branch ? await compareBranch(checkout, parked, parked.branch) : null,
    stale: facts.stale,
    keep,
    stopped: await findStoppedTasks(checkout, task),
    open_goals: unfinishedOf(entries)
      .filter((each) => !each.task && each.report.goal)
      .map(titleOf),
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
function entriesByKeep(entries: readonly LoggedEntry[]): Map<string, LoggedEntry> {
  return new Map(
    entries.flatMap((entry) => entry.report.keep.map(({ what }) => [itemId("keep", what), entry] as const)),
  );
}

function describeEntry(
  newest: LoggedEntry,
  own: readonly LoggedEntry[],
  entries: readonly LoggedEntry[],
  blobsNow: Readonly<Record<string, string>>,
): Omit<NonNullable<Pickup["entry"]>, "later"> {
  const title = titleOf(newest);
  const { refuted } = standingOf(own);
  // The keeps and waits are left out, since the summary shows them.
  const standing = { ...standingOf(narrowedTo(entries, new Set(own))), refuted, keeps: [], waits: [] };
  // The next steps are added here, because the brief would put each on one line and so break a script.
  const latest = { ...newest.report, next: [] };
  const steps = newest.report.next
    .map((step) => withoutRefuted(step, standing))
    .filter(Boolean)
    .map((step) => `- ${step.replaceAll("\n", "\n  ")}`);
  const brief = [
    briefOf({ title, standing, latest, files: [], blobsNow }, Number.POSITIVE_INFINITY),
    ...(steps.length > 0 ? ["Next:", ...steps] : []),
  ].join("\n");
  return {
    path: newest.path,
    at: newest.at,
    checks: newest.checks.map(({ exitCode, knownFailures, ...check }) => ({
      ...check,
      exit_code: exitCode,
      known_failures: knownFailures,
    })),
    proof: newest.proof ?? null,
    goal: newest.task?.title ?? newest.report.goal ?? null,
    brief,
  };
}

export interface StaleFact {
  id: string;
  fact: string;
  /** Those of its files that have changed. */
  files: string[];
}

/**
 * The log from the first `wanted` entry on, in which the other entries add no facts, attempts, decisions or
 * things to check. They can still close and refute those of the wanted ones.
 */
function narrowedTo(entries: readonly LoggedEntry[], wanted: ReadonlySet<LoggedEntry>): LoggedEntry[] {
  const first = entries.findIndex((entry) => wanted.has(entry));
  return entries
    .slice(Math.max(0, first))
    .map((entry) =>
      wanted.has(entry)
        ? entry
        : { ...entry, report: { ...entry.report, verified: [], tried: [], decisions: [], to_check: [] } },
    );
}

/**
 * The facts of the `wanted` entries whose files have changed since. A parked task's facts are compared with
 * its branch, and all others with the checkout.
 */
async function findStaleFacts(
  checkout: Checkout,
  entries: readonly LoggedEntry[],
  wanted: ReadonlySet<LoggedEntry>,
): Promise<{ stale: StaleFact[]; blobsNow: Record<string, string> }> {
  const { facts } = standingOf(narrowedTo(entries, wanted));
  const inCheckout = await hashCheckoutFiles(
    checkout.repository,
    facts.flatMap(({ files }) => files),
  );
  const stale: StaleFact[] = [];
  const blobsNow = { ...inCheckout };
  for (const fact of facts) {
    const source = [...wanted].find(({ blobs }) => blobs === fact.blobs);
    const tip = source?.branch ? await findBranchTip(checkout, source.branch) : null;
    const now = tip ? await checkout.repository.readBlobIds(tip, fact.files) : inCheckout;
    const files = staleFiles(fact, now);
    if (files.length > 0) stale.push({ id: fact.id, fact: fact.fact, files });
    if (tip) Object.assign(blobsNow, now);
  }
  return { stale, blobsNow };
}
