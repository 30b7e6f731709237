import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { codex, pinned, projectOf } from "../support/agents.ts";

/** Trusts the project and its hooks, as a person does with /hooks in Codex. */
async function trustHooks({ root, home, env }) {
  const config = join(home, ".codex/config.toml");
  appendFileSync(config, `[projects."${root}"]\ntrust_level = "trusted"\n`);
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
    for (const { key, currentHash } of result.data[0].hooks)
      appendFileSync(config, `[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`);
    server.stdin.end();
  }
}

async function askCodex({ root, env }, prompt) {
  const session = spawn(pinned("codex"), ["exec", "--json", "-s", "workspace-write", "-"], {
    cwd: root,
    env,
    stdio: ["pipe", "ignore", "ignore"],
  });
  session.stdin.end(prompt);
  expect(await once(session, "close")).toEqual([0, null]);
}

test("with its hooks installed, Codex gets the pick-up, and is asked once for a clean exit only after an edit", async () => {
  const { project, model } = await projectOf(codex, {}, ({ prompt }) =>
    prompt.includes("EDIT-IT") ? [{ shell: "echo x > src/new.txt" }, { say: "Edited." }] : [{ say: "Fine." }],
  );
  await project.exits(
    0,
    "handoff",
    "--commit",
    "--state",
    "Half-way",
    "--why",
    "It is late",
    "--keep",
    "THE-FALLBACK. Why: a worker needs it",
  );
  expect((await project.exits(0, "install", "codex")).stderr).toContain("/hooks");
  await trustHooks(project);

  await askCodex(project, "A question");
  expect(model.requests).toHaveLength(1);
  expect(model.requests[0].body).toMatch(/Two rules hold.*THE-FALLBACK|THE-FALLBACK.*Two rules hold/s);

  await askCodex(project, "EDIT-IT");
  expect(model.requests).toHaveLength(4);
  expect(model.requests[3].prompt).toContain("src/new.txt");

  await project.exits(0, "install", "codex", "--remove");
  expect(project.has(".codex/hooks.json")).toBe(false);
});
