/** The prefix for every command that may run an agent's code: the user's `wrap`, or what `sandbox` makes. */

export interface Wrap {
  /** A program and its arguments, in which $NAME stands for a variable. */
  prefix: readonly string[];
  /** Git's common directory. */
  gitFolder: string;
  /** Whether the prefix is used as it is, with no $NAME expanded. */
  exact?: boolean;
  /** Watches the command's output for what the sandbox blocked, and advises how to allow it. */
  blockedAccess?: { add(chunk: Buffer): void; advice(): string | undefined };
}

interface CommandContext {
  directory: string;
  /** A folder outside `directory` that the command must be able to write. */
  scratch?: string;
  /** The variables that Lineage adds to the user's own. */
  env: NodeJS.ProcessEnv;
}

const VARIABLE = /\$(?:(\w+)|\{(\w+)\})/g;

/**
 * The command with the prefix before it, and the variables to add. No shell parses the prefix, so a path with
 * spaces stays one argument.
 */
export function wrapCommand(
  { prefix, gitFolder, exact }: Wrap,
  command: readonly string[] | string,
  { directory, scratch = directory, env }: CommandContext,
): { command: string[]; env: NodeJS.ProcessEnv } {
  const added = Object.entries(env).filter(([, value]) => value !== undefined);
  const own = added.filter(([name]) => name.startsWith("LINEAGE_"));
  const variables = {
    ...env,
    PWD: directory,
    LINEAGE_WORKTREE: directory,
    LINEAGE_GIT_DIR: gitFolder,
    LINEAGE_SCRATCH: scratch,
    LINEAGE_VARIABLES: added.map(([name]) => name).join(" "),
  };
  const known: NodeJS.ProcessEnv = { ...process.env, ...variables };
  const filled = exact
    ? prefix
    : prefix.map((word) =>
        word.replace(
          VARIABLE,
          (whole, bare?: string, braced?: string) => known[bare ?? braced ?? ""] ?? whole,
        ),
      );
  return {
    // LINEAGE_* variables are passed as arguments, so that they survive a prefix that clears the environment.
    // Other variables are not: they may be secrets, and anyone can read a process's arguments.
    command: [
      ...filled,
      "env",
      ...own.map(([name, value]) => `${name}=${value}`),
      ...(typeof command === "string" ? ["/bin/sh", "-c", command] : command),
    ],
    env: variables,
  };
}
