/** Pick-up: what the log says, compared with the repository as it is now. */
import { type Check, isGreen } from "../core/check.ts";
import { commandOf } from "../core/gate/closing.ts";
import { briefOf } from "../core/log/brief.ts";
import { itemId } from "../core/log/claims.ts";
import { type LoggedEntry, reportsWork } from "../core/log/entry.ts";
import { openOf, type StandingKeep, type StandingWait, standingOf, unrefuted } from "../core/log/standing.ts";
import { RECENT, summaryOf, titleOf, unfinishedOf } from "../core/log/summary.ts";
import type { Task } from "../core/task.ts";
import { oneLine } from "../core/text.ts";
import { UNTRUSTED } from "../project/trust.ts";
import { runNamedChecks } from "../repo/gate/named-checks.ts";
import { type Drift, driftFrom, driftsIn, keptDrift } from "../repo/log/drift.ts";
import { type Checkout, knownTask } from "./checkout.ts";
import { oldNotes } from "./old-notes.ts";
import { narrowed, type StaleFact, staleFactsOf } from "./stale-facts.ts";
import { type StoppedTask, stoppedTasks } from "./stopped.ts";
import { compareBranch, type TaskBranch } from "./task-branch.ts";

/** A named check's present result. `passed` is null when none was run, and `detail` then says why. */
interface Checked {
  passed: boolean | null;
  detail: string;
}

type ShownCheck = Omit<LoggedEntry["checks"][number], "exitCode"> & { exit_code: number | null };

export interface Pickup {
  task: Task | null;
  summary: string;
  /** The entry that drift is measured from, with the brief of its task. */
  entry:
    | (Pick<LoggedEntry, "path" | "at"> & { checks: ShownCheck[]; goal: string | null; brief: string })
    | null;
  /** The file that `summary` was taken from, when there is no log yet. */
  notes: string | null;
  drift: Drift;
  branch: TaskBranch | null;
  stale: StaleFact[];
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

  // Without a task, facts count from the recent entries and from those that still matter.
  const wide = [
    ...entries.slice(-RECENT),
    ...unfinishedOf(entries),
    ...keeps.flatMap(({ id }) => keepers.get(id) ?? []),
  ];
  const parked = own.findLast(({ kind }) => kind === "parked" || kind === "landed");
  const facts = await staleFactsOf(checkout, entries, new Set(task ? own : [...own, ...wide]));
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
    checks: newest.checks.map(({ exitCode, ...check }) => ({ ...check, exit_code: exitCode })),
    goal: newest.task?.title ?? newest.report.goal ?? null,
    brief,
  };
}
