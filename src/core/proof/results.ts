/** What one run of the test command gave, test by test. `system/test-runners/` reads it from the runners. */
import type { Check } from "../check.ts";
import { oneLine, paragraphs } from "../text.ts";

export interface TestResult {
  /** The test's file, from the repository's root. Empty when the runner does not say. */
  file: string;
  /** Its suites and its own name, joined by " > ". Empty when `status` is `unloaded`. A script that passes as a whole is named by its file. */
  name: string;
  /** `unloaded` stands for a whole file that failed outside any test, as by a missing import. */
  status: "passed" | "failed" | "skipped" | "unloaded";
  /** Why it failed, cut short. */
  message?: string;
}

export type TestResults =
  /** Every runner that started also finished. `sharesProcess` says that one ran its files in one process. */
  | { kind: "named"; tests: TestResult[]; sharesProcess?: boolean }
  /** No runner that Lineage knows was started, so there is only the exit code. */
  | { kind: "unnamed" }
  /** There should have been names, and they cannot be trusted. `cause` is a clause, as in "jest crashed". */
  | { kind: "unreadable"; cause: string };

export function hasFailed({ status }: TestResult): boolean {
  return status === "failed" || status === "unloaded";
}

/** What makes two results the same test. Duplicates in one file share it. */
export function testKey({ file, name }: Pick<TestResult, "file" | "name">): string {
  return `${file}\0${name}`;
}

/** One run of the test command. */
export interface SuiteRun {
  check: Check;
  results: TestResults;
}

/** Empty for a run that gave no names. */
export function testsOf({ results }: Pick<SuiteRun, "results">): TestResult[] {
  return results.kind === "named" ? results.tests : [];
}

export function failuresOf(run: Pick<SuiteRun, "results">): TestResult[] {
  return testsOf(run).filter(hasFailed);
}

export function filesOf(tests: readonly TestResult[]): Set<string> {
  return new Set(tests.map(({ file }) => file).filter(Boolean));
}

const MAX_FAILURES_SHOWN = 20;
const MAX_FAILURES_LENGTH = 8000;

/** The failed tests with their messages, for an agent or a person who has to fix them. */
export function failuresText(failures: readonly TestResult[]): string {
  let room = MAX_FAILURES_LENGTH;
  const shown = failures.slice(0, MAX_FAILURES_SHOWN).map(({ file, name, message = "" }) => {
    const heading = name
      ? `FAILED ${[file, oneLine(name, 200)].filter(Boolean).join(": ")}`
      : `DID NOT LOAD ${file}`;
    room -= message.length;
    return room < 0 ? heading : `${heading}\n${message.replace(/^(?=.)/gm, "    ")}`.trimEnd();
  });
  const more = failures.length - shown.length;
  return paragraphs(...shown, more > 0 && `And ${more} more.`);
}
