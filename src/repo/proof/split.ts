/** Splits a change into its code and its tests, and makes the commits that cross one side's tests with the other's code. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { pathMatcherOf } from "../../core/gate/paths.ts";
import { filesRunBy, packageScriptsIn } from "../../core/gate/scripts.ts";
import { differsInCode, sideOf, type TestChange } from "../../core/proof/sides.ts";
import type { Work } from "../../core/task.ts";
import type { RepoContext } from "../context.ts";
import type { Worktree } from "../worktree/worktree.ts";
import { mixedFileAt } from "./graft.ts";

export interface SplitChange {
  /** The changed files that need proof. */
  code: string[];
  tests: TestChange[];
}

/** Telling code from comments takes many times a file's size in memory, so any change to a larger one is code. */
const MAX_COMPARED_BYTES = 500_000;

export async function splitChange(
  context: Pick<RepoContext, "repository" | "config">,
  work: Omit<Work, "tree">,
): Promise<SplitChange> {
  const { repository, config } = context;
  const isOwn = pathMatcherOf(config.harnessFiles);
  const scripts = packageScriptsIn(String(await repository.readFile(work.base, "package.json")));
  const { direct, indirect } = filesRunBy(config.test ?? "", scripts, scripts);
  // A Makefile builds the code too, so the base's might not fit the new code.
  const testScripts = [...direct, ...indirect].filter((path) => !/makefile$/i.test(path));
  const split: SplitChange = { code: [], tests: [] };
  for (const path of work.files.filter((each) => !isOwn(each))) {
    const side = sideOf(path, testScripts);
    const mixed = side === "test" || side === "settings" ? undefined : mixedFileAt(path, config.test ?? "");
    if (!mixed && side === "other") continue;

    const was = await repository.readFile(work.base, path);
    if (side === "code" && !mixed && (!was || was.length > MAX_COMPARED_BYTES)) {
      split.code.push(path);
      continue;
    }
    const is = await repository.readFile(work.commit, path);
    const status = was ? (is ? "modified" : "deleted") : "added";
    if (side === "test" || side === "settings") {
      split.tests.push({ path, side, status });
      continue;
    }
    const [before, after] = [String(was ?? ""), String(is ?? "")];
    const codeIn = (text: string): string => mixed?.graft(text, "") ?? text;
    if (side === "code" && (status !== "modified" || differsInCode(path, codeIn(before), codeIn(after))))
      split.code.push(path);
    if (mixed && mixed.testsIn(before) !== mixed.testsIn(after))
      split.tests.push({ path, side: mixed.side, status, isMixed: true });
  }
  return split;
}

/** Makes a commit with the code of one commit and the tests of another. No branch holds it. */
export async function crossCommits(
  { context: { repository, config }, adminFolder }: Worktree,
  { tests: changes }: SplitChange,
  from: { code: string; tests: string },
): Promise<string> {
  const { git } = repository;
  const rows = await git.list([
    "diff-tree",
    "-r",
    "-z",
    "--no-renames",
    "--no-abbrev",
    from.code,
    from.tests,
  ]);
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const entries: string[] = [];
  for (let at = 0; at < rows.length; at += 2) {
    const [, mode, , blob] = rows[at]?.split(" ") ?? [];
    const change = byPath.get(rows[at + 1] ?? "");
    if (!change) continue;
    const { path, isMixed, status } = change;
    if (!isMixed) entries.push(`${mode} ${blob}\t${path}\0`);
    // The tests in a mixed file that only one side has can't be parted from its code.
    if (!isMixed || status !== "modified") continue;
    const [code, tests] = await Promise.all(
      [from.code, from.tests].map((each) => repository.readFile(each, path)),
    );
    const input = mixedFileAt(path, config.test ?? "")?.graft(String(code), String(tests));
    entries.push(`${mode} ${await git.run(["hash-object", "-w", "--stdin"], { input })}\t${path}\0`);
  }
  const env = { GIT_INDEX_FILE: join(adminFolder, "crossed-index") };
  rmSync(`${env.GIT_INDEX_FILE}.lock`, { force: true });
  await git.run(["read-tree", from.code], { env });
  await git.run(["update-index", "--replace", "-z", "--index-info"], { env, input: entries.join("") });
  const tree = await git.run(["write-tree"], { env });
  return git.commitTree(tree, [from.code], "One commit's tests on another's code", { temporary: true });
}
