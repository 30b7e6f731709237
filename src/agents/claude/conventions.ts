/** Claude Code's habits, for the readers of its output and of its transcripts. It loads no library. */

/** The `model` of an API error, which is dressed up as an answer. */
export const ERROR_MODEL = "<synthetic>";

export const EDITING_TOOLS = ["Edit", "MultiEdit", "Write", "NotebookEdit"];

/** Set when Lineage is itself started from a Claude Code session. A new process must not inherit them. */
export const WITHOUT_OUTER_SESSION = { CLAUDECODE: undefined, CLAUDE_CODE_SESSION_ID: undefined };

/** A tool call that was interrupted is answered as if a person had refused it. */
export function wasInterrupted(result: string): boolean {
  return /^The user doesn't want to proceed|^\[Request interrupted/.test(result);
}

/** Claude Code cuts a longer name here, and adds a hash. */
const NAME_LENGTH = 200;

/** The name of the folder in which Claude Code files the sessions that begin in `directory`. */
export function projectName(directory: string): string {
  return directory.replace(/[^A-Za-z0-9]/g, "-").slice(0, NAME_LENGTH);
}
