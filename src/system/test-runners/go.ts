/** Reads what `reporters/go.sh` kept of a run of `go test`. */
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { TestResult } from "../../core/proof/results.ts";
import { parseJson } from "../parse-json.ts";
import { readResultLines, requireExit, Unreadable } from "./result-file.ts";
import { extendMessage, type ResultList } from "./result-list.ts";

const text = z.string().default("");
const GoEvent = z.object({
  Action: text,
  Package: text,
  Test: text,
  Output: text,
  ImportPath: text,
  FailedBuild: text,
});
type GoEvent = z.output<typeof GoEvent>;

const STATUSES: Record<string, TestResult["status"]> = { pass: "passed", fail: "failed", skip: "skipped" };
const BUILD_FAILED = /^FAIL\s+(\S+) \[(?:build|setup) failed\]/;
const COMPILER_ERROR = /^(\S+\.go):\d+:\d+: (?!warning:|note:)/m;
const GLUED_RESULT = /\S.*--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)\n$/;
const PROGRESS = /^\s*(=== [A-Z]+ |--- [A-Z]+: )/;
const DECLARATION = /\bfunc\s+((?:Test|Example|Fuzz)[\p{L}\p{N}_]*)\s*\(/gu;

interface GoTest {
  name: string;
  parent: GoTest | undefined;
  /** Undefined until it ends. */
  status?: TestResult["status"];
  output?: string;
  hasChildren?: boolean;
  hasFailedChild?: boolean;
}

/** One package's run. */
interface GoPackage {
  tests: GoTest[];
  /** The last run of each name. `-count` repeats them. */
  latest: Map<string, GoTest>;
  /** What was printed outside any test. */
  output?: string;
}

export function readGo(folder: string, results: ResultList): boolean {
  requireExit(folder, "go");
  const read = (name: string, onLine: (line: string) => void): void =>
    readResultLines(join(folder, name), "the output of go", onLine);

  const testFiles = new Map<string, string[]>();
  read("packages", (line) => {
    const [name = "", directory = "", ...files] = line.split("\t");
    testFiles.set(
      name,
      files.filter(Boolean).map((file) => join(directory, file)),
    );
  });
  const filesOf = (name: string): string[] => {
    const files = testFiles.get(name);
    if (!files) throw new Unreadable(`go did not list the files of ${name}`);
    return files;
  };

  // The compiler's errors, by package. They are on stderr before Go 1.24, and events since.
  const errors = new Map<string, string>();
  const addError = (name: string, more: string): unknown =>
    errors.set(name, extendMessage(errors.get(name), more));
  let heading = "";
  read("errors", (line) => {
    heading = /^# (\S+)/.exec(line)?.[1]?.replace(/_test$/, "") ?? heading;
    addError(heading, `${line}\n`);
  });
  const failBuild = (name: string, culprit: string): void => {
    const message = errors.get(culprit) ?? [...errors.values()].join("");
    for (const file of filesOf(name)) results.add({ file, name: "", status: "unloaded", message });
  };

  const open = new Map<string, GoPackage>();
  let isNamed = false;
  read("events", (line) => {
    const event = parseJson(GoEvent, line);
    const unbuilt = event ? undefined : BUILD_FAILED.exec(line)?.[1];
    if (unbuilt) {
      open.delete(unbuilt);
      failBuild(unbuilt, unbuilt);
    }
    if (event?.Action === "build-output") addError(event.ImportPath, event.Output);
    isNamed ||= Boolean(unbuilt ?? event?.Package);
    if (!event?.Package) return;

    const name = event.Package;
    const run: GoPackage = open.get(name) ?? { tests: [], latest: new Map() };
    open.set(name, run);
    if (event.Test) followTest(run, event);
    else if (!STATUSES[event.Action]) run.output = extendMessage(run.output, event.Output);
    else {
      open.delete(name);
      if (event.FailedBuild || BUILD_FAILED.test(run.output ?? ""))
        failBuild(name, event.FailedBuild || name);
      else addPackage(run, filesOf(name), event.Action === "fail", results);
    }
  });
  // A package with no tests has no event, and would fail to build unseen beside a known failure.
  for (const [name, message] of errors) {
    const file = testFiles.get(name.replace(/ .*/, "").replace(/_test$/, ""))?.length
      ? undefined
      : COMPILER_ERROR.exec(message)?.[1];
    if (file && isNamed) results.add({ file, name: "", status: "unloaded", message });
  }
  for (const name of open.keys()) throw new Unreadable(`go did not finish the tests of ${name}`);
  return isNamed;
}

function followTest({ tests, latest }: GoPackage, { Action, Test: name, Output }: GoEvent): void {
  if (Action === "run") {
    const parent = findParent(latest, name);
    if (parent) parent.hasChildren = true;
    const started = { name, parent };
    tests.push(started);
    latest.set(name, started);
  }
  // Before Go 1.20, a line that a test prints can be taken for an event. So an end needs a start, and a failure stands.
  const test = latest.get(name);
  if (!test) return;
  if (Output && !PROGRESS.test(Output)) test.output = extendMessage(test.output, Output);
  // Before Go 1.20, a result gets no event when it follows printed text on the same line.
  const [, word = Action, subject = name] = GLUED_RESULT.exec(Output) ?? [];
  const status = subject === name ? STATUSES[word.toLowerCase()] : undefined;
  if (!status || test.status === "failed") return;
  test.status = status;
  if (status !== "failed") test.output = undefined;
  else if (test.parent) test.parent.hasFailedChild = true;
}

/** A subtest's own name may hold slashes. */
function findParent(tests: ReadonlyMap<string, GoTest>, name: string): GoTest | undefined {
  const end = name.lastIndexOf("/");
  if (end < 0) return undefined;
  const prefix = name.slice(0, end);
  const parent = tests.get(prefix);
  return parent && !parent.status ? parent : findParent(tests, prefix);
}

function addPackage(run: GoPackage, files: readonly string[], failed: boolean, results: ResultList): void {
  const homes = run.tests.length > 0 ? findDeclarations(files) : new Map<string, string>();
  // A panic fails its test and ends the package, with parallel tests still open. It is printed under the outermost.
  const panicked = run.tests.find(
    ({ status, output }) => status === "failed" && /^panic: /m.test(output ?? ""),
  );
  let isExplained = false;
  for (const test of run.tests) {
    const { name, status, hasChildren, hasFailedChild } = test;
    const titles = name.split("/");
    const file = homes.get(titles[0] ?? "");
    if (!file) continue;
    if (!status && !panicked)
      throw new Unreadable(`go's ${name} crashed, timed out or exited before its end`);
    if (!status || (hasChildren && (status !== "failed" || hasFailedChild))) continue;
    isExplained ||= status === "failed";
    const panic = panicked && name.startsWith(`${panicked.name}/`) ? panicked.output : "";
    results.add({ file, name: titles.join(" > "), status, message: `${test.output ?? ""}${panic}` });
  }
  // As by a panic in `init`, or an exit in `TestMain`.
  if (failed && !isExplained)
    for (const file of files) results.add({ file, name: "", status: "unloaded", message: run.output });
}

/** The file that declares each top-level test. */
function findDeclarations(files: readonly string[]): Map<string, string> {
  const homes = new Map<string, string>();
  for (const file of files)
    readResultLines(realpathSync(file), file, (line) => {
      if (line.trimStart().startsWith("//")) return;
      for (const { 1: name = "", index } of line.matchAll(DECLARATION))
        if (index === 0 || !homes.has(name)) homes.set(name, file);
    });
  return homes;
}
