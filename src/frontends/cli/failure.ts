import { GitError } from "../../repo/git/git.ts";
import { errorCode, InputError, isLackOfRoom, messageOf } from "../../system/input-error.ts";
import { EXIT, type ExitCode } from "./exit-codes.ts";
import { paint, tell } from "./terminal.ts";

/** Says what ended a command. Only a bug in Lineage is left to show its stack. */
export function explain(error: unknown): ExitCode {
  const label = paint("red", "error:", process.stderr);
  if (error instanceof InputError) {
    tell(`${label} ${error.message}`);
    return EXIT.badInput;
  }
  const fromSystem = error instanceof Error && "syscall" in error && errorCode(error) !== undefined;
  if (!(error instanceof GitError) && !fromSystem) throw error;
  const full = isLackOfRoom(error);
  tell(
    `${label} ${messageOf(error)}\n  ${full ? "Free some space" : "Mend that"} and run this again. Work so far is kept.`,
  );
  return full ? EXIT.paused : EXIT.badInput;
}
