// A repository with a past, whose test command and set-up count their runs.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../support/project.ts";

export const COUNTED = 'echo >> "$HOME/runs"; node --test';

export const testFile = (body, imports = "") =>
  `import assert from "node:assert";\nimport { test } from "node:test";\n${imports}\n${body}\n`;

/** A new function in a new file, with a test of it. */
export function feature(name, value = 1) {
  return {
    [`lib/${name}.mjs`]: `export function ${name}() {\n  return Math.abs(${value}) * Math.sign(${value});\n}\n`,
    [`test/${name}.test.mjs`]: testFile(
      `test("${name} works", () => assert.equal(${name}(), ${value}));`,
      `import { ${name} } from "../lib/${name}.mjs";`,
    ),
  };
}

export class PastProject extends Project {
  constructor({ config = {}, ...rest } = {}) {
    super({ ...rest, config: { test: COUNTED, ...config } });
  }

  /** Commits the files with whatever else is staged, and returns the commit. */
  add(message, files) {
    this.commit(files, message);
    return this.git("rev-parse", "HEAD");
  }

  /** How many lines a command has added to this file of the home folder. */
  count(name = "runs") {
    return existsSync(join(this.home, name)) ? readFileSync(join(this.home, name)).length : 0;
  }

  /** The result, with each skipped commit's reason by its title. */
  async history(...args) {
    const found = JSON.parse((await this.exits(0, "history", ...args, "--json")).stdout);
    return {
      ...found,
      reasons: Object.fromEntries(found.skipped.map(({ title, reason }) => [title, reason])),
    };
  }
}
