import { expect, test } from "vitest";
import { findProcess } from "../../src/system/process/table.ts";
import { Project } from "../support/project.ts";

test("it has copied files and what setup made, is reset between tasks, and none of that is committed", async () => {
  const project = new Project({
    tasks: ["One", "Two"],
    files: { ".gitignore": ".env\ndeps/\n*.tmp\n" },
    config: {
      copy: [".env"],
      setup:
        'test -d deps || { mkdir deps; echo installed >> "$HOME/installs"; }; touch deps/x unignored.txt',
      test: 'test -f .env && test -f deps/x && test "$LINEAGE_SLOT" = 0',
    },
    agent: ({ step, exists, write }) => {
      if (exists("left.tmp") && step === "build") process.exit(1);
      if (step === "build") write("left.tmp", "x");
    },
  });
  project.write({ ".env": "A=1" });
  await project.exits(0, "run");
  // Once in the agent's clone, and once in the clean checkout.
  expect(project.read("../home/installs")).toBe("installed\ninstalled\n");
  expect(project.git("ls-files")).not.toMatch(/unignored|deps|\.env|tmp/);
  expect(new Set(project.turns().map(({ directory }) => directory)).size).toBe(1);
  expect(project.turns()[0].directory).toContain(`${project.home}/.local/state/lineage/`);
});

test("what setup leaves running, and the app under start, live for the task and no longer", async () => {
  const project = new Project({
    config: {
      setup: 'sleep 300 & echo $! > "$HOME/daemon"',
      start: 'cat src/* > "$HOME/serving"; echo $$ > "$HOME/app"; exec sleep 300',
      ready: 'kill -0 "$(cat "$HOME/app")"',
      test: 'kill -0 "$(cat "$HOME/daemon")" && test "$(cat src/*)" = "$(cat "$HOME/serving")"',
    },
  });
  await project.exits(0, "run");
  for (const name of ["daemon", "app"])
    expect(findProcess(Number(project.read(`../home/${name}`)))).toBeUndefined();
});

test("a setup that never exits is stopped before any agent, with the way out", async () => {
  const project = new Project({ config: { setup: "sleep 300", timeout: "1s" } });
  expect((await project.exits(1, "run")).stderr).toContain("goes under `start`");
  expect(project.turns()).toEqual([]);
});

test("submodules are checked out", async () => {
  const project = new Project({ config: { test: "test -f lib/src/app.txt" } });
  project.git("clone", "-q", ".", "../lib");
  project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", `${project.scratch}/lib`, "lib");
  project.git("commit", "-q", "-m", "Add a submodule");
  await project.exits(0, "run");
  expect(project.landed()).toEqual(["one"]);
  expect(project.git("status", "--porcelain")).toBe("");
});

test("hooks in an ignored folder run, and their absence is reported", async () => {
  const project = new Project({ tasks: ["One", "Two"], files: { ".gitignore": ".hooks/\n" } });
  project.git("config", "core.hooksPath", ".hooks");
  expect((await project.exits(0, "run", "--task", "one")).stderr).toContain("No git hook will run");
  project.write({ ".hooks/commit-msg": '#!/bin/sh\necho "Hooked: yes" >> "$1"\n' });
  await project.exits(0, "run");
  expect(project.git("log", "-1", "--format=%B")).toContain("Hooked: yes");
});

test("strict line ends, a sparse checkout and a lock that the agent left do not stop a task", async () => {
  const project = new Project({
    files: { ".gitattributes": "* text=auto\n", "other/a.txt": "a\n" },
    config: { test: "test ! -e run.bat || grep b other/a.txt" },
    agent: ({ step, exists, read, write, sh }) => {
      if (step !== "build") return;
      if (exists("other")) throw new Error("The clone is not sparse");
      sh("git sparse-checkout add other");
      write("other/a.txt", `${read("other/a.txt")}b\n`);
      write("run.bat", "echo\r\n");
      sh('touch "$(git rev-parse --git-dir)/index.lock"');
    },
  });
  project.git("config", "core.safecrlf", "true");
  project.git("sparse-checkout", "set", "src");
  await project.exits(0, "run");
  expect([project.git("show", "main:other/a.txt"), project.git("show", "main:run.bat")]).toEqual([
    "a\nb",
    "echo",
  ]);
});

test("work that git cannot commit is set aside, and the run goes on", async () => {
  const project = new Project({
    tasks: ["One", "Two"],
    files: { ".gitattributes": "*.big filter=broken\n" },
    agent: ({ task, write }) => void (task === "one" && write("src/a.big", "precious")),
  });
  project.git("config", "filter.broken.required", "true");
  const { stdout } = await project.exits(1, "run");
  expect(project.read(`.git/${/lineage\/set-aside\/\S+a\.big/.exec(stdout)}`)).toBe("precious");
  expect(project.landed()).toEqual(["two"]);
});
