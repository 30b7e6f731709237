/** Lands a task: puts its work, its tick, its entry and the new summary on the base as one tested commit. */
import { type Check, describeCheck, isGreen } from "../../core/check.ts";
import type { Landing } from "../../core/events.ts";
import { judgeKeeps } from "../../core/gate/judge.ts";
import { pathMatcherOf } from "../../core/gate/paths.ts";
import { type Entry, entryPath, LINEAGE_FOLDER, type LoggedEntry } from "../../core/log/entry.ts";
import type { StandingKeep } from "../../core/log/standing.ts";
import type { Decision } from "../../core/report.ts";
import type { Task, Work } from "../../core/task.ts";
import { type RepoContext, readBaseTip } from "../context.ts";
import { readChanges } from "../gate/changes.ts";
import { commitThroughHooks } from "../git/hooks.ts";
import { NeedsHumanError } from "../needs-human-error.ts";
import { recall, remember } from "../proof/remembered.ts";
import { testCommit } from "../proof/suite.ts";
import { TASK_TRAILER } from "../repository.ts";
import type { Slot } from "../worktree/slot.ts";
import { ensureSafePath } from "../worktree/untrusted.ts";
import type { Worktree } from "../worktree/worktree.ts";
import { fastForward } from "./fast-forward.ts";
import { applyEdits, type FileEdit, summaryEdit, tickEdits, writeEntry } from "./harness-files.ts";
import { dropUnrecordedConflict, findForkPoint, rebaseOnto } from "./rebase.ts";

export interface LandingRequest {
  task: Task;
  branch: string;
  /** The task's work as the journal last recorded it. */
  known: Work | null;
  message: string;
  /** The keeps that are open now. Another task may have added one since this work passed its gate. */
  keeps: readonly StandingKeep[];
  decisions: readonly Decision[];
  /** With `retest: false`, the tree that passed the gate. Rebased work with this tree is not tested again. */
  trustedTree: string | undefined;
  /** Only make and test the commit, without the summary, for a person to merge. The base is not moved. */
  propose: boolean;
  entryFor(work: Work): Promise<Entry>;
}

export function withTrailer(message: string, task: Task): string {
  return `${message}\n\n${TASK_TRAILER}: ${task.id}`;
}

/**
 * Rebases the work, commits it with Lineage's own files, tests that commit, and fast-forwards the base to it.
 * Unless it lands, the worktree is put back on the task's branch.
 */
export async function land(setup: Slot, request: LandingRequest): Promise<Landing> {
  const { worktree } = setup;
  const { context } = worktree;
  const { branch, task } = request;
  const tip = await readBaseTip(context);
  if (request.known) await dropUnrecordedConflict(worktree, branch, request.known.commit);
  const from = await findForkPoint(context.repository, branch, tip, request.known?.base);
  const { work, conflicts } = await rebaseOnto(worktree, branch, from, tip);
  // The hooks and the agent may need the new base's dependencies. The test below reports a failure of set-up.
  if (from !== tip) await setup.run({ switched: true });
  if (conflicts.length > 0) return { kind: "conflict", work, conflicts };
  const broken = await findBrokenKeeps(worktree, work, request);
  if (broken) return { kind: "red", work, cause: "the work breaks a keep", output: broken };

  await setup.resumeForHooks();
  let landed = false;
  try {
    const message = withTrailer(request.message, task);
    await stageOn(worktree, tip, work.commit);
    const { path, edits } = await stageHarnessFiles(
      worktree,
      tip,
      await request.entryFor(work),
      tickEdits(context, task),
      { summary: !request.propose },
    );
    const refusal = await commitAndRetry(worktree, message, [path, ...edits.map((edit) => edit.path)]);
    if (refusal !== undefined) {
      await stageOn(worktree, tip, work.commit);
      // If the hooks accept the work alone, then it is Lineage's own files that they refuse.
      const workRefusal = await commitThroughHooks(worktree, message);
      if (workRefusal)
        return {
          kind: "red",
          work,
          cause: "the repository's git hooks refused the commit",
          output: workRefusal.output,
        };
      throw harnessFilesError(context, "The repository's git hooks refuse", refusal);
    }

    const commit = await worktree.readHead();
    const check = await testLanding(setup, commit, work, request);
    if (check && !isGreen(check)) return await diagnoseFailedTests(setup, work, check);
    if (request.propose) return { kind: "proposed", work, commit, entry: path, check };
    landed = await fastForward(context, tip, commit, edits);
    return landed ? { kind: "landed", commit, entry: path, check } : { kind: "overtaken", work };
  } finally {
    if (!landed) {
      await worktree.switchTo({ branch });
      await worktree.sweep({ ignored: false });
    }
  }
}

/** Null for trusted work. Its results then stand for the landing's commit, from which the next task starts. */
async function testLanding(
  setup: Slot,
  commit: string,
  work: Work,
  request: LandingRequest,
): Promise<Check | null> {
  const { context } = setup.worktree;
  if (work.tree !== request.trustedTree) return testOnBase(setup, commit, work.base);
  const tested = recall(context, work.commit);
  if (tested) remember(context, commit, tested);
  return null;
}

/** Tests a commit that is to go on the base. */
export async function testOnBase(setup: Slot, commit: string, base: string): Promise<Check> {
  return (await setup.withCleanCheckout((clean) => testCommit(clean, commit, { base, confirmFlakes: true })))
    .check;
}

async function findBrokenKeeps(
  worktree: Worktree,
  work: Work,
  { keeps, decisions }: LandingRequest,
): Promise<string> {
  if (!work.files.some(pathMatcherOf(keeps.flatMap(({ paths }) => paths)))) return "";
  const problems = judgeKeeps(await readChanges(worktree, work.base), keeps, decisions);
  return problems.map(({ text }) => text).join("\n");
}

/** Detaches HEAD at `tip`, with the tree of `commit` staged. */
async function stageOn(worktree: Worktree, tip: string, commit: string): Promise<void> {
  await worktree.switchTo({ commit });
  await worktree.git.run(["reset", "-q", "--soft", tip]);
}

/**
 * Writes and stages an entry, the summary and any ticks. Returns the entry's path, and the edits that went
 * into the commit. An edit to a file that git does not track is left to `updateCheckout`.
 */
export async function stageHarnessFiles(
  worktree: Worktree,
  tip: string,
  entry: Entry,
  ticks: readonly FileEdit[],
  { summary = true } = {},
): Promise<{ path: string; edits: FileEdit[] }> {
  const { context } = worktree;
  for (const own of [entryPath(entry), ...context.config.harnessFiles]) ensureSafePath(worktree.path, own);
  const { path, entries } = writeEntry(worktree.path, entry, await context.log.readCommitted(tip));
  const inRepository = ticks.filter(
    (edit) => context.config.harnessFiles.includes(edit.path) && !worktree.isSetupFile(edit.path),
  );
  const skipNotes = !summary || (await areNotesIgnored(context));
  const edits = [...inRepository, ...(skipNotes ? [] : [summaryEdit(context.config.notes, entries)])];
  const changed = applyEdits(worktree.path, edits);
  await worktree.add(["--force"], [path, ...changed]);
  return { path, edits: edits.filter((edit) => changed.includes(edit.path)) };
}

export async function isIgnored(
  { repository }: Pick<RepoContext, "repository">,
  path: string,
): Promise<boolean> {
  // check-ignore rejects --literal-pathspecs, and `hooks: true` is the way to leave that flag out.
  return (await repository.git.attempt(["check-ignore", "-q", "--", path], { hooks: true })).ok;
}

/** Whether git ignores the notes file. If the base tracks it, it is not ignored, whatever .gitignore says. */
async function areNotesIgnored(context: RepoContext): Promise<boolean> {
  const { notes } = context.config;
  return (
    !(await context.repository.readFile(`refs/heads/${context.base}`, notes)) && isIgnored(context, notes)
  );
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
 * After the landing's commit has failed the tests, tests the work without Lineage's own files. Returns a red
 * landing if that fails too, and throws if it passes.
 */
async function diagnoseFailedTests(setup: Slot, work: Work, red: Check): Promise<Landing> {
  const check = await testOnBase(setup, work.commit, work.base);
  if (isGreen(check))
    throw harnessFilesError(setup.worktree.context, `\`${red.command}\` fails on`, red.output);
  return { kind: "red", work, cause: describeCheck(check), output: check.output };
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

/**
 * After a landing, makes the edits in the user's checkout that moving the base could not: the tick of a task
 * that only their copy of the backlog has, and the summary in an ignored notes file. Safe to repeat.
 */
export async function updateCheckout(
  context: RepoContext,
  task: Task | null,
  entries: readonly LoggedEntry[],
): Promise<void> {
  if (context.scratch || context.moveBase) return;
  const { repository, config } = context;
  const ticks = task ? tickEdits(context, task) : [];
  // If the user is on another branch, editing a tracked file would stop them from switching back to the base.
  const onBase = (await repository.git.readBranch()) === context.base;
  const isUntracked = async ({ path }: FileEdit): Promise<boolean> =>
    !(await repository.git.runOrNull(["ls-files", "--", path]));
  for (const edit of ticks) if (onBase || (await isUntracked(edit))) applyEdits(repository.root, [edit]);
  if (await areNotesIgnored(context)) applyEdits(repository.root, [summaryEdit(config.notes, entries)]);
}
