import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { withHooks, withoutHooks } from "../../src/handoff/install/hooks.ts";
import { findInvocation } from "../../src/handoff/install/invocation.ts";

test.each(["claude", "codex"])("%s's hooks find the project's own copy from a subfolder", (agent) => {
  const root = mkdtempSync(join(tmpdir(), "lineage local copy "));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const folder of ["node_modules/.bin", "src"]) mkdirSync(join(root, folder), { recursive: true });
  writeFileSync(join(root, "node_modules/.bin/lineage"), '#!/bin/sh\necho "$@"\n', { mode: 0o755 });
  const env = { PATH: process.env.PATH, HOME: root, ...(agent === "claude" && { CLAUDE_PROJECT_DIR: root }) };
  execFileSync("git", ["init", "-q"], { cwd: root, env });

  const settings = withHooks("", findInvocation(root).hook(agent), agent);
  const { command } = JSON.parse(settings).hooks.Stop[0].hooks[0];

  const said = execFileSync("sh", ["-c", command], { cwd: join(root, "src"), env, encoding: "utf8" });
  expect(said).toBe(`hook ${agent}\n`);
  expect(withoutHooks(settings, agent)).toBe("");
});
