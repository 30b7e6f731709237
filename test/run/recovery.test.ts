// Kills at chosen instants. `npm run soak` kills at random ones.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { JournalFold } from "../../src/project/journal/fold.ts";
import { readEvents } from "../../src/project/journal/lines.ts";
import { findProgram } from "../../src/system/process/environment.ts";
import { findProcess } from "../../src/system/process/table.ts";
import { Project, scratchFolder } from "../support/project.ts";

const GIT = findProgram("git", "/");

/** The first git command that matches `pattern` runs `script` instead. There, `die` kills the run. */
function atGit(project, pattern, script) {
  const once = join(project.scratch, "tripped");
  rmSync(join(project.bin, "git"));
  writeFileSync(
    join(project.bin, "git"),
    `#!/bin/sh
git() { "${GIT}" "$@"; }
die() { kill -9 $PPID; }
case "$*" in ${pattern}) if mkdir "${once}" 2>/dev/null; then ${script}; exit; fi; esac
exec "${GIT}" "$@"
`,
    { mode: 0o755 },
  );
}

async function isKilled(project) {
  expect((await project.start(["run"]).done).code).toBeNull();
}

describe("killed while moving the base", () => {
  test.each([
    ["before git has begun", "die"],
    [
      "with git's locks held and a file half-written",
      "touch .git/index.lock .git/ORIG_HEAD.lock; printf bui > src/one.txt; rm src/app.txt; die",
    ],
    [
      "with the files moved and the branch not",
      'for to; do :; done; git read-tree -m -u HEAD "$to"; touch .git/HEAD.lock .git/refs/heads/main.lock; die',
    ],
    ["while git goes on for a time", 'die; sleep 1; git "$@" >/dev/null 2>&1'],
  ])("%s, the task lands once and the user's own edits stand", async (_, script) => {
    const project = new Project({
      files: { "mine.txt": "mine\n" },
      agent: ({ step, write }) => void (step === "build" && write("src/app.txt", "new\n")),
    });
    project.write({ "TODO.md": "- [ ] One\n\nStaged.\n" });
    project.git("add", "TODO.md");
    project.write({ "TODO.md": "- [ ] One\n\nStaged. Not staged.\n", "mine.txt": "edited\n" });
    // The first merge is refused for the user's backlog. The second has that staged for it.
    atGit(
      project,
      '*"merge -q"*',
      `if git show :TODO.md | grep -q Staged; then rm -r "$HOME/../tripped"; git "$@"; exit; fi; ${script}`,
    );

    await isKilled(project);
    await project.exits(0, "run");
    expect([project.landed(), project.turns().length, project.entries().length]).toEqual([["one"], 2, 1]);
    expect(project.git("status", "--porcelain")).toBe("MM TODO.md\n M mine.txt");
    expect(project.git("show", ":TODO.md")).toBe("- [x] One\n\nStaged.");
    expect(project.read("TODO.md")).toBe("- [x] One\n\nStaged. Not staged.\n");
    expect(project.read("src/one.txt") + project.read("src/app.txt")).toBe("build\nnew\n");
  });

  test("a line that the user deletes an hour later is not taken for a half-written file", async () => {
    const project = new Project({
      files: { "src/app.txt": "a\nb\n" },
      agent: ({ step, write }) => void (step === "build" && write("src/app.txt", "a\nb\nc\n")),
    });
    atGit(project, '*"merge -q"*', "die");
    project.secondsAhead = -3600;
    await isKilled(project);
    project.secondsAhead = 0;
    project.write({ "src/app.txt": "a\n" });
    expect((await project.exits(3, "run")).stdout).toContain("overwrite your uncommitted src/app.txt");
    expect(project.read("src/app.txt")).toBe("a\n");
  });
});

test("after a kill, `stop` ends the agent, and neither it nor `clean` keeps the next run from clearing up", async () => {
  const project = new Project({
    agent: async ({ step, n, write, mark, until }) => {
      if (step !== "build" || n > 1) return {};
      write("src/begun.txt", "begun\n");
      mark("building");
      await until("never");
    },
  });
  const run = project.start(["run"]);
  const agent = await project.marked("building");
  run.child.kill("SIGKILL");
  await run.done;
  project.write({ ".git/refs/heads/main.lock": "" });

  expect((await project.exits(0, "stop")).stdout).toContain("Stopped 1 program");
  expect(findProcess(agent)).toBeUndefined();
  await project.exits(0, "clean");
  await project.exits(0, "run");
  expect(project.read("src/begun.txt")).toBe("begun\n");
});

test.each([
  [
    "adding a worktree",
    '*"worktree add"*',
    'git "$@"; : > .git/worktrees/0/commondir; echo initializing > .git/worktrees/0/locked; die',
  ],
  [
    "committing the work",
    '*"commit -q"*',
    'own=${1#--git-dir=}; touch "$own/index.lock" "$own/HEAD.lock" "$own/../../refs/heads/lineage/one.lock"; die',
  ],
  ["deleting the task's branch", '*"branch -q -D"*', "touch .git/packed-refs.lock .git/config.lock; die"],
])("killed with git while %s, the next run clears up and lands the task", async (_, pattern, script) => {
  const project = new Project();
  atGit(project, pattern, script);
  await isKilled(project);
  await project.exits(0, "run");
  expect([project.landed(), project.turns().length]).toEqual([["one"], 2]);
  expect(project.git("branch", "--list", "lineage/*") + project.git("fsck", "--no-dangling")).toBe("");
});

test("killed between committing a conflict and recording it, the markers do not land", async () => {
  const project = new Project({
    agent: ({ step, n, write, userCommits }) => {
      if (step === "review" && n === 1) userCommits("src/app.txt", "theirs\n");
      if (step !== "review") write("src/app.txt", step === "build" ? "ours\n" : "both\n");
      return {};
    },
  });
  atGit(
    project,
    '*"-B lineage/one"*',
    'git "$@"; if grep -q "<<<" src/app.txt; then die; else rm -r "$HOME/../tripped"; fi',
  );
  await isKilled(project);
  await project.exits(0, "run");
  expect(project.read("src/app.txt")).toBe("both\n");
});

test("a journal write that was cut short counts for nothing, even in its whole lines", () => {
  const records = scratchFolder();
  const line = (task, more = "") =>
    `{"v":1,"at":"2026-01-01","task":"${task}","type":"retried"${more && ',"more":true'}}\n`;
  const whole = line("a", "more") + line("b");
  writeFileSync(join(records, "journal.jsonl"), `${whole}${line("c", "more")}${line("d", "more")}{"v":1,"ty`);
  expect([...readEvents(records)].map(({ task }) => task)).toEqual(["a", "b"]);
  expect(JournalFold.read(records).bytes).toBe(whole.length);
});

describe("the user deletes", () => {
  test("the worktree under a build, and under the tests, inside a home that is itself a repository", async () => {
    const project = new Project({
      config: { test: 'if [ -e src/one.txt ] && mkdir "$HOME/once"; then rm -rf "$PWD"; exit 1; fi' },
      agent: ({ step, n, sh }) => {
        if (step !== "build" || n > 1) return undefined;
        sh("rm -r .git");
        return {};
      },
    });
    project.git("init", "-q", project.home);
    const { stderr } = await project.exits(0, "run");
    expect(stderr).toContain("Its clone was deleted while it worked");
    expect([project.landed(), project.turns("build").length]).toEqual([["one"], 2]);
    expect(project.git("-C", project.home, "ls-files")).toBe("");
  });

  test("the task's branch under a build, and then branch and worktree while it waits", async () => {
    const project = new Project({
      config: { steps: { build: {}, approve: {}, land: {} } },
      agent: ({ sh }) => void sh("git update-ref -d refs/heads/lineage/one"),
    });
    await project.exits(3, "run");
    project.git("branch", "-D", "lineage/one");
    rmSync(join(project.home, ".local"), { recursive: true });
    await project.exits(0, "approve", "one");
    await project.exits(0, "run");
    expect([project.read("src/one.txt"), project.turns().length]).toEqual(["build\n", 1]);
  });

  test("a landed task's commit from the base, and the task is open again", async () => {
    const project = new Project();
    await project.exits(0, "run");
    project.git("reset", "-q", "--hard", "HEAD~");
    expect((await project.task("one")).state).toBe("open");
    await project.exits(0, "run");
    expect(project.landed()).toEqual(["one"]);
  });
});
