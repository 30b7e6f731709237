import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "smol-toml";
import { expect, onTestFinished, test } from "vitest";
import { findAgentParts } from "../../src/handoff/install/agent-parts.ts";

test.each(["claude", "codex"])(
  "%s finds the project's own copy from a subfolder, then the one on PATH, and is silent with neither",
  (agent) => {
    const root = mkdtempSync(join(tmpdir(), "lineage local copy "));
    onTestFinished(() => rmSync(root, { recursive: true }));
    for (const folder of ["node_modules/.bin", "src"]) mkdirSync(join(root, folder), { recursive: true });
    writeFileSync(join(root, "node_modules/.bin/lineage"), '#!/bin/sh\necho "$@"\n', { mode: 0o755 });
    const env = {
      PATH: `${join(root, "global")}:/usr/bin:/bin`,
      HOME: root,
      ...(agent === "claude" && { CLAUDE_PROJECT_DIR: root }),
    };
    execFileSync("git", ["init", "-q"], { cwd: root, env });
    const shell = (args, input = "") => {
      const { status, stdout, stderr } = spawnSync("sh", args, { cwd: join(root, "src"), env, input });
      expect([status, String(stderr)]).toEqual([0, ""]);
      return String(stdout);
    };

    const [hooks, mcp] = findAgentParts(agent, root);
    const hook = ["-c", JSON.parse(hooks.add("")).hooks.Stop[0].hooks[0].command];
    const servers = agent === "claude" ? JSON.parse(mcp.add("")).mcpServers : parse(mcp.add("")).mcp_servers;
    expect(shell(hook)).toBe(`hook ${agent}\n`);
    expect(shell(servers.lineage.args)).toBe("mcp\n");
    expect(hooks.remove(hooks.add(""))).toBe("");

    renameSync(join(root, "node_modules/.bin"), join(root, "global"));
    expect([shell(hook), shell(servers.lineage.args)]).toEqual([`hook ${agent}\n`, "mcp\n"]);

    rmSync(join(root, "global"), { recursive: true });
    expect(shell(hook)).toBe("");
    const messages = '{"method":"notifications/initialized"}\n{"id":"a","method":"tools/list"}\n';
    expect(JSON.parse(shell(servers.lineage.args, messages))).toMatchObject({
      id: "a",
      result: { tools: [] },
    });
  },
);
