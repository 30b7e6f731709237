import { expect, test } from "vitest";
import { slowTest } from "../support/full.ts";
import { Host, projectWith, states } from "./host.ts";

test("via: branch leaves one commit a task, whose keeps count at once and whose ticks merge", async () => {
  const repo = projectWith({
    tasks: ["One", "Two", "Three"],
    config: { via: "branch" },
    agent: ({ task, write }) => {
      write(`src/${task}.txt`, "work\n");
      return task === "one"
        ? { keep: [{ what: "The old queue", why: "A worker reads it", paths: ["src/one.txt"] }] }
        : {};
    },
  });
  const host = new Host(repo);
  const start = repo.git("rev-parse", "main");

  // A task that only waits to be merged takes no place among --max-tasks.
  await repo.exits(3, "run", "--max-tasks", "1");
  expect(repo.read(".git/config")).not.toContain("lineage-ticks");
  const first = repo.git("rev-parse", "lineage/one");
  expect(states(await repo.json("run", "--max-tasks", "2", "--jobs", "2"))).toEqual({
    one: "waiting",
    two: "waiting",
    three: "waiting",
  });
  expect(repo.git("rev-parse", "main", "lineage/one", "lineage/two~").split("\n")).toEqual([
    start,
    first,
    start,
  ]);
  expect(repo.git("diff", "--name-only", "main", "lineage/one").split("\n")).toEqual([
    expect.stringMatching(/^\.lineage\/log\/.*-one-landed\.md$/),
    "TODO.md",
    "src/one.txt",
  ]);
  expect(repo.git("status", "--porcelain")).toBe("");
  expect(host.git("branch", "--list")).toBe("* main");
  expect(repo.turns().at(-1).prompt).toContain("The old queue");
  expect((await repo.json("pickup")).keep).toMatchObject([{ what: "The old queue" }]);

  repo.git("merge", "-q", "--no-ff", "--no-edit", "lineage/one");
  repo.git("merge", "-q", "--squash", "lineage/two");
  repo.git("commit", "-q", "-m", "Squashed");
  expect(repo.read("TODO.md")).toBe("- [x] One\n- [x] Two\n- [ ] Three\n");
  expect(states(await repo.json("status"))).toEqual({ one: "done", two: "done", three: "waiting" });

  repo.git("branch", "-D", "lineage/three");
  const { tasks } = await repo.json("run");
  expect(tasks[2]).toMatchObject({ state: "parked", reason: expect.stringContaining("branch was deleted") });
  expect(repo.git("branch", "--list", "lineage/one", "lineage/two")).toBe("");
  expect(repo.turns()).toHaveLength(3);
});

test("a proposal follows the base and the task's words, and never a person's commits", async () => {
  const repo = projectWith({
    config: { via: "branch", backlog: "tasks.json" },
    files: { "tasks.json": '[{"id": "a", "title": "One", "passes": false}]' },
    agent: ({ step, n, write }) => {
      write("src/app.txt", step === "land" ? "both\n" : `agent ${n}\n`);
      return { keep: [{ what: "The app", why: "It is deployed", paths: ["src/app.txt"] }] };
    },
  });
  const expectFresh = (app) => {
    expect(repo.git("rev-parse", "lineage/a~")).toBe(repo.git("rev-parse", "main"));
    expect(repo.git("show", "lineage/a:src/app.txt")).toBe(app);
    expect(repo.git("show", "lineage/a:tasks.json")).toContain('"passes": true');
    expect(repo.git("ls-tree", "--name-only", "lineage/a:.lineage/log").split("\n")).toHaveLength(1);
    expect(repo.git("show", "lineage/a")).not.toContain("Taken out of the tree");
  };
  await repo.exits(3, "run");
  expect((await repo.exits(3, "run")).stderr).not.toContain("Testing main");
  repo.commit({ "src/app.txt": "person\n" });
  await repo.exits(3, "run");
  expectFresh("both");

  repo.commit({ "tasks.json": '[{"id": "a", "title": "One, better", "passes": false}]' });
  await repo.exits(3, "run");
  expectFresh("agent 2");

  repo.git("switch", "-q", "lineage/a");
  repo.commit({ "src/mine.txt": "mine\n" });
  repo.git("switch", "-q", "main");
  repo.commit({ "src/other.txt": "other\n" });
  const mine = repo.git("rev-parse", "lineage/a");
  expect((await repo.exits(3, "run")).stdout).toContain("have committed to it");
  repo.git("cherry-pick", "lineage/a~");
  await repo.exits(0, "run");
  expect(repo.git("rev-parse", "lineage/a")).toBe(mine);
});

slowTest("with push, the base follows the remote's, and takes no commit of Lineage's", async () => {
  const repo = projectWith({
    tasks: ["One", "Two"],
    config: { via: "branch", push: true },
    agent: ({ task }) => (task === "two" ? { outcome: "blocked", why_stopped: "No key" } : undefined),
  });
  expect((await repo.exits(2, "run")).stderr).toContain('There is no remote "origin"');
  const host = new Host(repo);
  repo.commit({ "private.txt": "not yet\n" });
  expect((await repo.exits(2, "run")).stderr).toContain("main has 1 commit that origin/main lacks");
  expect(repo.turns()).toEqual([]);

  repo.git("push", "-q");
  await repo.exits(1, "run");
  expect(host.git("branch", "--format=%(refname:short)")).toBe("lineage/one\nmain");
  expect(repo.git("rev-parse", "main")).toBe(host.git("rev-parse", "main"));
  expect(repo.git("status", "--porcelain", "-uall")).toMatch(/^\?\? \.lineage\/log\/.*-two-parked\.md$/);

  host.merge("lineage/one", "rebase");
  repo.write({ "TODO.md": "- [ ] One\n- [ ] Two\n- [ ] Three\n" });
  await repo.exits(0, "run", "--task", "one");
  expect(repo.git("rev-parse", "main")).toBe(host.git("rev-parse", "main"));
  expect(repo.read("TODO.md")).toBe("- [x] One\n- [ ] Two\n- [ ] Three\n");

  // Unpushed commits matter only to a run that has something to push.
  repo.commit({ "later.txt": "not yet\n" });
  const ahead = repo.git("rev-parse", "main");
  await repo.exits(0, "run", "--task", "one");
  const colleague = host.clone();
  colleague.commit({ "theirs.txt": "theirs\n" });
  colleague.git("push", "-q");
  expect((await repo.exits(2, "run")).stderr).toContain("git pull --rebase origin main && git push");
  expect(repo.git("rev-parse", "main")).toBe(ahead);
  expect(repo.turns()).toHaveLength(2);
});
