import { rmSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { slowTest } from "../support/full.ts";
import { Host, projectWith, requireGh, states } from "./host.ts";

beforeEach(requireGh);

const ISSUES = { github: { label: "lineage" } };

test("an issue gets one pull request, through a kill, a moved base and a colleague's push", async () => {
  const repo = projectWith({
    config: { backlog: ISSUES, via: "pr" },
    agent: ({ write }) => {
      write("src/login.txt", "login\n");
      return { state: `Added it. Fixes #77, cc @octocat. The key is ${process.env.SHOP_TOKEN}` };
    },
  });
  repo.env.SHOP_TOKEN = "a1b2c3d4e5f6g7h8";
  const host = await Host.withGh(repo);
  host.issue("Add a login, fixes #9", { body: "Use {{ sessions }} and $(cookies)." });

  const killed = repo.start(["run"]);
  host.intercept = (request) => (request === "POST /pulls" && killed.child.kill("SIGKILL") ? 500 : undefined);
  await killed.done;
  host.intercept = () => undefined;
  const first = host.git("rev-parse", "lineage/1");
  expect(host.pulls).toEqual([]);

  expect((await repo.exits(3, "run")).stdout).toContain("/pull/1001");
  const [pull] = host.pulls;
  expect(pull).toMatchObject({ base: "main", head: { label: "acme:lineage/1", sha: first } });
  expect([pull.title, host.git("log", "-1", "--format=%s", first)]).toEqual(
    Array(2).fill("Add a login, fixes ticket #9"),
  );
  expect(repo.turns()[0].prompt).toContain("Use {{ sessions }} and $(cookies).");
  expect(pull.body).toMatch(/\n\nAdded it\.[^]*The key is \[masked\][^]*```mermaid\nflowchart/);
  const published = [pull.title, pull.body, host.git("log", "-1", "--format=%B", first)].join("\n");
  expect(published.match(/(close[sd]?|fix(e[sd])?|resolve[sd]?):? +#\d+|@\w+|a1b2c3/gi)).toEqual([
    "Closes #1",
  ]);

  const colleague = host.clone();
  host.logIn(colleague);
  expect(states(await colleague.json("status"))).toEqual({ 1: "waiting" });
  colleague.commit({ "src/other.txt": "other\n" });
  colleague.git("push", "-q");
  pull.body = `A person's note\n\n${pull.body.replace("Added it", "Stale")}`;
  await repo.exits(3, "run");
  expect(host.git("rev-parse", "lineage/1~")).toBe(host.git("rev-parse", "main"));
  expect(pull.body).toMatch(/^A person's note\n[^]*Added it/);

  colleague.commit({ "src/more.txt": "more\n" });
  colleague.git("push", "-q");
  colleague.git("fetch", "-q", "origin");
  colleague.git("switch", "-q", "lineage/1");
  colleague.commit({ "src/polish.txt": "polish\n" });
  colleague.git("push", "-q");
  expect((await repo.exits(3, "run")).stderr).toContain("has commits that this clone did not push");
  expect(host.git("rev-parse", "lineage/1")).toBe(colleague.git("rev-parse", "HEAD"));

  host.merge("lineage/1");
  // GitHub closes the issue, which takes it off the list before this clone has the work.
  host.issues[0].state = "closed";
  expect(states(await repo.json("run", "--task", "1"))).toEqual({ 1: "done" });
  expect(repo.has("src/polish.txt")).toBe(true);
  expect(host.count("PATCH /issues/1")).toBe(0);
  expect(host.pulls).toHaveLength(1);
  expect(repo.turns()).toHaveLength(1);
});

slowTest(
  "a closed pull request parks its task, and a neighbour's tick is fixed by the next run",
  async () => {
    const repo = projectWith({ tasks: ["One", "Two"], config: { via: "pr" } });
    const host = await Host.withGh(repo);
    host.intercept = (request) => (request === "POST /pulls" && host.pulls.length === 1 ? 502 : undefined);
    expect((await repo.json("run")).tasks[1]).toMatchObject({
      state: "waiting",
      reason: expect.stringContaining("HTTP 502"),
    });
    host.intercept = () => undefined;
    expect(host.pulls[0].body).not.toContain("Closes");

    host.pulls[0].state = "closed";
    expect(states(await repo.json("run"))).toEqual({ one: "parked", two: "waiting" });
    host.merge("lineage/two", "merge");
    expect(() => host.merge("lineage/one")).toThrow("merge -q --no-commit --squash");

    await repo.exits(0, "retry", "one");
    expect(states(await repo.json("run"))).toEqual({ one: "waiting", two: "done" });
    expect(host.pulls.map(({ state }) => state)).toEqual(["closed", "closed", "open"]);
    host.merge("lineage/one");
    expect(host.git("show", "main:TODO.md")).toBe("- [x] One\n- [x] Two");
    expect(repo.turns()).toHaveLength(2);
  },
);

test("a missing login or a missing gh is found before an agent is paid for", async () => {
  const repo = projectWith({ config: { via: "pr" } });
  await Host.withGh(repo);
  delete repo.env.GH_TOKEN;
  expect((await repo.exits(2, "run")).stderr).toContain("gh auth login");
  rmSync(join(repo.bin, "gh"));
  expect((await repo.exits(1, "doctor")).stdout).toContain("gh, was not found on PATH");
  expect(repo.turns()).toEqual([]);
});

slowTest("via: merge closes an issue once it has landed, and never builds it twice", async () => {
  const repo = projectWith({ config: { backlog: ISSUES } });
  const host = await Host.withGh(repo);
  expect((await repo.exits(0, "run")).stdout).toContain("Nothing to do");
  host.issue("One");
  host.issue("Two");
  host.requests = [];
  host.intercept = (request) => (request === "PATCH /issues/1" ? 403 : undefined);
  expect(states(await repo.json("run"))).toEqual({ 1: "waiting", 2: "done" });
  expect(host.count("GET /issues")).toBe(1);
  host.intercept = () => undefined;

  repo.git("push", "-q");
  host.issues[0].title = "One, retitled";
  const colleague = host.clone();
  host.logIn(colleague);
  expect(states(await colleague.json("status"))).toEqual({ 1: "done" });

  await repo.exits(0, "run");
  expect(host.issues.map(({ state }) => state)).toEqual(["closed", "closed"]);
  expect(repo.landed()).toEqual(["1", "2"]);
  expect(repo.turns()).toHaveLength(2);

  host.issues[1].state = "open";
  repo.script(({ write }) => write("src/again.txt", "again\n"));
  await repo.exits(0, "retry", "2");
  await repo.exits(0, "run");
  expect(repo.landed()).toEqual(["1", "2", "2"]);
});
