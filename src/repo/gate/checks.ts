/** Running the project's commands for evidence. */
import { type Check, isGreen } from "../../core/check.ts";
import { changesSetup } from "../../core/gate/leftovers.ts";
import { type Launch, succeeded, supervise } from "../../system/process/supervise.ts";
import type { Setup, SetupFailure } from "../worktree/setup.ts";

/** Runs a command once. `commit` is the one that its directory holds. */
export async function runCheck(options: Launch & { command: string }, commit: string): Promise<Check> {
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

/** Runs the tests. A red result is run once more, and a pass then is flaky. */
export async function runTests(
  prepare: (command: string) => Launch | Promise<Launch>,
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
 * Tests a commit as a clean checkout would have it: without the ignored files that an agent made, on
 * which a pass could secretly depend. A commit that cannot be set up or started is red. What the
 * tests leave behind is the caller's to remove. `holds` says what the worktree held before the commit was
 * made, which spares a quiet one some sweeping.
 */
export async function testCommit(
  setup: Setup,
  commit: string,
  holds: "anything" | "the commit and strays" | "the commit" = "anything",
): Promise<Check> {
  const { worktree } = setup;
  const { config } = worktree.site;
  const testsUnless = async (failure: SetupFailure | undefined): Promise<Check> => {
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

  const stale =
    setup.commit === undefined ||
    worktree.editedMadeFiles().length > 0 ||
    (config.setup !== null &&
      changesSetup(await worktree.git.changedBetween(setup.commit, commit), config.setup));
  let swept: string[] = [];
  if (!stale && (holds === "anything" || !setup.quiet)) swept = await worktree.sweep();
  else if (!stale && holds === "the commit and strays") swept = await worktree.removeStrays();
  const check = await testsUnless(await (stale ? setup.run() : setup.restartApp()));
  // Set-up may be able to make again what the sweep took.
  return !isGreen(check) && swept.length > 0 && config.setup !== null
    ? testsUnless(await setup.run())
    : check;
}

/** Runs a check step's or a score's command on the worktree's commit, and leaves no trace of it. */
export async function checkCommit(setup: Setup, command: string): Promise<Check> {
  const { worktree } = setup;
  const check = await runCheck(
    { ...(await worktree.prepareLaunch(command)), command },
    await worktree.head(),
  );
  await worktree.tidy();
  return check;
}
