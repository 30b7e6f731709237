/** Runs the project's tests and other commands, and records each result as a `Check`. */
import { type Check, isGreen } from "../../core/check.ts";
import { changesSetup } from "../../core/gate/known-files.ts";
import { type LaunchOptions, succeeded, supervise } from "../../system/process/supervise.ts";
import type { Setup, SetupFailure } from "../worktree/setup.ts";
import { cleanSubmodules } from "../worktree/submodules.ts";
import type { Worktree } from "../worktree/worktree.ts";

/** Runs a command once. `commit` is only recorded: the caller has already checked it out. */
export async function runCheck(options: LaunchOptions & { command: string }, commit: string): Promise<Check> {
  const at = new Date().toISOString();
  const exit = await supervise(options);
  options.signal?.throwIfAborted();
  const result = succeeded(exit) ? "passed" : exit.stopped ? "timed-out" : "failed";
  const seconds = Number(exit.seconds.toFixed(2));
  return {
    command: options.command,
    commit,
    result,
    exitCode: exit.code,
    at,
    seconds,
    output: exit.output,
    ...(result !== "passed" && exit.blocked && { blocked: exit.blocked }),
  };
}

/** Runs the tests. If they fail they are run once more, and a pass on that try is recorded as flaky. */
export async function runTests(
  prepare: (command: string) => LaunchOptions | Promise<LaunchOptions>,
  command: string | null,
  commit: string,
): Promise<Check> {
  if (command === null)
    return {
      command: "none",
      commit,
      result: "none",
      exitCode: null,
      at: new Date().toISOString(),
      seconds: 0,
      output: "",
    };
  const first = await runCheck({ ...(await prepare(command)), command }, commit);
  if (isGreen(first)) return { ...first, output: "" };
  const second = await runCheck({ ...(await prepare(command)), command }, commit);
  return isGreen(second) ? { ...second, result: "flaky", output: first.output } : second;
}

/**
 * What the caller knows to be in the worktree, apart from set-up's files. The more it knows, the less
 * cleaning is needed before a test. A stray is any other file that is not in the commit.
 */
type WorktreeContents = "unknown" | "commit-and-strays" | "commit-only";

/**
 * Tests the commit that is checked out as a fresh clone would: without any ignored file that an agent made,
 * since a pass could depend on one. If `setup` or `start` fails, that is returned as the failed check. The
 * caller must remove what the tests leave behind.
 */
export async function testCommit(
  setup: Setup,
  commit: string,
  contents: WorktreeContents = "unknown",
): Promise<Check> {
  const { worktree } = setup;
  const { config } = worktree.context;
  const testUnlessFailed = async (failure: SetupFailure | undefined): Promise<Check> => {
    if (!failure) return runTests((command) => worktree.prepareLaunch(command), config.test, commit);
    const output = `${failure.cause}\n${failure.output}`.trim();
    return {
      command: failure.command,
      commit,
      result: "failed",
      exitCode: null,
      at: new Date().toISOString(),
      seconds: 0,
      output,
    };
  };

  const needsSetup =
    setup.commit === undefined ||
    worktree.listEditedSetupFiles().length > 0 ||
    (config.setup !== null &&
      changesSetup(await worktree.git.listChanged(setup.commit, commit), config.setup));
  // `contents` can be relied on only if no hook or background process could have written here since.
  let swept: string[] = [];
  if (!needsSetup && (contents === "unknown" || !setup.isQuiet)) swept = await worktree.sweep();
  else if (!needsSetup && contents === "commit-and-strays") swept = await worktree.removeStrays();
  const check = await testUnlessFailed(await (needsSetup ? setup.run() : setup.restartApp()));
  // The tests may have needed something that the sweep removed, and that running set-up again restores.
  return !isGreen(check) && swept.length > 0 && config.setup !== null
    ? testUnlessFailed(await setup.run())
    : check;
}

/** Runs a check step's or a score's command on the worktree's commit, and then undoes its edits. */
export async function checkCommit(setup: Setup, command: string): Promise<Check> {
  const { worktree } = setup;
  const check = await runCheck(
    { ...(await worktree.prepareLaunch(command)), command },
    await worktree.readHead(),
  );
  await cleanUpAfterCommand(worktree);
  return check;
}

/** Undoes what a command did to files that are not ignored. It looks first, since most change nothing. */
export async function cleanUpAfterCommand(worktree: Worktree): Promise<void> {
  if ((await worktree.listDirtyFiles()).length > 0) await worktree.sweep({ ignored: false });
  await cleanSubmodules(worktree);
}
