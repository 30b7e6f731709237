import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect } from "vitest";
import { pinned } from "../support/agents.ts";

/** Trusts the project and the hooks, as a person does in Codex. */
export async function trustHooks({ root, home, env }) {
  const config = join(home, ".codex/config.toml");
  appendFileSync(config, `\n[projects."${root}"]\ntrust_level = "trusted"\n`);
  const server = spawn(pinned("codex"), ["app-server"], {
    cwd: root,
    env,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const ask = (id, method, params) => server.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
  ask(1, "initialize", { clientInfo: { name: "test", version: "1" } });
  ask(2, "hooks/list", { cwds: [root] });
  for await (const line of createInterface({ input: server.stdout })) {
    const { id, result } = JSON.parse(line);
    if (id !== 2) continue;
    expect(result.data[0]).toMatchObject({ warnings: [], errors: [] });
    for (const { key, currentHash } of result.data[0].hooks) {
      // A plugin's hook has a second hash, of the plugin's files.
      const [hook, files] = currentHash.split("/");
      appendFileSync(config, `[hooks.state."${key}"]\ntrusted_hash = "${hook}"\n`);
      if (files) appendFileSync(config, `trusted_content_hash = "${files}"\n`);
    }
    server.stdin.end();
  }
}
