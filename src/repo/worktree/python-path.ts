/**
 * An editable install points Python at the user's checkout. Tests in a worktree would import that code,
 * and pass whatever the task had broken. PYTHONPATH outranks it, so the worktree's own folders go there.
 */
import { existsSync, realpathSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, relative } from "node:path";
import { isWithin } from "../../system/paths.ts";
import { findProgram } from "../../system/process/environment.ts";
import { supervise } from "../../system/process/supervise.ts";
import type { Worktree } from "./worktree.ts";

/**
 * Prints the folders that Python imports from. Most editable installs add one to `sys.path`. For a flat
 * layout, setuptools installs an import finder instead, which maps each package to its folder. The `.pth` files
 * are read too, since Python drops a folder that the sandbox hides.
 */
const LIST_IMPORT_FOLDERS = `import glob, os, sys
finders = [module for name, module in sys.modules.items() if name.startswith("__editable__")]
mapped = [os.path.dirname(path) for each in finders for path in getattr(each, "MAPPING", {}).values()]
files = [name for folder in sys.path if folder for name in glob.glob(os.path.join(glob.escape(folder), "*.pth"))]
listed = [line.strip() for name in files for line in open(name, errors="ignore")]
print("\\n".join(sys.path + mapped + listed))`;

const INSTALLED = /[\\/](?:lib(?:64)?[\\/]python\d|site-packages)/;
const SECONDS = 30;

/**
 * The PYTHONPATH for a worktree. Undefined when the project has no Python, or imports nothing from the
 * checkout.
 */
export async function findPythonPath(worktree: Worktree): Promise<string | undefined> {
  const { root } = worktree.context.repository.original;
  const own = new Set<string>();
  const onLine = (line: string): void => {
    const folder = isAbsolute(line) && existsSync(line) ? realpathSync(line) : undefined;
    // `setup` may have installed this worktree into a shared environment, as it will the slot's other folders.
    const top = folder && [worktree.path, root].find((each) => isWithin(each, folder));
    if (top && !INSTALLED.test(relative(dirname(top), folder)))
      own.add(join(worktree.path, relative(top, folder)));
  };
  for (const python of findInterpreters(worktree)) {
    const launch = await worktree.prepareLaunch([python, "-c", LIST_IMPORT_FOLDERS]);
    await supervise({ ...launch, seconds: SECONDS, log: undefined, onLine });
  }
  return own.size > 0 ? [...own, process.env.PYTHONPATH].filter(Boolean).join(delimiter) : undefined;
}

/** The Python on PATH, and any that the test command uses, such as the one beside `.venv/bin/pytest`. */
function findInterpreters({ path, context }: Worktree): string[] {
  const test = context.config.test ?? "";
  const isPython =
    /py(?:thon|test)|\b[nt]ox\b/.test(test) ||
    process.env.VIRTUAL_ENV !== undefined ||
    ["pyproject.toml", "setup.py"].some((name) => existsSync(join(path, name)));
  if (!isPython) return [];
  const named = test.split(/\s+/).filter((word) => /(?:python[\d.]*|pytest)$/.test(word));
  const programs = [findProgram("python3", path) ? "python3" : "python", ...named].flatMap((name) => {
    const program = findProgram(name, path);
    return program?.endsWith("pytest") ? (findProgram("./python", dirname(program)) ?? []) : (program ?? []);
  });
  return [...new Set(programs)];
}
