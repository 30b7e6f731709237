import { expect, test, vi } from "vitest";
import { Project } from "../support/project.ts";

test("logs --follow prints each visit's output once, as it comes, until the task lands or Ctrl-C", async () => {
  const project = new Project({
    tasks: ["Lock an account after five wrong passwords"],
    agent: async ({ step, mark, until }) => {
      console.log(`${step} begins`);
      mark("begun");
      await until("seen");
      console.log(`${step} ends`);
    },
  });
  const run = project.start(["run"]);
  await project.marked("begun");
  const [whole, stopped] = [project.start(["logs", "-f", "lock"]), project.start(["logs", "--follow"])];
  const hasBegun = ({ soFar }) => soFar.stdout.includes("build begins");
  await vi.waitUntil(() => [whole, stopped].every(hasBegun), { timeout: 60_000 });
  stopped.child.kill("SIGINT");
  expect(await stopped.done).toMatchObject({ code: 130, stderr: "" });

  project.mark("seen");
  const { code, stdout, stderr } = await whole.done;
  expect([code, stderr]).toEqual([0, "The task has landed.\n"]);
  expect(stdout).toMatch(/^Lock an account after five wrong passwords \[lock-an-account-after\]\n/);
  expect(stdout.match(/^\w+ (begins|ends)$/gm)).toEqual([
    "build begins",
    "build ends",
    "review begins",
    "review ends",
  ]);
  expect((await run.done).stderr).toContain("[lock-an-account-after] land: landed as");

  const after = await project.exits(0, "logs", "-f", "lock-an-account-after");
  expect([after.stdout, after.stderr]).toEqual([stdout, "No run is going, so there is nothing to follow.\n"]);
  await project.exits(2, "logs", "-f", "--json");
});
