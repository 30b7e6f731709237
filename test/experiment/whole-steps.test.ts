import { expect, test } from "vitest";
import { Project } from "../support/project.ts";

const stored = (project) => JSON.parse(project.read(".git/lineage/experiments/1/experiment.json"));

test("--ask review builds each task once, and compares whole tasks with and without the review", async () => {
  const project = new Project({
    tasks: ["Flawed", "Sound"],
    agent: ({ task, step, n, write, read }) => {
      if (step === "build") write("src/work.txt", task === "flawed" && n === 1 ? "wrong" : "right");
      const fails = step === "review" && read("src/work.txt") === "wrong";
      const usage = { input: 1, usd: step === "build" ? 2 : 1 };
      return { findings: fails ? [{ severity: "major", text: "Wrong" }] : [], usage };
    },
  });

  const report = await project.json("experiment", "--ask", "review", "--judge", "grep -q right src/work.txt");

  expect(report).toMatchObject({
    vary: "review=on,off",
    pairs: 2,
    lead_in: "shared",
    usage: { usd: 9 },
    arms: [
      { label: "on", usd: 4.5, pass_rate: 1, reviews: 1.5 },
      { label: "off", usd: 2, pass_rate: 0.5, reviews: 0 },
    ],
    comparisons: [
      { cost: { one_sided: 0, ratio: { estimate: expect.closeTo(Math.sqrt((2 / 6) * (2 / 3))) } } },
    ],
  });
  expect(
    project
      .turns()
      .map(({ task, step }) => `${task} ${step}`)
      .join(", "),
  ).toBe("flawed build, flawed review, flawed build, flawed review, sound build, sound review");
  const { parts } = stored(project);
  // Each arm went first once, so each arm's line drove one lead-in.
  const firsts = parts.filter((_, index) => parts[index - 1]?.kind === "lead-in");
  expect(firsts.map(({ arm }) => arm).sort()).toEqual([0, 1]);
});

test("--ask plan adds a plan that the builder reads, with no lead-in", async () => {
  const project = new Project({
    config: { steps: { build: { reads: ["task"] }, land: {} } },
    agent: ({ step, write }) => {
      if (step === "build") write("src/work.txt", "x");
      return { state: step === "plan" ? "Turn it upside down" : "Did it.", usage: { input: 1, usd: 1 } };
    },
  });

  const dry = await project.json("experiment", "--ask", "plan", "--dry-run");
  expect(dry).toMatchObject({ lead_in: "none", trials: 2, likely: { pairs: { estimate: 1 } } });
  const report = await project.json("experiment", "--ask", "plan");

  expect(report).toMatchObject({
    arms: [
      { label: "off", usd: 1 },
      { label: "on", usd: 2 },
    ],
    usage: { usd: 3 },
  });
  expect(
    project
      .turns("build")
      .map(({ prompt }) => prompt.includes("upside down"))
      .sort(),
  ).toEqual([false, true]);
});

test("a trial records whether a stronger model took over", async () => {
  const project = new Project({
    config: { steps: { build: { on_fail: "build", max_visits: 2 }, land: {} } },
    agent: ({ model }) => (model === "big" ? undefined : { outcome: "failed", why_stopped: "Too hard" }),
  });

  await project.exits(0, "experiment", "--vary", "build.escalate=none,{ after: 1, model: big }");

  expect(stored(project).parts.toSorted((a, b) => a.arm - b.arm)).toMatchObject([
    { escalated: false, passed: false },
    { escalated: true, passed: true },
  ]);
});
