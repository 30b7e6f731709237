/** The prefix for every command that may run an agent's code: the user's `wrap`, or what `sandbox` makes. */

export interface Wrap {
  /** A program and its arguments, in which $NAME stands for a variable. */
  prefix: readonly string[];
  /** Git's common directory. */
  gitFolder: string;
  /** The prefix's words are final, and name no variable. */
  exact?: boolean;
  /** It is given the command's output, and says what the prefix kept the command from. */
  blocks?: { add(chunk: Buffer): void; advice(): string | undefined };
}

interface Place {
  directory: string;
  /** A folder outside `directory` that the command must be able to write. */
  scratch?: string;
  /** The variables that Lineage adds to the user's own. */
  env: NodeJS.ProcessEnv;
}

const VARIABLE = /\$(?:(\w+)|\{(\w+)\})/g;

/** The words to run, and the variables to add. No shell reads them, so a path stays one word whatever it holds. */
export function underWrap(
  { prefix, gitFolder, exact }: Wrap,
  command: readonly string[] | string,
  { directory, scratch = directory, env }: Place,
): { command: string[]; env: NodeJS.ProcessEnv } {
  const added = Object.entries(env).filter(([, value]) => value !== undefined);
  const own = added.filter(([name]) => name.startsWith("LINEAGE_"));
  const told = {
    ...env,
    PWD: directory,
    LINEAGE_WORKTREE: directory,
    LINEAGE_GIT_DIR: gitFolder,
    LINEAGE_SCRATCH: scratch,
    LINEAGE_VARIABLES: added.map(([name]) => name).join(" "),
  };
  const known: NodeJS.ProcessEnv = { ...process.env, ...told };
  const filled = exact
    ? prefix
    : prefix.map((word) =>
        word.replace(
          VARIABLE,
          (whole, bare?: string, braced?: string) => known[bare ?? braced ?? ""] ?? whole,
        ),
      );
  return {
    // Lineage's own variables get through a prefix that clears the environment. Others may be keys, and arguments are public.
    command: [
      ...filled,
      "env",
      ...own.map(([name, value]) => `${name}=${value}`),
      ...(typeof command === "string" ? ["/bin/sh", "-c", command] : command),
    ],
    env: told,
  };
}
