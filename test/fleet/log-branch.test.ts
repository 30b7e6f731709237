import { expect } from "vitest";
import { states } from "../github/host.ts";
import { slowTest } from "../support/full.ts";
import { Project } from "../support/project.ts";
import { Machine, publish, startTemporal } from "./support.ts";

slowTest(
  "with log: branch, workers share keeps and parks through the remote, and the base gets only work",
  async (context) => {
    const server = await startTemporal(context);
    const project = new Project({
      tasks: ["One", "Two", "Stuck"],
      config: { log: "branch", steps: { build: {}, land: {} } },
      agent: async ({ task, write, mark, until }) => {
        if (task === "stuck") return { outcome: "blocked", why_stopped: "Which provider?" };
        mark(task);
        await until(task === "one" ? "two" : "one");
        write(`src/${task}.txt`, "made\n");
        return { keep: [{ what: `File ${task}`, why: "In use", paths: [`src/${task}.txt`] }] };
      },
    });
    const remote = publish(project);
    await project.exits(0, "handoff", "--state", "Begun", "--done", "--keep", "The app. Why: in use");
    await Promise.all([1, 2].map(() => new Machine(remote).work(server.address)));
    await project.exits(1, "run", "--temporal", server.address);

    expect(project.turns().every(({ prompt }) => prompt.includes("The app"))).toBe(true);
    expect(project.turns().at(-1).prompt).toMatch(/File (one|two)/);
    const fresh = new Machine(remote);
    expect(fresh.git("rev-list", "--count", "main")).toBe("3");
    expect(fresh.git("diff", "--name-only", "main~2", "main")).toBe("TODO.md\nsrc/one.txt\nsrc/two.txt");
    expect(states(await fresh.json("status"))).toEqual({ one: "done", two: "done", stuck: "parked" });
    expect(fresh.git("ls-tree", "-r", "--name-only", "origin/lineage/log")).not.toContain("pending");
    for (const clone of [fresh, project])
      expect((await clone.json("pickup")).keep.map(({ what }) => what).sort()).toEqual([
        "File one",
        "File two",
        "The app",
      ]);
  },
  600_000,
);
