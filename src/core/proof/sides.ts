/** Tells a project's tests from its code by path, so that one commit's tests can be run on another's code. */
import { isManifest } from "../gate/known-files.ts";
import { isTestFile } from "../gate/tests.ts";
import { filesOf, type TestResult } from "./results.ts";

/**
 * - `test` is a test, or something that tests load: a helper, a fixture or a snapshot.
 * - `settings` is loaded by the runner itself, and so can affect any test.
 * - `code` is what needs proof, and `other` is the rest, such as docs and manifests.
 */
export type Side = "test" | "settings" | "code" | "other";

const SETTINGS =
  /(^|\/)((jest|vitest)([.-]\w+)*[.-](config|setup|workspace|projects)([.-]\w+)*|vite\.config\.\w+|(setup-?([Tt]ests?|[Jj]est|[Vv]itest)|tests?[.-]?[Ss]etup)\.\w+|\.mocharc(\.\w+)?|mocha\.opts|node\.config\.json|\.?pytest\.(ini|toml)|tox\.ini|conftest\.py|[^/]*\.runsettings|__mocks__\/.*)$/;
const TEST_DATA =
  /(^|\/)(tests?|__tests__|__snapshots__|(__)?fixtures(__)?|test[-_]?(data|[Uu]tils|[Hh]elpers|[Ss]upport))\/|\.snap(shot)?$/;
const NOT_CODE =
  /\.(mdx?|markdown|rst|adoc|png|jpe?g|gif|svg|ico|webp|pdf)$|(^|\/)(\.[^/]+|(README|LICEN[CS]E|CHANGE(S|LOG)|HISTORY|NEWS|NOTICE|AUTHORS|CONTRIBUTORS|CODEOWNERS)(\.txt)?|[jt]sconfig[^/]*\.json)$|^((packages|apps)\/[^/]+\/)?[^/]+\.config\.\w+$|^(\.[^/]+|docs?|examples?|bench(es|marks?)?)\//;
const README = /(^|\/)readme(\.\w+)?$/i;

/** `testScripts` are the files that the test command starts. */
export function sideOf(path: string, testScripts: readonly string[] = []): Side {
  if (SETTINGS.test(path)) return "settings";
  if ((isTestFile(path) || TEST_DATA.test(path)) && !README.test(path)) return "test";
  if (testScripts.includes(path)) return "settings";
  return NOT_CODE.test(path) || isManifest(path) ? "other" : "code";
}

/** Whole lines of comment, by the languages that have them. A directive such as `//go:build` is code. */
const COMMENTS: [files: RegExp, comment: RegExp][] = [
  [
    /\.([cm]?[jt]sx?|go|rs|java|kt|cs|swift|[ch](pp)?)$/,
    /^[ \t]*(\/\/(?!go:).*|\/\*[^*]*\*+(?:[^/*][^*]*\*+)*\/[ \t]*)\r?$/gm,
  ],
  [/\.(py|rb|sh)$/, /^[ \t]*#(?!!).*/gm],
];

/** Whether two versions of a file of code differ in more than blank lines and lines of comment. */
export function differsInCode(path: string, before: string, after: string): boolean {
  const comment = COMMENTS.find(([files]) => files.test(path))?.[1];
  if (!comment) return true;
  const codeOf = (text: string): string =>
    text
      .replace(comment, "")
      .replace(/(\r?\n)+/g, "\n")
      .trim();
  return codeOf(before) !== codeOf(after);
}

/** The test file that a snapshot belongs to. Any other path is returned as it is. */
export function ownerOf(path: string): string {
  return path.replace(/(?:__snapshots__\/)?([^/]+)\.snap(?:shot)?$/, "$1");
}

/** One file in which a change touches the tests. */
export interface TestChange {
  path: string;
  side: "test" | "settings";
  status: "added" | "modified" | "deleted";
  /** The file holds code or a manifest too. */
  isMixed?: boolean;
}

/**
 * The test files, among those that a run has shown, that these changes can affect. `isAll` says that one
 * change is to something shared, which can affect any.
 */
export function reachOf(
  changes: readonly TestChange[],
  tests: readonly TestResult[],
): { files: Set<string>; isAll: boolean } {
  const owners = changes.map(({ path, side }) => (side === "test" ? ownerOf(path) : ""));
  const run = filesOf(tests);
  // Node runs a helper as it does a script of plain assertions, so a file that declares no test may be either.
  const declaring = filesOf(tests.filter(({ file, name }) => name !== file));
  return {
    files: new Set(owners.filter((path) => run.has(path))),
    isAll: owners.some((path) => !declaring.has(path)),
  };
}
