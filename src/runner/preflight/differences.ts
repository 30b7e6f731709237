/** How a worktree differs from the user's checkout, for when a command works in one and fails in the other. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { listed } from "../../core/text.ts";
import { isWorkFile, listUncommittedFiles } from "../../repo/log/drift.ts";
import { readRegularFile } from "../../repo/worktree/untrusted.ts";
import type { Worktree } from "../../repo/worktree/worktree.ts";
import type { Run } from "../context.ts";

/** Files that tools and editors leave behind, and recreate when they are missing. */
const CACHE_FILES =
  /(?:^|\/)(?:__pycache__|\.\w+_cache|\.cache|\.turbo|\.idea|\.vscode|\.DS_Store|\.coverage)(?:\/|$)/;
const INSTALLED = /(?:^|\/)(?:node_modules|\.?venv)\/$/;

/** How curl, git, pip, npm, Go and Cargo say that they could not reach a host. */
const NO_NETWORK =
  /could not resolve host|name or service not known|failure in name resolution|no such host|\b(?:ENOTFOUND|EAI_AGAIN)\b/i;

/** Where a project names a dependency by its path. */
const MANIFESTS = ["package.json", "go.mod", "go.work", "Cargo.toml", "pyproject.toml", "requirements.txt"];

/** `output` is the failed command's. `setUp` is false if `setup` itself failed, which explains missing packages. */
export async function describeDifferences(
  { repository, config }: Run,
  worktree: Worktree,
  { setUp = true, output = "" } = {},
): Promise<string> {
  if (!setUp && NO_NETWORK.test(output))
    return `\`setup\` could not reach a host, so check your network and your package registry's address. The clone is at ${worktree.path}`;
  const absent = (await repository.listIgnored()).filter(
    (path) =>
      !CACHE_FILES.test(path) && (setUp || !INSTALLED.test(path)) && !existsSync(join(worktree.path, path)),
  );
  // Single files come first: a missing one is the usual cause, and the hardest to guess.
  const missing = absent.toSorted((a, b) => Number(a.endsWith("/")) - Number(b.endsWith("/")));
  const uncommitted = (await listUncommittedFiles(repository)).filter(
    (path) => isWorkFile(config, path) && !config.harnessFiles.includes(path),
  );
  const manifests = MANIFESTS.map((name) => readRegularFile(worktree.path, name));
  const outside = /(?<![\w./])\.\.\/[\w.@-]+/g;
  const siblings = [...[config.test, config.setup, output, ...manifests].join("\n").matchAll(outside)]
    .map(([path]) => path)
    .filter((path) => existsSync(join(repository.root, path)) && !existsSync(join(worktree.path, path)));
  const causes = [
    siblings.length > 0 &&
      `it is in another folder, so it has no ${listed([...new Set(siblings)], 6)} beside it (give the full path, or link it in \`setup\`)`,
    missing.length > 0 &&
      `it lacks these ignored files of your checkout: ${listed(missing, 6)} (make them in \`setup\`, or list them under \`copy\`)`,
    uncommitted.length > 0 && `it lacks your uncommitted changes to ${listed(uncommitted, 6)}`,
  ].filter(Boolean);
  if (causes.length === 0)
    return `Lineage ran this in a fresh clone, which has the same files as your checkout. The clone is at ${worktree.path}`;
  return `Lineage ran this in a fresh clone, which may be the cause: ${causes.join("; and ")}. The clone is at ${worktree.path}`;
}
