import { GitError } from "../../repo/git/git.ts";
import { errorCode, InputError, isDiskFull, messageOf } from "../../system/input-error.ts";
import { EXIT, type ExitCode } from "./exit-codes.ts";
import { beside, paint, printStderr } from "./terminal.ts";

/**
 * Prints the error that ended a command, and returns its exit code. A bug in Lineage is rethrown, to show its
 * stack.
 */
export function reportFailure(error: unknown): ExitCode {
  const report = (text: string): void =>
    printStderr(beside(`${paint("red", "error:", process.stderr)} `, text, process.stderr));
  if (error instanceof InputError) {
    report(error.message);
    return EXIT.badInput;
  }
  const fromSystem = error instanceof Error && "syscall" in error && errorCode(error) !== undefined;
  if (!(error instanceof GitError) && !fromSystem) throw error;
  const full = isDiskFull(error);
  report(
    `${messageOf(error)}\n  ${full ? "Free some space" : "Fix that"} and run this again. Work so far is kept.`,
  );
  return full ? EXIT.paused : EXIT.badInput;
}
