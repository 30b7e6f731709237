import { expect } from "vitest";
import { HALF, NODE_HEAD, SUM } from "../proof/support.ts";
import { slowTest } from "../support/full.ts";
import { Project } from "../support/project.ts";
import { Machine, publish, startTemporal } from "./support.ts";

slowTest(
  "a fleet proves each change beside a known failure, and has a conflict's resolution reviewed again",
  async (context) => {
    const server = await startTemporal(context);
    const project = new Project({
      files: { ...SUM, "test/old.test.mjs": `${NODE_HEAD}test("long broken", () => assert.fail());\n` },
      config: { test: "node --test", proof: "require", known_failures: true },
      agent: `({ step, n, write, sh, root, userCommits }) => {
      const files = ${JSON.stringify(HALF)};
      if (step !== "review") write("lib/sum.mjs", files["lib/sum.mjs"]);
      if (step === "build" && n === 2) write("test/half.test.mjs", files["test/half.test.mjs"]);
      if (step === "review" && n === 1) {
        userCommits("lib/sum.mjs", "export const sum = (a, b) => b + a;\\n");
        sh("git push -q origin main", root);
      }
      return {};
    }`,
    });
    await new Machine(publish(project)).work(server.address);
    await project.exits(0, "run", "--temporal", server.address);
    expect(project.turns().map(({ step }) => step)).toEqual(["build", "build", "review", "land", "review"]);
    expect(project.turns("build")[1].prompt).toContain("No test fails without the change");
    expect((await project.task("one")).proof).toMatchObject({ verdict: "proved", failed_before: ["halves"] });
  },
  600_000,
);
