/** Finds the files that decide what the tests and the checks do, from the packages' scripts before and after the work. */
import { join } from "node:path";
import type { Change } from "../../core/gate/changes.ts";
import type { Guards } from "../../core/gate/judge.ts";
import { filesBehind, type PackageScripts, rewritesWorkspace } from "../../core/gate/scripts.ts";
import { isTestFile } from "../../core/gate/tests.ts";
import { readBytes } from "../../system/text-file.ts";
import type { Worktree } from "../worktree/worktree.ts";

const MANIFEST = "package.json";

/** `judges` are the commands that judge work, apart from the tests. */
export async function scriptGuards(
  { site: { config, repository }, path: folder }: Worktree,
  { base, judges }: { base: string; judges: readonly string[] },
  changes: readonly Change[],
): Promise<Pick<Guards, "checkScripts" | "testScripts">> {
  const edited = changes.flatMap(({ path, from, status }) => (status === "added" ? [] : [from ?? path]));
  const scriptsOf = async (
    path: string,
  ): Promise<{ path: string; before: PackageScripts; after: PackageScripts }> => {
    const after = scriptsIn(readBytes(join(folder, path), path));
    const touched = changes.some((each) => each.path === path || each.from === path);
    return { path, before: touched ? scriptsIn(await repository.fileAt(base, path)) : after, after };
  };
  const root = await scriptsOf(MANIFEST);
  const packages = await Promise.all(edited.filter((path) => path.endsWith(`/${MANIFEST}`)).map(scriptsOf));
  const command = config.test ?? "";
  const test = filesBehind(command, root.before, root.after);
  return {
    checkScripts: judges
      .map((judge) => filesBehind(judge, root.before, root.after))
      .flatMap(({ direct, indirect }) => [...direct, ...indirect]),
    testScripts: [
      ...test.direct,
      // `"test": "node test.js"` names the tests themselves, which every task is meant to add to.
      ...test.indirect.filter((path) => !isTestFile(path)),
      ...packages.flatMap(({ path, before, after }) =>
        rewritesWorkspace(command, root.before, before, after) ? [path] : [],
      ),
    ],
  };
}

function scriptsIn(packageJson: Buffer | null): PackageScripts {
  try {
    return { ...(JSON.parse(String(packageJson).trimStart()) as { scripts?: object }).scripts };
  } catch {
    return {};
  }
}
