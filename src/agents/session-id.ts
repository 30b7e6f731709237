/** Which agent's session is running this process. */

/** The variables that Claude Code and Codex give to the commands that their model runs. */
const VARIABLES = ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"];

/** Undefined when a person typed the command. */
export function findCallingSession(): string | undefined {
  return VARIABLES.map((name) => process.env[name]).find(Boolean);
}
