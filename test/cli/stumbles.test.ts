// What a new user meets in their first hour, and no other test covers.
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { idFromTitle } from "../../src/core/task-id.ts";
import { storedText } from "../../src/system/stored.ts";
import { answer, START, save, user } from "../audit/support.ts";
import { Project, Sandbox } from "../support/project.ts";

const AS_TERMINAL = `--import=${new URL("../support/terminal.mjs", import.meta.url)}`;
const TOKEN = `ghp_${"a1B2".repeat(9)}`;

test.each([
  [`Rotate ${TOKEN} today`, "rotate-today"],
  ["Set DB_PASSWORD=hunter2 in CI", "set-in-ci"],
  ["Move to postgres://app:hunter2@db/shop", "move-to"],
  ["Check internationalization, sha256sum and OAuth2", "check-internationalization-sha256sum-and"],
])("the id of %s holds no key", (title, words) => {
  expect(idFromTitle(title).replace(/-[^-]+$/, "")).toBe(words);
});

test("a key in a title reaches no output, id or commit message, and the task is still ticked", async () => {
  const own = "k9x7q2m4z8w1v5";
  const project = new Project({
    tasks: [`Use ${TOKEN} and ${own}`],
    config: { steps: { build: null, land: null } },
    files: { ".gitignore": ".env\n" },
  });
  project.write({ ".env": `SHOP_SECRET=${own}\n` });
  project.git("rm", "-q", "--cached", "TODO.md");
  project.git("commit", "-qm", "Keep the backlog out of git");
  const { stdout, stderr } = await project.exits(0, "run");
  const shown = [
    stdout,
    stderr,
    (await project.exits(0, "status")).stdout,
    project.git("log", "--format=%B"),
  ];
  expect(shown.join("\n")).not.toMatch(/a1b2a1b2|k9x7q2/i);
  expect(shown[2]).toMatch(/done +use-and-\w+ +Use \[masked\] and \[masked\]/);
  expect(project.read("TODO.md")).toContain(`[x] Use ${TOKEN}`);
});

test("a dry run lists a parked task once its check passes, with what waits for it, and records nothing", async () => {
  const project = new Project({
    tasks: ["Drop", 'Tidy\n  - Depends on: "Drop"'],
    config: { checks: { deployed: "test -e $HOME/deployed" } },
    agent: () => ({
      outcome: "blocked",
      why_stopped: "The old worker is live",
      waiting_on: [{ what: "The deploy", check: "deployed" }],
    }),
  });
  expect((await project.exits(1, "run")).stdout).toContain("lineage answer drop");
  expect((await project.json("run", "--dry-run")).order).toEqual([]);
  project.write({ "../home/deployed": "" });
  expect((await project.exits(0, "run", "--dry-run")).stdout).toMatch(
    /1\. Drop \(drop\), which is parked.*2\. Tidy/s,
  );
  expect([(await project.task("drop")).state, project.entries().length]).toEqual(["parked", 1]);
});

test("outside a repository, advice sees a changed file, and the audit's own words give a model a price", async () => {
  const folder = new Sandbox();
  const place = { cwd: folder.root };
  const read = { type: "tool_use", id: "t", name: "Read", input: { file_path: "a.txt", limit: 1 } };
  const path = save(join(folder.scratch, "t.jsonl"), [
    user("Look", place),
    answer("a", { ...place, model: "house:model", input: 1e6, output: 0, content: [read] }),
    user([{ type: "tool_result", tool_use_id: "t", content: "a" }], place),
  ]);
  folder.write({ "a.txt": "a\n" });
  expect((await folder.json("advise", path)).reasons[0]).toMatchObject({ code: "files-changed" });
  utimesSync(join(folder.root, "a.txt"), new Date(START - 1000), new Date(START - 1000));
  expect(await folder.json("continue", path)).toMatchObject({
    reasons: [{ code: "too-old" }],
    directory: folder.root,
  });

  const [snippet] = /^prices:.*?\n\n/ms.exec((await folder.exits(0, "audit", path)).stdout);
  folder.write({ "lineage.yaml": `${snippet.replace("IN", "7").replace("OUT", "9")}test: none\n` });
  expect((await folder.json("audit", path)).usage.usd).toBe(7);
});

test("clean removes what a killed experiment left, which then carries on, and keeps its report", async () => {
  const project = new Project({
    config: { steps: { build: null, land: null } },
    agent: async ({ n, write, mark, until }) => {
      write(`src/turn-${n}.txt`, "x");
      if (n > 1) return;
      mark("working");
      await until("never");
    },
  });
  const command = ["experiment", "--vary", "build.model=a,b"];
  const killed = project.start(command);
  await project.marked("working");
  killed.child.kill("SIGKILL");
  await killed.done;
  const kinds = async () => [...new Set((await project.json("clean")).removed.map(({ kind }) => kind))];
  expect(await kinds()).toEqual(expect.arrayContaining(["worktree", "branch"]));
  expect(project.git("worktree", "list") + project.git("branch")).not.toContain("experiment");

  const { trials } = await project.json(...command);
  expect(project.git("ls-tree", "--name-only", `${trials[0].commit}:src`)).toContain("turn-1.txt");
  expect(await kinds()).toEqual(["output"]);
  expect(project.has(".git/lineage/experiments/1/1")).toBe(false);
  expect(await project.json("experiment")).toMatchObject({ finished: true, trials });
});

test("after a local run, no command sends you back to a fleet that has ended", async () => {
  const project = new Project({ config: { steps: { build: {}, approve: {}, land: {} } } });
  // The fleet's branch still names the run as going, so the note that it ended must stay.
  project.git("remote", "add", "origin", ".");
  project.commit({
    "fleet.json": storedText("fleetBranch", { going: { run: "r" }, base: "other", tip: "" }),
  });
  project.git("update-ref", "refs/remotes/origin/lineage/_fleet", "HEAD");
  const note = { address: "127.0.0.1:1", run: "r", going: false, base: "main", tip: null, tasks: [] };
  project.write({ ".git/lineage/fleet.json": storedText("fleetNote", note) });
  await project.exits(3, "run");
  expect(project.has(".git/lineage/fleet.json")).toBe(true);
  expect((await project.lineage("status")).stdout).toMatch(/one && lineage run$/m);
  expect((await project.exits(0, "approve", "one")).stdout).toMatch(/To go on: lineage run$/m);
});

test("doctor says how many known failures the tests pass in spite of", async () => {
  const project = new Project({
    config: { test: "node --test", known_failures: true },
    files: {
      "a.test.mjs": `import test from "node:test";\ntest("good", () => {});\ntest("bad", () => { throw 1; });\n`,
    },
  });
  expect((await project.json("doctor")).checks.tests).toEqual({
    ok: true,
    detail: "`node --test` passes in a clone, apart from 1 known failure",
  });
});

test("a search that finds nothing advises fewer words only if it had some", async () => {
  const project = new Project();
  const said = async (...args) => (await project.exits(0, "search", ...args)).stdout;
  expect(await said("--unfinished")).toBe("The work log has no unfinished work.\n");
  expect(await said("--unfinished", "two", "words")).toContain("try fewer");
});

test("a run that takes in a merged task does not say that it had nothing to do", async () => {
  const project = new Project({ config: { via: "branch", steps: { build: {}, land: {} } } });
  await project.exits(3, "run");
  project.git("merge", "-q", "lineage/one");
  const { stdout, stderr } = await project.exits(0, "run");
  expect(stdout + stderr).toContain("landed as");
  expect(stdout).toMatch(/^1 of 1 tasks? done/m);
  expect((await project.exits(0, "run")).stdout).toContain("Nothing to do");
});

test("logs shows the gate's problems between the turn that caused them and the repair", async () => {
  const project = new Project({
    config: { steps: { build: {}, land: {} } },
    agent: ({ start, write }) => {
      write("src/one.txt", start === "resume" ? "mended" : "BROKEN");
      return {};
    },
  });
  await project.exits(0, "run");
  const { stdout } = await project.exits(0, "logs", "--step", "build");
  expect(stdout.match(/^── .*(report|gate)$/gm)).toEqual([
    "── turn 1: report",
    "── turn 1: gate",
    "── turn 2: report",
    "── turn 2: gate",
  ]);
  expect(stdout).toMatch(/turn 2: gate\n\w*proved/);
  expect(stdout).toMatch(/turn 1: gate\n[^─]*BROKEN/);
});

test("init fits its rows and notes to the terminal", async () => {
  const sandbox = new Sandbox();
  sandbox.git("init", "-q");
  sandbox.commit({ "TODO.md": "- [ ] One\n" });
  sandbox.env.NODE_OPTIONS = AS_TERMINAL;
  const { stdout, stderr } = await sandbox.exits(0, "init", "--yes");
  expect(stderr).toMatch(/^note: There is no test command.*\n {6}\S/m);
  expect((stdout + stderr).split("\n").filter((line) => line.length > 80)).toEqual([]);
});

test("a dry run prints the prompts to a pipe, and on a terminal says how to read them", async () => {
  const project = new Project();
  const piped = (await project.exits(0, "run", "--dry-run")).stdout;
  expect(piped).toContain("Prompt for build");
  expect(piped).not.toContain("| less");
  project.env.NODE_OPTIONS = AS_TERMINAL;
  const { stdout } = await project.exits(0, "run", "--dry-run");
  expect(stdout).toMatch(/^Line: build.*1\. One \(one\).*\| less/s);
  expect(stdout.split("\n").length).toBeLessThan(12);
});
