// What a new user meets in their first hour, and no other test covers.
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { idFromTitle } from "../../src/core/task-id.ts";
import { answer, START, save, user } from "../audit/support.ts";
import { Project, Sandbox } from "../support/project.ts";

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
