// Peak memory of a process that reads 100,000 test results, as the kernel counts it. One test in ten fails.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const TARGET_MB = 200;
const COUNT = 100_000;
const COLLECT = new URL("../../build/system/test-runners/collect.js", import.meta.url).href;
const MESSAGE = "Expected 42, and got 41. ".repeat(40);
const PRINTED = "A line of the log. ".repeat(25);

const READER = `
import { execSync } from "node:child_process";
import { prepareCollector } from ${JSON.stringify(COLLECT)};
const [line, options] = JSON.parse(process.argv[1]);
const collector = await prepareCollector(line, options);
execSync(collector.command, { cwd: options.directory });
const began = performance.now();
const { tests, cause } = await collector.read();
const [milliseconds, peak] = [performance.now() - began, process.resourceUsage().maxRSS];
console.log(JSON.stringify({ count: tests?.length ?? cause, milliseconds, peak }));`;

const tests = Array.from({ length: COUNT }, (_, index) => ({
  file: `test/part-${index % 2000}/behaviour.test.js`,
  name: `the group of its kind > does what the specification says in case ${index}`,
  ...(index % 10 === 0 ? { status: "failed", message: MESSAGE } : { status: "passed" }),
}));

function asJunit({ file, name, message }) {
  const failure = message ? `<failure>${message}</failure>` : "";
  return `<testcase file="${file}" name="${name}">${failure}<system-out>${PRINTED}</system-out></testcase>\n`;
}

export function measure({ home, env }) {
  const makeFolder = () => realpathSync(mkdtempSync(join(home, "results-")));
  return [
    {
      source: "a hook's record",
      text: [...tests, { count: COUNT }].map((line) => `${JSON.stringify(line)}\n`).join(""),
      line: 'mkdir "$lineage_scratch/runs/jest.1" && mv source "$lineage_scratch/runs/jest.1/records"',
      globs: [],
    },
    {
      source: "JUnit XML",
      text: `<testsuite>${tests.map(asJunit).join("")}</testsuite>`,
      line: "mv source junit.xml",
      globs: ["junit.xml"],
    },
  ].map(({ source, text, line, globs }) => {
    const options = { directory: makeFolder(), scratch: makeFolder(), globs, skip: [] };
    writeFileSync(join(options.directory, "source"), text);
    // Through a shell, since on Linux a forked process starts with its parent's peak.
    const args = [process.execPath, "--input-type=module", "-e", READER, JSON.stringify([line, options])];
    const { count, milliseconds, peak } = JSON.parse(
      execFileSync("/bin/sh", ["-c", '"$@"; :', "sh", ...args], { env }),
    );
    assert.equal(count, COUNT);
    const megabytes = (peak * 1024) / 1e6;
    return {
      text: `Peak memory to read 100,000 results from ${(text.length / 1e6).toFixed(0)} MB of ${source}: ${megabytes.toFixed(0)} MB, in ${milliseconds.toFixed(0)} ms (target ${TARGET_MB} MB)`,
      met: megabytes < TARGET_MB,
    };
  });
}
