import { expect, test } from "vitest";
import { BUILDING, claudeProject } from "../support/claude.ts";
import { report, writeFile } from "../support/model.ts";

test("through Claude Code, identical arms are claimed to differ in neither cost nor quality", async () => {
  const { project, model } = await claudeProject(
    { tasks: ["t1", "t2", "t3", "t4", "t5", "t6"], config: { steps: { build: {}, land: {} } } },
    () => [writeFile("src/new.txt", "x"), report()],
  );

  const vary = ["--vary", "build.model=sonnet,sonnet", "--seed", "1"];
  const result = JSON.parse((await project.exits(0, "experiment", ...vary, "--json")).stdout);

  const [{ verdict, cost }] = result.comparisons;
  expect(result).toMatchObject({ pairs: 6, arms: [{ pass_rate: 1 }, { pass_rate: 1 }] });
  expect(verdict).toMatchObject({ cost: "unclear", quality: "unclear" });
  expect([cost.ratio.low < 1, cost.ratio.high > 1]).toEqual([true, true]);
  expect(result.advice).toMatchObject({ kind: "none", change: null });
  expect(result.usage).toMatchObject(model.billed());

  // The two arms of a task send one prompt, and the second still pays to write it.
  const [, ...written] = model.openings(BUILDING).map(({ usage }) => usage.cache_write);
  expect(written).toHaveLength(11);
  expect(Math.min(...written)).toBeGreaterThan(Math.max(...written) * 0.9);
  const firsts = result.trials.filter((_, index) => index % 2 === 0).map(({ arm }) => arm);
  expect(firsts.filter((arm) => arm === "sonnet")).toHaveLength(3);
});
