// Each example runs as a consumer's program does: in a process of its own, on the built package.
import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { findProgram } from "../../src/system/process/environment.ts";
import { PACKAGE, Project, Sandbox } from "../support/project.ts";
import { consumerIn } from "./support.ts";

const EXAMPLES = join(PACKAGE, "examples/library");
const WORKFLOW = join(PACKAGE, "examples/github-actions.yml");
const steps = { build: {}, land: {} };

function start(project, name, { env = {}, edit = (code) => code } = {}) {
  const program = join(consumerIn(project.scratch), name);
  writeFileSync(program, edit(readFileSync(join(EXAMPLES, name), "utf8")));
  const running = promisify(execFile)(process.execPath, [program], {
    cwd: project.root,
    env: { ...project.env, ...env },
  });
  onTestFinished(() => void running.child.kill());
  return running;
}

test("docs/reference/library.md shows each example whole, and no other code", () => {
  const blocks = [
    ...readFileSync(join(PACKAGE, "docs/reference/library.md"), "utf8").matchAll(/^```js\n(.*?)^```/gms),
  ];
  const files = readdirSync(EXAMPLES).map((name) => readFileSync(join(EXAMPLES, name), "utf8"));
  expect(blocks.map(([, code]) => code).sort()).toEqual(files.sort());
});

test("run.mjs prints events as they happen, and Ctrl-C stops its agent", async () => {
  const project = new Project({
    tasks: ["One", "Two"],
    config: { steps },
    agent: async ({ task, mark, until }) => {
      if (task === "one") return;
      mark("working");
      await until("never");
    },
  });
  const running = start(project, "run.mjs");
  const agent = await project.marked("working");
  running.child.kill("SIGINT");
  const { stdout, stderr } = await running;
  const commit = project.git("rev-parse", "main");
  expect(stdout).toBe(
    `one: build done\none: land done\none landed as ${commit}\nThe run ended: interrupted. It wrote 0 tokens.\n`,
  );
  expect(stderr).toBe("");
  expect(() => process.kill(agent, 0)).toThrow("ESRCH");
});

test("agent.mjs has its own agent review the diff", async () => {
  const project = new Project();
  const asked = [];
  const server = createServer(async (request, response) => {
    asked.push(await json(request));
    const content = '{ "outcome": "done", "state": "Nothing is wrong" }';
    const usage = { prompt_tokens: 900, completion_tokens: 20 };
    response.end(JSON.stringify({ choices: [{ message: { content } }], usage }));
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");

  // The scripted builder and the project's test stand in for Claude Code and `npm test`.
  const { agents, test: command } = parse(project.read("lineage.yaml"));
  const { stdout } = await start(project, "agent.mjs", {
    env: { MODEL_URL: `http://127.0.0.1:${server.address().port}` },
    edit: (code) =>
      code.replace(
        '"npm test",',
        `${JSON.stringify(command)}, agents: ${JSON.stringify({ claude: agents.scripted })},`,
      ),
  });
  expect(stdout).toBe("done\n");
  expect(asked).toMatchObject([
    { model: "my-model", messages: [{ content: expect.stringContaining("src/one.txt") }] },
  ]);
  expect(await project.visits("review")).toMatchObject([
    { agent: "reviewer", usage: { input: 900, output: 20 } },
  ]);
});

test("backlog.mjs works a ticket, and notes its commit", async () => {
  const project = new Project({
    config: { steps },
    files: { "tickets/7.txt": "Add a login page\nWith a logo\n" },
  });
  expect((await start(project, "backlog.mjs")).stdout).toBe("7 done\n");
  expect(project.turns()[0].prompt).toContain("With a logo");
  expect(project.read("tickets/7.landed")).toBe(project.git("rev-parse", "main"));
});

test("choose-memory.mjs needs only the small part of the package that is imported at once", () => {
  const { scratch, env } = new Sandbox();
  const copy = join(scratch, "node_modules/session-lineage");
  const files = new Set(["package.json", "dist/index.js"]);
  let bytes = 0;
  for (const file of files) {
    const code = readFileSync(join(PACKAGE, file), "utf8");
    bytes += code.length;
    cpSync(join(PACKAGE, file), join(copy, file));
    for (const [, path] of code.matchAll(/ from "(\.[^"]+)"/g)) files.add(join(file, "..", path));
  }
  expect(bytes).toBeLessThan(30_000);
  copyFileSync(join(EXAMPLES, "choose-memory.mjs"), join(scratch, "program.mjs"));
  const { stdout } = spawnSync(process.execPath, ["program.mjs"], { cwd: scratch, env, encoding: "utf8" });
  expect(stdout).toBe("brief files-changed\n");
});

test("the examples for Actions and this project's own workflow pass actionlint", ({ skip }) => {
  const actionlint = findProgram("actionlint", "/");
  if (!actionlint && process.env.CI)
    throw new Error("actionlint is not on PATH, and CI may not skip this test");
  skip(!actionlint, "actionlint is not on PATH");
  const workflows = [
    WORKFLOW,
    join(PACKAGE, "examples/verify-pull-request.yml"),
    join(PACKAGE, ".github/workflows/test.yml"),
  ];
  expect(spawnSync(actionlint, workflows, { encoding: "utf8" })).toMatchObject({ status: 0, stdout: "" });
});

test("github-actions.yml fails its job for a parked task or bad input, and not for a pause", ({ skip }) => {
  const timeout = findProgram("timeout", "/");
  skip(!timeout, "timeout is not on PATH");
  const { run } = parse(readFileSync(WORKFLOW, "utf8")).jobs.run.steps.find(
    ({ name }) => name === "Work the backlog",
  );
  const { bin, env, scratch } = new Sandbox();
  writeFileSync(join(bin, "lineage"), '#!/bin/sh\necho {}\nexit "$CODE"\n', { mode: 0o755 });
  const ending = (CODE) => {
    const script = run.replace("timeout", timeout);
    const { status, stdout } = spawnSync("bash", ["-ec", script], {
      env: { ...env, CODE, RUNNER_TEMP: scratch },
      encoding: "utf8",
    });
    return [status, stdout.split("::")[1]];
  };
  expect(["0", "1", "2", "3", "130"].map(ending)).toEqual([
    [0, undefined],
    [1, "error"],
    [2, undefined],
    [0, "notice"],
    [0, "warning"],
  ]);
});
