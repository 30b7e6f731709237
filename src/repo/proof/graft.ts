/** Files that hold both code and tests, or both a manifest and a runner's settings. */
import { parse as parseToml, stringify as stringifyToml } from "smol-toml";
import { packageScriptsIn } from "../../core/gate/scripts.ts";

interface MixedFile {
  /** What its test half counts as. */
  side: "test" | "settings";
  /** The test half, in a form that is equal for two texts only if their test halves are. */
  testsIn(text: string): string;
  /** The text `code`, with the test half of `tests` in place of its own. */
  graft(code: string, tests: string): string;
}

type Table = Record<string, unknown>;

const RUNNER_KEYS = ["jest", "mocha", "ava", "vitest", "tap", "c8", "nyc"];
/** Such a script belongs with the code, even when the tests run it first. */
const BUILD_SCRIPT = /build|compile|bundle|generate|clean/;
/** The start of a module of unit tests, or the whole declaration of one that has its own file. */
const RUST_TESTS = /^#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*(?:pub )?mod (?:tests?;|\w+( \{)(?=\r?$))/gm;
/** A string, a comment, a quote as a character, or the brace with which rustfmt ends a module. */
const RUST_TOKEN = /\bb?r(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|\/\/.*|'\\?"'|^\}/gm;

/** A text that cannot be parsed has no test half. The tests will say what is wrong with it. */
function tableIn(text: string, parse: (text: string) => unknown): Table {
  try {
    return { ...(parse(text.trimStart()) as object) };
  } catch {
    return {};
  }
}

/** A key that the table lacks is undefined, and so removes that key from a table that it is spread over. */
function pick(table: Table, keys: readonly string[]): Table {
  return Object.fromEntries(keys.map((key) => [key, table[key]]));
}

/** The scripts that the command may run, directly or through others. Any word that names one counts. */
function testScriptsIn(text: string, command: string): string[] {
  const scripts = packageScriptsIn(text);
  const found = new Set<string>();
  const bodies = [`test ${command}`];
  for (const body of bodies) {
    const words = body.split(/[^\w:.-]+/).flatMap((word) => [`pre${word}`, word, `post${word}`]);
    for (const name of words.filter((word) => Object.hasOwn(scripts, word) && !BUILD_SCRIPT.test(word))) {
      if (!found.has(name)) bodies.push(String(scripts[name]));
      found.add(name);
    }
  }
  return [...found];
}

function packageJson(command: string): MixedFile {
  return {
    side: "settings",
    testsIn: (text) =>
      JSON.stringify([
        pick(tableIn(text, JSON.parse), RUNNER_KEYS),
        pick(packageScriptsIn(text), testScriptsIn(text, command)),
      ]),
    graft(code, tests) {
      const names = [code, tests].flatMap((text) => testScriptsIn(text, command));
      const [own, theirs] = [packageScriptsIn(code), packageScriptsIn(tests)];
      // The other side's test script may call a build script by a name that this side lacks.
      const lacking = Object.keys(theirs).filter(
        (name) => BUILD_SCRIPT.test(name) && !Object.hasOwn(own, name),
      );
      const scripts = { ...own, ...pick(theirs, [...names, ...lacking]) };
      const manifest = {
        ...tableIn(code, JSON.parse),
        ...pick(tableIn(tests, JSON.parse), RUNNER_KEYS),
        scripts,
      };
      // The tests may check the file's format.
      return `${JSON.stringify(manifest, null, /^[ \t]+/m.exec(code)?.[0])}\n`;
    },
  };
}

const pytestSettingsIn = (text: string): Table =>
  pick({ ...(tableIn(text, parseToml).tool as Table) }, ["pytest"]);

const PYPROJECT: MixedFile = {
  side: "settings",
  testsIn: (text) => stringifyToml(pytestSettingsIn(text)),
  graft(code, tests) {
    const project = tableIn(code, parseToml);
    return stringifyToml({ ...project, tool: { ...(project.tool as Table), ...pytestSettingsIn(tests) } });
  },
};

function rustTestsIn(text: string): string[] {
  return [...text.matchAll(RUST_TESTS)].map(({ 0: start, 1: hasBody, index }) => {
    if (!hasBody) return start;
    for (const token of text.slice(index).matchAll(RUST_TOKEN))
      if (token[0] === "}") return text.slice(index, index + token.index + 1);
    return text.slice(index);
  });
}

const RUST: MixedFile = {
  side: "test",
  testsIn: (text) => rustTestsIn(text).join("\n"),
  graft(code, tests) {
    const rest = rustTestsIn(code).reduce(
      (text, module) => text.replace(`\n\n${module}`, "").replace(module, ""),
      code,
    );
    return `${[rest.trimEnd(), ...rustTestsIn(tests)].join("\n\n")}\n`;
  },
};

/** `command` is the project's test command. */
export function mixedFileAt(path: string, command: string): MixedFile | undefined {
  const name = path.slice(path.lastIndexOf("/") + 1);
  if (name === "package.json") return packageJson(command);
  if (name === "pyproject.toml") return PYPROJECT;
  return name.endsWith(".rs") ? RUST : undefined;
}
