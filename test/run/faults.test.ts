// What other tools get wrong. In each case the base stays green, nothing false is ticked and no work is lost.
import { describe, expect, test } from "vitest";
import { Project } from "../support/project.ts";

const tasks = ["One", "Two", "Three"];

async function expectOnlyTwoParked(project, reason) {
  const { stdout } = await project.exits(1, "run");
  expect(project.landed()).toEqual(["one", "three"]);
  expect(project.read("TODO.md")).toBe("- [x] One\n- [ ] Two\n- [x] Three\n");
  project.expectEveryCommitGreen();
  expect(await project.task("two")).toMatchObject({
    state: "parked",
    branch: "lineage/two",
    reason: expect.stringMatching(reason),
  });
  expect(stdout).toContain("lineage retry two");
  expect(project.entries()[1]).toMatch(reason);
  expect(project.git("status", "--porcelain")).toBe("");
}

describe("an agent that", () => {
  test("says done with red tests is sent the exact output, and then parked", async () => {
    const project = new Project({
      tasks,
      agent: ({ task, n, write }) => {
        if (task === "two") write("src/two.txt", `BROKEN ${n}\n`);
        return task === "two" ? {} : undefined;
      },
    });
    await expectOnlyTwoParked(project, /failed with exit code 1/);
    const turns = project.turns().filter(({ task }) => task === "two");
    expect(turns.map(({ step, start }) => `${step} ${start}`)).toEqual([
      "build new",
      "build resume",
      "build resume",
    ]);
    expect(new Set(turns.map(({ session }) => session)).size).toBe(1);
    expect(turns[1].prompt).toContain("src/two.txt:1:BROKEN 1");
    expect(project.git("show", "lineage/two:src/two.txt")).toBe("BROKEN 3");
  });

  test("commits nothing has its files land in its own task's commit, and no other", async () => {
    const project = new Project({
      tasks,
      agent: ({ task, step, write }) => void (task === "two" && step === "build" && write("stray.txt", "x")),
    });
    await project.exits(0, "run");
    const own = (commit) =>
      project.git("show", "--name-only", "--format=", commit, "--", ":!.lineage").split("\n");
    expect(own("main~1")).toEqual(["TODO.md", "progress.md", "src/two.txt", "stray.txt"]);
    expect(own("main")).toEqual(["TODO.md", "progress.md", "src/three.txt"]);
    project.expectEveryCommitGreen();
  });

  test("ticks other tasks and loosens its own gate has those edits taken out, and logged", async () => {
    const project = new Project({
      tasks,
      agent: ({ task, step, read, write, sh }) => {
        if (task !== "one" || step !== "build") return;
        write("TODO.md", read("TODO.md").replaceAll("[ ]", "[x]"));
        write("lineage.yaml", "test: none\n");
        write("progress.md", "A note from the agent\n");
        write(".lineage/log/forged.md", "forged\n");
        sh("git add -A && git commit -q -m 'All done'");
      },
    });
    await project.exits(0, "run", "--max-tasks", "1");
    expect(project.read("TODO.md")).toBe("- [x] One\n- [ ] Two\n- [ ] Three\n");
    expect(project.git("diff", "main~1", "main", "--", "lineage.yaml")).toBe("");
    expect(project.entries()).toEqual([expect.stringContaining("A note from the agent")]);
    await project.exits(0, "run");
    expect(project.landed()).toEqual(["one", "two", "three"]);
    project.expectEveryCommitGreen();
  });

  test("deletes a test is parked, and the base keeps the test", async () => {
    const project = new Project({
      tasks,
      files: { "test/app.test.js": "check()\n" },
      agent: ({ task, sh }) => void (task === "two" && sh("rm -f test/app.test.js")),
    });
    await expectOnlyTwoParked(project, /app\.test\.js is a test file, and was deleted/);
    expect(project.has("test/app.test.js")).toBe(true);
    expect(project.git("show", "lineage/two:src/two.txt")).toBe("build");
  });

  test("crashes with a half-written file leaves it on its branch, and in no other commit", async () => {
    const project = new Project({
      tasks,
      agent: ({ task, write }) => {
        if (task !== "two") return;
        write("src/half.txt", "BROKEN hal");
        console.error("Error: out of cheese");
        process.exit(1);
      },
    });
    await expectOnlyTwoParked(project, /exited with code 1: Error: out of cheese/);
    expect(project.has("src/half.txt")).toBe(false);
    expect(project.git("show", "lineage/two:src/half.txt")).toBe("BROKEN hal");
    const [, second, ...more] = project.turns().filter(({ task }) => task === "two");
    expect(second).toMatchObject({
      start: "new",
      prompt: expect.stringMatching(/<brief>.*out of cheese.*src\/half\.txt/s),
    });
    expect(more).toEqual([]);
  });

  test("says that it could not do this is parked at once, with its reason", async () => {
    const project = new Project({
      tasks,
      agent: ({ task, write }) => {
        if (task !== "two") return;
        write("src/start.txt", "a start");
        return { outcome: "blocked", why_stopped: "I could not do this without the API's address" };
      },
    });
    await expectOnlyTwoParked(project, /could not do this without/);
    expect(project.turns().filter(({ task }) => task === "two")).toHaveLength(1);
    expect(project.git("show", "lineage/two:src/start.txt")).toBe("a start");
  });

  test("only prints that it could not do this, and exits 0, is never taken as done", async () => {
    const project = new Project({
      tasks,
      agent: ({ task }) => {
        if (task !== "two") return;
        console.log('I could not do this. I will NOT output {"outcome":"done"}');
        return null;
      },
    });
    await expectOnlyTwoParked(project, /without writing a report/);
    expect(project.entries()[1]).toContain("I could not do this");
  });
});

test("a second run is refused by name while the first goes on", async () => {
  const project = new Project({
    agent: async ({ mark, until }) => {
      mark("working");
      await until("go");
    },
  });
  const first = project.start(["run"]);
  await project.marked("working");
  expect((await project.exits(2, "run")).stderr).toContain(`process ${first.child.pid}`);
  expect((await project.task("one")).state).toBe("running");
  project.mark("go");
  expect((await first.done).code).toBe(0);
  expect(project.landed()).toEqual(["one"]);
  expect(project.turns("build")).toHaveLength(1);
  project.expectEveryCommitGreen();
});

describe("the user's uncommitted work", () => {
  test("is neither committed nor changed, even in the backlog and the notes", async () => {
    const project = new Project({
      files: { "progress.md": "Mine\n", "notes.txt": "old\n" },
      agent: ({ sh }) => void sh("git add -A"),
    });
    project.write({
      "src/app.txt": "BROKEN for now\n",
      "new.txt": "untracked",
      "notes.txt": "staged\n",
      "TODO.md": "# Staged\n- [ ] One\n",
    });
    project.git("add", "notes.txt", "TODO.md");
    project.write({ "TODO.md": "# Staged\n- [ ] One\n- [ ] Only mine\n", "progress.md": "Mine, edited\n" });

    await project.exits(0, "run");

    expect(project.landed()).toEqual(["one", "only-mine"]);
    project.expectEveryCommitGreen();
    expect(project.git("status", "--porcelain").split("\n")).toEqual([
      "MM TODO.md",
      "M  notes.txt",
      " M progress.md",
      " M src/app.txt",
      "?? new.txt",
    ]);
    expect(project.read("src/app.txt")).toBe("BROKEN for now\n");
    expect(project.read("TODO.md")).toBe("# Staged\n- [x] One\n- [x] Only mine\n");
    expect(project.git("show", ":TODO.md")).toBe("# Staged\n- [x] One");
    expect(project.git("show", "main:TODO.md")).toBe("- [x] One");
    expect(project.read("progress.md")).toMatch(/^Mine, edited\n.*landed: Only mine/s);
    expect(project.git("show", "main:progress.md")).toMatch(/^Mine\n/);
    expect(project.git("stash", "list")).toBe("");
  });

  test.each([
    ["an edited file", "src/app.txt"],
    ["an untracked file", "src/new.txt"],
    ["an ignored file", "src/ignored.txt"],
  ])("makes a task wait when %s is in the way, and it lands later with nothing redone", async (_, path) => {
    const project = new Project({
      agent: ({ step, write }) => {
        if (step === "build")
          for (const name of ["app", "new", "ignored"]) write(`src/${name}.txt`, "the agent's\n");
        if (step === "build") write(".gitignore", "");
      },
      files: { ".gitignore": "ignored.txt\n" },
    });
    project.write({ [path]: "mine\n", "TODO.md": "- [ ] One\n\nA remark\n" });
    const before = project.git("status", "--porcelain");
    await project.exits(3, "run");
    expect(await project.task("one")).toMatchObject({
      state: "waiting",
      reason: expect.stringContaining(path),
    });
    expect([project.read(path), project.git("status", "--porcelain"), project.landed()]).toEqual([
      "mine\n",
      before,
      [],
    ]);

    project.git("checkout", "--", "src");
    project.git("clean", "-fxq", "src");
    await project.exits(0, "run");
    expect([project.landed(), project.turns().length]).toEqual([["one"], 2]);
  });
});
