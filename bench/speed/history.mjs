// What `history` runs for ten candidates in a suite of 100 files, and its time against three runs of that suite for each.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ratio, time } from "../timing.mjs";

const FILES = 100;
const CANDIDATES = 10;

const filesOf = (n) => ({
  [`lib/${n}.mjs`]: `export const value = ${n};\n`,
  [`test/${n}.test.mjs`]: `import assert from "node:assert";\nimport { appendFileSync } from "node:fs";\nimport { test } from "node:test";
appendFileSync(process.env.HOME + "/files", "x");
test("has ${n}", async () => assert.equal((await import("../lib/${n}.mjs")).value, ${n}));\n`,
});

export function measure({ home, repository }) {
  const config =
    'setup: echo >> "$HOME/setups"; mkdir -p node_modules\ntest: echo >> "$HOME/runs"; node --test\n';
  const suite = Array.from({ length: FILES }, (_, n) => filesOf(n));
  const { root, run, node, lineage } = repository(Object.assign({ "lineage.yaml": config }, ...suite));
  const commit = (files) => {
    for (const [path, text] of Object.entries(files)) writeFileSync(join(root, path), text);
    run("git", ["add", "-A"]);
    run("git", ["commit", "-qm", "A change"]);
  };
  for (let n = FILES; n < FILES + CANDIDATES; n++) {
    commit(n === FILES + CANDIDATES / 2 ? { "package.json": "{}" } : { "README.md": String(n) });
    commit(filesOf(n));
  }
  const whole = time(() => node(["--test"]));

  function call() {
    const counters = ["runs", "files", "setups"].map((name) => join(home, name));
    for (const file of counters) writeFileSync(file, "");
    const ms = time(() => assert.equal(JSON.parse(lineage(["history", "--json"])).tasks.length, CANDIDATES));
    const [runs, files, setups] = counters.map((file) => readFileSync(file).length);
    return { ms, runs, files, setups };
  }
  const [first, second] = [call(), call()];
  const most = 3 * CANDIDATES;
  return [
    {
      text: `Finding ${CANDIDATES} tasks: ${first.runs} runs, of ${first.files} test files in all (target ${most} and ${most})`,
      met: first.runs <= most && first.files <= most,
    },
    { text: `Set-ups for them, with two manifests: ${first.setups} (target 2)`, met: first.setups <= 2 },
    ratio(`Finding them, against ${most} runs of the whole suite`, first.ms, most * whole, 0.25),
    {
      text: `A second call: ${second.runs} runs and ${second.setups} set-ups, ${second.ms.toFixed(0)} ms (target 0 and 0)`,
      met: second.runs + second.setups === 0,
    },
  ];
}
