// What proof adds to a task, on a suite of 200 files under `node --test`, against one run of that suite.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { openWorkspace } from "../../build/project/workspace.js";
import { prove } from "../../build/repo/proof/prove.js";
import { testCommit } from "../../build/repo/proof/suite.js";
import { CleanCheckout } from "../../build/repo/worktree/clean-checkout.js";
import { Queue } from "../../build/system/queue.js";
import { median, ratio } from "../timing.mjs";

const FILES = 200;
const ROUNDS = 3;

const code = (n) => ({ [`lib/${n}.mjs`]: `export const value = ${n};\n` });
const testOf = (n) => ({
  [`test/${n}.test.mjs`]: `import assert from "node:assert";\nimport { test } from "node:test";
test("has ${n}", async () => assert.equal((await import("../lib/${n}.mjs")).value, ${n}));\n`,
});

export async function measure({ home, env, repository }) {
  const suite = Array.from({ length: FILES }, (_, n) => ({ ...code(n), ...testOf(n) }));
  const { root, run } = repository(
    Object.assign({ "lineage.yaml": 'test: echo >> "$HOME/runs"; node --test' }, ...suite),
  );
  const outer = process.env;
  process.env = env;
  const workspace = await openWorkspace(root, () => {});
  await workspace.repository.loadSettings();
  const [base, start] = ["--abbrev-ref", "--verify"].map((flag) =>
    run("git", ["rev-parse", flag, "HEAD"]).trim(),
  );
  const context = { ...workspace, base, signal: new AbortController().signal, setups: new Queue() };
  const clean = new CleanCheckout(context, join(home, "clean"), 0);
  await testCommit(clean, start, { base: start });
  const countRuns = () => readFileSync(join(home, "runs")).length;

  /** Does what a gate does for a commit with these files, and times its two parts. */
  async function gate(files, verdict) {
    run("git", ["checkout", "-q", "--detach", start]);
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text);
    }
    run("git", ["add", "-A"]);
    run("git", ["commit", "-qm", "A task"]);
    const work = await workspace.repository.readWork("HEAD", start);
    const now = await testCommit(clean, work.commit, { base: start });
    const [began, before] = [performance.now(), countRuns()];
    assert.equal((await prove(clean, work, { now }, [])).verdict, verdict);
    return { suite: now.check.seconds * 1000, proof: performance.now() - began, runs: countRuns() - before };
  }

  const rounds = [];
  for (let n = FILES; n < FILES + ROUNDS; n++)
    rounds.push(await gate({ ...code(n), ...testOf(n) }, "proved"));
  const untested = await gate(code(FILES), "unproved");
  process.env = outer;
  const [proof, whole] = ["proof", "suite"].map((part) => median(rounds.map((round) => round[part])));
  return [
    ratio(`Proof of one new test file, against a run of the ${FILES}`, proof, whole, 0.25),
    {
      text: `Proof of a task that changes no test: ${untested.runs} runs, ${untested.proof.toFixed(0)} ms (target 0 runs)`,
      met: untested.runs === 0,
    },
  ];
}
