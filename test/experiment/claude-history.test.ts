// The whole method at once: past tasks, the sandbox, a closed network, two jobs and the real Claude Code program.
import { expect } from "vitest";
import { allowSandbox } from "../support/bubblewrap.ts";
import { claudeProject } from "../support/claude.ts";
import { slowTest } from "../support/full.ts";
import { report, writeFile } from "../support/model.ts";

async function experimentOn(context, model, asked) {
  const config = { test: "node --test", sandbox: true, proof: "off", steps: { build: { model }, land: {} } };
  const files = { "test/start.test.js": 'require("node:test")("starts", () => {});' };
  // The planted difference: the small model's code lands, and is wrong.
  const { project } = await claudeProject({ config, files }, ({ prompt, model: used }) => {
    const [, n] = /Add f(\d)/.exec(prompt);
    return [writeFile(`src/f${n}.js`, `module.exports = ${used.includes("haiku") ? 0 : n};\n`), report()];
  });
  allowSandbox(context, project);
  for (let n = 1; n <= 7; n++) {
    const test = `require("node:test")("f${n}", () => require("node:assert").equal(require("../src/f${n}.js"), ${n}));`;
    project.commit(
      { [`src/f${n}.js`]: `module.exports = ${n};\n`, [`test/f${n}.test.js`]: test },
      `Add f${n}`,
    );
  }
  const flags = ["--history", "--close-network", "--jobs", "2", "--json"];
  return JSON.parse((await project.exits(0, "experiment", ...asked, ...flags)).stdout);
}

slowTest(
  "on past tasks, a cheaper model that was planted to be wrong is found cheaper and worse",
  async (context) => {
    const result = await experimentOn(context, "sonnet", ["--ask", "model"]);

    expect(result.comparisons[0].verdict).toMatchObject({ cost: "cheaper", quality: "worse" });
    expect(result).toMatchObject({
      pairs: 7,
      advice: { kind: "keep" },
      history: { seal: { level: "sealed" } },
    });
  },
  400_000,
);

slowTest(
  "on past tasks, identical arms are claimed to differ in nothing",
  async (context) => {
    const result = await experimentOn(context, "sonnet", ["--vary", "build.model=sonnet,sonnet"]);

    expect(result.comparisons[0].verdict).toMatchObject({ cost: "unclear", quality: "unclear" });
    expect(result).toMatchObject({
      pairs: 7,
      arms: [{ pass_rate: 1 }, { pass_rate: 1 }],
      advice: { kind: "none" },
    });
  },
  400_000,
);
