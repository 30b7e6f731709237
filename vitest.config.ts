import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** The slowest files, the longest first. One that starts late leaves the other workers idle. */
const SLOWEST = [
  "conformance/opencode",
  "fleet/",
  "conformance/codex.",
  "claude/sessions",
  "run/memory",
  "run/gate",
  "web/page",
  "run/recovery",
  "soak/",
  "run/landing",
  "run/faults",
  "run/pitfalls",
  "cli/commands",
  "conformance/claude",
  "released/",
  "docs/examples",
  "package/",
];

class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) => {
      const index = SLOWEST.findIndex((start) => moduleId.includes(`/test/${start}`));
      return index < 0 ? SLOWEST.length : index;
    };
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === "record" ? "test/released/record.ts" : "test/**/*.test.ts"],
    // Most tests wait on real processes, so they overlap well even on two cores.
    maxWorkers: 3,
    sequence: { sequencer: SlowestFirst },
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
}));
