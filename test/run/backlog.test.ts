import { expect, test, vi } from "vitest";
import { Project, Sandbox } from "../support/project.ts";

const QUICK = { steps: { build: {}, land: {} } };

test("a Task Master file is worked by priority and dependency, and a parked task's dependant says what it waits for", async () => {
  const tasks = [
    { id: 1, title: "Low", priority: "low", status: "pending", assignee: "ana" },
    { id: 2, title: "Stuck", priority: "medium", status: "pending" },
    { id: 3, title: "Next", priority: "high", status: "pending", dependencies: [2], assignee: "bo" },
    { id: 4, title: "First", priority: "high", status: "pending", subtasks: [{ id: 1, title: "A subtask" }] },
    { id: 5, title: "Later", status: "deferred" },
  ];
  const file = (...done) =>
    JSON.stringify(
      {
        master: { tasks: tasks.map((task) => (done.includes(task.id) ? { ...task, status: "done" } : task)) },
      },
      null,
      2,
    );
  const project = new Project({
    config: { ...QUICK, backlog: "tasks.json" },
    files: { "tasks.json": file() },
    agent: ({ task }) => (task === "2" ? { outcome: "blocked", why_stopped: "It needs a key." } : undefined),
  });

  expect((await project.exits(3, "run", "--owner", "Bo")).stdout).toContain(
    "It waits for 2 (open, and not part of this run).",
  );
  expect((await project.exits(2, "run", "--owner", "anna")).stderr).toContain('Did you mean "ana"?');
  const { stdout } = await project.exits(1, "run", "--json");
  expect(project.turns().map(({ task }) => task)).toEqual(["4", "2", "1"]);
  expect(project.turns()[0].prompt).toContain("A subtask");
  expect(JSON.parse(stdout).tasks.slice(2)).toMatchObject([
    { state: "waiting", reason: "It waits for 2 (parked)." },
    { state: "done" },
    { state: "waiting", reason: 'The backlog has it as "deferred".' },
  ]);
  expect(project.read("tasks.json")).toBe(file(1, 4));
});

test("a person may add, remove, reorder, tick and half-save tasks during a run", async () => {
  const project = new Project({
    config: { ...QUICK, backlog: "tasks.json" },
    files: {
      "tasks.json": JSON.stringify(["a", "removed", "ticked", "b"].map((name) => ({ name, passes: false }))),
    },
    agent: ({ task, root, write }) => {
      const edited = JSON.stringify(
        ["added", "ticked", "b", "a"].map((name) => ({ name, passes: name === "ticked" })),
      );
      write(`${root}/tasks.json`, task === "added" ? edited.slice(0, 30) : edited);
    },
  });
  const { stderr } = await project.exits(0, "run");
  expect(stderr).toContain("cannot be read just now");
  expect(project.landed()).toEqual(["a", "added", "b"]);
  expect((await project.json("status")).tasks.map(({ id, state }) => `${id} ${state}`)).toEqual(
    ["added", "ticked", "b", "a"].map((id) => `${id} done`),
  );
});

test("a task in hand whose id changes is built once, and the task that takes its id is built too", async () => {
  const project = new Project({
    config: QUICK,
    tasks: ["AB-1: Slow", "AB-9: Quick"],
    agent: async ({ prompt, root, write, until }) => {
      if (prompt.includes("Slow (id")) await until("noticed");
      if (prompt.includes("Quick (id"))
        write(`${root}/TODO.md`, "- [ ] AB-1: New\n- [ ] AB-2: Slow\n- [ ] AB-9: Quick\n");
      write(`src/${/(\w+) \(id/.exec(prompt)[1]}.txt`, "built\n");
      return {};
    },
  });
  const { done, soFar } = project.start(["run", "--jobs", "2"]);
  await vi.waitUntil(() => soFar.stderr.includes('"Slow" was renamed or removed'), { timeout: 60_000 });
  project.mark("noticed");
  expect((await done).code, soFar.stderr).toBe(0);
  expect(
    project
      .turns()
      .map(({ task }) => task)
      .sort(),
  ).toEqual(["AB-1", "AB-1", "AB-9"]);
  expect([project.has("src/Slow.txt"), project.has("src/New.txt")]).toEqual([true, true]);
  expect(project.read("TODO.md")).toBe("- [x] AB-1: New\n- [x] AB-2: Slow\n- [x] AB-9: Quick\n");
});

test("tasks needs no repository, finds a spec's file, and says what it left out; init finds the same one", async () => {
  const folder = new Sandbox();
  folder.write({
    "specs/001-old/tasks.md": "# Tasks: Old\n- [ ] T001 Old\n",
    "specs/002-new/tasks.md":
      "# Tasks: New\n- [x] T001 One\n- [ ] T002 Two (depends on T001) @ana\n- [ ] A rule\n",
    "big.md": Buffer.alloc(20_000_001),
  });
  expect(await folder.json("tasks")).toMatchObject({
    version: 1,
    file: "specs/002-new/tasks.md",
    format: "Spec Kit",
    tasks: [
      { id: "T001", title: "One", done: true, owner: null, depends_on: [] },
      { id: "T002", done: false, owner: "ana", depends_on: ["T001"], line: 3 },
    ],
  });
  expect((await folder.exits(0, "tasks", "specs/002-new/tasks.md")).stdout).toMatch(
    /line 4: .*A rule \(it has no task number/,
  );
  expect((await folder.exits(2, "tasks", "big.md")).stderr).toContain("the limit is 20 MB");
  folder.git("init", "-q");
  expect((await folder.exits(0, "init")).stdout).toContain("specs/002-new/tasks.md (2 tasks, 1 open)");
});

test("draft starts a backlog from a goal, adds to it from a spec, and changes nothing when the session fails", async () => {
  const project = new Project({
    config: { backlog: undefined },
    agent: ({ prompt, write }) => {
      write("src/app.txt", "edited");
      if (prompt.includes("Impossible")) return { outcome: "blocked", why_stopped: "It contradicts itself" };
      if (prompt.includes("# Accounts")) return { next: ["Add a form", "Log out\n- The cookie is gone"] };
      return {
        next: [
          "1. Add a form\nIn src.\n- [x] It shows",
          'Say "hi"\nAcceptance:\n* It greets\nAfter: 1, 2, 9',
        ],
      };
    },
  });
  project.git("rm", "-q", "TODO.md");
  const first = `- [ ] Add a form\n  - In src.\n  - It shows\n- [ ] Say 'hi'\n  - It greets\n  - Depends on: "Add a form"\n`;

  expect((await project.exits(0, "draft", "Let {{ people }} log in")).stdout).toMatch(
    /1\. Add a form[^]*Added 2 tasks to TODO.md/,
  );
  expect(project.turns("draft")[0].prompt).toContain("Let {{ people }} log in");
  expect([project.read("TODO.md"), project.read("src/app.txt")]).toEqual([first, "app\n"]);
  expect(project.read("lineage.yaml")).toMatch(/^backlog: TODO.md$/m);

  project.write({ "spec.md": "# Accounts\n" });
  const { prompt } = await project.json("draft", "spec.md", "--dry-run");
  expect(await project.json("draft", "spec.md", "--print")).toMatchObject({
    added: false,
    tasks: [{ id: null }],
  });
  expect(await project.json("draft", "spec.md")).toMatchObject({ added: true, tasks: [{ id: "log-out" }] });
  expect((await project.exits(1, "draft", "Impossible")).stderr).toContain("It contradicts itself.");
  await project.exits(2, "draft", "missing.md");
  expect(project.read("TODO.md")).toBe(`${first}- [ ] Log out\n  - See spec.md.\n  - The cookie is gone\n`);
  expect(project.turns()).toHaveLength(4);
  expect(project.turns()[1].prompt).toBe(prompt);
});
