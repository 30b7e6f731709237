/** Files that hold both code and tests, or both a manifest and a runner's settings. */
import { parse as parseToml, stringify as stringifyToml } from "smol-toml";

interface MixedFile {
  name: RegExp;
  /** What its test half counts as. */
  side: "test" | "settings";
  /** The test half, in a form that is equal for two texts only if their test halves are. */
  testsIn(text: string): string;
  /** The text `code`, with the test half of `tests` in place of its own. */
  graft(code: string, tests: string): string;
}

type Table = Record<string, unknown>;

const RUNNER_KEY = /^(jest|mocha|ava|vitest|tap|c8|nyc)$/;
const TEST_SCRIPT = /^(pre|post)?test\b/;
/** A module of unit tests, laid out as rustfmt does. */
const RUST_TESTS = /^#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*(?:pub )?mod \w+ \{\r?\n[\s\S]*?^\}$/gm;

/** A text that cannot be parsed has no test half. The tests will say what is wrong with it. */
function tableIn(text: string, parse: (text: string) => unknown): Table {
  try {
    return { ...(parse(text.trimStart()) as object) };
  } catch {
    return {};
  }
}

function pick(table: unknown, key: RegExp, wanted = true): Table {
  return Object.fromEntries(Object.entries(table ?? {}).filter(([name]) => key.test(name) === wanted));
}

function runnerSettingsIn(text: string): Table & { scripts: Table } {
  const manifest = tableIn(text, JSON.parse);
  return { ...pick(manifest, RUNNER_KEY), scripts: pick(manifest.scripts, TEST_SCRIPT) };
}

const pytestSettingsIn = (text: string): Table => pick(tableIn(text, parseToml).tool, /^pytest$/);
const rustTestsIn = (text: string): string => text.match(RUST_TESTS)?.join("\n") ?? "";

const MIXED_FILES: MixedFile[] = [
  {
    name: /(^|\/)package\.json$/,
    side: "settings",
    testsIn: (text) => JSON.stringify(runnerSettingsIn(text)),
    graft(code, tests) {
      const [manifest, settings] = [tableIn(code, JSON.parse), runnerSettingsIn(tests)];
      const scripts = { ...pick(manifest.scripts, TEST_SCRIPT, false), ...settings.scripts };
      return `${JSON.stringify({ ...pick(manifest, RUNNER_KEY, false), ...settings, scripts }, null, 2)}\n`;
    },
  },
  {
    name: /(^|\/)pyproject\.toml$/,
    side: "settings",
    testsIn: (text) => stringifyToml(pytestSettingsIn(text)),
    graft(code, tests) {
      const project = tableIn(code, parseToml);
      const tool = { ...pick(project.tool, /^pytest$/, false), ...pytestSettingsIn(tests) };
      return stringifyToml({ ...project, tool });
    },
  },
  {
    name: /\.rs$/,
    side: "test",
    testsIn: rustTestsIn,
    graft: (code, tests) => `${code.replace(RUST_TESTS, "").trimEnd()}\n\n${rustTestsIn(tests)}\n`,
  },
];

export function mixedFileAt(path: string): MixedFile | undefined {
  return MIXED_FILES.find(({ name }) => name.test(path));
}
