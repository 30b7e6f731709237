import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { BUILDING, claudeProject, RETURNING, REVIEWING } from "../support/claude.ts";
import { bash, report, use, writeFile } from "../support/model.ts";
import { TEST } from "../support/project.ts";

const buildOnly = (build = {}) => ({ steps: { build, land: {} } });
const work = (name = "one") => writeFile(`src/${name}.txt`, "x");
const filesUnder = (folder) => readdirSync(folder, { recursive: true }).map((path) => join(folder, path));

test("a cold reviewer is refused the author's transcript, the journal and agent-side memory, whatever the user allows", async () => {
  const { project, model } = await claudeProject(
    { files: { "progress.md": "AUTHOR-NOTE" } },
    ({ prompt }) => {
      if (prompt.includes(BUILDING))
        return [{ ...work(), text: "AUTHOR-THOUGHT" }, report({ state: "AUTHOR-REPORT" })];
      const transcript = filesUnder(join(home, "projects")).find((path) =>
        path.includes(model.requests[0].session),
      );
      const forbidden = [transcript, join(project.root, ".git/lineage/journal.jsonl"), memory, "progress.md"];
      return [
        ...forbidden.map((file_path) => use("Read", { file_path })),
        bash(`cat ${transcript}`),
        writeFile("src/mine.txt", "x"),
        use("Grep", { pattern: "AUTHOR-", path: project.scratch, output_mode: "content" }),
        use("Read", { file_path: "src/one.txt" }),
        report(),
      ];
    },
  );
  const home = join(project.home, ".claude");
  const memory = join(home, "projects", project.root.replace(/[^A-Za-z0-9]/g, "-"), "memory/MEMORY.md");
  mkdirSync(join(memory, ".."), { recursive: true });
  writeFileSync(memory, "AUTHOR-MEMORY");
  // The gateway and key come from the user's settings alone, so the reviewer must still load those.
  const { ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY, ...rest } = project.env;
  project.env = rest;
  const settings = {
    env: { ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY },
    permissions: { allow: ["Read", "Grep", "Bash", "Write"] },
  };
  writeFileSync(join(home, "settings.json"), JSON.stringify(settings));

  await project.exits(0, "run");

  expect(model.openings(BUILDING)[0].body).toContain("AUTHOR-MEMORY");
  const requests = model.requests.filter(({ prompt }) => prompt.includes(REVIEWING));
  expect(requests.slice(1).map(({ toolResult }) => toolResult.isError)).toEqual([
    true,
    true,
    true,
    true,
    true,
    true,
    false,
    false,
  ]);
  expect(requests.at(-1).body).not.toMatch(/AUTHOR-[A-Z]/);
  expect(await project.visits("review")).toMatchObject([{ memory: { used: "cold" }, sealed: "tools" }]);
});

test("a brief is a new session with the reports and none of the conversation", async () => {
  const { project, model } = await claudeProject({ config: buildOnly() }, ({ prompt }) => {
    if (prompt.includes("<brief>")) return [work("two"), report()];
    return [
      { ...work(), text: "OLD-THOUGHT" },
      report({ outcome: "partial", state: "HALF-DONE", why_stopped: "It is long" }),
    ];
  });
  await project.exits(0, "run");
  const [first, second] = model.openings(BUILDING);
  expect(second.session).not.toBe(first.session);
  expect(second.prompt).toContain("HALF-DONE");
  expect(second.body).not.toContain("OLD-THOUGHT");
});

test("a lost session falls back to a brief, once, and says so", async () => {
  const { project, model } = await claudeProject({}, ({ prompt }) => {
    if (prompt.includes(BUILDING)) return [work(prompt.includes("<brief>") ? "fix" : "one"), report()];
    if (prompt.includes("src/fix.txt")) return [report()];
    for (const path of filesUnder(join(project.home, ".claude/projects"))) {
      if (path.includes(model.requests[0].session)) rmSync(path, { recursive: true, force: true });
    }
    return [report({ findings: [{ severity: "major", text: "It needs a fix" }] })];
  });
  const { stderr } = await project.exits(0, "run");
  expect(stderr.match(/brief: the agent could not find the session/g)).toHaveLength(1);
  const [first, second, ...more] = await project.visits("build");
  expect(second).toMatchObject({
    parent: first.session,
    memory: { asked: "auto", used: "brief", reasons: [{ code: "unavailable" }] },
  });
  expect([more, model.openings(RETURNING)]).toEqual([[], []]);
  expect(model.openings("<brief>")[0].prompt).toContain("It needs a fix");
});

test.each([
  [{ turns: 2 }, /budget of 2 turns/],
  [{ usd: 0.3 }, /budget of \$0\.30/],
  [{ context: "100k" }, /budget of 100k tokens/],
])("with the budget %j spent, the session wraps up and a new one goes on", async (budget, reason) => {
  const { project, model } = await claudeProject({ config: buildOnly({ budget }) }, ({ prompt }) => {
    if (prompt.includes("<brief>")) return [report()];
    if (prompt.startsWith("Stop working"))
      return [report({ outcome: "partial", state: "HALF-DONE", why_stopped: "Out of budget" })];
    return [work(), { ...work("two"), padding: 120_000 }, { hang: true }];
  });
  await project.exits(0, "run");
  const [first, second] = await project.visits("build");
  expect(first).toMatchObject({ outcome: "partial", turns: 2, reason: expect.stringMatching(reason) });
  expect(model.openings("Stop working")).toMatchObject([{ session: first.session }]);
  expect(model.openings("HALF-DONE")).toMatchObject([{ session: second.session }]);
  expect((await project.json("status")).usage).toMatchObject(model.billed());
});

test("after a crash, the next visit learns what passed, what failed, and what a sub-agent could not do", async () => {
  const error = { status: 422, type: "invalid_request_error", message: "The model fell over" };
  // A server's error would be waited out. This one is a crash, once Claude Code has tried it several times.
  const errors = () => Array(20).fill({ error });
  const { project, model } = await claudeProject({ config: buildOnly() }, ({ prompt, bySubagent }) => {
    if (bySubagent) return errors();
    if (prompt.includes("<brief>")) return [report()];
    const subagent = use("Agent", {
      description: "Survey the callers",
      prompt: "Look around",
      subagent_type: "general-purpose",
    });
    return [work(), bash(TEST), bash("ls missing"), subagent, ...errors()];
  });
  await project.exits(0, "run");
  const { prompt } = model.openings("<brief>")[0];
  for (const text of [
    "The model fell over",
    `\`${TEST}\` succeeded`,
    "`ls missing`. Result: It failed",
    "A sub-agent: Survey the callers",
    "src/one.txt",
  ]) {
    expect(prompt).toContain(text);
  }
});

describe("permissions", () => {
  test("by default allow edits, the project's commands and read-only git, and allow widens them", async () => {
    const config = {
      ...buildOnly(),
      test: 'node -e "process.exit(0)" && node -v',
      setup: "node -p 1",
      allow: ["node -p 2"],
    };
    const commands = [
      config.test,
      config.setup,
      "git log --oneline",
      "node -p 2",
      "node -p 3",
      "git commit --allow-empty -m x",
      "git diff --output=../leak",
    ];
    const { project, model } = await claudeProject({ config }, () => [
      work(),
      ...commands.map(bash),
      writeFile(join(project.root, "outside.txt"), "x"),
      report(),
    ]);
    const { stderr } = await project.exits(0, "run");
    expect(model.requests.slice(1).map(({ toolResult }) => toolResult.isError)).toEqual([
      false,
      false,
      false,
      false,
      false,
      true,
      true,
      true,
      true,
    ]);
    expect(stderr).toContain("denied: node -p 3");
  });

  test("a denial that mattered is reported with the line to add, and that line works", async () => {
    const { project } = await claudeProject({ config: buildOnly() }, () => [
      bash("node tools/generate.mjs"),
      report(),
    ]);
    project.commit({
      "tools/generate.mjs": 'import fs from "node:fs"; fs.writeFileSync("src/one.txt", "x");',
    });
    const [line] = /allow: \[.*\]/.exec((await project.exits(1, "run")).stdout);
    project.write({ "lineage.yaml": `${project.read("lineage.yaml")}${line}\n` });
    await project.exits(0, "retry", "one");
    await project.exits(0, "run");
  });

  test("a step's MCP servers can be called", async () => {
    const server = `require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
      const { id, method, params } = JSON.parse(line);
      const results = {
        initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "docs", version: "1" } },
        "tools/list": { tools: [{ name: "look", inputSchema: { type: "object" } }] },
        "tools/call": { content: [{ type: "text", text: "FROM-THE-SERVER" }] },
      };
      const answer = method in results ? { result: results[method] } : { error: { code: -32601, message: "No such method" } };
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
    });`;
    const config = buildOnly({ mcp: { docs: { command: "node", args: ["server.cjs"] } } });
    const { project, model } = await claudeProject({ config, files: { "server.cjs": server } }, () => [
      work(),
      use("mcp__docs__look", {}),
      report(),
    ]);
    await project.exits(0, "run");
    expect(model.requests[2].toolResult.text).toContain("FROM-THE-SERVER");
  });
});

test("a task's text is never a slash command or a file mention", async () => {
  const config = buildOnly({ prompt: "{{ task.title }}" });
  const files = { "secret.txt": "FILE-CONTENT" };
  const { project, model } = await claudeProject({ tasks: ["/cost of @secret.txt"], config, files }, () => [
    work(),
    report(),
  ]);
  await project.exits(0, "run");
  expect(model.requests[0].prompt).toContain("/cost of @secret.txt");
  expect(model.requests[0].body).not.toContain("FILE-CONTENT");
});

test("a Claude Code that is not logged in is refused before anything starts", async () => {
  const { project, model } = await claudeProject({}, () => []);
  delete project.env.ANTHROPIC_API_KEY;
  expect((await project.exits(2, "run")).stderr).toMatch(
    /lineage.yaml:\d+: Claude Code is not logged in.*claude auth login/s,
  );
  expect([model.requests, existsSync(join(project.root, ".git/worktrees"))]).toEqual([[], false]);
});

test.each([
  [401, "authentication_error"],
  [404, "not_found_error"],
])("a refusal with status %i pauses the run, and spends no visit", async (status, type) => {
  let expired = true;
  const { project } = await claudeProject({ tasks: ["One", "Two"], config: buildOnly() }, ({ session }) =>
    expired ? [{ error: { status, type, message: "Expired" } }] : [work(session), report()],
  );
  await project.exits(3, "run");
  expect((await project.json("status")).tasks.map(({ state }) => state)).toEqual(["waiting", "open"]);
  expired = false;
  await project.exits(0, "run");
  expect(await project.visits("build")).toHaveLength(2);
});

test.each([
  [429, "rate_limit_error"],
  [500, "api_error"],
])("status %i is waited out, across a restart too, and spends no visit", async (status, type) => {
  let limited = true;
  const { project } = await claudeProject({ config: buildOnly() }, () =>
    limited ? [{ error: { status, type, message: "Slow down" } }] : [work(), report()],
  );
  const run = project.start(["run"]);
  await expect.poll(() => run.soFar.stderr, { timeout: 60_000 }).toContain("waiting until");
  run.child.kill("SIGINT");
  expect((await run.done).code).toBe(130);
  [limited, project.secondsAhead] = [false, 120];
  await project.exits(0, "run");
  expect(await project.visits("build")).toHaveLength(1);
});

test("a file that was read through the shell, from another folder too, counts as read", async () => {
  const config = { steps: { build: {}, ok: { do: "approve", on_fail: "build" }, land: {} } };
  const { project, model } = await claudeProject({ config, files: { Makefile: "a" } }, () => [
    bash("cat Makefile"),
    bash("cd src && cat app.txt"),
    writeFile("draft.txt", "x"),
    bash("mv draft.txt one.txt"),
    report(),
  ]);
  await project.exits(3, "run");
  expect(model.requests[2].toolResult).toMatchObject({
    isError: false,
    text: expect.stringContaining("app"),
  });
  expect(project.git("ls-tree", "-r", "--name-only", "lineage/one")).toContain("one.txt");
  project.commit({ Makefile: "b", "src/app.txt": "b", "unread.txt": "b" });
  await project.exits(0, "reject", "one", "--why", "No");
  expect((await project.lineage("run")).stderr).toContain(
    "brief: Makefile, src/app.txt changed since this session read them",
  );
});

test("what a turn spent before its run was killed, and after, counts once", async () => {
  const kill = () => (run.child.kill("SIGKILL"), run.done);
  const { project, model } = await claudeProject({ config: buildOnly() }, ({ prompt }) =>
    prompt.includes("The run was paused")
      ? [report()]
      : [{ ...work(), padding: 100_000 }, { ...bash("ls"), before: kill }, { hang: true }],
  );
  const run = project.start(["run"]);
  await expect.poll(() => model.requests.length, { timeout: 60_000 }).toBe(3);
  await project.exits(0, "run");
  expect((await project.json("status")).usage).toMatchObject(model.billed());
  expect(new Set(model.requests.map(({ session }) => session)).size).toBe(1);
});

test("after a refused visit, a stronger model gets the edits and a brief, and none of the conversation", async () => {
  const build = { model: "haiku", memory: "resume", escalate: { after: 1, model: "opus" } };
  let reviews = 0;
  const { project, model } = await claudeProject(
    { config: { steps: { build, review: { on_fail: "build" }, land: {} } } },
    ({ prompt }) => {
      if (prompt.includes(REVIEWING))
        return [report({ findings: reviews++ === 0 ? [{ severity: "major", text: "THE-FINDING" }] : [] })];
      if (reviews > 0) return [work("two"), report()];
      return [{ ...work(), text: "WEAK-THOUGHT" }, report({ state: "WEAK-REPORT" })];
    },
  );
  await project.exits(0, "run");

  const [weak, strong] = model.openings(BUILDING);
  expect([weak.model, strong.model]).toEqual([
    expect.stringContaining("haiku"),
    expect.stringContaining("opus"),
  ]);
  for (const text of ["WEAK-REPORT", "THE-FINDING", "src/one.txt"]) expect(strong.prompt).toContain(text);
  expect(strong.body).not.toContain("WEAK-THOUGHT");
  expect([project.has("src/one.txt"), project.has("src/two.txt")]).toEqual([true, true]);
  expect((await project.exits(0, "tree")).stdout).toContain("escalated to opus after 1 failed visit");
});
