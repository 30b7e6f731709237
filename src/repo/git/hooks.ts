/** The repository's git hooks. They run the agent's code, so they run in its clone, and git itself never starts one. */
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
import { isWithin, namesIn } from "../../system/paths.ts";
import { isExecutable } from "../../system/process/environment.ts";
import { type Exit, succeeded, supervise } from "../../system/process/supervise.ts";
import { WINDOWS } from "../../system/process/table.ts";
import { clearWay, makeRoom, readPlain, removeTree } from "../worktree/untrusted.ts";
import type { Worktree } from "../worktree/worktree.ts";
import { valueOf } from "./settings.ts";

/** Where hook managers keep what their hooks run. */
const MANAGED = [
  ".husky",
  ".githooks",
  ".pre-commit-config.yaml",
  "lefthook.yml",
  ".lefthook.yml",
  "lefthook.yaml",
];
const MESSAGE_FILE = "COMMIT_EDITMSG";

export interface Hooks {
  folder: string;
  /** The paths in the repository that define hooks. */
  paths: string[];
  /** The events that have a hook, such as "pre-commit". */
  events: string[];
  /** Those of them whose hook is a setting and no file. Only git can run one. */
  configured: string[];
  /** Changes when a hook, or the place of hooks, does. */
  digest: string;
}

export async function hooksOf(worktree: Worktree): Promise<Hooks> {
  const { path, clone } = worktree;
  const settings = await worktree.sync.cloneSettings();
  const hooksPath = valueOf(settings, "core.hookspath")?.replace(/^~(?=\/)/, homedir());
  const folder = hooksPath ? resolve(path, hooksPath) : join(clone.folder, "hooks");
  const defined = settings.filter(([key]) => key.startsWith("hook."));
  const hash = createHash("sha256").update(folder).update(JSON.stringify(defined));
  const files = namesIn(folder)
    .toSorted()
    .filter((name) => !name.endsWith(".sample") && isExecutable(join(folder, name)));
  for (const name of files) hash.update(name).update(readFileSync(join(folder, name)));
  const configured = defined.flatMap(([key, event]) => (key.endsWith(".event") && event) || []);
  const inRepository = hooksPath && !isAbsolute(hooksPath) && hooksPath !== "." ? [hooksPath] : [];
  return {
    folder,
    paths: [...MANAGED, ...inRepository],
    events: [...files, ...configured],
    configured,
    digest: hash.digest("hex"),
  };
}

/**
 * Husky and its like keep hooks in an ignored folder, which a new worktree lacks, and git then runs
 * none without a word. This brings that folder in, or says that hooks are absent.
 */
export async function bringHooks(worktree: Worktree): Promise<{ hooks: Hooks; wasMissing: boolean }> {
  const linked = relink(worktree);
  const found = await hooksOf(worktree);
  const hooksPath = found.paths[MANAGED.length];
  const hooks = { ...found, paths: [...found.paths, ...linked] };
  if (hooksPath === undefined || hooksPath.includes("..") || existsSync(hooks.folder))
    return { hooks, wasMissing: false };
  const original = join(worktree.site.repository.root, hooksPath);
  if (existsSync(original)) cpSync(original, clearWay(worktree.path, hooksPath), { recursive: true });
  else
    worktree.site.notice(
      `No git hook will run: core.hooksPath is ${hooksPath}, which neither your checkout nor \`setup\` provides.`,
    );
  return { hooks: await hooksOf(worktree), wasMissing: true };
}

/**
 * A hook that is a link to a script of the project was copied as a link to the user's script, and would work in
 * their checkout. This points it at the clone's own, and returns the paths of those scripts.
 */
function relink({ path, clone, site }: Worktree): string[] {
  return namesIn(clearWay(path, ".git/hooks")).flatMap((name) => {
    const link = join(clone.folder, "hooks", name);
    if (!lstatSync(link).isSymbolicLink()) return [];
    const target = resolve(dirname(link), readlinkSync(link));
    const from = [path, site.repository.root].find((folder) => isWithin(folder, target));
    const script = from && relative(from, target);
    if (!script || script.startsWith(".git/") || !existsSync(join(path, script))) return [];
    symlinkSync(join("../..", script), makeRoom(path, `.git/hooks/${name}`));
    return [script];
  });
}

/** The commit-msg hook's refusal of a message, if it refuses. Nothing is committed. */
export async function refusalOf(
  worktree: Worktree,
  hooks: Hooks,
  message: string,
): Promise<Exit | undefined> {
  return (await runHooks(worktree, hooks, ["commit-msg"], message)).refusal;
}

/** The pre-commit hook's refusal of what is staged, if it refuses. Nothing is committed. */
export async function refusalOfStaged(worktree: Worktree, hooks: Hooks): Promise<Exit | undefined> {
  return (await runHooks(worktree, hooks, ["pre-commit"], "")).refusal;
}

/** Commits what is staged, through the hooks. Returns their refusal, if they refuse. */
export async function commitThroughHooks(worktree: Worktree, draft: string): Promise<Exit | undefined> {
  const hooks = await hooksOf(worktree);
  const before = ["pre-commit", "prepare-commit-msg", "commit-msg"];
  const { refusal, message } = await runHooks(worktree, hooks, before, draft);
  if (refusal) return refusal;
  await worktree.git.run(["commit", "-q", "--allow-empty", "--cleanup=whitespace", "--file=-"], {
    input: message,
  });
  await runHooks(worktree, hooks, ["post-commit"], message);
  return undefined;
}

/** Runs them in order until one refuses. Returns the message as they leave it, and stages what they stage. */
async function runHooks(
  worktree: Worktree,
  hooks: Hooks,
  events: readonly string[],
  message: string,
): Promise<{ refusal?: Exit; message: string }> {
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
      // By way of a shell, as git does for a hook with no #! line.
      const program = hooks.configured.includes(event)
        ? ["git", "hook", "run", event, "--"]
        : [WINDOWS ? "sh" : "/bin/sh", "-c", '"$0" "$@"', join(hooks.folder, event)];
      const launch = await worktree.prepareLaunch([...program, ...(argumentsOf[event] ?? [])], { scratch });
      const exit = await supervise({ ...launch, env: { ...launch.env, GIT_EDITOR: ":" } });
      worktree.site.signal.throwIfAborted();
      if (!succeeded(exit)) return { refusal: exit, message };
      if (event === "pre-commit") await worktree.sync.takeInStaged();
    }
    return { message: readPlain(scratch, MESSAGE_FILE) ?? message };
  } finally {
    removeTree(scratch);
  }
}
