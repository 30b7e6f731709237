import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runnerProject } from "./support.ts";

const JUNIT = `<?xml version="1.0"?><testsuites><testsuite name="Sum" file="sum.rb" failures="1">
  <testcase classname="Sum" name="adds"><system-out><![CDATA[<testcase name="fake"/>]]></system-out></testcase>
  <testcase name="fails"><failure message="\u001b[31mwanted 42\u001b[0m">sum.rb:3</failure></testcase>
  <testcase name="waits" file="./other.rb"><skipped/></testcase>
  <testcase name="flaky"><flakyFailure message="once"/></testcase>
</testsuite><testsuite name="Broken" errors="1"/></testsuites>`;

const TRX = `\ufeff<?xml version="1.0" encoding="utf-8"?>
<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>
  <UnitTestResult testId="1" testName="App.Sum.Adds" outcome="Passed"/>
  <UnitTestResult testId="2" testName="Rows" outcome="Failed"><InnerResults>
    <UnitTestResult testId="2" testName="Rows (1)" outcome="NotExecuted"/>
    <UnitTestResult testId="2" testName="Rows (2)" outcome="Failed"><Output><ErrorInfo>
      <Message>wanted 42</Message><StackTrace>Sum.cs:line 3</StackTrace></ErrorInfo></Output></UnitTestResult>
  </InnerResults></UnitTestResult></Results><TestDefinitions>
  <UnitTest id="1"><TestMethod className="App.Sum" name="Adds"/></UnitTest>
  <UnitTest id="2"><TestMethod className="App.Sum, App, Version=1.0" name="Rows"/></UnitTest>
</TestDefinitions><ResultSummary outcome="Failed"><RunInfos/></ResultSummary></TestRun>`;
const TRX_LINES = ["failed : App.Sum > Rows (2)", "passed : App.Sum > Adds", "skipped : App.Sum > Rows (1)"];

const TAP = `TAP version 14
# Subtest: sum
    ok 1 - adds # time=3ms
    not ok 2 - fails
      ---
      message: wanted 42
      ...
    1..2
not ok 1 - sum
ok 2 - waits # SKIP
not ok 3 - later # TODO
1..3
`;

const collect = (context, text, line = "cp source out/report", globs = ["out/*"]) =>
  runnerProject(context, [], { source: text, "out/.keep/it": "" }).collect(line, { globs });

test.for([
  {
    format: "JUnit XML",
    text: JUNIT,
    gives: [
      "failed : Broken",
      "failed sum.rb: Sum > fails",
      "passed sum.rb: Sum > adds",
      "passed sum.rb: Sum > flaky",
      "skipped other.rb: Sum > waits",
    ],
  },
  { format: "TRX", text: TRX, gives: TRX_LINES },
  {
    format: "TAP",
    text: TAP,
    gives: ["failed : sum > fails", "passed : sum > adds", "skipped : later", "skipped : waits"],
  },
])("reads $format", async ({ text, gives }, context) => {
  const { lines, results } = await collect(context, text);
  expect(lines).toEqual(gives);
  expect(results.tests.find(({ message }) => message).message).toMatch(/wanted 42(\n|')/);
});

test.for([
  { file: "missing", line: "true", cause: "wrote no out/*" },
  { file: "empty", text: " \n", cause: "out/report is empty" },
  { file: "cut-off XML", text: JUNIT.slice(0, -20), cause: "cut off" },
  { file: "other XML", text: "<html/>", cause: "neither" },
  { file: "cut-off TAP", text: TAP.replace("1..3\n", ""), cause: "no plan" },
  { file: "short TAP", text: "1..2\nok 1\n", cause: "cut off" },
  { file: "TAP that bails out", text: "1..1\nBail out!\n", cause: "bailed out" },
  { file: "prose", text: "All tests passed.\n", cause: "no plan" },
  {
    file: "TRX of a crash",
    text: TRX.replace(
      "<RunInfos/>",
      "<RunInfos><RunInfo><Text>The active test run was aborted.</Text></RunInfo></RunInfos>",
    ),
    cause: "aborted",
  },
  { file: "stale", line: "true", globs: ["source"], cause: "source is from before this run" },
  { file: "huge", line: "dd if=/dev/null of=out/report bs=1 seek=300000000", cause: "larger than 256 MB" },
  { file: "a link", line: "cp source out/a; ln -s ../source out/b", cause: "out/b is a symbolic link" },
  { file: "a pipe", line: "mkfifo out/report", cause: "not a regular file" },
])("refuses a file that is $file", async ({ text = JUNIT, line, globs, cause }, context) => {
  const { results } = await collect(context, text, line, globs);
  expect(results).toEqual({ kind: "unreadable", cause: expect.stringContaining(cause) });
});

test("reads a file that was written again, and no other that is excluded", async (context) => {
  const project = runnerProject(context, [], { "a/b/new.tap": "1..1\nok 1 - old\n", "old.tap": "" });
  const run = await project.collect("printf '1..1\\nok 1 - new\\n' >a/b/new.tap", {
    globs: ["**/*.tap", "!old.tap"],
  });
  expect(run.lines).toEqual(["passed : new"]);
});

test("keeps the two ends of a long message, and only the first 200 messages", async (context) => {
  const failure = `<testcase name="t"><failure>start ${"x".repeat(5000)} end</failure></testcase>`;
  const { results } = await collect(context, `<testsuite>${failure.repeat(201)}</testsuite>`);
  expect(results.tests.map(({ message }) => Boolean(message))).toEqual([...Array(200).fill(true), false]);
  expect(results.tests[0].message).toMatch(/^start .{0,1490} end$/s);
});

/** Stands in for dotnet, which writes each project's TRX under the name that its logger was given. */
const DOTNET = `#!/bin/sh
echo "$@"
for word; do case $word in trx*)
  sleep 0.05; mkdir -p App/TestResults; cp source "App/TestResults/\${word#*=}_net8.0.trx" ;;
esac; done
exit 1`;

test.for([
  {
    rule: "adds a logger, and leaves no file",
    line: "dotnet test App -- a=b",
    printed: /^test App --logger trx\S+ -- a=b\n$/,
  },
  { rule: "uses the user's own TRX", line: "dotnet test -l trx", printed: /^test -l trx\ntrx_net8.0.trx\n$/ },
  { rule: "leaves a build alone", line: "dotnet build", printed: /^build\n$/, gives: { kind: "unnamed" } },
  {
    rule: "gives no logger to the platform that would refuse it",
    line: "dotnet test",
    files: { "global.json": '{ "test": { "runner": "Microsoft.Testing.Platform" } }' },
    printed: /^test\n$/,
    gives: { kind: "unnamed" },
  },
])("the shim for dotnet $rule", async ({ line, files, printed, gives = TRX_LINES }, context) => {
  const project = runnerProject(context, [], { source: TRX, ...files });
  writeFileSync(join(project.bin, "dotnet"), DOTNET, { mode: 0o755 });
  const run = await project.collect(`${line} || ls App/TestResults`);
  expect(run.lines).toEqual(gives);
  expect(run.stdout).toMatch(printed);
});
