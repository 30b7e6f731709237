import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { BUILDING, claudeProject } from "../support/claude.ts";
import { report, writeFile } from "../support/model.ts";

/** Twelve answers whose cost is nearly all output: $0.50 each at $25 a million tokens. */
const dear = (before = undefined) =>
  Array.from({ length: 12 }, (_, n) => ({ ...writeFile(`src/${n}.txt`, "x"), output: 20_000, before }));
const lineOn = (model) => ({ steps: { build: { model }, land: {} } });

test("--budget stops a turn on a model that only Claude Code can price, and spends no visit", async () => {
  const { project, model } = await claudeProject({ config: lineOn("claude-unlisted-1") }, ({ prompt }) =>
    prompt.startsWith(BUILDING) ? dear() : [report()],
  );
  expect((await project.exits(3, "run", "--budget", "1")).stdout).toMatch(/budget is \$1.00/);
  expect(model.requests.length).toBeLessThanOrEqual(3);

  await project.exits(0, "run", "--budget", "1");
  expect(await project.visits("build")).toHaveLength(1);
  expect([project.read("src/0.txt"), new Set(model.requests.map(({ session }) => session)).size]).toEqual([
    "x",
    1,
  ]);
});

test("--budget counts the output of turns that are under way, over all jobs", async () => {
  let begun = 0;
  const together = async () => {
    while (begun < 2) await sleep(20);
    await sleep(1000);
  };
  const { project } = await claudeProject(
    { tasks: ["One", "Two"], config: lineOn("claude-opus-4-5") },
    () => {
      begun++;
      return dear(together);
    },
  );
  await project.exits(3, "run", "--budget", "2", "--jobs", "2");
  // The two turns would cost $12 in all.
  const { usd } = (await project.json("status")).usage;
  expect(usd).toBeGreaterThanOrEqual(2);
  expect(usd).toBeLessThan(6);
});
