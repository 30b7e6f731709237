// Runs over backlogs that are no plain list: a folder, a plan with no marks, and one that is now read in another way.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { projectWith, states } from "../github/host.ts";
import { slowTest } from "../support/full.ts";

const card = (id, title, more = "") =>
  `---\nid: ${id}\ntitle: ${title}\nstatus: To Do\n${more}---\n\n- [ ] #1 It works\n`;
const CARDS = {
  "backlog/tasks/task-2 - Tax.md": card("TASK-2", "Tax", "dependencies: [task-10, task-1]\n"),
  "backlog/tasks/task-10 - Totals.md": card("TASK-10", "Totals"),
  "backlog/tasks/readme.md": "# Tasks\n",
  "backlog/completed/task-1 - Cart.md": card("TASK-1", "Cart"),
};

test("a folder's tasks land in order, each with a tick in its own file, which no agent may edit", async () => {
  const project = projectWith({
    config: { backlog: "backlog/tasks" },
    files: CARDS,
    agent: ({ write }) => void write("backlog/tasks/task-3 - Mine.md", "# Mine\n"),
  });
  await project.exits(0, "run");
  expect(project.landed()).toEqual(["TASK-10", "TASK-2"]);
  expect(project.git("diff", "--numstat", "main~", "main", "backlog")).toBe(
    "1\t1\tbacklog/tasks/task-2 - Tax.md",
  );
  expect(project.read("backlog/tasks/task-2 - Tax.md")).toBe(
    CARDS["backlog/tasks/task-2 - Tax.md"].replace("To Do", "Done"),
  );
  expect(project.git("status", "--short")).toBe("");

  await project.json("status");
  project.commit({ "backlog/tasks/task-10 - Totals.md": CARDS["backlog/tasks/task-10 - Totals.md"] });
  project.write({ "backlog/tasks/task-11 - New.md": card("TASK-11", "New") });
  expect(states(await project.json("status"))).toEqual({
    "TASK-2": "done",
    "TASK-10": "open",
    "TASK-11": "open",
  });
});

slowTest(
  "a task of a folder is reverted, and one whose file was renamed meanwhile is ticked there",
  async () => {
    const project = projectWith({
      config: { backlog: "backlog/tasks/" },
      files: CARDS,
      agent: ({ task, sh, root }) => {
        if (task === "TASK-2")
          sh("git mv backlog/tasks/task-2* backlog/tasks/task-2.md && git commit -qm Rename", root);
      },
    });
    await project.exits(0, "run");
    expect(project.read("backlog/tasks/task-2.md")).toContain("status: Done");
    await project.exits(0, "revert", "TASK-10", "--why", "It is wrong");
    expect(project.read("backlog/tasks/task-10 - Totals.md")).toBe(
      CARDS["backlog/tasks/task-10 - Totals.md"],
    );
    expect(project.turns()).toHaveLength(2);
  },
);

slowTest("a folder outside the repository is worked and ticked", async () => {
  const project = projectWith({ config: { backlog: "../tasks" } });
  project.write({ "../tasks/task-1.md": card("TASK-1", "Cart") });
  await project.exits(0, "run");
  expect(project.read("../tasks/task-1.md")).toContain("status: Done");
});

test("a plan with no marks is done by the work log, even once the journal is lost, until it is retried", async () => {
  const plan = "# Plan\n\n### Task 1: Totals\n\nSum the lines.\n\n### Task 2: Tax\n\nAt 20%.\n";
  const project = projectWith({ files: { "TODO.md": plan } });
  await project.exits(0, "run", "--max-tasks", "1");
  rmSync(join(project.root, ".git/lineage"), { recursive: true });
  expect((await project.json("tasks")).tasks.map(({ done }) => done)).toEqual([true, false]);
  expect((await project.exits(0, "run")).stderr).not.toContain("Ticked");
  expect([project.landed(), project.read("TODO.md")]).toEqual([["1", "2"], plan]);
  await project.exits(0, "retry", "1");
  expect(states(await project.json("status"))).toEqual({ 1: "open", 2: "done" });

  project.commit({ "TODO.md": "# Plan\n\n### Task 1: Tax\n\nAt 20%.\n\n### Task 2: Pay\n\nBy card.\n" });
  expect((await project.exits(2, "revert", "1", "--why", "Wrong")).stderr).toContain("had another number");
});

test("a step that was begun as a task of its own is finished first, and then its heading's other steps", async () => {
  const project = projectWith({
    config: { read_as: "boxes" },
    files: {
      "TODO.md":
        "### Task 1: Cart\n\n- [ ] Totals\n- [ ] Tax\n- [ ] Receipt\n\n### Task 2: Pay\n\n- [ ] Card\n",
    },
    agent: ({ task, n, write }) => {
      write(`src/${task}-${n}.txt`, "work\n");
      return task === "tax" && n === 1 ? { outcome: "blocked", why_stopped: "Which rate?" } : {};
    },
  });
  await project.exits(1, "run", "--max-tasks", "2");
  // An older release knew of no readings.
  project.write({
    ".git/lineage/journal.jsonl": project
      .read(".git/lineage/journal.jsonl")
      .replaceAll('"readAs":"boxes",', ""),
  });
  project.commit({ "lineage.yaml": project.read("lineage.yaml").replace("read_as: boxes\n", "") });
  expect(states(await project.json("status"))).toEqual({ 1: "waiting", 2: "waiting", tax: "parked" });

  await project.exits(0, "answer", "tax", "20%");
  expect((await project.exits(0, "run")).stderr).toContain("read_as: boxes");
  expect(project.landed()).toEqual(["totals", "tax", "1", "2"]);
  expect(project.has("src/tax-1.txt")).toBe(true);
  expect(project.turns().find(({ task }) => task === "1").prompt).toMatch(
    /\[x\] Totals\n- \[x\] Tax\n- \[ \] Receipt/,
  );
  expect(project.read("TODO.md")).not.toContain("[ ]");

  await project.exits(0, "revert", "totals", "--why", "It is wrong");
  expect(project.read("TODO.md").match(/\[ \].*/g)).toEqual(["[ ] Totals"]);
});

test("a dry run says which way the plan is read, and its prompt names the documents beside it", async () => {
  const folder = "changes/cart";
  const project = projectWith({
    config: { backlog: `${folder}/tasks.md` },
    files: {
      [`${folder}/tasks.md`]: "### Task 1: Cart\n\n- [ ] Totals\n- [ ] Tax\n",
      [`${folder}/proposal.md`]: "Why\n",
    },
  });
  project.write({ [`${folder}/specs/cart/spec.md`]: "Not committed\n" });
  const { stdout } = await project.exits(0, "run", "--dry-run");
  expect(stdout).toMatch(/is read as a task \(`read_as: headings`\).*`read_as: boxes`/);
  expect(stdout).toMatch(
    /^- changes\/cart\/proposal\.md\n- \/\S+spec\.md \(a copy of changes\/cart\/specs\/cart\/spec\.md\)/m,
  );
  project.write({ "lineage.yaml": `${project.read("lineage.yaml")}read_as: rows\n` });
  expect((await project.exits(2, "status")).stderr).toMatch(
    /lineage\.yaml:\d+: .* cannot be read as "rows"[^]*read_as: boxes/,
  );
});
