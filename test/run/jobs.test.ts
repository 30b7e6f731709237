import { describe, expect, test } from "vitest";
import { createTagger } from "../../src/frontends/cli/views/live.ts";
import { Project } from "../support/project.ts";

describe("--jobs", () => {
  test("works tasks side by side, sets them up one at a time, and lands each as one green commit", async () => {
    const project = new Project({
      tasks: ["One", "Two", "Three", "Four"],
      config: { setup: 'mkdir "$HOME/busy" && sleep 0.05 && rm -r "$HOME/busy"' },
      // No build ends before the first three have all begun.
      agent: async ({ task, step, mark, until }) => {
        if (step !== "build") return;
        mark(task);
        for (const other of ["one", "two", "three"]) await until(other);
      },
    });
    await project.exits(0, "run", "--jobs", "3");

    const builds = project.turns("build");
    expect(new Set(builds.slice(0, 3).map(({ directory }) => directory)).size).toBe(3);
    expect(new Set(builds.map(({ slot }) => slot))).toEqual(new Set(["0", "1", "2"]));
    expect(project.landed().toSorted()).toEqual(["four", "one", "three", "two"]);
    expect(project.turns("land")).toEqual([]);
    expect(project.read("TODO.md")).toBe("- [x] One\n- [x] Two\n- [x] Three\n- [x] Four\n");
    expect(project.git("status", "--porcelain") + project.git("branch", "--list", "lineage/*")).toBe("");
    project.expectEveryCommitGreen();
  });

  test("a task that lands second fixes its conflict with the first, beside one that parks", async () => {
    const project = new Project({
      tasks: ["One", "Two", "Three"],
      agent: async ({ task, step, write, read, mark, until }) => {
        if (step === "review") return {};
        if (step === "land") write("src/app.txt", read("src/app.txt").replace(/^[<=>]{7}.*\n/gm, ""));
        else if (task === "three") return { outcome: "blocked", why_stopped: "No key." };
        else write("src/app.txt", `${task}\n`);
        mark(task);
        for (const other of ["one", "two"]) await until(other);
        return {};
      },
    });
    await project.exits(1, "run", "--jobs", "3");
    expect(project.read("src/app.txt").trim().split("\n").toSorted()).toEqual(["one", "two"]);
    expect(project.turns("land")).toHaveLength(1);
    expect(project.entries()).toHaveLength(3);
  });

  test("a keep that lands after another task's gate still binds that task", async () => {
    const project = new Project({
      tasks: ["Keeper", "Remover"],
      files: { "src/old.txt": "old\n" },
      agent: async ({ task, step, root, write, sh, mark, until }) => {
        if (task === "keeper") {
          await until("gated");
          if (step !== "build") return {};
          write("src/new.txt", "new\n");
          return { keep: [{ what: "The old file", why: "a worker reads it", paths: ["src/old.txt"] }] };
        }
        if (step === "build") sh("mv src/old.txt src/moved.txt");
        if (step === "land") sh("cp src/moved.txt src/old.txt");
        mark(step === "review" ? "gated" : step);
        if (step === "review") sh("until git cat-file -e main:src/new.txt; do sleep 0.1; done", root);
        return {};
      },
    });
    await project.exits(0, "run", "--jobs", "2");
    expect(project.turns("land")[0].prompt).toContain("src/old.txt was deleted or emptied");
    expect([project.landed(), project.read("src/old.txt")]).toEqual([["keeper", "remover"], "old\n"]);
  });
});

describe("--budget", () => {
  test("pauses before the turn that it cannot pay for, and the next run goes on from there", async () => {
    const project = new Project({
      tasks: ["One", "Two", "Three"],
      agent: ({ task, step, write }) => {
        if (step === "build") write(`src/${task}.txt`, task);
        return { usage: { input: 10, output: 10, usd: 1 } };
      },
    });
    const first = await project.exits(3, "run", "--budget", "3");
    expect(first.stdout).toContain("The run has spent $3.00, and its budget is $3.00");
    expect(project.landed()).toEqual(["one"]);
    expect(project.turns()).toHaveLength(3);

    // What costs nothing still happens: the last review empties the purse, and its task lands.
    await project.exits(0, "run", "--budget", "$3");
    expect(project.landed()).toEqual(["one", "two", "three"]);
    expect((await project.json("status")).usage.usd).toBe(6);
  });

  test("pauses as soon as an agent's cost turns out to be unknown", async () => {
    const project = new Project({
      agent: ({ write }) => {
        write("src/one.txt", "one");
        return { usage: { input: 100 } };
      },
    });
    const { stdout } = await project.exits(3, "run", "--budget", "1");
    expect(stdout).toContain('budget cannot count agent "scripted": no price is known');
    expect(project.turns()).toHaveLength(1);
  });

  test("goes on, with a warning, when an agent tells no usage", async () => {
    const { stderr } = await new Project().exits(0, "run", "--budget", "1");
    expect(stderr).toContain('budget cannot count agent "scripted": its cost is unknown');
  });

  test("counts an agent that says it is free, and a model whose price is 0", async () => {
    const project = new Project({
      config: {
        prices: { local: { input: 0, output: 0 } },
        steps: { build: { model: "local" }, review: {}, land: {} },
      },
      agent: ({ step, write }) => {
        if (step !== "build") return { usage: { input: 100, usd: 0 } };
        write("src/one.txt", "one");
        return { usage: { input: 100 } };
      },
    });
    expect((await project.exits(0, "run", "--budget", "1")).stderr).not.toContain("budget");
    expect((await project.json("status")).usage).toMatchObject({ input: 200, usd: 0 });
  });
});

test("`stop` ends the run after the task in hand, and does not stop the next run", async () => {
  const project = new Project({
    tasks: ["One", "Two"],
    agent: async ({ mark, until }) => {
      mark("building");
      await until("go");
    },
  });
  const run = project.start(["run"]);
  await project.marked("building");
  expect((await project.exits(0, "stop")).stdout).toContain("will stop after one");
  project.mark("go");
  expect(await run.done).toMatchObject({ code: 3, stdout: expect.stringContaining("asked to stop") });
  expect(project.landed()).toEqual(["one"]);

  expect((await project.exits(0, "stop")).stdout).toContain("No run is going");
  await project.exits(0, "run");
});

test("the live view tells apart tasks whose ids start alike", () => {
  const ids = ["add-support-for-login", "add-support-for-logout", "T1", "add-support-for-login"];
  expect(ids.map(createTagger())).toEqual([
    "add-support-for…",
    "add-support-fo…2",
    "T1".padEnd(16),
    "add-support-for…",
  ]);
});
