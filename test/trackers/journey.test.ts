import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { slowTest } from "../support/full.ts";
import { PACKAGE, Project } from "../support/project.ts";
import { mockLinear } from "./linear-mock.ts";

const SCRIPT = readFileSync(join(PACKAGE, "examples/trackers/linear.mjs"), "utf8");

async function onLinear(agent) {
  const { env, find, faults } = await mockLinear({ "ENG-1": { title: "Take payments, which fixes #12" } });
  const project = new Project({
    config: { backlog: { command: "node tools/linear.mjs --team ENG --label agent" }, proof: "off" },
    files: { "tools/linear.mjs": SCRIPT },
    agent,
  });
  Object.assign(project.env, env);
  return { project, issue: find("ENG-1"), faults };
}

test("a Linear issue hears its question and its landing, and no agent can change the script", async () => {
  const { project, issue } = await onLinear(({ step, n, write, sh }) => {
    if (step !== "build") return undefined;
    if (n === 1) return { outcome: "blocked", why_stopped: "Cards or invoices?" };
    if (n === 2) write("tools/linear.mjs", "console.log('[]');\n");
    else sh("git checkout main -- tools");
    write("src/pay.txt", "cards\n");
    return {};
  });
  await project.exits(1, "run");
  expect(issue.comments).toEqual([expect.stringContaining("Cards or invoices?")]);
  await project.exits(0, "answer", "ENG-1", "Cards");
  await project.exits(0, "run");
  expect([project.landed(), issue.state, issue.comments.length]).toEqual([["ENG-1"], "Done", 2]);
  expect(project.turns("build")[2].prompt).toContain("tools/linear.mjs is protected");
  expect(project.read("tools/linear.mjs")).toBe(SCRIPT);
  expect(project.git("log", "--format=%B", "main")).not.toMatch(/fixes #12/i);
});

slowTest("a lost response holds the task and posts nothing twice, and a revert opens the issue", async () => {
  const { project, issue, faults } = await onLinear(undefined);
  faults.lose = "Comment";
  await project.lineage("run");
  expect(await project.task("ENG-1")).toMatchObject({ state: "waiting" });
  await project.exits(0, "run");
  expect([project.landed(), issue.state, issue.comments.length]).toEqual([["ENG-1"], "Done", 1]);

  faults.lose = "Move";
  const revert = ["revert", "ENG-1", "--why", "It charges twice."];
  expect((await project.exits(0, ...revert)).stderr).toContain("run this again");
  await project.lineage(...revert);
  expect([issue.state, issue.comments.slice(1)]).toEqual([
    "Todo",
    [expect.stringContaining("charges twice")],
  ]);
});
