/** The repository's git hooks, as a worktree sees them. */
import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { isExecutable } from "../process/environment.ts";
import { type Exit, succeeded, supervise } from "../process/supervise.ts";
import { WINDOWS } from "../process/table.ts";
import { gitFolderOf } from "./repository.ts";
import type { Worktree } from "./worktree.ts";

/** Where hook managers keep what their hooks run. */
const MANAGED = [
  ".husky",
  ".githooks",
  ".pre-commit-config.yaml",
  "lefthook.yml",
  ".lefthook.yml",
  "lefthook.yaml",
];

export interface Hooks {
  folder: string;
  /** The paths in the repository that define hooks. */
  paths: string[];
  /** Changes when a hook, or the place of hooks, does. */
  digest: string;
}

export async function hooksOf({ git, path, site }: Worktree): Promise<Hooks> {
  const configured = await git.ask(["config", "--type=path", "core.hooksPath"], { hooks: true });
  const folder = configured ? resolve(path, configured) : join(site.repository.gitFolder, "hooks");
  const hash = createHash("sha256").update(folder);
  const names = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : [];
  for (const name of names
    .toSorted()
    .filter((each) => !each.endsWith(".sample") && isExecutable(join(folder, each)))) {
    hash.update(name).update(readFileSync(join(folder, name)));
  }
  const inRepository = configured && !isAbsolute(configured) && configured !== "." ? [configured] : [];
  return { folder, paths: [...MANAGED, ...inRepository], digest: hash.digest("hex") };
}

/**
 * Husky and its like keep hooks in an ignored folder, which a new worktree lacks, and git then runs
 * none without a word. This brings that folder in, or says that hooks are absent.
 */
export async function bringHooks(worktree: Worktree): Promise<void> {
  const { folder, paths } = await hooksOf(worktree);
  const configured = paths[MANAGED.length];
  if (configured === undefined || existsSync(folder)) return;
  const original = join(worktree.site.repository.root, configured);
  if (existsSync(original)) cpSync(original, folder, { recursive: true });
  else
    worktree.site.notice(
      `No git hook will run: core.hooksPath is ${configured}, which neither your checkout nor \`setup\` provides.`,
    );
}

/** The commit-msg hook's refusal of a message, if it refuses. Nothing is committed. */
export async function refusalOf(
  worktree: Worktree,
  hooks: Hooks,
  message: string,
): Promise<Exit | undefined> {
  const hook = join(hooks.folder, "commit-msg");
  if (!isExecutable(hook)) return undefined;
  const file = join(gitFolderOf(worktree.path), "COMMIT_EDITMSG");
  writeFileSync(file, `${message}\n`);
  // By way of a shell, as git does for a hook with no #! line.
  const exit = await supervise(
    worktree.launchOf([WINDOWS ? "sh" : "/bin/sh", "-c", '"$0" "$1"', hook, file]),
  );
  rmSync(file, { force: true });
  worktree.site.signal.throwIfAborted();
  return succeeded(exit) ? undefined : exit;
}

/** Commits what is staged, through the hooks. Returns their refusal, if they refuse. */
export async function commitThroughHooks(worktree: Worktree, message: string): Promise<Exit | undefined> {
  const command = ["git", "commit", "-q", "--allow-empty", "--cleanup=whitespace", "--file=-"];
  const exit = await supervise({ ...worktree.launchOf(command), stdin: message });
  worktree.site.signal.throwIfAborted();
  return succeeded(exit) ? undefined : exit;
}
