/** Pick-up: what the log says, compared with the repository as it is now. */
import { type Check, isGreen } from "../core/check.ts";
import { commandOf } from "../core/gate/closing.ts";
import { briefOf } from "../core/log/brief.ts";
import { itemId } from "../core/log/claims.ts";
import { type LoggedEntry, reportsWork } from "../core/log/entry.ts";
import {
  openOf,
  type StandingKeep,
  type StandingWait,
  staleFiles,
  standingOf,
  unrefuted,
} from "../core/log/standing.ts";
import { RECENT, summaryOf, titleOf, unfinishedOf } from "../core/log/summary.ts";
import type { Task } from "../core/task.ts";
import { oneLine } from "../core/text.ts";
import { runNamedChecks } from "../repo/gate/named-checks.ts";
import {
  blobsInCheckout,
  commitsBetween,
  type Drift,
  driftFrom,
  driftsIn,
  keptDrift,
} from "../repo/log/drift.ts";
import { UNTRUSTED } from "../runner/preflight/trust.ts";
import { type Checkout, knownTask } from "./checkout.ts";
import { oldNotes } from "./old-notes.ts";
import { type StoppedTask, stoppedTasks } from "./stopped.ts";

/** A named check's present result. `passed` is null when none was run, and `detail` then says why. */
interface Checked {
  passed: boolean | null;
  detail: string;
}

export interface TaskBranch {
  name: string;
  /** Null when this clone does not have the branch. */
  tip: string | null;
  /** Commits made on it since the entry. Null when the entry's commit is not in this clone. */
  commits: Drift["commits"] | null;
  /** What its work changes, and which of those files have changed in the checkout too. */
  files: string[];
  overlap: string[];
}

export interface Pickup {
  task: Task | null;
  summary: string;
  /** The entry that drift is measured from, with the brief of its task. */
  entry: (Pick<LoggedEntry, "path" | "at" | "checks"> & { goal: string | null; brief: string }) | null;
  /** The file that `summary` was taken from, when there is no log yet. */
  notes: string | null;
  drift: Drift;
  branch: TaskBranch | null;
  stale: { id: string; fact: string; files: string[] }[];
  /** `changed` are the kept files that differ from when the keep was last stated. `deleted` are gone. */
  keep: (StandingKeep & Checked & { changed: string[]; deleted: string[] })[];
  waiting_on: (StandingWait & Checked)[];
  /** The goals of unfinished handoffs that have no task. */
  open_goals: string[];
  stopped: StoppedTask[];
}

export async function pickUp(checkout: Checkout, name?: string): Promise<Pickup> {
  if (checkout.fault)
    checkout.notice(
      `The configuration cannot be read, so this is from the work log alone, and no check was run.\n${checkout.fault.message}`,
    );
  const entries = await checkout.log.current();
  const task = name === undefined ? null : await knownTask(checkout, entries, name);
  const reports = entries.filter(({ kind }) => kind !== "evidence");
  const asked = reports.filter((entry) => task === null || entry.task?.id === task.id);
  const newest = asked.findLast(reportsWork) ?? asked.at(-1);
  const own = newest ? reports.filter((entry) => entry.task?.id === newest.task?.id).slice(-RECENT) : [];
  const old = entries.length === 0 ? await oldNotes(checkout) : null;

  const since = driftsIn(checkout);
  const from = newest ?? reports.findLast(reportsWork);
  const drift = await (from
    ? since(from)
    : driftFrom(checkout, old?.commit ?? (await checkout.repository.commitOf("HEAD"))));

  const { keeps, waits } = openOf(entries);
  const results = await runNamedChecks(checkout, checkout.trusted ? [...keeps, ...waits] : []);
  const checked = ({ check }: { check?: string }): Checked => resultOf(checkout, check, results.get(check));
  const keep: Pickup["keep"] = [];
  const keepers = keepersIn(entries);
  for (const each of keeps)
    keep.push({ ...each, ...checked(each), ...(await keptDrift(checkout.repository, entries, each, since)) });

  const wide = [
    ...entries.slice(-RECENT),
    ...unfinishedOf(entries),
    ...keeps.flatMap(({ id }) => keepers.get(id) ?? []),
  ];
  const parked = own.findLast(({ kind }) => kind === "parked" || kind === "landed");
  const facts = await factsOf(checkout, entries, new Set(task ? own : [...own, ...wide]));
  return checkout.secrets.mask({
    task,
    summary: old?.text ?? summaryOf(entries, { forAgent: true }),
    entry: newest ? describe(newest, own, entries, facts.blobsNow) : null,
    notes: old?.file ?? null,
    drift,
    branch: parked?.branch ? await compareBranch(checkout, parked, parked.branch) : null,
    stale: facts.stale,
    keep,
    stopped: await stoppedTasks(checkout, task),
    open_goals: unfinishedOf(entries)
      .filter((each) => !each.task && each.report.goal)
      .map(titleOf),
    waiting_on: waits.map((wait) => ({ ...wait, ...checked(wait) })),
  });
}

function resultOf(checkout: Checkout, name: string | undefined, check: Check | undefined): Checked {
  if (check) {
    const said = oneLine(check.output.trim().split("\n").at(-1) ?? "", 160);
    const verb = isGreen(check) ? "passes" : check.result === "timed-out" ? "timed out" : "fails";
    return { passed: isGreen(check), detail: `check ${name} ${verb}${said ? `: ${said}` : ""}` };
  }
  if (!name) return { passed: null, detail: "it names no check, so find out for yourself" };
  return { passed: null, detail: `check ${oneLine(name, 60)} was not run: ${whyNotRun(checkout, name)}` };
}

function whyNotRun({ config, fault, trusted }: Checkout, name: string): string {
  if (fault) return "lineage.yaml cannot be read";
  if (!commandOf(config.checks, name)) return "lineage.yaml has no check of that name";
  return trusted ? "the checks before it took all the time, and `lineage pickup` runs it" : UNTRUSTED;
}

/** The newest entry that states each keep. */
function keepersIn(entries: readonly LoggedEntry[]): Map<string, LoggedEntry> {
  return new Map(
    entries.flatMap((entry) => entry.report.keep.map(({ what }) => [itemId("keep", what), entry] as const)),
  );
}

/** The log with only the `wanted` entries' items. The other entries can still close those. */
function narrowed(entries: readonly LoggedEntry[], wanted: ReadonlySet<LoggedEntry>): LoggedEntry[] {
  return entries
    .slice(
      Math.max(
        0,
        entries.findIndex((entry) => wanted.has(entry)),
      ),
    )
    .map((entry) =>
      wanted.has(entry)
        ? entry
        : { ...entry, report: { ...entry.report, verified: [], tried: [], decisions: [], to_check: [] } },
    );
}

/** A parked task's facts are about its branch, and are compared with that. */
async function factsOf(
  checkout: Checkout,
  entries: readonly LoggedEntry[],
  wanted: ReadonlySet<LoggedEntry>,
): Promise<Pick<Pickup, "stale"> & { blobsNow: Record<string, string> }> {
  const { facts } = standingOf(narrowed(entries, wanted));
  const inCheckout = await blobsInCheckout(
    checkout.repository,
    facts.flatMap(({ files }) => files),
  );
  const stale: Pickup["stale"] = [];
  const blobsNow = { ...inCheckout };
  for (const fact of facts) {
    const source = [...wanted].find(({ blobs }) => blobs === fact.blobs);
    const tip = source?.branch ? await tipOf(checkout, source.branch) : null;
    const now = tip ? await checkout.repository.blobsAt(tip, fact.files) : inCheckout;
    const files = staleFiles(fact, now);
    if (files.length > 0) stale.push({ id: fact.id, fact: fact.fact, files });
    if (tip) Object.assign(blobsNow, now);
  }
  return { stale, blobsNow };
}

function describe(
  newest: LoggedEntry,
  own: readonly LoggedEntry[],
  entries: readonly LoggedEntry[],
  blobsNow: Readonly<Record<string, string>>,
): Pickup["entry"] {
  const title = titleOf(newest);
  const { refuted } = standingOf(own);
  // The summary has the keeps and waits.
  const standing = { ...standingOf(narrowed(entries, new Set(own))), refuted, keeps: [], waits: [] };
  // The brief would put each step on one line, which breaks a script.
  const latest = { ...newest.report, next: [] };
  const steps = newest.report.next
    .map((step) => unrefuted(step, standing))
    .filter(Boolean)
    .map((step) => `- ${step.replaceAll("\n", "\n  ")}`);
  const brief = [
    briefOf({ title, standing, latest, files: [], blobsNow }, Number.POSITIVE_INFINITY),
    ...(steps.length > 0 ? ["Next:", ...steps] : []),
  ].join("\n");
  return {
    path: newest.path,
    at: newest.at,
    checks: newest.checks,
    goal: newest.task?.title ?? newest.report.goal ?? null,
    brief,
  };
}

/** A fresh clone has a task's branch only as a remote's. */
async function tipOf({ repository }: Checkout, branch: string): Promise<string | null> {
  const remote = ["for-each-ref", "--count=1", "--format=%(objectname)", `refs/remotes/*/${branch}`];
  return (await repository.tipOf(branch)) ?? ((await repository.git.ask(remote)) || null);
}

async function compareBranch(checkout: Checkout, entry: LoggedEntry, name: string): Promise<TaskBranch> {
  const { repository } = checkout;
  const tip = await tipOf(checkout, name);
  const fork = tip && (await repository.git.ask(["merge-base", "HEAD", tip]));
  if (!tip || !fork) return { name, tip, commits: null, files: entry.files, overlap: [] };
  const files = await repository.git.changedBetween(fork, tip);
  const moved = new Set((await driftFrom(checkout, fork)).files);
  // Commit times are in whole seconds, and the branch's own last commit came just before the entry.
  const after = `--before=${Math.floor(Date.parse(entry.at) / 1000)} +0000`;
  const parkedAt = await repository.git.ask(["rev-list", "-1", after, tip, "--"]);
  return {
    name,
    tip,
    commits: parkedAt ? await commitsBetween(repository, parkedAt, tip) : null,
    files,
    overlap: files.filter((path) => moved.has(path)),
  };
}
