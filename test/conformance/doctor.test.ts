import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLAUDE } from "../../src/agents/claude/profile.ts";
import { PROFILES } from "../../src/agents/registry.ts";
import { claude, codex, DONE, faultyAcp, opencode, pinned, projectWith, WORK } from "../support/agents.ts";
import { REVIEWING } from "../support/claude.ts";

test("doctor finds each real program as its adapter declares it, and calls no model", async () => {
  const subjects = Object.entries({ claude, codex, opencode });
  const project = projectWith({
    agents: Object.fromEntries(subjects.map(([name, { settings }]) => [name, settings])),
  });
  const models = await Promise.all(subjects.map(([, subject]) => subject.connect(project, () => [])));

  const health = JSON.parse((await project.exits(0, "doctor", "--json")).stdout);

  expect(health.checks.tests).toEqual({ ok: true, detail: expect.stringContaining("passes in a clone") });
  for (const [name] of subjects) {
    const { tested, abilities } = PROFILES.get(name);
    expect(health.agents[name]).toMatchObject({ ok: true, version: tested, abilities });
  }
  expect(models.flatMap(({ requests }) => requests)).toEqual([]);
});

test("doctor names every fault at once, each with its next step", async () => {
  const project = projectWith(
    {
      test: "cat .env",
      agent: "gemini",
      agents: { out: faultyAcp("logged-out"), mute: { type: "acp", command: ["node", "--version"] } },
    },
    { files: { ".gitignore": ".env\n" } },
  );
  project.write({ ".env": "" });

  const { stdout } = await project.exits(1, "doctor");

  expect(stdout).toMatch(/✓ configuration +1 task in TODO.md/);
  expect(stdout).toMatch(/✗ tests .*a fresh clone, which may be the cause.*\.env/s);
  expect(stdout).toMatch(/✗ agent gemini +Gemini CLI was not found.*\n.*npm install -g @google\/gemini-cli/);
  expect(stdout).toMatch(/✗ agent out +The agent is not logged in/);
  expect(stdout).toMatch(/✗ agent mute .*without opening a session.*\n.*ACP mode/);
});

test("doctor says what differs in an older version, and what an unknown agent advertises", async () => {
  const project = projectWith(
    { agents: { claude: { type: "claude", command: ["./old.sh"] }, other: faultyAcp() } },
    { files: { "old.sh": "#!/bin/sh\necho '2.1.99 (Claude Code)'\n" } },
  );

  const { stdout } = await project.exits(0, "doctor");

  expect(stdout).toContain(`older than ${CLAUDE.tested}`);
  expect(stdout).toContain(CLAUDE.older);
  expect(stdout).toMatch(/agent other .*cannot resume a session/);
});

test("doctor fails on a missing backlog, and takes a broken configuration as bad input", async () => {
  const project = projectWith({ backlog: "GONE.md", agents: { other: faultyAcp() } });
  expect((await project.exits(1, "doctor")).stdout).toMatch(/✗ configuration .*There is no file GONE.md/);

  project.write({ "lineage.yaml": "test: a\nagent: codx\n" });
  expect((await project.exits(2, "doctor")).stderr).toMatch(/lineage.yaml:2: .*Did you mean "codex"/s);
});

test("init picks the agent that is installed, which then works by its name alone", async () => {
  const project = projectWith({});
  symlinkSync(pinned("codex"), join(project.bin, "codex"));
  await codex.connect(project, ({ prompt }) => (prompt.includes(REVIEWING) ? [DONE] : [WORK, DONE]));

  expect((await project.exits(0, "init", "--force", "--test", "none")).stdout).toMatch(/agent +codex/);
  await project.exits(0, "run");

  expect(await project.visits("build")).toMatchObject([{ agent: "codex" }]);
});

test("demo takes any known agent, and suggests one for a near miss", async () => {
  const project = projectWith({});

  expect((await project.exits(2, "demo", "--agent", "opencode")).stderr).toContain("OpenCode was not found");
  expect((await project.exits(2, "demo", "--agent", "gemni")).stderr).toContain('Did you mean "gemini"');
});

test("doctor points to a backlog that is not in use, and blames the network for a set-up that it stopped", async () => {
  const setup = "echo 'npm error code ENOTFOUND'; exit 1";
  const project = projectWith({ backlog: undefined, setup }, { files: { ".gitignore": ".env\n" } });
  project.write({ ".env": "" });

  const { stdout } = await project.exits(1, "doctor");

  expect(stdout).toContain("add `backlog: TODO.md` to lineage.yaml");
  expect(stdout).toContain("`setup` could not reach a host");
  expect(stdout).not.toContain("may be the cause");
});
