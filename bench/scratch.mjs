// Throwaway repositories for benchmarks, apart from the user's own git settings.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));

export async function withScratch(work) {
  const home = mkdtempSync(join(tmpdir(), "lineage-bench-"));
  writeFileSync(
    join(home, ".gitconfig"),
    "[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n",
  );
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" };

  /** A repository with `files`, a map from path to text, in one commit. */
  function repository(files) {
    const root = mkdtempSync(join(home, "repo-"));
    const run = (program, args, input) =>
      execFileSync(program, args, {
        cwd: root,
        env,
        input,
        encoding: "utf8",
        stdio: "pipe",
        maxBuffer: 2 ** 28,
      });
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text);
    }
    for (const args of [
      ["init", "-q"],
      ["add", "-A"],
      ["commit", "-qm", "Start"],
    ])
      run("git", args);
    return {
      root,
      run,
      node: (args) => run(process.execPath, args),
      lineage: (args, input) => run(process.execPath, [MAIN, ...args], input),
    };
  }

  try {
    return await work({ home, env, repository });
  } finally {
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  }
}
