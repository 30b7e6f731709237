/** Running the project's commands for evidence. */
import { type Check, isGreen } from "../core/check.ts";
import { type Launch, succeeded, supervise } from "../process/supervise.ts";
import type { Setup } from "./setup.ts";

/** Runs a command once. `commit` is the one that its directory holds. */
export async function runCheck(options: Launch & { command: string }, commit: string): Promise<Check> {
  const at = new Date().toISOString();
  const exit = await supervise(options);
  options.signal?.throwIfAborted();
  const result = succeeded(exit) ? "passed" : exit.stopped ? "timed-out" : "failed";
  const seconds = Number(exit.seconds.toFixed(2));
  return { command: options.command, commit, result, exitCode: exit.code, at, seconds, output: exit.output };
}

/** Runs the tests. A red result is run once more, and a pass then is flaky. */
export async function runTests(
  launchOf: (command: string) => Launch,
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
  const first = await runCheck({ ...launchOf(command), command }, commit);
  if (isGreen(first)) return { ...first, output: "" };
  const second = await runCheck({ ...launchOf(command), command }, commit);
  return isGreen(second) ? { ...second, result: "flaky", output: first.output } : second;
}

/**
 * Tests a commit as a clean checkout would have it: without the ignored files that an agent made,
 * on which a pass could secretly depend. `swept` names those.
 */
export async function testCommit(setup: Setup, commit: string): Promise<{ check: Check; swept: string[] }> {
  const { worktree } = setup;
  const { test, setup: setupCommand } = worktree.site.config;
  const tests = (): Promise<Check> => runTests((command) => worktree.launchOf(command), test, commit);
  if (test === null) return { check: await tests(), swept: [] };

  const swept = await worktree.sweep();
  let failure = await setup.restartApp();
  let check = await tests();
  // The work may have added a dependency, which only `setup` can install.
  if (
    !isGreen(check) &&
    setupCommand !== null &&
    (swept.length > 0 || (await touchesDependencies(setup, commit)))
  ) {
    failure = await setup.run();
    check = await tests();
  }
  if (failure && !isGreen(check))
    check = { ...check, output: `${failure.cause}\n${failure.output}\n\n${check.output}` };
  await worktree.sweep({ ignored: false });
  return { check, swept };
}

const MANIFEST =
  /(^|\/)(package\.json|requirements[^/]*\.txt|pyproject\.toml|go\.mod|Cargo\.toml|Gemfile|[^/]*\.csproj|[^/]*lock[^/]*)$/;

async function touchesDependencies({ worktree, commit: setUpAt }: Setup, commit: string): Promise<boolean> {
  return (
    setUpAt !== undefined &&
    (await worktree.git.changedBetween(setUpAt, commit)).some((path) => MANIFEST.test(path))
  );
}

/** Runs a check step's or a score's command on the worktree's commit, and leaves no trace of it. */
export async function checkCommit(setup: Setup, command: string): Promise<Check> {
  const { worktree } = setup;
  const check = await runCheck(
    { ...worktree.launchOf(command), command },
    await worktree.git.run(["rev-parse", "HEAD"]),
  );
  await worktree.sweep({ ignored: false });
  return check;
}
