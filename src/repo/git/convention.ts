/** Reads what a repository shows of its convention for commit messages. */
import { type Convention, conventionOf } from "../../core/commit/convention.ts";
import { listFolder } from "../../system/paths.ts";
import type { Repository } from "../repository.ts";

/** Bots may have written most of them. */
const COMMITS = 300;
const LOG = [
  ..."log -z --no-merges --no-show-signature --no-notes --encoding=UTF-8 --format=%an%n%s".split(" "),
  `--max-count=${COMMITS}`,
  // Lineage's own commits would only teach it its own habits.
  ..."--extended-regexp --invert-grep --grep=^Lineage-[A-Za-z]+:".split(" "),
];

const known = new WeakMap<Repository, Promise<Convention>>();

/** It is read once for each opened repository, so a message that a hook accepted at a task's start stays the same. */
export function readConvention(repository: Repository, revision: string): Promise<Convention> {
  const convention = known.get(repository) ?? learnConvention(repository, revision);
  known.set(repository, convention);
  return convention;
}

async function learnConvention(repository: Repository, revision: string): Promise<Convention> {
  const [log, linted] = await Promise.all([
    repository.git.runOrNull([...LOG, revision, "--"]),
    hasCommitLinter(repository, revision),
  ]);
  const commits = (log ?? "").split("\0").map((row) => {
    const [author = "", subject = ""] = row.split("\n");
    return { author, subject };
  });
  return conventionOf(commits, { linted });
}

async function hasCommitLinter(repository: Repository, revision: string): Promise<boolean> {
  const has = async (path: string, pattern: RegExp): Promise<boolean> =>
    pattern.test((await repository.readFile(revision, path))?.toString() ?? "");
  return (
    listFolder(repository.root).some((name) => /^(commitlint\.config\.|\.commitlintrc)/.test(name)) ||
    (await has("package.json", /"commitlint"\s*:\s*\{/)) ||
    has(".pre-commit-config.yaml", /conventional-pre-commit|commitizen|commitlint/)
  );
}
