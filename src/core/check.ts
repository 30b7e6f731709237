import { count, formatSeconds } from "./text.ts";

/** A command that the harness ran itself: evidence, as opposed to an agent's claim. */
export interface Check {
  command: string;
  commit: string;
  /** `flaky` failed once and then passed. `none` means that the project has no test command. */
  result: "passed" | "flaky" | "failed" | "timed-out" | "none";
  exitCode: number | null;
  at: string;
  seconds: number;
  /** The end of the output, when it matters: on a failure, and for a score. */
  output: string;
  /** What the sandbox kept a failed command from, with the setting that would allow that. */
  blocked?: string;
  /** With `known_failures`: how many tests failed that fail on the base too, and so held nothing up. */
  knownFailures?: number;
}

/** Why a base failed its set-up or its tests before any task began. */
export interface RedBase {
  commit: string;
  cause: string;
  output: string;
  /** Ways in which the worktree differs from the user's checkout, which may be to blame in place of the code. */
  advice: string;
  /** An agent can repair red tests. It cannot work where set-up fails. */
  repairable: boolean;
  /** How many tests fail by name, if `known_failures: true` would let the run go on with them. */
  failingTests?: number;
}

export function isGreen(check: Check): boolean {
  return check.result !== "failed" && check.result !== "timed-out";
}

/** "`npm test` failed with exit code 1". */
export function describeCheck(check: Check): string {
  return check.blocked ? `${describeResult(check)}. ${check.blocked}` : describeResult(check);
}

function describeResult(check: Check): string {
  const command = `\`${check.command}\``;
  switch (check.result) {
    case "none":
      return "no tests were run (`test: none`)";
    case "passed":
      return `${command} passed${check.knownFailures ? `, apart from ${count(check.knownFailures, "known failure")}` : ""}`;
    case "flaky":
      return `${command} is flaky: it failed, then passed`;
    case "timed-out":
      return `${command} timed out after ${formatSeconds(check.seconds)}`;
    case "failed":
      return `${command} failed${check.exitCode === null ? "" : ` with exit code ${check.exitCode}`}`;
  }
}
