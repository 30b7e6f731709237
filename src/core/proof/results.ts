/** What one run of the test command gave, test by test. `system/test-runners/` reads it from the runners. */

export interface TestResult {
  /** The test's file, from the repository's root. Empty when the runner does not say. */
  file: string;
  /** Its suites and its own name, joined by " > ". Empty when `status` is `unloaded`. */
  name: string;
  /** `unloaded` stands for a whole file that failed outside any test, as by a missing import. */
  status: "passed" | "failed" | "skipped" | "unloaded";
  /** Why it failed, cut short. */
  message?: string;
}

export type TestResults =
  /** Every runner that started also finished. `tests` may be empty. */
  | { kind: "named"; tests: TestResult[] }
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
