/** Makes and tests a commit that is to land: some work or none, with Lineage's own files. */

import { type Check, describeCheck, isGreen } from "../../core/check.ts";
import { entryTrailer } from "../../core/log/branch.ts";
import { type Entry, entryPath, LINEAGE_FOLDER } from "../../core/log/entry.ts";
import type { Work } from "../../core/task.ts";
import { isAmong } from "../../system/paths.ts";
import { mask } from "../../system/secrets/mask.ts";
import type { RepoContext } from "../context.ts";
import { commitThroughHooks } from "../git/hooks.ts";
import { addPending } from "../log/branch-writes.ts";
import { findRecordPlace } from "../log/record-place.ts";
import { NeedsHumanError } from "../needs-human-error.ts";
import { testCommit } from "../proof/suite.ts";
import type { Slot } from "../worktree/slot.ts";
import { ensureSafePath } from "../worktree/untrusted.ts";
import type { Worktree } from "../worktree/worktree.ts";
import type { Candidate } from "./destination.ts";
import { applyEdits, areNotesIgnored, type FileEdit, summaryEdit, writeEntry } from "./harness-files.ts";
import { restoreTicks } from "./ticks.ts";

export interface HarnessFiles {
  entry: Entry;
  /** Edits to the backlog. */
  ticks: readonly FileEdit[];
  /** Whether the summary is written too. Two proposals that both had it would conflict. */
  summary: boolean;
}

/** `entry` is the entry's path. */
export type CandidateWithEntry = Candidate & { entry: string };

/** Why some work cannot land, when its author could put that right. */
export interface Red {
  cause: string;
  output: string;
}

/**
 * Writes and stages an entry, the summary and any ticks. Returns the entry's path, and the edits that went
 * into the commit. An edit to a file that git does not track is left to `updateCheckout`. With `log: branch` only the
 * ticks are staged.
 */
export async function stageHarnessFiles(
  worktree: Worktree,
  parent: string,
  { entry, ticks, summary }: HarnessFiles,
): Promise<Pick<CandidateWithEntry, "entry" | "edits">> {
  const { context } = worktree;
  for (const own of [entryPath(entry), ...context.config.harnessFiles]) ensureSafePath(worktree.path, own);
  const written =
    context.config.log === "base" &&
    writeEntry(worktree.path, entry, await context.log.readCommitted(parent));
  const inRepository = ticks.filter(
    (edit) => isAmong(context.config.harnessFiles, edit.path) && !worktree.isSetupFile(edit.path),
  );
  const edits = [...inRepository];
  if (written && summary && !(await areNotesIgnored(context))) {
    const place = { ...(await findRecordPlace(context, parent)), alsoHere: true };
    edits.push(summaryEdit(context.config.notes, written.entries, place));
  }
  const changed = applyEdits(worktree.path, edits);
  await worktree.add(["--force"], [...(written ? [written.path] : []), ...changed]);
  return { entry: entryPath(mask(entry)), edits: edits.filter((edit) => changed.includes(edit.path)) };
}

/**
 * Commits the work and Lineage's own files on the work's base, through the hooks, and leaves HEAD detached. Throws a
 * NeedsHumanError if the hooks refuse only Lineage's files. `given` is a message that ends in trailers.
 */
export async function commitWork(
  worktree: Worktree,
  work: Work,
  files: HarnessFiles,
  given: string,
): Promise<CandidateWithEntry | Red> {
  const { context } = worktree;
  const isApart = context.config.log === "branch";
  await stageWork(worktree, work);
  const { entry, edits } = await stageHarnessFiles(worktree, work.base, files);
  const message = isApart ? `${given.trimEnd()}\n${entryTrailer(entry)}` : given;
  const refusal = await commitAndRetry(worktree, message, [entry, ...edits.map(({ path }) => path)]);
  if (refusal === undefined) {
    await restoreTicks(worktree, work.base, files.ticks);
    const made = { commit: await worktree.readHead(), parent: work.base, entry, edits };
    return isApart ? { ...made, announce: () => addPending(context, files.entry, made) } : made;
  }
  await stageWork(worktree, work);
  const workRefusal = await commitThroughHooks(worktree, message);
  if (workRefusal)
    return { cause: "the repository's git hooks refused the commit", output: workRefusal.output };
  throw harnessFilesError(context, "The repository's git hooks refuse", refusal);
}

/** Detaches HEAD at the work's base, with the work staged. */
async function stageWork(worktree: Worktree, { base, commit }: Work): Promise<void> {
  await worktree.switchTo({ commit });
  await worktree.git.run(["reset", "-q", "--soft", base]);
}

/**
 * Commits through the hooks, and returns their output if they refuse. A formatter's hook typically rewrites a
 * file and fails, so when only Lineage's `own` files were rewritten, they are staged and it tries once more.
 */
async function commitAndRetry(
  worktree: Worktree,
  message: string,
  own: readonly string[],
): Promise<string | undefined> {
  const refusal = await commitThroughHooks(worktree, message);
  if (!refusal) return undefined;
  const fixed = await worktree.git.list(["diff", "--name-only", "-z"]);
  if (fixed.length === 0 || fixed.some((path) => !own.includes(path))) return refusal.output;
  await worktree.add(["--update"], fixed);
  return (await commitThroughHooks(worktree, message))?.output;
}

/**
 * Tests a candidate. `plain` is the same commit without Lineage's own files. A red check is of `plain` if that fails
 * too, and so is of the candidate only if those files are to blame.
 */
export function testCandidate(
  slot: Slot,
  { commit, parent: base }: Candidate,
  plain: string,
  signal: AbortSignal,
): Promise<Check> {
  return slot.withCleanCheckout(async (clean) => {
    const { check } = await testCommit(clean, commit, { base, confirmFlakes: true, sameCode: plain });
    if (isGreen(check) || check.commit === plain) return check;
    const without = (await testCommit(clean, plain, { base, confirmFlakes: true })).check;
    return isGreen(without) ? check : without;
  }, signal);
}

/** Tests what `commitWork` made. Throws a NeedsHumanError if only Lineage's own files fail. */
export async function testWorkCommit(
  slot: Slot,
  candidate: Candidate,
  work: Work,
  signal: AbortSignal,
): Promise<Check | Red> {
  const check = await testCandidate(slot, candidate, work.commit, signal);
  if (isGreen(check)) return check;
  if (check.commit === work.commit) return { cause: describeCheck(check), output: check.output };
  throw harnessFilesError(slot.worktree.context, `\`${check.command}\` fails on`, check.output);
}

/**
 * The error for a hook or a test that rejects Lineage's own files. No agent could fix that, and every task
 * would hit it, so it pauses the run.
 */
function harnessFilesError({ config }: RepoContext, what: string, output: string): NeedsHumanError {
  const files = [`${LINEAGE_FOLDER}/`, config.notes, ...(config.backlog ? [config.backlog] : [])].join(", ");
  return new NeedsHumanError(
    `${what} Lineage's own files (${files}), while the work alone passes. Exclude those files from the linter or test, commit that, and run again.\n${output.slice(-600)}`.trim(),
    { pausesRun: true },
  );
}
