/** Runs a command where the caller says, and records its result as a `Check`. */
import { type Check, isGreen } from "../../core/check.ts";
import { type LaunchOptions, succeeded, supervise } from "../../system/process/supervise.ts";

/** The check of a project with no test command. */
export function untested(commit: string): Check {
  const at = new Date().toISOString();
  return { command: "none", commit, result: "none", exitCode: null, at, seconds: 0, output: "" };
}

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

/** Runs tests outside a clean checkout. If they fail they are run once more, and a pass on that try is recorded as flaky. */
export async function runTests(
  prepare: (command: string) => LaunchOptions | Promise<LaunchOptions>,
  command: string | null,
  commit: string,
): Promise<Check> {
  if (command === null) return untested(commit);
  const first = await runCheck({ ...(await prepare(command)), command }, commit);
  if (isGreen(first)) return { ...first, output: "" };
  const second = await runCheck({ ...(await prepare(command)), command }, commit);
  return isGreen(second) ? { ...second, result: "flaky", output: first.output } : second;
}
