/** Notices files of the user's own checkout that change while an agent works. Only a sandbox can prevent that. */
import { lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { isGenerated } from "../core/gate/leftovers.ts";
import { isWork } from "./log/drift.ts";
import type { Site } from "./site.ts";

/** File times are coarser than the clock. */
const SLACK_MS = 20;
const MAX_FILES = 50;

/**
 * The uncommitted files that have been written or deleted since `began`, in milliseconds. Who did it cannot be
 * told: the user may be at work too. A deleted file has no time of its own, so its folder's is used.
 */
export async function changedInCheckout({ repository, config }: Site, began: number): Promise<string[]> {
  const status = [
    "status",
    "--porcelain",
    "-z",
    "--no-renames",
    "--untracked-files=all",
    "--ignored=matching",
  ];
  const rows = (await repository.git.ask([...status, "--ignore-submodules=dirty"]))?.split("\0") ?? [];
  const changedAt = (path: string): number => {
    try {
      return lstatSync(join(repository.root, path)).ctimeMs;
    } catch {
      return path === "." ? 0 : changedAt(dirname(path));
    }
  };
  return rows
    .map((row) => row.slice(3))
    .filter((path) => path && !path.endsWith("/") && !isGenerated(path) && isWork(config, path))
    .filter((path) => changedAt(path) >= began - SLACK_MS)
    .slice(0, MAX_FILES);
}
