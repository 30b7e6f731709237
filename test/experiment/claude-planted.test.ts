import { expect } from "vitest";
import { BUILDING, claudeProject, MERGING } from "../support/claude.ts";
import { slowTest } from "../support/full.ts";
import { report, use, writeFile } from "../support/model.ts";

const TASKS = ["t1", "t2", "t3", "t4", "t5", "t6", "t7"];
const RESUMED = "These files have changed since you last saw the repository";
const LONG_THOUGHT = "BUILDER-THOUGHT ".repeat(15_000);

slowTest(
  "through Claude Code, a landing that resumes is found dearer and worse, as was planted",
  async () => {
    // Every task writes one file, so each conflicts with the one before. The builder leaves a long
    // context, which is the cost. A lander that has inherited it drops the base's side, which is the loss.
    const { project, model } = await claudeProject(
      { tasks: TASKS, config: { steps: { build: {}, land: {} } } },
      ({ prompt }) => {
        const [, task] = /\(id: (t\d)\)/.exec(prompt);
        if (prompt.includes(BUILDING))
          return [{ ...writeFile("src/list.txt", `${task}\n`), text: LONG_THOUGHT }, report()];
        const kept = prompt.includes(RESUMED) ? [task] : TASKS.slice(0, TASKS.indexOf(task) + 1);
        return [
          use("Read", { file_path: "src/list.txt" }),
          writeFile("src/list.txt", `${kept.join("\n")}\n`),
          report(),
        ];
      },
    );
    project.write({
      "hidden/judge.sh": "#!/bin/sh\ngrep -qx t1 src/list.txt && grep -qx $LINEAGE_TASK src/list.txt\n",
    });

    const vary = ["--vary", "land.memory=fresh,resume", "--judge", "hidden/judge.sh"];
    const result = JSON.parse((await project.exits(0, "experiment", ...vary, "--json")).stdout);

    const [{ verdict, cost, pass_rate }] = result.comparisons;
    expect(verdict).toMatchObject({ cost: "dearer", quality: "worse" });
    expect(pass_rate).toMatchObject({ gains: 0, losses: 6 });
    expect(result.advice.arm).toBe("fresh");
    expect(result).toMatchObject({
      pairs: 6,
      unreached: [{ task: "t1" }],
      arms: [
        { label: "fresh", pass_rate: 1, modes: { fresh: 6 }, fallbacks: [] },
        { label: "resume", pass_rate: 0, modes: { resume: 6 }, fallbacks: [] },
      ],
    });

    // Each task was built once, and the resuming arm forked that session and read it from the cache.
    const builds = model.openings(BUILDING).map(({ session }) => session);
    const landings = model.requests.filter(({ prompt }) => prompt.includes(MERGING));
    const [resumed, fresh] = [true, false].map((side) =>
      landings.filter(({ prompt }) => prompt.includes(RESUMED) === side),
    );
    expect(builds).toHaveLength(7);
    expect(landings.filter(({ session }) => builds.includes(session))).toEqual([]);
    expect(Math.min(...resumed.map(({ usage }) => usage.cache_read))).toBeGreaterThan(
      LONG_THOUGHT.length / 4,
    );
    // Every session has the same tools, so no arm pays alone to cache them.
    expect(Math.min(...fresh.map(({ usage }) => usage.cache_read))).toBeGreaterThan(0);
    expect(fresh.filter(({ body }) => body.includes("BUILDER-THOUGHT"))).toEqual([]);
    expect(model.requests.filter(({ body }) => body.includes("judge.sh")).length).toBe(0);

    // Every token is counted once, and the builder's are in neither arm's figure.
    expect(result.usage).toMatchObject(model.billed());
    const tokensOf = (arm, key) =>
      result.trials.reduce((sum, trial) => sum + (trial.arm === arm ? trial.usage[key] : 0), 0);
    for (const key of ["cache_read", "cache_write", "output"])
      expect([tokensOf("fresh", key), tokensOf("resume", key)]).toEqual([
        model.billed(fresh)[key],
        model.billed(resumed)[key],
      ]);
    expect(cost.ratio.low).toBeGreaterThan(1.2);
  },
);
