import { defineConfig, type ViteUserConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { findFastTests, namesBuiltFile, refusalOf } from "./test/setup/fast-tests.ts";

/** The slowest files, the longest first. One that starts late leaves the other workers idle. */
const SLOWEST = [
  "conformance/opencode",
  "fleet/",
  "conformance/codex.",
  "sandbox/agents",
  "proof/",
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

const TIMEOUTS = { testTimeout: 120_000, hookTimeout: 120_000 };

/** `npm run test:fast`: the tests that need no build, and are kept from reading one. */
function fastConfig(): ViteUserConfig {
  const refuseBuiltImport = (id: string) => {
    if (namesBuiltFile(id)) throw refusalOf(id);
  };
  return {
    plugins: [{ name: "no-build", enforce: "pre", load: refuseBuiltImport }],
    test: {
      include: findFastTests(),
      setupFiles: "test/setup/no-build.ts",
      isolate: false,
      maxWorkers: 2,
      ...TIMEOUTS,
    },
  };
}

function fullConfig(mode: string): ViteUserConfig {
  return {
    test: {
      include: [mode === "record" ? "test/released/record.ts" : "test/**/*.test.ts"],
      globalSetup: "test/setup/fresh-build.ts",
      // Most tests wait on real processes, so they overlap well even on two cores.
      maxWorkers: 3,
      sequence: { sequencer: SlowestFirst },
      ...TIMEOUTS,
    },
  };
}

export default defineConfig(({ mode }) => (mode === "fast" ? fastConfig() : fullConfig(mode)));
