/** Copies ignored files from the user's checkout into a worktree: those under `copy`, and their agent's own. */
import { cpSync, existsSync, lstatSync, readlinkSync, symlinkSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { glob } from "tinyglobby";
import { isWithin, listFolder } from "../../system/paths.ts";
import type { RepoContext } from "../context.ts";
import type { Repository } from "../repository.ts";
import { ensureSafePath, ensureVacantPath } from "./untrusted.ts";
import type { Worktree } from "./worktree.ts";

type Target = Pick<Worktree, "git" | "path"> & {
  context: Pick<RepoContext, "repository" | "config" | "notice">;
};

/**
 * The files of an agent's rules and settings. `.claude/` also holds Claude Code's own worktrees, so only
 * named parts of it match.
 */
const AGENT_FILE =
  /(?:^|\/)(?:(?:CLAUDE|AGENTS|GEMINI)(?:\.local|\.override)?\.md|\.mcp\.json|opencode\.jsonc?|\.(?:codex|gemini|agents)\/.*|\.claude\/(?:settings(?:\.local)?\.json|CLAUDE\.md|(?:agents|commands|hooks|rules|skills)(?:\/.*)?))$/;

/** The user's git-ignored agent files, such as `CLAUDE.local.md`. */
export async function listAgentFiles({ original: repository }: Repository): Promise<string[]> {
  const { root } = repository;
  return (await repository.listIgnored())
    .flatMap((each) =>
      /(?:^|\/)\.claude\/$/.test(each) ? listFolder(join(root, each)).map((name) => each + name) : each,
    )
    .filter((each) => AGENT_FILE.test(each) && existsSync(join(root, each)));
}

/**
 * A link to another of the project's files stays a link, to the worktree's own file. Otherwise a workspace
 * package in a copied `node_modules` would be the user's code, whatever the task had changed.
 */
export async function copyUserFiles(worktree: Target, patterns: readonly string[]): Promise<void> {
  if (patterns.length === 0) return;
  const { git, path, context } = worktree;
  const { root } = context.repository.original;
  const found = await findMatches(worktree, patterns);
  // Tracked files are skipped, so that the user's uncommitted edits to them do not reach the task.
  const tracked = new Set(found.length > 0 ? await git.list(["ls-files", "-z", "--", ...found]) : []);
  const ignored = await context.repository.original.listIgnored();
  const isUnder = (paths: readonly string[], target: string): boolean =>
    paths.some((each) => isWithin(resolve(root, each), target));
  const isInWorktree = (target: string): boolean =>
    isWithin(root, target) && (isUnder(found, target) || !isUnder(ignored, target));

  const filter = (source: string): boolean => {
    const file = relative(root, source).replaceAll("\\", "/");
    if (tracked.has(file) || !existsSync(source)) return false;
    const target = lstatSync(source).isSymbolicLink() && resolve(dirname(source), readlinkSync(source));
    if (target && isInWorktree(target)) {
      symlinkSync(relative(dirname(source), target) || ".", ensureVacantPath(path, file));
      return false;
    }
    ensureSafePath(path, file);
    return true;
  };
  for (const each of found)
    cpSync(resolve(root, each), resolve(path, each), { recursive: true, dereference: true, filter });
}

async function findMatches({ context }: Target, patterns: readonly string[]): Promise<string[]> {
  const { root } = context.repository.original;
  const options = { cwd: root, dot: true, ignore: ["**/node_modules/**", ".git/**"] };
  const found: string[] = [];
  for (const pattern of patterns) {
    const matches = existsSync(join(root, pattern)) ? [pattern] : await glob(pattern, options);
    if (matches.length === 0)
      context.notice(`Nothing in your checkout matches "${pattern}", which is listed under \`copy\`.`);
    found.push(...matches);
  }
  return found;
}
