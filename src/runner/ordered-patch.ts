/** Puts a patch in the order in which it is read, by the base's own word on which files are generated. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type FilePatch, type OrderedPatch, orderPatch } from "../core/diff-order.ts";
import type { Git } from "../repo/git/git.ts";

/** `base` must be a commit that the author could not change, or it could mark its own code as generated. */
export async function readOrderedPatch(git: Git, base: string, files: FilePatch[]): Promise<OrderedPatch> {
  const paths = files.flatMap((file) => file.paths);
  return orderPatch(
    files,
    files.length > 1 && paths.length > 0 ? await readGenerated(git, base, paths) : new Map(),
  );
}

/** Before 2.40, git reads a commit's attributes only from an index, so the commit is put in a temporary one. */
async function readGenerated(git: Git, base: string, paths: string[]): Promise<Map<string, boolean>> {
  const folder = mkdtempSync(join(tmpdir(), "lineage-index-"));
  try {
    const env = { GIT_INDEX_FILE: join(folder, "index") };
    await git.attempt(["-c", "core.splitIndex=false", "read-tree", "--end-of-options", base], { env });
    const command = ["check-attr", "--cached", "-z", "--stdin", "diff", "linguist-generated"];
    const output = (await git.runOrNull(command, { env, input: paths.join("\0") })) ?? "";
    const declared = new Map<string, boolean>();
    for (const [, path = "", name, value] of output.matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/g)) {
      if (name === "diff" && value === "unset") declared.set(path, true);
      if (name !== "diff" && value !== "unspecified") declared.set(path, value === "set" || value === "true");
    }
    return declared;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
