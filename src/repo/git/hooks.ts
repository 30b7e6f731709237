/**
 * Finds and runs the repository's git hooks. A hook can run code that the agent wrote, so Lineage launches it
 * like any project command, in the agent's clone, and never lets its own git start one.
 */
import { createHash } from "node:crypto";
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { isWithin, listFolder } from "../../system/paths.ts";
import { isExecutable } from "../../system/process/environment.ts";
import { type ProcessExit, succeeded, supervise } from "../../system/process/supervise.ts";
import { WINDOWS } from "../../system/process/table.ts";
import { ensureSafePath, ensureVacantPath, readRegularFile, removeTree } from "../worktree/untrusted.ts";
import type { Worktree } from "../worktree/worktree.ts";
import { settingValue } from "./settings.ts";

/** Where hook managers such as Husky keep their scripts and settings. */
const HOOK_MANAGER_PATHS = [
  ".husky",
  ".githooks",
  ".pre-commit-config.yaml",
  "lefthook.yml",
  ".lefthook.yml",
  "lefthook.yaml",
];
const MESSAGE_FILE = "COMMIT_EDITMSG";

export interface GitHooks {
  folder: string;
  /** The paths in the repository that define hooks, which an agent must not change. */
  paths: string[];
  /** The events that have a hook, such as "pre-commit". */
  events: string[];
  /** The events whose hook is a git setting and not a file. Only `git hook run` can run those. */
  configured: string[];
  /** A hash that changes when any hook does, or the folder that hooks are read from. */
  digest: string;
}

export async function readHooks(worktree: Worktree): Promise<GitHooks> {
  const { path, clone } = worktree;
  const settings = await worktree.sync.readCloneSettings();
  const hooksPath = settingValue(settings, "core.hookspath")?.replace(/^~(?=\/)/, homedir());
  const folder = hooksPath ? resolve(path, hooksPath) : join(clone.folder, "hooks");
  const defined = settings.filter(([key]) => key.startsWith("hook."));
  const hash = createHash("sha256").update(folder).update(JSON.stringify(defined));
  const files = listFolder(folder)
    .toSorted()
    .filter((name) => !name.endsWith(".sample") && isExecutable(join(folder, name)));
  for (const name of files) hash.update(name).update(readFileSync(join(folder, name)));
  const configured = defined.flatMap(([key, event]) => (key.endsWith(".event") && event) || []);
  const inRepository = hooksPath && !isAbsolute(hooksPath) && hooksPath !== "." ? [hooksPath] : [];
  return {
    folder,
    paths: [...HOOK_MANAGER_PATHS, ...inRepository],
    events: [...files, ...configured],
    configured,
    digest: hash.digest("hex"),
  };
}

/**
 * Makes sure that the worktree has the user's hooks. Husky and similar tools keep them in an ignored folder,
 * which a new worktree lacks, and git then silently runs none. That folder is copied from the user's
 * checkout, or the user is warned if it is not there either.
 */
export async function ensureHooks(worktree: Worktree): Promise<{ hooks: GitHooks; wasMissing: boolean }> {
  const linked = relinkHooks(worktree);
  const found = await readHooks(worktree);
  const hooksPath = found.paths[HOOK_MANAGER_PATHS.length];
  const hooks = { ...found, paths: [...found.paths, ...linked] };
  if (hooksPath === undefined || hooksPath.includes("..") || existsSync(hooks.folder))
    return { hooks, wasMissing: false };
  const original = join(worktree.context.repository.root, hooksPath);
  if (existsSync(original)) cpSync(original, ensureSafePath(worktree.path, hooksPath), { recursive: true });
  else
    worktree.context.notice(
      `No git hook will run: core.hooksPath is ${hooksPath}, which neither your checkout nor \`setup\` provides.`,
    );
  return { hooks: await readHooks(worktree), wasMissing: true };
}

/**
 * Points symlinked hooks at the worktree's own scripts, and returns the paths of those scripts. As copied
 * into the clone, such a link still leads to the script in the user's checkout, and would act on that
 * checkout.
 */
function relinkHooks({ path, clone, context }: Worktree): string[] {
  return listFolder(ensureSafePath(path, ".git/hooks")).flatMap((name) => {
    const link = join(clone.folder, "hooks", name);
    if (!lstatSync(link).isSymbolicLink()) return [];
    const target = resolve(dirname(link), readlinkSync(link));
    const from = [path, context.repository.root].find((folder) => isWithin(folder, target));
    const script = from && relative(from, target);
    if (!script || script.startsWith(".git/") || !existsSync(join(path, script))) return [];
    symlinkSync(join("../..", script), ensureVacantPath(path, `.git/hooks/${name}`));
    return [script];
  });
}

/** Runs the commit-msg hook on a message, without committing. Returns its exit if it refuses. */
async function tryCommitMsgHook(
  worktree: Worktree,
  hooks: GitHooks,
  message: string,
): Promise<ProcessExit | undefined> {
  return (await runHooks(worktree, hooks, ["commit-msg"], message)).refusal;
}

/** The first of the messages that the commit-msg hook accepts. The last is not tried, since it is taken in any case. */
export async function chooseMessage(worktree: Worktree, messages: readonly string[]): Promise<string> {
  const others = messages.slice(0, -1);
  if (others.length > 0) {
    const hooks = await readHooks(worktree);
    for (const message of others) if (!(await tryCommitMsgHook(worktree, hooks, message))) return message;
  }
  return messages.at(-1) ?? "";
}

/** Returns the commit-msg hook's refusal of the first message, if it accepts none of them. */
export async function tryMessages(
  worktree: Worktree,
  hooks: GitHooks | undefined,
  messages: readonly string[],
): Promise<ProcessExit | undefined> {
  let first: ProcessExit | undefined;
  for (const message of messages) {
    const refusal = hooks && (await tryCommitMsgHook(worktree, hooks, message));
    if (!refusal) return undefined;
    first ??= refusal;
  }
  return first;
}

/** Runs the pre-commit hook on what is staged, without committing. Returns its exit if it refuses. */
export async function tryPreCommitHook(
  worktree: Worktree,
  hooks: GitHooks,
): Promise<ProcessExit | undefined> {
  return (await runHooks(worktree, hooks, ["pre-commit"], "")).refusal;
}

/** Commits what is staged, running hooks as `git commit` would. Returns the exit of a hook that refuses. */
export async function commitThroughHooks(
  worktree: Worktree,
  draft: string,
): Promise<ProcessExit | undefined> {
  const hooks = await readHooks(worktree);
  const before = ["pre-commit", "prepare-commit-msg", "commit-msg"];
  const { refusal, message } = await runHooks(worktree, hooks, before, draft);
  if (refusal) return refusal;
  await worktree.git.run(["commit", "-q", "--allow-empty", "--cleanup=whitespace", "--file=-"], {
    input: message,
  });
  await runHooks(worktree, hooks, ["post-commit"], message);
  return undefined;
}

/**
 * Runs the hooks for these events in order, until one refuses. Returns the commit message, which a hook may
 * have edited. What the pre-commit hook stages in the clone is staged for the commit too.
 */
async function runHooks(
  worktree: Worktree,
  hooks: GitHooks,
  events: readonly string[],
  message: string,
): Promise<{ refusal?: ProcessExit; message: string }> {
  const present = events.filter((event) => hooks.events.includes(event));
  if (present.length === 0) return { message };
  const scratch = `${worktree.path}.message`;
  const file = join(scratch, MESSAGE_FILE);
  const argumentsOf: Record<string, string[]> = {
    "prepare-commit-msg": [file, "message"],
    "commit-msg": [file],
  };
  removeTree(scratch);
  mkdirSync(scratch);
  try {
    writeFileSync(file, `${message}\n`);
    for (const event of present) {
      // Run through a shell, as git does, so that a hook with no #! line works.
      const program = hooks.configured.includes(event)
        ? ["git", "hook", "run", event, "--"]
        : [WINDOWS ? "sh" : "/bin/sh", "-c", '"$0" "$@"', join(hooks.folder, event)];
      const launch = await worktree.prepareLaunch([...program, ...(argumentsOf[event] ?? [])], { scratch });
      const exit = await supervise({ ...launch, env: { ...launch.env, GIT_EDITOR: ":" } });
      worktree.context.signal.throwIfAborted();
      if (!succeeded(exit)) return { refusal: exit, message };
      if (event === "pre-commit") await worktree.sync.importStaged();
    }
    return { message: readRegularFile(scratch, MESSAGE_FILE) ?? message };
  } finally {
    removeTree(scratch);
  }
}
