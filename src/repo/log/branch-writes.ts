/** What is written to the log's branch: new entries, the pending ones that have landed, and the summary. */
import { LOG_BRANCH, pendingPaths } from "../../core/log/branch.ts";
import { type Entry, entryPath, type LoggedEntry, oldestFirst } from "../../core/log/entry.ts";
import { entryText } from "../../core/log/entry-text.ts";
import { type Claim, spentOf } from "../../core/log/pending.ts";
import { withSummary } from "../../core/log/summary.ts";
import { titleOf } from "../../core/log/thread.ts";
import { oneLine } from "../../core/text.ts";
import { InputError } from "../../system/input-error.ts";
import { mask } from "../../system/secrets/mask.ts";
import { type RepoContext, readBaseTip } from "../context.ts";
import { NeedsHumanError } from "../needs-human-error.ts";
import type { BranchChange, BranchPlan } from "./log-branch.ts";
import { readClaim } from "./pending-entries.ts";

type LogContext = Pick<RepoContext, "repository" | "config" | "log">;

function subjectOf([first, ...rest]: readonly Entry[]): string {
  if (!first) return "Remove pending entries that are spent";
  const kind = first.kind.replace(/^./, (letter) => letter.toUpperCase());
  return rest.length > 0 ? `Add ${rest.length + 1} entries` : `${kind}: ${oneLine(titleOf(first), 60)}`;
}

/** Adds these entries, and rewrites the summary to cover them. `tip` is the commit whose own entries count too. */
async function changeWith(
  { log, config }: LogContext,
  tip: string | null,
  added: readonly LoggedEntry[],
): Promise<BranchChange> {
  const files: BranchChange["files"] = new Map(added.map(({ path, ...entry }) => [path, entryText(entry)]));
  const others = (await log.onBranch.readWith(tip)).entries.filter(({ path }) => !files.has(path));
  files.set(config.notes, withSummary("", oldestFirst([...others, ...added])));
  return { subject: subjectOf(added), files };
}

/** A merge needs a summary of both sides. */
function planMerge(context: LogContext, tip: string | null): BranchPlan {
  return async (isMerge) =>
    isMerge
      ? { ...(await changeWith(context, tip, [])), subject: "Merge another clone's entries" }
      : undefined;
}

/** Commits entries, masked, and returns the branch's tip. `tip` is the commit that they were written at. */
export function addToBranch(
  context: LogContext,
  tip: string | null,
  entries: readonly (Entry & { path?: string })[],
): Promise<string | null> {
  const added = entries.map((entry) =>
    mask({ commit: tip ?? undefined, ...entry, path: entry.path ?? entryPath(entry) }),
  );
  return context.log.branch.commit(() => changeWith(context, tip, added));
}

/** Commits the entry of a commit that is about to be delivered. In a fleet it is pushed too, or the run pauses. */
export async function addPending(
  context: RepoContext,
  given: Entry,
  made: Pick<Claim, "commit" | "parent">,
): Promise<void> {
  const entry = mask({ ...given, commit: made.commit });
  const paths = pendingPaths(entryPath(entry));
  const claim = await readClaim(context.repository, made, context.config.backlog);
  const files = new Map([
    [paths.text, entryText(entry)],
    [paths.claim, `${JSON.stringify(claim, null, 2)}\n`],
  ]);
  const subject = `Pending: ${oneLine(titleOf(entry), 60)}`;
  await context.log.branch.commit(async () => ({ subject, files }));
  if (context.log.branch.inFleet) await pauseOnRemoteError(shareBranch(context, await readBaseTip(context)));
}

/**
 * Moves the pending entries whose work the base has into the log, and removes those that will never land. `merged`
 * is one that the host says has landed. It is safe to repeat, and does nothing where there is no branch.
 */
export async function settlePending(
  context: RepoContext,
  merged?: Pick<LoggedEntry, "path" | "commit">,
): Promise<void> {
  const { branch, onBranch } = context.log;
  if (context.scratch || (await branch.listCopies()).length === 0) return;
  await branch.commit(async (isMerge) => {
    const tip = await readBaseTip(context);
    const log = await onBranch.readWith(tip);
    const pending = log.pending.map(({ entry }) => entry);
    const told = pending.filter(({ path }) => path === merged?.path && !log.paths.has(path));
    const landed = [...log.landed, ...told.map((entry) => ({ ...entry, ...merged }))];
    const offered = new Set((await onBranch.readOffered(tip)).map(({ path }) => path));
    const spent = spentOf(pending, [...log.entries, ...told], offered, new Date().toISOString());
    if (spent.length === 0) return planMerge(context, tip)(isMerge);
    const change = await changeWith(context, tip, landed);
    for (const file of spent.flatMap(({ path }) => Object.values(pendingPaths(path))))
      change.files.set(file, null);
    return change;
  });
}

/** Takes in the remote's copy as it was last fetched. It comes before any read, since that copy may hold a repair. */
export async function catchUpBranch(context: LogContext, tip: string | null): Promise<void> {
  const { branch } = context.log;
  if ((await branch.listCopies()).length > 1) await branch.commit(planMerge(context, tip));
}

/** Exchanges entries with the remote. Throws an InputError when that fails. */
export function shareBranch(context: LogContext, tip: string | null): Promise<void> {
  return context.log.branch.share(planMerge(context, tip));
}

/** Whether this run pushes the branch. One that pushes nothing else does not. */
export function sharesBranch({ config, log }: RepoContext): boolean {
  return config.log === "branch" && (log.branch.inFleet || config.remote !== null);
}

/** Settles what is pending, and shares the branch if this run does. What fails is left to the next call, with a notice. */
export async function updateBranch(context: RepoContext): Promise<void> {
  try {
    await settlePending(context);
    if (sharesBranch(context)) await shareBranch(context, await readBaseTip(context));
  } catch (error) {
    if (!(error instanceof InputError || error instanceof NeedsHumanError)) throw error;
    const cause = oneLine(error.message, 400);
    context.notice(
      `${LOG_BRANCH} is not up to date everywhere. No entry is lost, and the next run tries again. ${cause}`,
    );
  }
}

/** A fleet's workers learn of each other's keeps only through the remote, so they cannot go on without it. */
export async function pauseOnRemoteError(exchange: Promise<unknown>): Promise<void> {
  try {
    await exchange;
  } catch (error) {
    throw error instanceof InputError
      ? new NeedsHumanError(oneLine(error.message), { pausesRun: true, code: "host" })
      : error;
  }
}
