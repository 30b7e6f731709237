/** The repository's git hooks, as a worktree sees them. */
import { createHash } from "node:crypto";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { isExecutable } from "../../process/environment.ts";
import { type Exit, type Launch, succeeded, supervise } from "../../process/supervise.ts";
import { WINDOWS } from "../../process/table.ts";
import type { Worktree } from "../worktree/worktree.ts";
import { OWN_SETTINGS } from "./git.ts";

/** Where hook managers keep what their hooks run. */
const MANAGED = [
  ".husky",
  ".githooks",
  ".pre-commit-config.yaml",
  "lefthook.yml",
  ".lefthook.yml",
  "lefthook.yaml",
];

/** The upkeep that git would start in the background would only be stopped with the commit's other leftovers. */
const COMMIT = ["-c", "maintenance.auto=false", "commit", "-q", "--allow-empty", "--cleanup=whitespace"];

export interface Hooks {
  folder: string;
  /** The paths in the repository that define hooks. */
  paths: string[];
  /** Whether there is one that git would run. */
  any: boolean;
  /** Changes when a hook, or the place of hooks, does. */
  digest: string;
}

export async function hooksOf({ git, path, site }: Worktree): Promise<Hooks> {
  const configured = await git.ask(["config", "--type=path", "core.hooksPath"], { hooks: true });
  const folder = configured ? resolve(path, configured) : join(site.repository.gitFolder, "hooks");
  const hash = createHash("sha256").update(folder);
  const names = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : [];
  const active = names
    .toSorted()
    .filter((name) => !name.endsWith(".sample") && isExecutable(join(folder, name)));
  for (const name of active) hash.update(name).update(readFileSync(join(folder, name)));
  const inRepository = configured && !isAbsolute(configured) && configured !== "." ? [configured] : [];
  return { folder, paths: [...MANAGED, ...inRepository], any: active.length > 0, digest: hash.digest("hex") };
}

/**
 * Husky and its like keep hooks in an ignored folder, which a new worktree lacks, and git then runs
 * none without a word. This brings that folder in, or says that hooks are absent.
 */
export async function bringHooks(worktree: Worktree): Promise<{ hooks: Hooks; brought: boolean }> {
  const hooks = await hooksOf(worktree);
  const configured = hooks.paths[MANAGED.length];
  if (configured === undefined || existsSync(hooks.folder)) return { hooks, brought: false };
  const original = join(worktree.site.repository.root, configured);
  if (existsSync(original)) cpSync(original, hooks.folder, { recursive: true });
  else
    worktree.site.notice(
      `No git hook will run: core.hooksPath is ${configured}, which neither your checkout nor \`setup\` provides.`,
    );
  return { hooks: await hooksOf(worktree), brought: true };
}

/** The commit-msg hook's refusal of a message, if it refuses. Nothing is committed. */
export async function refusalOf(
  worktree: Worktree,
  hooks: Hooks,
  message: string,
): Promise<Exit | undefined> {
  if (!isExecutable(join(hooks.folder, "commit-msg"))) return undefined;
  return withMessageFile(worktree, message, (file) => runHook(worktree, hooks, ["commit-msg", file], file));
}

/** The pre-commit hook's refusal of what is staged, if it refuses. Nothing is committed. */
export function refusalOfStaged(worktree: Worktree, hooks: Hooks): Promise<Exit | undefined> {
  return withMessageFile(worktree, "", (file) => runHook(worktree, hooks, ["pre-commit"], file));
}

/** Commits what is staged, through the hooks. Returns their refusal, if they refuse. */
export async function commitThroughHooks(worktree: Worktree, message: string): Promise<Exit | undefined> {
  if (!worktree.site.config.wrap)
    return refusalIn(worktree, { ...worktree.launchOf(["git", ...COMMIT, "--file=-"]), stdin: message });
  // Hooks run the agent's code, so they go inside `wrap`. Git stays outside, and the sandbox need not write its folder.
  const hooks = await hooksOf(worktree);
  return withMessageFile(worktree, message, async (file) => {
    for (const hook of [["pre-commit"], ["prepare-commit-msg", file, "message"], ["commit-msg", file]]) {
      const refusal = await runHook(worktree, hooks, hook, file);
      if (refusal) return refusal;
    }
    await worktree.git.run([...COMMIT, "--file=-"], { input: readFileSync(file) });
    await runHook(worktree, hooks, ["post-commit"], file);
    return undefined;
  });
}

/** Stages and commits in one step. Only where no hook runs, since some hooks cannot work with that. */
export function commitAllUnhooked(worktree: Worktree, message: string): Promise<Exit | undefined> {
  const launch = worktree.launchOf(["git", ...OWN_SETTINGS, ...COMMIT, "--all", "--file=-"]);
  return refusalIn(worktree, { ...launch, wrap: null, stdin: message });
}

async function withMessageFile<Result>(
  worktree: Worktree,
  message: string,
  use: (file: string) => Promise<Result>,
): Promise<Result> {
  const folder = `${worktree.path}.message`;
  mkdirSync(folder, { recursive: true });
  try {
    writeFileSync(join(folder, "COMMIT_EDITMSG"), `${message}\n`);
    return await use(join(folder, "COMMIT_EDITMSG"));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function runHook(
  worktree: Worktree,
  hooks: Hooks,
  [name = "", ...args]: readonly string[],
  messageFile: string,
): Promise<Exit | undefined> {
  const hook = join(hooks.folder, name);
  if (!isExecutable(hook)) return undefined;
  // By way of a shell, as git does for a hook with no #! line.
  const command = [WINDOWS ? "sh" : "/bin/sh", "-c", '"$0" "$@"', hook, ...args];
  return refusalIn(worktree, { ...worktree.launchOf(command), scratch: dirname(messageFile) });
}

async function refusalIn({ site }: Worktree, launch: Launch): Promise<Exit | undefined> {
  const exit = await supervise(launch);
  site.signal.throwIfAborted();
  return succeeded(exit) ? undefined : exit;
}
