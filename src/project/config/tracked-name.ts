import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { childEnvironment } from "../../system/process/environment.ts";
import { findCommonGitFolder } from "./wrap.ts";

/**
 * A path from `root`, as git spells it. On a volume that ignores case, `progress.md` opens a tracked
 * `PROGRESS.md`, but a commit that names it so would miss that file.
 */
export function findTrackedName(root: string, path: string): string {
  if (!ignoresCase(root)) return path;
  const { stdout } = spawnSync("git", ["ls-files", "-z", "--", `:(icase,literal)${path}`], {
    cwd: root,
    env: childEnvironment(),
    encoding: "utf8",
  });
  const names = (stdout ?? "").split("\0").filter((name) => name.toLowerCase() === path.toLowerCase());
  return names.includes(path) ? path : (names[0] ?? path);
}

/** Git tries the volume when it makes a repository, and records the answer. Reading that starts no program. */
function ignoresCase(root: string): boolean {
  if (!existsSync(join(root, ".git"))) return false;
  const settings = join(findCommonGitFolder(root), "config");
  return existsSync(settings) && /^\s*ignorecase\s*=\s*true/im.test(readFileSync(settings, "utf8"));
}
