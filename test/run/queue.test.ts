// "The landing queue" in docs/reference/gate.md, with real git. test/core/queue.test.ts has its rules.
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project } from "../support/project.ts";
import { clashingProject, expectTestedSideBySide } from "../support/queue.ts";

test("landings are tested side by side, and a red one drops out", async () => {
  const project = clashingProject();
  await project.exits(0, "run", "--jobs", "3");
  expectTestedSideBySide(project);
});

test("tests behind a red commit are stopped, and nothing of that commit stays in their work", async () => {
  // One's landing is red once Two's tests have begun on top of it. Those would never end.
  const suite = `grep -q 'x. One' TODO.md && mkdir -p "$HOME/one"
if [ -f src/one.txt ] && [ -f src/two.txt ]; then touch "$HOME/two"; sleep 600; fi
if [ -f src/one.txt ] && [ -d "$HOME/one" ]; then until [ -f "$HOME/two" ]; do sleep 0.1; done; exit 1; fi`;
  const project = new Project({
    tasks: ["One", "Two"],
    config: { test: suite, steps: { build: {}, land: {} } },
    agent: async ({ task, step, until }) => {
      if (step === "land") return { outcome: "blocked", why_stopped: "It cannot be fixed." };
      if (task === "two") await until("home/one");
    },
  });
  await project.exits(1, "run", "--jobs", "2");
  expect([project.landed(), project.has("src/one.txt")]).toEqual([["two"], false]);
  expect(project.turns("land").map(({ task }) => task)).toEqual(["one"]);
});

test("tasks that all edit one file settle one conflict each, with no repair to spend", async () => {
  const project = new Project({
    tasks: ["A", "B", "C", "D"],
    config: { steps: { build: {}, review: {}, land: { repairs: 0 } } },
    agent: async ({ task, step, read, write, mark, until }) => {
      if (step === "land") write("src/app.txt", read("src/app.txt").replace(/^[<=>]{7}.*\n/gm, ""));
      if (step === "build") write("src/app.txt", `app\n${task}\n`);
      if (step !== "review") return {};
      mark(task);
      for (const other of "abcd") await until(other);
      return {};
    },
  });
  await project.exits(0, "run", "--jobs", "4");
  expect(project.read("src/app.txt").trim().split("\n").toSorted()).toEqual(["a", "app", "b", "c", "d"]);
  expect(project.turns("land").map(({ task }) => task)).toEqual(project.landed().slice(1));
});

test.each([
  ["of the base", "main", "rebase -i HEAD~1"],
  ["that moves the base along", "-b stacked main", "rebase -i --update-refs HEAD~2"],
])("a rebase %s, in another worktree, holds the landing", async (_what, branch, rebase) => {
  const project = new Project({ config: { base: "main" } });
  const other = join(project.scratch, "other");
  project.commit({ "theirs.txt": "x" });
  project.git("switch", "-q", "-c", "mine");
  project.git("worktree", "add", "-q", other, ...branch.split(" "));
  if (branch !== "main") project.git("-C", other, "commit", "-q", "--allow-empty", "-m", "On top");
  project.git("-C", other, "-c", "sequence.editor=sed -i.old 1s/^pick/edit/", ...rebase.split(" "));
  await project.exits(3, "run");
  expect((await project.task("one")).reason).toContain(`You are rebasing main in ${other}`);

  project.git("-C", other, "commit", "-q", "--amend", "-m", "Reworded");
  project.git("-C", other, "rebase", "--continue");
  await project.exits(0, "run");
  expect(project.git("log", "--format=%s", "main").split("\n")).toEqual(["One", "Reworded", "Start"]);
});

test("a hook that exports the backlog anew undoes no tick, and causes no conflict", async () => {
  const project = new Project({ tasks: ["One", "Two", "Three"], config: { steps: { build: {}, land: {} } } });
  project.write({
    "../exported.md": project.read("TODO.md"),
    ".git/hooks/pre-commit": `#!/bin/sh\ncp ${project.scratch}/exported.md TODO.md && git add TODO.md\n`,
  });
  const { stderr } = await project.exits(0, "run", "--max-tasks", "1");
  expect(stderr).toContain("A git hook rewrote TODO.md and undid a tick");
  await project.exits(0, "run", "--jobs", "2");
  expect(project.git("show", "main:TODO.md")).toBe("- [x] One\n- [x] Two\n- [x] Three");
  expect([project.landed().length, project.turns("land")]).toEqual([3, []]);
});

test("a hook that exports the backlog after each merge undoes no tick in the checkout", async () => {
  const project = new Project({ tasks: ["One", "Two"], config: { steps: { build: {}, land: {} } } });
  project.write({
    "../exported.md": project.read("TODO.md"),
    ".git/hooks/post-merge": `#!/bin/sh\ncp ${project.scratch}/exported.md TODO.md\n`,
  });
  expect((await project.exits(0, "run")).stderr).toContain("A git hook rewrote TODO.md and undid a tick");
  expect([project.read("TODO.md"), project.git("status", "--porcelain")]).toEqual([
    "- [x] One\n- [x] Two\n",
    "",
  ]);
});

test("a rebase holds a park too, and its entry is committed afterwards", async () => {
  const project = new Project({
    agent: ({ root, sh }) => {
      sh("GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi HEAD", root);
      return { outcome: "blocked", why_stopped: "Which provider?" };
    },
  });
  await project.exits(3, "run");
  expect((await project.exits(2, "run")).stderr).toContain("Finish the git rebase");
  project.git("rebase", "--continue");
  await project.exits(1, "run");
  expect([project.entries(), project.turns().length]).toEqual([
    [expect.stringContaining("Which provider?")],
    1,
  ]);
});
