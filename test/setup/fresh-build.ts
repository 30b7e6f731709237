// Runs before any tests but the fast ones, so that none of them meets a stale dist/.
import type { TestProject } from "vitest/node";
import { ensureFreshBuild } from "../../scripts/freshness.mjs";

export default function setUp(project: TestProject): void {
  ensureFreshBuild();
  project.onTestsRerun(ensureFreshBuild);
}
