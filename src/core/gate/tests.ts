/** Recognises test files, and markers that skip a test, in the languages that `lineage init` knows. */

const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|e2e|[^/]+\.Tests?)\//i;
const TEST_NAME =
  /(^|\/)(test_[^/]*\.py|tests?\.\w+|[^/]*[._-](test|spec)s?\.\w+|[^/]*[a-z0-9]Tests?\.(cs|fs|java|kt|swift|php))$/;

const SKIP_MARKERS = [
  /\b(it|test|describe|suite|context|specify|t)(\.\w+)*\.(skip|skipIf|only|todo|fixme|fails|failing)\b/,
  /\b(xit|xtest|xdescribe|xcontext|fdescribe)\s*[('"]|^\s*fit\s*\(\s*['"`]/,
  /\b(it|test|describe|suite)\s*\(\s*(?:(["'`])(?:(?!\2).)*\2\s*,\s*)?\{[^}]*\b(skip|todo|only)\s*:(?!\s*false)/,
  /\bthis\.skip\(/,
  /\bpytest\.(mark\.)?(skip|skipif|xfail)\b|@(unittest\.)?(skip|skipIf|skipUnless|expectedFailure)\b|\.skipTest\(/,
  /\b[tb]\.Skip(f|Now)?\(/,
  /\[(Fact|Theory)\s*\(.*\bSkip\s*=|\[Ignore\b|@(Disabled|Ignore)\b/,
];

export function isTestFile(path: string): boolean {
  return (TEST_FOLDER.test(path) || TEST_NAME.test(path)) && !path.endsWith(".md");
}

/** Whether a test file that is renamed would still be run. */
export function staysInSuite(from: string, to: string): boolean {
  const ending = (path: string): string =>
    path.slice(path.lastIndexOf(".")).replace(/^\.[cm]?[jt]sx?$/, ".js");
  return isTestFile(to) && ending(from) === ending(to) && (TEST_NAME.test(to) || !TEST_NAME.test(from));
}

/** Rust keeps its tests beside the code, so its marker counts in any file. */
export function isSkipMarker(path: string, line: string): boolean {
  if (path.endsWith(".rs")) return /^\s*#\[ignore\b/.test(line);
  return isTestFile(path) && line.length < 1000 && SKIP_MARKERS.some((marker) => marker.test(line));
}
