// The server's guards and its answers, with no browser.
import { appendFileSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { Project } from "../support/project.ts";
import { serve } from "./support.ts";

/** Unlike fetch, this sends the path and the headers as they are given. */
function client({ url }) {
  const authorization = `Bearer ${url.searchParams.get("token")}`;
  return (path, headers = {}, body = undefined) =>
    new Promise((resolve, reject) => {
      const method = body === undefined ? "GET" : "POST";
      request({ host: url.hostname, port: url.port, path, method, headers: { authorization, ...headers } })
        .on("response", async (reply) =>
          resolve({ status: reply.statusCode, headers: reply.headers, body: await text(reply) }),
        )
        .on("error", reject)
        .end(typeof body === "object" ? JSON.stringify(body) : body);
    });
}

test("the server answers only its own page, from the run's own records, whatever state they are in", async () => {
  const project = new Project({
    tasks: ["One", "Two"],
    agent: ({ task }) => (task === "two" ? { outcome: "blocked", why_stopped: "No key." } : undefined),
  });
  await project.exits(1, "run");
  const server = await serve(project);
  const { origin, port, hostname } = server.url;
  const ask = client(server);
  const statusOf = async (...args) => (await ask(...args)).status;
  const json = async (path) => JSON.parse((await ask(`/api/${path}`)).body);
  expect(hostname).toBe("127.0.0.1");

  for (const path of ["/", "/api/pulse", "/api/overview", "/api/task?id=one", "/api/log?page=1"]) {
    expect(await statusOf(path), path).toBe(200);
    expect(await statusOf(path, { authorization: "" }), path).toBe(401);
    expect(await statusOf(path, { authorization: `Bearer ${"0".repeat(48)}` }), path).toBe(401);
    expect(await statusOf(path, { host: `localhost.example.com:${port}` }), path).toBe(403);
    for (const other of ["null", "http://127.0.0.1:1", "https://example.com"])
      expect(await statusOf(path, { origin: other }), path).toBe(403);
  }
  const policy = (await ask("/")).headers["content-security-policy"];
  expect(policy).toMatch(/^default-src 'none'; script-src 'sha256-[^ ]+'; .*frame-ancestors 'none'$/);
  expect(policy).not.toMatch(/unsafe|\*|https?:/);

  const retry = { task: "two", word: { type: "retried" } };
  expect(await statusOf("/api/word", {}, retry)).toBe(403);
  expect(await statusOf("/api/word", { origin, authorization: "" }, retry)).toBe(401);
  expect(await statusOf("/api/word", { origin }, "{")).toBe(400);
  expect(await statusOf("/api/word", { origin }, { task: "two", word: { type: "rejected", why: " " } })).toBe(
    400,
  );
  expect(await statusOf("/api/word", { origin }, { task: "two", word: { type: "parked" } })).toBe(400);
  expect(await ask("/api/word", { origin }, { ...retry, task: "one" })).toMatchObject({
    status: 409,
    body: expect.stringContaining("Task one is done"),
  });
  for (const path of ["/api/undo", "/api/dismiss", "/api/stop"]) {
    expect(await statusOf(path, {}, {}), path).toBe(403);
    expect(await statusOf(path, { origin, authorization: "" }, {}), path).toBe(401);
    expect(await statusOf(path, { origin }, {}), path).toBe(400);
  }
  expect(await statusOf("/api/constructor", { origin }, {})).toBe(404);
  expect(await statusOf("/api/undo", { origin }, { task: "two" })).toBe(409);
  expect(
    await ask("/api/word", { origin }, { task: "two", word: { type: "answered", text: " " } }),
  ).toMatchObject({
    status: 409,
    body: expect.stringContaining("The answer is empty"),
  });
  expect((await json("overview")).unheard).toBe(0);

  const [{ id: journey }] = (await json("task?id=one")).journeys;
  const visit = `text?task=one&journey=${journey}&visit=1&page=1`;
  for (const path of [
    "/../lineage.yaml",
    "/lineage.yaml",
    "/api/constructor",
    "/api/text?task=one&journey=..&visit=1&part=output&page=1",
    `/api/${visit}&part=output&turn=../../journal`,
    `/api/${visit}&part=../x`,
  ])
    expect(await statusOf(path), path).toBe(404);
  const output = join(project.root, ".git/lineage/output", journey);
  const log = join(output, "1-1.log");
  const content = [
    { type: "tool_use", id: "1", name: "Write", input: { file_path: "a", content: "x".repeat(200_000) } },
  ];
  const written = {
    type: "assistant",
    session_id: "s",
    parent_tool_use_id: null,
    message: { id: "m", model: "m", content, usage: { input_tokens: 1, output_tokens: 1 } },
  };
  writeFileSync(log, `${JSON.stringify(written)}\n`);
  expect(await json(`${visit}&part=output`)).toMatchObject({ text: "> Write a\n", pages: 1 });
  rmSync(log);
  symlinkSync(join(project.root, "lineage.yaml"), log);
  expect(await json(`${visit}&part=output`)).toMatchObject({
    text: "",
    note: expect.stringContaining("lineage clean"),
  });

  // Once git has pruned the branch's commits, the diff is the landed one, less the harness's files.
  rmSync(join(project.home, ".local"), { recursive: true });
  project.git("worktree", "prune");
  project.git("reflog", "expire", "--expire=now", "--all");
  project.git("gc", "-q", "--prune=now");
  const diff = await json(`${visit}&part=diff`);
  expect(diff.note).toMatch(/^Git no longer has this visit's own commits/);
  expect(diff.text.match(/^diff --git .*/gm)).toEqual(["diff --git a/src/one.txt b/src/one.txt"]);

  const settings = project.read("lineage.yaml");
  project.write({ "lineage.yaml": "test: [" });
  const broken = await json("overview");
  expect(broken.faults).toEqual([expect.stringContaining("lineage.yaml:1")]);
  expect(broken.tasks.map(({ state }) => state)).toEqual(["done", "parked"]);
  project.write({ "lineage.yaml": settings, "TODO.md": `${project.read("TODO.md")}- [ ] Three\n` });
  expect(await json("overview")).toMatchObject({
    faults: [],
    tasks: [{}, {}, { id: "three", state: "open" }],
  });

  project.write({ "TODO.md": "- [ ] Three\n" });
  expect(await json("task?id=two")).toMatchObject({
    reason: "It is no longer in the backlog.",
    words: [],
    journeys: [{}],
  });
  expect((await json(`${visit}&part=prompt`)).text).toContain("One");

  expect((await project.exits(2, "ui", "--port", port)).stderr).toContain("it is in use");
  const journal = join(project.root, ".git/lineage/journal.jsonl");
  const events = readFileSync(journal);
  appendFileSync(journal, "not an event\n");
  expect((await json("overview")).faults).toEqual([expect.stringContaining("is damaged")]);
  appendFileSync(journal, '{"v":99}\n');
  expect(await ask("/api/overview")).toMatchObject({
    status: 409,
    body: expect.stringContaining("format version 99"),
  });
  // The read that follows a failed one loads the configuration again, as any other does.
  writeFileSync(journal, events);
  project.write({ "lineage.yaml": "test: [" });
  expect((await json("overview")).faults).toEqual([expect.stringContaining("lineage.yaml:1")]);
});

test("a new plan on the same commit is another approval, and one that names nothing is still accepted", async () => {
  const project = new Project({
    config: { steps: { plan: null, ok: { do: "approve", on_fail: "plan" }, build: null, land: null } },
    agent: ({ n }) => ({ state: `Plan ${n}` }),
  });
  const [server] = await Promise.all([serve(project), project.exits(3, "run")]);
  const ask = client(server);
  const say = (body) => ask("/api/word", { origin: server.url.origin }, { task: "one", ...body });
  const { id, commit } = JSON.parse((await ask("/api/task?id=one")).body).approval;
  const stale = await say({ word: { type: "rejected", why: "No", commit: "0".repeat(40) } });
  expect(stale).toMatchObject({ status: 409, body: expect.stringContaining("that you were shown") });
  expect((await say({ approval: id, word: { type: "rejected", why: "No", commit } })).status).toBe(200);
  await project.exits(3, "run");

  expect(await say({ approval: id, word: { type: "approved", commit } })).toMatchObject({
    status: 409,
    body: expect.stringContaining("has been worked on since you were shown it"),
  });
  expect((await say({ word: { type: "approved" } })).status).toBe(200);
});

test("an export replaces an earlier one, and no other file", async () => {
  const project = new Project();
  const file = join(project.scratch, "run.html");
  writeFileSync(file, "mine");
  expect((await project.exits(2, "ui", "--export", file)).stderr).toContain("is not an earlier export");
  expect(readFileSync(file, "utf8")).toBe("mine");
  rmSync(file);
  await project.exits(0, "ui", "--export", file);
  expect(await project.json("ui", "--export", file)).toEqual({
    version: 1,
    file,
    bytes: readFileSync(file).length,
    masked: [],
  });
});
