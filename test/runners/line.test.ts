import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runnerProject } from "./support.ts";

const FILES = { "a.test.js": 'require("node:test")("a", () => {});' };

test.for([
  "echo $?; echo error >&2; exit 7",
  "# only a comment",
  "set -u; command -v dotnet >/dev/null; echo $?",
  "node -p 'process.title' && NODE_OPTIONS=--title=other node -p 'process.title'",
  'node --no-warnings $(node -p \'["--permission", "--experimental-permission"].find((flag) => process.allowedNodeEnvironmentFlags.has(flag))\') -p 1',
  "node node_modules/mocha/lib/mocha.js && node node_modules/@jest/core/build/index.js",
])("a line that starts no runner runs as ever: %s", async (line, context) => {
  const { collect, runLine } = runnerProject(context, [], {
    "node_modules/mocha/lib/mocha.js": 'console.log("only called so")',
    "node_modules/@jest/core/build/index.js": 'console.log("only called so")',
  });
  const env = { NODE_OPTIONS: "--title=own" };
  expect(await collect(line, { env })).toMatchObject({
    ...(await runLine(line, env)),
    results: { kind: "unnamed" },
  });
});

test("tests run as ever where the hooks are out of reach", async (context) => {
  const before = (scratch) => rmSync(scratch, { recursive: true });
  const run = await runnerProject(context, [], FILES).collect("node --test", { before });
  expect(run).toMatchObject({
    code: 0,
    stderr: "",
    stdout: expect.stringContaining("pass 1"),
    results: { kind: "unnamed" },
  });
});

test("a version manager that searches PATH again does not go round in circles", async (context) => {
  const project = runnerProject(context, [], {
    ...FILES,
    "manager/node": '#!/bin/sh\nPATH=$(echo "$PATH" | sed "s|[^:]*/manager:||") exec node "$@"',
  });
  const env = { PATH: `${project.directory}/manager:${project.bin}:/usr/bin:/bin` };
  expect((await project.collect("node --test", { env })).lines).toEqual(["passed a.test.js: a"]);
});

test.for([
  ["cut off", '{"file":"a","name":"a","sta'],
  ["short of its count", '{"count":1}\n'],
  ["added to after its end", '{"count":0}\n{"file":"a","name":"a","status":"passed"}\n'],
])("a record that is %s cannot be read", async ([, text], context) => {
  const before = (scratch) => {
    mkdirSync(join(scratch, "runs/jest.1"));
    writeFileSync(join(scratch, "runs/jest.1/records"), text);
  };
  const { results } = await runnerProject(context, []).collect("true", { before });
  expect(results).toEqual({ kind: "unreadable", cause: "the record of jest is damaged" });
});
