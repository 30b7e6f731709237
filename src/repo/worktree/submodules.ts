/** A worktree's submodules. Each is a repository of the agent's, so git runs in one only as the project's commands do. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Change } from "../../core/gate/changes.ts";
import { capture, type Exit, succeeded, supervise } from "../../system/process/supervise.ts";
import { NO_PUSHING, withoutLogin } from "../git/settings.ts";
import type { Worktree } from "./worktree.ts";

const LIST_SOURCES = `printf '%s\\0' "$name" "$(git -C "$toplevel" config "submodule.$name.url")" "$(git rev-parse --absolute-git-dir)"`;
const UPDATE = `cd .. && git "$@" submodule update -q --init --recursive --force &&
git submodule foreach -q --recursive 'git clean -ffdq && git config remote.origin.pushurl ${NO_PUSHING}'`;

/** They come from the user's own copies where they can, which needs no network or login. */
export async function checkOutSubmodules(worktree: Worktree): Promise<Exit | undefined> {
  if (!existsSync(join(worktree.path, ".gitmodules"))) return undefined;
  const { git } = worktree.site.repository;
  const listed = await git.ask(["submodule", "foreach", "-q", "--recursive", LIST_SOURCES], { hooks: true });
  // Rewriting an address leaves the true one for the agent to fetch from. Git does not rewrite a path.
  const local = [...(listed ?? "").matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/g)].flatMap(
    ([, name, url = "", folder]) => [
      "-c",
      url.includes(":") ? `url.${folder}.insteadOf=${withoutLogin(url)}` : `submodule.${name}.url=${folder}`,
    ],
  );
  // A `wrap` may keep its folder's `.git` read-only, and this writes there. So that is its folder.
  const paths = { directory: worktree.clone.folder, scratch: worktree.path };
  const update = async (...settings: string[]): Promise<Exit> =>
    supervise({ ...(await worktree.prepareLaunch(["sh", "-c", UPDATE, "sh", ...settings])), ...paths });
  // Git allows a local source only when told to.
  if (local.length > 0 && succeeded(await update("-c", "protocol.file.allow=always", ...local)))
    return undefined;
  const exit = await update();
  return succeeded(exit) ? undefined : exit;
}

/** Removes what a command has left in them, which the next gate would take for an agent's edits. */
export async function cleanSubmodules(worktree: Worktree): Promise<void> {
  if (!existsSync(join(worktree.path, ".gitmodules"))) return;
  await supervise(
    await worktree.prepareLaunch(["git", "submodule", "foreach", "-q", "--recursive", "git clean -ffdq"]),
  );
}

/** What a submodule holds that a commit of the worktree would not. `moved` says that it is at another commit than on the base. */
export async function submoduleFault(
  worktree: Worktree,
  path: string,
  moved: boolean,
): Promise<Change["submodule"]> {
  if (!existsSync(join(worktree.path, path, ".git"))) return undefined;
  const ask = async (...args: string[]): Promise<string[]> =>
    (
      await capture({
        ...(await worktree.prepareLaunch(["git", "-C", `./${path}`, ...args])),
        log: undefined,
      })
    ).lines;
  if ((await ask("status", "--porcelain")).length > 0) return "dirty";
  if (!moved || (await ask("for-each-ref", "--count=1", "--contains=HEAD", "refs/remotes/")).length > 0)
    return undefined;
  const { repository } = worktree.site;
  const [commit = ""] = await ask("rev-parse", "HEAD");
  const theirs = repository.gitIn(join(repository.root, path));
  return /^[0-9a-f]+$/.test(commit) && (await theirs.attempt(["cat-file", "-e", commit])).ok
    ? undefined
    : "unshared";
}
