// A project whose tests run under a real runner.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { needRunner } from "../runners/support.ts";
import { Project } from "../support/project.ts";

export const NODE_HEAD = 'import { test } from "node:test";\nimport assert from "node:assert";\n';

/** A library with one function and its test, for `node --test`. */
export const SUM = {
  "lib/sum.mjs": "export const sum = (a, b) => a + b;\n",
  "test/sum.test.mjs": `${NODE_HEAD}import { sum } from "../lib/sum.mjs";\ntest("adds", () => assert.equal(sum(2, 3), 5));\n`,
};

/** A second function for it, with a test that fails without it. */
export const HALF = {
  "lib/sum.mjs": `${SUM["lib/sum.mjs"]}export const half = (n) => n / 2;\n`,
  "test/half.test.mjs": `${NODE_HEAD}import * as lib from "../lib/sum.mjs";\ntest("halves", () => assert.equal(lib.half(4), 2));\n`,
};

/** `setup` links the runner's package in, as an install would. */
export function projectOn(context, name, { config = {}, files = {}, ...rest }) {
  const { programs, packages, env } = needRunner(context, name);
  const links = Object.entries(packages).map(([folder, path]) => `ln -sfn '${path}' node_modules/${folder}`);
  const setup = links.length > 0 ? { setup: ["mkdir -p node_modules", ...links].join(" && ") } : {};
  const project = new Project({
    config: { ...setup, ...config },
    files: { ".gitignore": "node_modules/\n__pycache__/\n.pytest_cache/\ntarget/\n", ...files },
    ...rest,
  });
  for (const [program, path] of Object.entries<string>(programs))
    if (program !== "node") symlinkSync(path, join(project.bin, program));
  Object.assign(project.env, env, { PATH: `${project.bin}:/usr/bin:/bin` });
  return project;
}

/** An agent whose nth build of a task writes these files, and returns `report` as its own. */
export function building(...turns) {
  return `({ step, n, write }) => {
    if (step !== "build") return {};
    const { report = {}, ...files } = ${JSON.stringify(turns)}[Math.min(n, ${turns.length}) - 1];
    for (const [path, text] of Object.entries(files)) write(path, text);
    return report;
  }`;
}
