import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { codex, pinned, projectOf } from "../support/agents.ts";
import { withPrograms } from "../support/bubblewrap.ts";
import { slowTest } from "../support/full.ts";
import { Terminal } from "../support/interactive.ts";
import { trustHooks } from "./codex-trust.ts";

async function askCodex({ root, env }, prompt, ...flags) {
  const session = spawn(pinned("codex"), ["exec", "--json", "-s", "workspace-write", ...flags, "-"], {
    cwd: root,
    env,
    stdio: ["pipe", "ignore", "ignore"],
  });
  session.stdin.end(prompt);
  expect(await once(session, "close")).toEqual([0, null]);
}

async function withHooks(script, level = "ask") {
  const { project, model } = await projectOf(
    codex,
    { hooks: level, files: { "src/old.txt": "old\n" } },
    script,
  );
  const keep = "THE-FALLBACK. Why: a worker needs it (paths: src/old.txt)";
  await project.exits(0, "handoff", "--commit", "--state", "Half-way", "--why", "It is late", "--keep", keep);
  expect((await project.exits(0, "install", "codex")).stderr).toContain("/hooks");
  await trustHooks(project);
  return { project, model };
}

/** Follows the request as a model would, by running the command that it gives. */
const obey = (prompt) => [{ shell: /To hand off: `([^`]+)`/.exec(prompt)[1] }, { say: "Handed off." }];

test("Codex gets the pick-up, and is asked after sizeable work for a handoff that its sandbox allows", async () => {
  const { project, model } = await withHooks(({ prompt }) => {
    if (prompt.includes("To hand off")) return obey(prompt);
    if (prompt.includes("TYPO")) return [{ shell: "echo x >> src/new.txt" }, { say: "Edited." }];
    return prompt.includes("BUILD-IT")
      ? [{ write: ["src/big.txt", "line\n".repeat(100)] }, { say: "Built." }]
      : [{ say: "Fine." }];
  });
  await askCodex(project, "TYPO");
  expect(model.requests).toHaveLength(2);
  expect(model.requests[0].body).toMatch(/Two rules hold.*THE-FALLBACK|THE-FALLBACK.*Two rules hold/s);

  await askCodex(project, "BUILD-IT");
  expect(model.requests).toHaveLength(6);
  expect(model.requests[2].body).toContain("left no handoff");
  expect(model.requests[4].prompt).toContain("src/big.txt");
  expect(model.requests[5].body).not.toContain("--commit");
  expect(project.entries().at(-1), model.requests[5].body.slice(-2000)).toContain("where things stand");

  await project.exits(0, "install", "codex", "--remove");
  expect(project.has(".codex/hooks.json")).toBe(false);
});

test("a strict Codex is told of a patch to kept code at once, and is never asked to commit", async () => {
  const { project, model } = await withHooks(
    ({ prompt }) =>
      prompt.includes("TIDY") ? [{ write: ["src/old.txt", "new\n"] }, { say: "Tidied." }] : [],
    "strict",
  );
  await askCodex(project, "TIDY");
  expect(model.requests).toHaveLength(3);
  expect(model.requests[1].body).toMatch(/must stay has changed.*because a worker needs it/);
  expect(model.requests[2].prompt).toContain("write a handoff");
  expect(model.requests[2].body).not.toMatch(/--commit|commit the work|work is committed|- committed:/);
});

slowTest(
  "a prompt to a dear session is held back on Codex's screen, and never in a script",
  async (context) => {
    const { project, model } = await withHooks(({ prompt }) => [{ say: `Answered ${prompt}.` }]);
    withPrograms(context, project, "tmux");
    await askCodex(project, "one");
    const [{ session }] = model.requests;
    const sessions = join(project.home, ".codex/sessions");
    const name = readdirSync(sessions, { recursive: true }).find((each) => each.endsWith(".jsonl"));
    const makeOldAndLarge = () =>
      writeFileSync(
        join(sessions, name),
        readFileSync(join(sessions, name), "utf8")
          .replace(/(?<="timestamp":")[^"]+/g, new Date(Date.now() - 3 * 3_600_000).toISOString())
          .replace(/(?<="input_tokens":)\d+/g, "150000"),
      );
    makeOldAndLarge();
    await askCodex(project, "two", "resume", session);
    expect(model.requests).toHaveLength(2);

    makeOldAndLarge();
    const terminal = new Terminal(project, pinned("codex"), "resume", session);
    await terminal.shows("Answered two.");
    await terminal.send("three");
    await terminal.shows(new RegExp(`idle for 3h.*150k tokens.*continue\\s+${session.slice(0, 8)}`, "s"));
    expect(model.requests).toHaveLength(2);
  },
);
