/** Which of the repository's files decide what a command does. */

export type PackageScripts = Readonly<Record<string, unknown>>;

/** The scripts in a package.json. None when it is missing or cannot be parsed. */
export function packageScriptsIn(manifest: string): PackageScripts {
  try {
    return { ...(JSON.parse(manifest.trimStart()) as { scripts?: object }).scripts };
  } catch {
    return {};
  }
}

const INTERPRETER = /^(node|tsx|deno|bun|sh|bash|zsh|python[\d.]*|ruby|perl|php|pwsh|source|\.)$/;
/** After one of these flags, an interpreter's arguments are code, a module or tests, and not a script. */
const NO_SCRIPT = /^(-[cemp]|--eval|--test)$/;

/** The script files that a shell line starts: `run.sh` for `sh run.sh test/a.js`. Arguments do not count. */
function scriptsStartedBy(command: string): string[] {
  return (command.match(/(?:"[^"]*"|'[^']*'|[^;&|()\n])+/g) ?? [])
    .flatMap((simple) => {
      const words = (simple.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) =>
        word.replace(/^["']|["']$/g, ""),
      );
      const [program = "", ...args] = words.slice(
        Math.max(
          0,
          words.findIndex((word) => !/^(\w+=.*|env|exec|npx)$/.test(word)),
        ),
      );
      if (program === "make") return ["Makefile", "makefile", "GNUmakefile"];
      if (!INTERPRETER.test(program.slice(program.lastIndexOf("/") + 1)))
        return program.includes("/") ? [program] : [];
      const script = args.find((word) => NO_SCRIPT.test(word) || (!word.startsWith("-") && word !== "run"));
      return script === undefined || script.startsWith("-") ? [] : [script];
    })
    .map((path) => path.replace(/^\.\//, ""));
}

/** The package.json scripts that a command runs, directly or through each other, by name. */
export function packageScriptsRunBy(command: string, scripts: PackageScripts): Map<string, string> {
  const found = new Map<string, string>();
  const queue = [command];
  for (const text of queue) {
    for (const [, name = ""] of text.matchAll(
      /\b(?:npm|pnpm|yarn|bun)\s+(?:-\S+\s+)*(?:run(?:-script)?\s+)?(?:-\S+\s+)*([\w:.-]+)/g,
    )) {
      const script = name === "t" ? "test" : name;
      for (const each of [`pre${script}`, script, `post${script}`]) {
        const body = scripts[each];
        if (typeof body !== "string" || found.has(each)) continue;
        found.set(each, body);
        queue.push(body);
      }
    }
  }
  return found;
}

/**
 * The files that decide what `command` does. `direct` are the scripts that it starts, and `indirect` those
 * that its package.json scripts start. package.json itself is in `direct` only when a script that the command
 * runs differs between `before` and `after`.
 */
export function filesRunBy(
  command: string,
  before: PackageScripts,
  after: PackageScripts,
): { direct: string[]; indirect: string[] } {
  const [was, is] = [packageScriptsRunBy(command, before), packageScriptsRunBy(command, after)];
  const rewritten = was.size !== is.size || [...was].some(([name, body]) => is.get(name) !== body);
  return {
    direct: [...scriptsStartedBy(command), ...(rewritten && was.size > 0 ? ["package.json"] : [])],
    indirect: [...was.values()].flatMap(scriptsStartedBy),
  };
}

/**
 * Whether an edit to a workspace package's scripts changes what `command` does. Each package manager has its
 * own flags for running those, so this guesses: a script counts if its name is a word in the command, or in a
 * root script that the command runs.
 */
export function changesWorkspaceScripts(
  command: string,
  root: PackageScripts,
  before: PackageScripts,
  after: PackageScripts,
): boolean {
  const words = [command, ...packageScriptsRunBy(command, root).values()].join(" ").split(/[^\w:.-]+/);
  const named = words.filter((word) => Object.hasOwn(before, word)).map((name) => `npm run ${name}`);
  return filesRunBy(named.join(" && "), before, after).direct.includes("package.json");
}
