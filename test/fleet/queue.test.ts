import { expect } from "vitest";
import { slowTest } from "../support/full.ts";
import { clashingProject, expectTestedSideBySide } from "../support/queue.ts";
import { Machine, publish, startTemporal } from "./support.ts";

slowTest(
  "workers test their landings side by side, each on another's commit, and a red one drops out",
  async (context) => {
    const server = await startTemporal(context);
    const project = clashingProject();
    const remote = publish(project);
    await Promise.all([1, 2, 3].map(() => new Machine(remote).work(server.address)));
    await project.exits(0, "run", "--temporal", server.address);
    expectTestedSideBySide(project);
    expect(project.git("-C", remote, "for-each-ref", "refs/lineage/queued/")).toBe("");
  },
);
