/**
 * Checks out, cleans and inspects a worktree's submodules. The agent controls their git settings, so git runs
 * in them only the way that project commands do: inside the sandbox or `wrap`, if there is one.
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { FileChange } from "../../core/gate/changes.ts";
import { capture, type ProcessExit, succeeded, supervise } from "../../system/process/supervise.ts";
import { DISABLED_PUSH_URL, withoutLogin } from "../git/settings.ts";
import type { Worktree } from "./worktree.ts";

const LIST_SOURCES = `printf '%s\\0' "$name" "$(git -C "$toplevel" config "submodule.$name.url")" "$(git rev-parse --absolute-git-dir)"`;
const updateScript = (
  keepIgnored: boolean,
): string => `cd .. && git "$@" submodule update -q --init --recursive --force &&
git submodule foreach -q --recursive 'git clean -ffdq${keepIgnored ? "" : "x"} && git config remote.origin.pushurl ${DISABLED_PUSH_URL}'`;

/**
 * Clones them from the user's own copies where possible, which needs no network or login, and otherwise from
 * their URLs. Returns the exit of the command if that fails.
 */
export async function checkOutSubmodules(
  worktree: Worktree,
  keepIgnored: boolean,
): Promise<ProcessExit | undefined> {
  if (!existsSync(join(worktree.path, ".gitmodules"))) return undefined;
  const { git } = worktree.context.repository.original;
  const listed = await git.runOrNull(["submodule", "foreach", "-q", "--recursive", LIST_SOURCES], {
    hooks: true,
  });
  // `insteadOf` redirects a URL while the real one stays configured for the agent to fetch from. Git does not
  // apply it to a path, so there the setting itself is overridden.
  const local = [...(listed ?? "").matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/g)].flatMap(
    ([, name, url = "", folder]) => [
      "-c",
      url.includes(":") ? `url.${folder}.insteadOf=${withoutLogin(url)}` : `submodule.${name}.url=${folder}`,
    ],
  );
  // A `wrap` may make `.git` in its working directory read-only, and this command must write there. So it
  // starts in `.git` itself, with the worktree as a second writable folder.
  const paths = { directory: worktree.clone.folder, scratch: worktree.path };
  const update = async (...settings: string[]): Promise<ProcessExit> =>
    supervise({
      ...(await worktree.prepareLaunch(["sh", "-c", updateScript(keepIgnored), "sh", ...settings])),
      ...paths,
    });
  // Git refuses to clone a submodule from a local path unless `protocol.file.allow` says so.
  if (local.length > 0 && succeeded(await update("-c", "protocol.file.allow=always", ...local)))
    return undefined;
  const exit = await update();
  return succeeded(exit) ? undefined : exit;
}

/** Removes untracked files that a command left in submodules, which a gate would take for an agent's. */
export async function cleanSubmodules(worktree: Worktree): Promise<void> {
  if (!existsSync(join(worktree.path, ".gitmodules"))) return;
  await supervise(
    await worktree.prepareLaunch(["git", "submodule", "foreach", "-q", "--recursive", "git clean -ffdq"]),
  );
}

/**
 * Whether a submodule has something that a commit of the worktree would lose: uncommitted edits, or a commit
 * that neither its remote nor the user's copy has. `moved` says that it is at another commit than on the
 * base.
 */
export async function findSubmoduleFault(
  worktree: Worktree,
  path: string,
  moved: boolean,
): Promise<FileChange["submodule"]> {
  if (!existsSync(join(worktree.path, path, ".git"))) return undefined;
  const runInSubmodule = async (...args: string[]): Promise<string[]> =>
    (
      await capture({
        ...(await worktree.prepareLaunch(["git", "-C", `./${path}`, ...args])),
        log: undefined,
      })
    ).lines;
  if ((await runInSubmodule("status", "--porcelain")).length > 0) return "dirty";
  if (
    !moved ||
    (await runInSubmodule("for-each-ref", "--count=1", "--contains=HEAD", "refs/remotes/")).length > 0
  )
    return undefined;
  const repository = worktree.context.repository.original;
  const [commit = ""] = await runInSubmodule("rev-parse", "HEAD");
  const theirs = repository.gitIn(join(repository.root, path));
  return /^[0-9a-f]+$/.test(commit) && (await theirs.attempt(["cat-file", "-e", commit])).ok
    ? undefined
    : "unshared";
}
