/** The gate: gathers facts about an agent's work, has the core judge them, commits, and runs the tests. */

import { join } from "node:path";
import type { FileChange } from "../../core/gate/changes.ts";
import { type Guards, judgeFinished, judgeScope } from "../../core/gate/judge.ts";
import { changesSetup, isDependencyFolder, isGenerated } from "../../core/gate/known-files.ts";
import type { GateProblem, GateResult } from "../../core/gate/result.ts";
import {
  changesWorkspaceScripts,
  filesRunBy,
  type PackageScripts,
  packageScriptsIn,
} from "../../core/gate/scripts.ts";
import { isTestFile } from "../../core/gate/tests.ts";
import type { RecordedItems } from "../../core/log/on-record.ts";
import { oneLine } from "../../core/text.ts";
import { listFolder } from "../../system/paths.ts";
import { readBytes } from "../../system/text-file.ts";
import { findUnfinishedOperation } from "../git/git-folder.ts";
import { chooseMessage, commitThroughHooks, readHooks } from "../git/hooks.ts";
import { copyAside, takeOutHarnessFiles } from "../worktree/save.ts";
import type { Setup } from "../worktree/setup.ts";
import type { Slot } from "../worktree/slot.ts";
import type { Worktree } from "../worktree/worktree.ts";
import { fingerprintOf, readChanges } from "./changes.ts";
import { runCheck } from "./checks.ts";
import { closeItems, prepareInCheckout } from "./named-checks.ts";
import { type TestRequest, testWork } from "./test-work.ts";

export interface GateRequest extends RecordedItems, Omit<TestRequest, "decisions"> {
  branch: string;
  /** The commit that the work is measured from. */
  base: string;
  /** For the commit of what the agent left uncommitted, as `chooseMessage` takes them. */
  messages: readonly string[];
  /**
   * The commands other than the tests that judge work: named checks, check steps and scores. An agent must
   * not change the scripts that they run.
   */
  judges: readonly string[];
  /** The latest conflict with the base: the commit that holds its markers, and the files that conflicted. */
  conflict: { work: { commit: string }; conflicts: string[] } | undefined;
}

const MAX_PROBLEMS = 30;
const MANIFEST = "package.json";

export async function runGate(setup: Slot, request: GateRequest): Promise<GateResult> {
  const { worktree } = setup;
  const { config, repository } = worktree.context;
  const { branch, base } = request;
  await setup.resumeForHooks();
  const result: GateResult = {
    problems: await checkGitState(setup, branch),
    work: null,
    fingerprint: "",
    checks: [],
    closed: [],
    excuses: [],
    takenOut: [],
    ignored: [],
    setAside: [],
  };
  if (result.problems.length > 0) return result;

  const [hookChanges, found] = await Promise.all([checkHooksUnchanged(setup), readChanges(worktree, base)]);
  if (hookChanges.length > 0) return { ...result, problems: hookChanges };

  let changes = found;
  result.takenOut = await takeOutHarnessFiles(worktree, base, changes);
  if (result.takenOut.length > 0) changes = await readChanges(worktree, base);
  result.fingerprint = fingerprintOf(changes);

  const closing = await closeItems(request.open, request.resolves, config.checks, async (command) => {
    // The check runs in the user's checkout, where the agent cannot have rigged its result.
    const launch = {
      ...(await prepareInCheckout(worktree.context, command)),
      env: worktree.variables,
      log: worktree.commandLog,
    };
    return runCheck(launch, (await repository.resolveCommit("HEAD")) ?? base);
  });
  const keeps = request.open.keeps.filter(({ id }) => !closing.closed.some((each) => each.id === id));
  const scope = judgeScope(
    changes,
    {
      ...(await findGuardedScripts(worktree, request, changes)),
      protect: config.protect,
      hooks: setup.hooks?.paths ?? [],
      keeps,
      unsettled: await listUntouchedConflicts(setup, request),
    },
    request.decisions,
  );
  result.checks = closing.checks;
  result.closed = closing.closed;
  result.excuses = scope.excuses;
  result.problems = [...closing.problems, ...scope.problems, ...judgeFinished(changes, config.exempt)].slice(
    0,
    MAX_PROBLEMS,
  );
  if (result.problems.length > 0) return result;

  const refusal = await commitRemainingEdits(setup, request, changes);
  if (refusal) return { ...result, problems: [refusal] };
  const [work, strays] = await Promise.all([worktree.readWorkSince(base), worktree.listStrays()]);
  worktree.editing = null;
  const isEmptyFolder = (path: string): boolean =>
    path.endsWith("/") && listFolder(join(worktree.path, path)).length === 0;
  result.ignored = strays.filter((path) => !isGenerated(path) && !isEmptyFolder(path));
  result.setAside = copyAside(worktree, branch, result.ignored);
  if (work.files.length === 0) return { ...result, work };

  // What comes next in the worktree, a review or a repair, sees the commit and a sound set-up.
  const wasQuiet = setup.isQuiet;
  const installed =
    config.setup !== null && (changesSetup(work.files, config.setup) || strays.some(isDependencyFolder));
  await setup.suspend({ stale: installed || worktree.listEditedSetupFiles().length > 0 });
  if (!wasQuiet || strays.length > 0) await worktree.sweep();
  const tested = await setup.withCleanCheckout((clean) => testWork(clean, work, request, result.ignored));
  return { ...result, ...tested, work, checks: [...result.checks, ...tested.checks] };
}

async function checkGitState({ worktree }: Setup, branch: string): Promise<GateProblem[]> {
  const operation = findUnfinishedOperation(worktree.clone.folder);
  if (operation)
    return [{ rule: "finished", text: `A git ${operation} is unfinished. Complete it or abort it.` }];
  if ((await worktree.git.readBranch()) !== branch) {
    const current = worktree.clone.readHead()?.branch;
    return [
      {
        rule: "finished",
        text: `The work is on ${current ?? "a detached HEAD"}, not on the task's branch. Go back with \`git checkout ${branch}\`, or move that here with \`git checkout -B ${branch}\`.`,
      },
    ];
  }
  return [];
}

async function checkHooksUnchanged({ worktree, hooks }: Setup): Promise<GateProblem[]> {
  if (!hooks || (await readHooks(worktree)).digest === hooks.digest) return [];
  const text = "The repository's git hooks were changed or switched off. Put them back as they were.";
  return [{ rule: "one-task", text }];
}

/** The files that conflicted with the base, and that have not been edited since. */
async function listUntouchedConflicts({ worktree }: Setup, { conflict }: GateRequest): Promise<string[]> {
  if (!conflict) return [];
  const touched = await worktree.git.list([
    "diff",
    "--name-only",
    "-z",
    "--no-renames",
    conflict.work.commit,
    "--",
  ]);
  return conflict.conflicts.filter((path) => !touched.includes(path));
}

/** Commits whatever is still uncommitted, through the hooks. Returns a problem if a hook refuses. */
async function commitRemainingEdits(
  { worktree }: Setup,
  { base, messages }: GateRequest,
  changes: readonly FileChange[],
): Promise<GateProblem | undefined> {
  const uncommitted = changes.length > 0 && (await worktree.readHead()) === base;
  await worktree.stageEdits();
  if (!uncommitted && (await worktree.git.attempt(["diff", "--cached", "--quiet"])).ok) return undefined;
  const refusal = await commitThroughHooks(worktree, await chooseMessage(worktree, messages));
  return (
    refusal && {
      rule: "committed",
      text: `The repository's git hooks refused the commit: ${oneLine(refusal.output, 160)}${refusal.blocked ? ` ${refusal.blocked}` : ""}`,
      output: refusal.output,
    }
  );
}

/** Finds the files that decide what tests and checks do, from package.json before and after the work. */
async function findGuardedScripts(
  { context: { config, repository }, path: folder }: Worktree,
  { base, judges }: GateRequest,
  changes: readonly FileChange[],
): Promise<Pick<Guards, "checkScripts" | "testScripts">> {
  const edited = changes.flatMap(({ path, from, status }) => (status === "added" ? [] : [from ?? path]));
  const readScripts = async (
    path: string,
  ): Promise<{ path: string; before: PackageScripts; after: PackageScripts }> => {
    const after = packageScriptsIn(String(readBytes(join(folder, path), path)));
    const touched = changes.some((each) => each.path === path || each.from === path);
    return {
      path,
      before: touched ? packageScriptsIn(String(await repository.readFile(base, path))) : after,
      after,
    };
  };
  const root = await readScripts(MANIFEST);
  const packages = await Promise.all(edited.filter((path) => path.endsWith(`/${MANIFEST}`)).map(readScripts));
  const command = config.test ?? "";
  const test = filesRunBy(command, root.before, root.after);
  return {
    checkScripts: judges
      .map((judge) => filesRunBy(judge, root.before, root.after))
      .flatMap(({ direct, indirect }) => [...direct, ...indirect]),
    testScripts: [
      ...test.direct,
      // `"test": "node test.js"` names the tests themselves, which every task is meant to add to.
      ...test.indirect.filter((path) => !isTestFile(path)),
      ...packages.flatMap(({ path, before, after }) =>
        changesWorkspaceScripts(command, root.before, before, after) ? [path] : [],
      ),
    ],
  };
}
