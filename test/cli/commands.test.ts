import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { slowTest } from "../support/full.ts";
import { Project, Sandbox } from "../support/project.ts";

describe("before anything is spent, run refuses", () => {
  test.each([
    [
      "no repository",
      (project) => rmSync(join(project.root, ".git"), { recursive: true }),
      /not in a git repository/,
    ],
    ["no commit", (project) => project.git("update-ref", "-d", "HEAD"), /has no commit yet/],
    [
      "no identity",
      (project) => writeFileSync(join(project.home, ".gitconfig"), ""),
      /no identity.*git config user.name/s,
    ],
    ["a detached HEAD", (project) => project.git("switch", "--detach"), /HEAD is detached/],
    ["no configuration", (project) => project.git("rm", "-q", "lineage.yaml"), /lineage init/],
    [
      "a missing backlog",
      (project) => project.git("rm", "-q", "TODO.md"),
      /lineage.yaml:1: There is no file TODO.md/,
    ],
    [
      "a backlog with no task",
      (project) => project.write({ "TODO.md": "Some prose\n" }),
      /TODO.md:1: No task was recognised/,
    ],
    [
      "a missing agent",
      (project) => project.write({ "lineage.yaml": "backlog: TODO.md\ntest: none\nagent: claude" }),
      /:3: Claude Code was not found/,
    ],
    [
      "a message that the hooks refuse",
      (project) => project.write({ ".git/hooks/commit-msg": "#!/bin/sh\necho Say feat; exit 1" }),
      /Say feat.*commit_message/s,
    ],
  ])("%s", async (_, spoil, message) => {
    const project = new Project();
    spoil(project);
    expect((await project.exits(2, "run")).stderr).toMatch(message);
    expect(project.turns()).toEqual([]);
  });

  test("bad usage", async () => {
    const project = new Project();
    for (const args of [["rnu"], ["run", "--max-tasks", "0"], ["run", "two", "words"], ["run", " "]])
      await project.exits(2, ...args);
    expect((await project.exits(2, "run", "--task", "oen")).stderr).toContain('Did you mean "one"');
  });
});

test("--dry-run shows the order and the very prompts that a run then sends, and changes nothing", async () => {
  const project = new Project({
    tasks: ["One", "Two"],
    config: { setup: "touch $HOME/set-up" },
    files: { ".lineage/prompts/build.liquid": "Our own agenda" },
  });
  const { stdout } = await project.exits(0, "run", "--dry-run");
  expect(stdout).toMatch(/1\. One.*2\. Two.*Our own agenda/s);
  expect([project.turns(), project.has(".git/lineage"), project.has("../home/set-up")]).toEqual([
    [],
    false,
    false,
  ]);
  await project.exits(0, "run", "--max-tasks", "1");
  expect(stdout).toContain(project.turns()[0].prompt);
});

test("run --json prints one object on stdout, and plain progress on stderr", async () => {
  const project = new Project({ tasks: ["One \u001b[2J"], config: { test: "none" } });
  const { stdout, stderr } = await project.exits(0, "run", "--json");
  expect(JSON.parse(stdout)).toMatchObject({
    version: 1,
    test: "none",
    tasks: [{ state: "done", reason: null, commit: project.git("rev-parse", "main"), branch: null }],
    usage: { input: 0, cache_write: 0, cache_read: 0, output: 0, usd: null },
  });
  expect(stderr).toContain("no tests were run");
  expect(stderr).not.toContain("\u001b");
  expect(project.entries()[0]).toContain("No tests were run");
});

test("check passes after a landing, and names each thing that is then left undone", async () => {
  const project = new Project();
  await project.exits(0, "run");
  await project.exits(0, "check");
  project.write({ "src/new.txt": "<<<<<<< HEAD\nBROKEN\n" });
  await project.exits(1, "check");
  const failed = (detail) => ({ ok: false, detail: expect.stringContaining(detail) });
  expect(await project.json("check")).toMatchObject({
    clean: false,
    checks: {
      tests: failed("BROKEN"),
      committed: failed("src/new.txt"),
      finished: failed("conflict marker"),
      note: failed("src/new.txt"),
    },
  });
  expect(project.git("status", "--porcelain")).toBe("?? src/new.txt");
});

describe("init", () => {
  const manifest = JSON.stringify({ scripts: { test: "vitest" } });
  const repository = (files) => {
    const sandbox = new Sandbox();
    sandbox.git("init", "-q");
    sandbox.write(files);
    return sandbox;
  };

  test.each([
    ["npm test", { "package.json": manifest }],
    ["pnpm test", { "package.json": manifest, "pnpm-lock.yaml": "" }],
    ["yarn test", { "package.json": manifest, "yarn.lock": "" }],
    ["dotnet test", { "App.sln": "" }],
    ["pytest", { "pyproject.toml": "" }],
    ["go test ./...", { "go.mod": "" }],
    ["cargo test", { "Cargo.toml": "" }],
    [
      "make test",
      { Makefile: "test:\n\ttrue\n", "package.json": '{"scripts":{"test":"echo no test specified"}}' },
    ],
    ["none", {}],
  ])("finds %s", async (command, files) => {
    const sandbox = repository(files);
    await sandbox.exits(0, "init");
    expect(parse(sandbox.read("lineage.yaml")).test).toBe(command);
  });

  test("finds the backlog, init.sh and .env, writes a file that loads, and never overwrites it", async () => {
    const sandbox = repository({
      "TODO.md": "- [x] Old\n",
      "PLAN.md": "- [ ] New\n",
      "init.sh": "#!/bin/sh\n",
      ".env": "",
      ".gitignore": ".env",
    });
    expect((await sandbox.exits(0, "init", "--test", "a: b # c")).stderr).toContain(
      "Claude Code is not on PATH",
    );
    const written = sandbox.read("lineage.yaml");
    expect(parse(written)).toEqual({
      backlog: "PLAN.md",
      test: "a: b # c",
      proof: "require",
      setup: "./init.sh",
      copy: [".env"],
      agent: "claude",
    });
    expect((await sandbox.json("status")).tasks).toMatchObject([{ id: "new", state: "open" }]);
    await sandbox.exits(2, "init");
    expect(sandbox.read("lineage.yaml")).toBe(written);
  });
});

test("the demo lands five tasks with no git identity, past a shortcut, a question, a red exit and a failed review", async () => {
  const sandbox = new Sandbox();
  writeFileSync(join(sandbox.home, ".gitconfig"), "");
  const { stdout, stderr } = await sandbox.exits(0, "demo", ".");
  expect(stderr).toMatch(
    /scripted.*takes a shortcut.*\[2\] build: gate: [^\n]*no longer runs.*\[2\] build: repair/s,
  );
  expect(stderr).toMatch(
    /\[3\] parked.*\[4\] build: repair.*\[5\] review: The review found.*\[3\] land: landed/s,
  );
  expect(stdout).toMatch(/Which .json file.*\$ lineage answer 3 .*5 of 5 tasks done.*Where to look/s);
  expect(sandbox.read("test/move.test.js")).toContain("an unknown card is refused");
  expect(sandbox.read("src/store.js")).toContain('path = "board.json"');
  // The first commit, one a task, and the note that task 3 was parked.
  expect(sandbox.git("rev-list", "--count", "main")).toBe("7");
  await sandbox.exits(0, "check");
  expect((await sandbox.exits(2, "demo", ".")).stderr).toContain("not an empty folder");
});

slowTest("the demo's agent asks again until an answer names a file, and uses that name", async () => {
  const sandbox = new Sandbox();
  await sandbox.exits(0, "demo", ".", "--no-run");
  expect(sandbox.git("rev-list", "--count", "main")).toBe("1");
  await sandbox.exits(1, "run", "--task", "3");
  await sandbox.exits(0, "answer", "3", "I do not know");
  await sandbox.exits(1, "run", "--task", "3");
  await sandbox.exits(0, "answer", "3", "Use my-cards.json.");
  await sandbox.exits(0, "run", "--task", "3");
  expect(sandbox.read("src/store.js")).toContain('path = "my-cards.json"');
});
