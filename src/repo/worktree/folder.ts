/** The folder of a repository's worktrees, such as `~/.local/state/lineage/shop-3f9a1c07be`. */
import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { basename, isAbsolute, join } from "node:path";

export function worktreesFolder({ root, gitFolder }: { root: string; gitFolder: string }): string {
  const configured = process.env.XDG_STATE_HOME;
  const state = configured && isAbsolute(configured) ? configured : join(homedir(), ".local", "state");
  const id = createHash("sha256").update(gitFolder).digest("hex").slice(0, 10);
  return join(state, "lineage", `${basename(root).replace(/[^\w.-]+/g, "-")}-${id}`);
}
