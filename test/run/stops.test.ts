import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { findProcess } from "../../src/system/process/table.ts";
import { Project } from "../support/project.ts";

const stallsOnce = async ({ step, n, write, mark, until }) => {
  if (step !== "build" || n > 1) return;
  write("src/early.txt", "early work");
  mark("working");
  await until("never");
};

test.each(["SIGINT", "SIGTERM", "SIGKILL"])(
  "after %s, running again leaves no old agent and keeps its edits",
  async (signal) => {
    const project = new Project({ agent: stallsOnce });
    const run = project.start(["run"]);
    const agent = await project.marked("working");
    run.child.kill(signal);
    expect((await run.done).code).toBe(signal === "SIGKILL" ? null : 130);
    expect(findProcess(agent) !== undefined).toBe(signal === "SIGKILL");
    expect((await project.task("one")).state).toBe("open");

    await project.exits(0, "run");
    expect(findProcess(agent)).toBeUndefined();
    expect([project.landed(), project.read("src/early.txt")]).toEqual([["one"], "early work"]);
    expect(await project.visits("build")).toHaveLength(1);
  },
);

test("a task waits while the user has its branch checked out, even beside Lineage's own folder", async () => {
  const project = new Project({ agent: stallsOnce });
  const run = project.start(["run"]);
  await project.marked("working");
  run.child.kill("SIGINT");
  await run.done;
  const mine = `${dirname(project.turns()[0].directory)}-mine`;
  const branch = project.git("branch", "--list", "--format=%(refname:short)", "lineage/*");
  project.git("worktree", "add", "-q", mine, branch);

  const { stdout, stderr } = await project.lineage("run");
  expect(stdout + stderr).toContain(`${branch} is checked out in ${mine}`);
  expect(project.landed()).toEqual([]);

  project.git("worktree", "remove", mine);
  await project.exits(0, "run");
  expect([project.landed(), project.read("src/early.txt")]).toEqual([["one"], "early work"]);
});

test("a run that died just after moving the base does not land the task again", async () => {
  const project = new Project();
  await project.exits(0, "run");
  const journal = join(project.root, ".git/lineage/journal.jsonl");
  const text = readFileSync(journal, "utf8");
  writeFileSync(journal, text.slice(0, text.indexOf('"type":"landing-tried"')));
  await project.exits(0, "run");
  expect([project.landed(), project.turns().length]).toEqual([["one"], 2]);
  expect(await project.visits("land")).toMatchObject([{ outcome: "done" }]);
});

test("a journal with a line in a newer format is refused by name", async () => {
  const project = new Project();
  await project.exits(0, "run");
  appendFileSync(join(project.root, ".git/lineage/journal.jsonl"), '{"v":99,"type":"new"}\n');
  expect((await project.exits(2, "run")).stderr).toMatch(/journal.jsonl:\d+: This has format version 99/);
});

test("a child that holds the agent's output open does not hold up the run, or outlive it", async () => {
  const project = new Project({
    agent: async ({ step, write }) => {
      if (step !== "build") return;
      const { spawn } = process.getBuiltinModule("node:child_process");
      const child = spawn("sleep", ["300"], { stdio: "inherit" });
      child.unref();
      write(`${process.env.HOME}/child`, String(child.pid));
    },
  });
  await project.exits(0, "run");
  expect(findProcess(Number(project.read("../home/child")))).toBeUndefined();
});
