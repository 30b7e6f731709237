/**
 * The records that Claude Code prints and saves, for all their readers: the adapter, the audit and the advice.
 * The audit's worker threads load this, so it imports no package.
 */
import { type Fields, text } from "../transcripts/fields.ts";

/** The `model` of a record that looks like an answer but reports an API error. */
export const ERROR_MODEL = "<synthetic>";

export const EDITING_TOOLS = ["Edit", "MultiEdit", "Write", "NotebookEdit"];
export const FILE_TOOLS = ["Read", ...EDITING_TOOLS];

/** Set when Lineage is itself started from a Claude Code session. A new process must not inherit them. */
export const WITHOUT_OUTER_SESSION = { CLAUDECODE: undefined, CLAUDE_CODE_SESSION_ID: undefined };

/** The speaker of a record that the session itself wrote. */
export const MAIN_SESSION = "";
/** Version 1 writes all its sub-agents into the session's file, and does not name them. */
export const UNNAMED_SUBAGENT = "?";

/** Who wrote a saved record: `MAIN_SESSION`, or the id of a sub-agent. */
export function speakerOf({ isSidechain, agentId }: Fields): string {
  return isSidechain === true ? (text(agentId) ?? UNNAMED_SUBAGENT) : MAIN_SESSION;
}

/** Whether a tool's result says that the call was interrupted. Claude Code words that as a person's refusal. */
export function wasInterrupted(result: string): boolean {
  return /^The user doesn't want to proceed|^\[Request interrupted/.test(result);
}

/** Claude Code cuts a longer folder name at this length, and adds a hash. */
const NAME_LENGTH = 200;

/** The name of the folder in which Claude Code saves the sessions that begin in `directory`. */
export function projectFolderName(directory: string): string {
  return directory.replace(/[^A-Za-z0-9]/g, "-").slice(0, NAME_LENGTH);
}
