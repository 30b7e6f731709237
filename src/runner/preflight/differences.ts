/** How a worktree differs from the user's checkout, for when a command works in one and fails in the other. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { listed } from "../../core/text.ts";
import { isWork, uncommittedFiles } from "../../repo/log/drift.ts";
import type { Worktree } from "../../repo/worktree/worktree.ts";
import type { Run } from "../context.ts";

/** What tools and editors leave behind, and make again when they miss it. */
const LITTER =
  /(?:^|\/)(?:__pycache__|\.\w+_cache|\.cache|\.turbo|\.idea|\.vscode|\.DS_Store|\.coverage)(?:\/|$)/;
const INSTALLED = /(?:^|\/)(?:node_modules|\.?venv)\/$/;

/** `setUp` is false when `setup` itself has failed, which is why nothing is installed. */
export async function differences(
  { repository, config }: Run,
  worktree: Worktree,
  { setUp = true } = {},
): Promise<string> {
  const absent = (await repository.ignoredPaths()).filter(
    (path) =>
      !LITTER.test(path) && (setUp || !INSTALLED.test(path)) && !existsSync(join(worktree.path, path)),
  );
  // Single files come first: a missing one is the usual cause, and the hardest to guess.
  const missing = absent.toSorted((a, b) => Number(a.endsWith("/")) - Number(b.endsWith("/")));
  const uncommitted = (await uncommittedFiles(repository)).filter(
    (path) => isWork(config, path) && !config.harnessFiles.includes(path),
  );
  const causes = [
    missing.length > 0 &&
      `it lacks these ignored files of your checkout: ${listed(missing, 6)} (make them in \`setup\`, or list them under \`copy\`)`,
    uncommitted.length > 0 && `it lacks your uncommitted changes to ${listed(uncommitted, 6)}`,
  ].filter(Boolean);
  if (causes.length === 0)
    return "The worktree has the same files as your checkout, so it is unlikely to be the cause.";
  return `The worktree may be the cause: ${causes.join("; and ")}. It is at ${worktree.path}`;
}
