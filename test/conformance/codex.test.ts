import { expect, test, vi } from "vitest";
import { CODEX } from "../../src/agents/codex/profile.ts";
import {
  buildOnly,
  claude,
  codex,
  DOCS_SERVER,
  DONE,
  projectOf,
  projectWith,
  WORK,
} from "../support/agents.ts";
import { BUILDING, REVIEWING } from "../support/claude.ts";
import { slowTest } from "../support/full.ts";
import { billed } from "../support/openai-model.ts";
import { conformance } from "./suite.ts";

conformance(codex, CODEX);

slowTest("a line that builds with Claude Code and reviews with Codex lands", async () => {
  const project = projectWith({
    agents: { claude: claude.settings, codex: codex.settings },
    steps: { build: { agent: "claude" }, review: { agent: "codex" }, land: {} },
  });
  const builder = await claude.connect(project, () => [WORK, DONE]);
  const reviewer = await codex.connect(project, () => [DONE]);

  await project.exits(0, "run");

  expect(project.landed()).toEqual(["one"]);
  expect(reviewer.requests.map(({ prompt }) => prompt)).toEqual([expect.stringContaining(REVIEWING)]);
  expect((await project.json("status")).usage).toMatchObject(
    billed([...builder.requests, ...reviewer.requests]),
  );
});

test("a task crosses from Codex to Claude Code by its brief", async () => {
  const project = projectWith({
    agents: { claude: claude.settings, codex: codex.settings },
    steps: { build: { agent: "codex" }, polish: { do: "build", from: "build", memory: "resume" }, land: {} },
  });
  await codex.connect(project, () => [
    WORK,
    { report: { refuted: [{ claim: "It is the cache", why: "No" }] } },
  ]);
  const second = await claude.connect(project, () => [DONE]);

  await project.exits(0, "run");

  expect(second.requests[0].prompt).toContain("It is the cache");
  expect((await project.visits("polish"))[0].memory).toMatchObject({
    used: "brief",
    reasons: [{ text: "the session belongs to another agent (codex)" }],
  });
});

test("every turn carries the effort and a strict schema, and nulls in the report are absent fields", async () => {
  const { project, model } = await projectOf(codex, { steps: buildOnly({ effort: "high" }) }, ({ prompt }) =>
    prompt.includes(BUILDING)
      ? [WORK, { say: "All done!" }]
      : [{ report: { why_stopped: null, keep: null } }],
  );

  await project.exits(0, "run");

  const expectStrict = (node) => {
    expect(node).not.toHaveProperty("default");
    expect(node.type ?? node.anyOf).toBeDefined();
    if (node.type === "object")
      expect(node).toMatchObject({ additionalProperties: false, required: Object.keys(node.properties) });
    [node.items ?? [], node.anyOf ?? [], Object.values(node.properties ?? {})].flat().forEach(expectStrict);
  };
  expect(model.requests).toHaveLength(3);
  for (const { reasoning, text } of model.requests.map(({ body }) => JSON.parse(body))) {
    expect(reasoning.effort).toBe("high");
    expect(text.format.schema.required).toContain("findings");
    expectStrict(text.format.schema);
  }
});

test.each([
  [true, "listening"],
  [false, "EPERM"],
])("with network: %s a test's server is %s, and Codex can commit in its clone", async (network, seen) => {
  const listen = `const say = (text) => { require("fs").writeFileSync("src/one.txt", text); process.exit(); };
require("net").createServer().on("error", ({ code }) => say(code)).listen(0, "127.0.0.1", () => say("listening"));`;
  const options = {
    steps: buildOnly(),
    settings: network ? {} : { network },
    files: { "listen.cjs": listen },
  };
  const { project, model } = await projectOf(codex, options, () => [
    { shell: "node listen.cjs; git add -A && git commit -m Mine" },
    DONE,
  ]);

  await project.exits(0, "run");

  expect(project.git("show", "main:src/one.txt")).toBe(seen);
  expect(model.requests[1].body).toMatch(/\[lineage\/one \w+\] Mine/);
});

test("a step's MCP server is started, and its calls need no approval", async () => {
  const call = { name: "lookup", namespace: "mcp__docs", input: {} };
  const steps = buildOnly({ mcp: { docs: DOCS_SERVER } });
  const { project, model } = await projectOf(codex, { steps }, () => [{ call }, WORK, DONE]);

  await project.exits(0, "run");

  expect(model.requests[1].body).toContain("FROM-THE-SERVER");
});

test("a usage limit waits for the reset that the session file gives, and the failed turn is still billed", async () => {
  const resets_at = Date.UTC(2100, 5, 15, 12) / 1000;
  const headers = {
    "x-codex-primary-used-percent": "100",
    "x-codex-primary-window-minutes": "300",
    "x-codex-primary-reset-at": String(resets_at),
  };
  const refuse = { status: 429, headers, error: { type: "usage_limit_reached", resets_at } };
  const { project, model } = await projectOf(codex, {}, () => [WORK, { refuse }]);

  const { child, done, soFar } = project.start(["run"]);
  await vi.waitUntil(() => soFar.stderr.includes("waiting until"), { timeout: 90_000 });
  child.kill("SIGINT");

  expect((await done).stderr).toMatch(/waiting until \S*2100.*usage limit/);
  expect((await project.json("status")).usage).toMatchObject(billed(model.requests));
});

test("after Lineage is killed in a first turn, the next run stops Codex and goes on in its thread", async () => {
  let hung = false;
  const { project, model } = await projectOf(codex, { steps: buildOnly() }, () =>
    hung ? [DONE] : [WORK, { hang: true, before: () => (hung = true) }],
  );
  const { child, done } = project.start(["run"]);
  await vi.waitUntil(() => hung, { timeout: 90_000 });
  child.kill("SIGKILL");
  await done;

  expect((await project.exits(0, "run")).stderr).toContain("Stopped 1 program");

  expect(project.read("src/one.txt")).toBe("one\n");
  expect(new Set(model.requests.map(({ session }) => session)).size).toBe(1);
  expect((await project.json("status")).usage).toMatchObject(billed(model.requests));
});

test("a full context ends the visit, and the next one starts from a brief", async () => {
  const error = { type: "invalid_request_error", code: "context_length_exceeded" };
  const { project } = await projectOf(codex, { steps: buildOnly() }, ({ prompt }) =>
    prompt.includes("<brief>") ? [DONE] : [WORK, { fail: error }],
  );

  expect((await project.exits(0, "run")).stderr).toContain("context was full");

  expect((await project.visits("build")).map(({ memory }) => memory.used)).toEqual(["fresh", "brief"]);
});

test("a spent quota pauses the run, since no wait will lift it", async () => {
  const error = { type: "insufficient_quota", code: "insufficient_quota" };
  const { project } = await projectOf(codex, {}, () => [{ refuse: { status: 429, error } }]);

  await project.exits(3, "run");

  expect((await project.task("one")).reason).toContain("Codex cannot be billed");
});

test("with no login and no provider, nothing starts", async () => {
  const project = projectWith({ agents: { codex: codex.settings } });

  expect((await project.exits(2, "run")).stderr).toMatch(/Codex is not logged in.*codex login/s);
});

test("garbage and an early exit give a failed report that names both", async () => {
  const project = projectWith(
    { agents: { codex: { type: "codex", command: ["./broken.sh"] } }, steps: buildOnly({ max_visits: 1 }) },
    {
      files: {
        "broken.sh": `#!/bin/sh\necho '{"type":"novel"}'; echo '<html>'; echo 'No disk' >&2; exit 7\n`,
      },
    },
  );

  await project.exits(1, "run");

  expect((await project.task("one")).reason).toMatch(/Codex exited with code 7.*"<html>".*No disk/);
});

slowTest(
  "a resume that comes back as another thread is not believed, and totals count without a session file",
  async () => {
    // Stands in for a Codex that starts a new thread at every call, and keeps no session file.
    const forgetful = `#!/usr/bin/env node
if (!process.argv.includes("exec")) process.exit(0);
const fs = require("fs");
const briefed = fs.readFileSync(0, "utf8").includes("<brief>");
const resuming = process.argv.includes("resume");
const emit = (event) => console.log(JSON.stringify(event));
emit({ type: "thread.started", thread_id: crypto.randomUUID() });
if (briefed) fs.writeFileSync("src/one.txt", "one");
const text = briefed || resuming ? '{"outcome":"done","state":"Did it."}' : "No report";
emit({ type: "item.completed", item: { type: "agent_message", text } });
emit({ type: "turn.completed", usage: { input_tokens: resuming ? 0 : 100, cached_input_tokens: resuming ? 0 : 30 } });
`;
    const project = projectWith(
      { agents: { codex: { type: "codex", command: ["./forgetful.cjs"] } }, steps: buildOnly() },
      { files: { "forgetful.cjs": forgetful } },
    );

    await project.exits(0, "run");

    expect((await project.visits("build"))[0]).toMatchObject({
      memory: { used: "brief", reasons: [{ text: "Codex began a new thread instead of resuming" }] },
      usage: { input: 140, cache_read: 60 },
    });
  },
);
