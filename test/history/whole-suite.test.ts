import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { runWholeSuite } from "../../src/history/whole-suite.ts";
import { openWorkspace } from "../../src/project/workspace.ts";
import { withThrowawayCheckout } from "../../src/repo/worktree/throwaway.ts";
import { needRunner } from "../runners/support.ts";
import { slowTest } from "../support/full.ts";
import { Project } from "../support/project.ts";

slowTest("mocha is run past the files that do not load", async (context) => {
  const { programs } = needRunner(context, "mocha");
  const gone = 'require("a-package-of-its-day");\n';
  const files = { "test/a.js": gone, "test/b.js": 'it("works", () => {});\n', "test/c.js": gone };
  const project = new Project({ config: { test: "mocha" }, files });
  symlinkSync(programs.mocha, join(project.bin, "mocha"));
  for (const name of Object.keys({ ...process.env, ...project.env })) vi.stubEnv(name, project.env[name]);
  onTestFinished(() => void vi.unstubAllEnvs());

  const workspace = await openWorkspace(project.root, () => {});
  const given = { ...workspace, base: "main", signal: new AbortController().signal };
  const commit = project.git("rev-parse", "HEAD");
  const { results } = await withThrowawayCheckout(given, 0, (clean) => runWholeSuite(clean, commit));
  expect(results.tests.map(({ file, status }) => `${file} ${status}`).toSorted()).toEqual([
    "test/a.js unloaded",
    "test/b.js passed",
    "test/c.js unloaded",
  ]);
});
