/** The command line with which `continue` opens the user's agent. */

export interface CommandParts {
  /** The agent's configured command. */
  program: readonly string[];
  /** The arguments that resume or fork a session. None for a new one. */
  reopen: readonly string[];
  prompt: string | undefined;
  /** The user's own, which come after Lineage's so that they win. */
  flags: readonly string[];
}

/**
 * A flag such as `--add-dir` takes every word that follows it. So the prompt goes before the user's flags, or
 * behind `--` when the configured command has flags of its own.
 */
export function commandLineOf({ program, reopen, prompt, flags }: CommandParts): string[] {
  if (prompt === undefined) return [...program, ...reopen, ...flags];
  const followsFlags = reopen.length === 0 && program.some((word) => word.startsWith("-"));
  return [...program, ...reopen, ...(followsFlags ? [...flags, "--", prompt] : [prompt, ...flags])];
}
