/** Tries `wrap` with a small script, so that a fault in it is not taken for a red base or a crashed agent. */
import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { oneLine } from "../../core/text.ts";
import type { Workspace } from "../../project/workspace.ts";
import { worktreesFolder } from "../../repo/worktree/folder.ts";
import { InputError } from "../../system/input-error.ts";
import { describeExit, succeeded, supervise } from "../../system/process/supervise.ts";

const SECONDS = 120;
const SCRIPT = `read -r line && true > "$1/input"
true > ./worktree; true > "$1/scratch"
test -r "$2/HEAD" && true > "$1/git"
test -w "$2/config" && true > "$1/git-writable"
exit 0`;

/** Throws an InputError when commands cannot work under it. Null when there is no `wrap`. */
export async function tryWrap({ config, repository }: Workspace): Promise<{ gitWritable: boolean } | null> {
  const { wrap } = config;
  if (!wrap) return null;
  mkdirSync(worktreesFolder(repository), { recursive: true, mode: 0o700 });
  const folder = mkdtempSync(join(worktreesFolder(repository), "wrap-"));
  const [directory, scratch] = [join(folder, "work"), join(folder, "scratch")];
  const fault = (cause: string, fix: string): InputError =>
    new InputError(config.complaint(["wrap"], `\`wrap\` ${cause}`, fix));
  try {
    for (const each of [directory, scratch]) mkdirSync(each);
    const command = ["/bin/sh", "-c", SCRIPT, "sh", scratch, wrap.gitFolder];
    const exit = await supervise({ command, directory, scratch, wrap, stdin: "line\n", seconds: SECONDS });
    if (!succeeded(exit)) {
      const cause = `${describeExit(exit)}: ${oneLine(exit.output, 300)}`;
      throw fault(cause, "It must run the words that follow it as a command.");
    }
    const needs = [
      ["work/worktree", "start a command in $LINEAGE_WORKTREE, and let it write there"],
      ["scratch/scratch", "let a command write $LINEAGE_SCRATCH, at the same path"],
      ["scratch/git", "let a command read $LINEAGE_GIT_DIR, at the same path"],
      ["scratch/input", "pass on standard input, as `docker run -i` does"],
    ] as const;
    const [, unmet] = needs.find(([sign]) => !existsSync(join(folder, sign))) ?? [];
    if (unmet) throw fault("would keep agents from working.", `It must ${unmet}.`);
    return { gitWritable: existsSync(join(scratch, "git-writable")) };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
