/** A past task: a commit of the repository's own history, whose tests failed before it and pass with it. */
import type { TestResult } from "../../core/proof/results.ts";

export type TestName = Pick<TestResult, "file" | "name">;

export interface PastTask {
  commit: string;
  parent: string;
  /** The title and the text are all that an agent is told. Neither has the diff, or the commit's id. */
  title: string;
  /** What is said beyond the title, as in a task's description. It may be empty. */
  text: string;
  /** Where the text is from: the task that Lineage landed, the commit's issue or message, or an agent. */
  origin: "task" | "issue" | "message" | "agent";
  /** Whether the text says too little for the tests to be a fair judge. */
  thin: boolean;
  /** The commit's tests that fail on its parent's code. Empty only for a runner that gives no names. */
  failedBefore: TestName[];
  /** Every test that passes on the commit, in the changed test files and in the files of those above. */
  passing: TestName[];
}
