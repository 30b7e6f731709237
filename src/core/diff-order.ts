/** The order in which a diff is read: code, then tests, then lock files and generated files. */
import { isTestFile } from "./gate/tests.ts";

/** One file's part of a patch. */
export interface FilePatch {
  text: string;
  /** Its path, or both paths of a rename. Empty for a name that git had to quote. */
  paths: string[];
}

export interface OrderedPatch {
  code: string[];
  tests: string[];
  generated: string[];
}

const LOCK_FILE =
  /(^|\/)([^/]+\.lock(b|file)?|[^/]+[.-]lock\.(json|ya?ml|hcl)|npm-shrinkwrap\.json|go(\.work)?\.sum|Package\.resolved)$/;
const GENERATED_FILE = /\.min\.(js|css)$|\.([cm]?js|css)\.map$|\.pb\.(go|cc|h)$|_pb2(_grpc)?\.pyi?$/;

/** These read only a file's header, so nothing in its content can pass for a name. */
const SAME_PATH = /^diff --git a\/([^\n]+) b\/\1\n/;
const RENAMED = /^(?:[^\n]*\n){2,4}rename from ([^\n]+)\nrename to ([^\n]+)/;

export function splitPatch(patch: string): FilePatch[] {
  return patch
    .split(/(?<=\n)(?=diff --git )/)
    .filter(Boolean)
    .map((text) => ({ text, paths: (SAME_PATH.exec(text) ?? RENAMED.exec(text))?.slice(1) ?? [] }));
}

/**
 * `declared` says, for the paths that have such an attribute, whether each is generated. It overrides the name.
 * A renamed file goes with the earlier of its two groups, so that a new name cannot move code to the end.
 */
export function orderPatch(
  files: readonly FilePatch[],
  declared: ReadonlyMap<string, boolean>,
): OrderedPatch {
  const isGenerated = (path: string): boolean =>
    declared.get(path) ?? (LOCK_FILE.test(path) || GENERATED_FILE.test(path));
  const ordered: OrderedPatch = { code: [], tests: [], generated: [] };
  for (const { text, paths } of files) {
    const written = paths.filter((path) => !isGenerated(path));
    if (paths.length === 0 || !written.every(isTestFile)) ordered.code.push(text);
    else ordered[written.length > 0 ? "tests" : "generated"].push(text);
  }
  return ordered;
}

/**
 * The whole diff, and as much of it as fits in `max` characters, cut between files. The list of files comes
 * first, unless it alone would push out code.
 */
export function fitDiff(
  stat: string,
  { code, tests, generated }: OrderedPatch,
  max: number,
): { whole: string; shown: string; filesLeft: number } {
  const files = [...code, ...tests, ...generated];
  const codeLength = code.join("").length;
  const pushesOutCode = codeLength <= max && stat.length + codeLength > max;
  let shown = pushesOutCode || stat.length > max ? "" : stat;
  let filesLeft = files.length;
  for (const file of files) {
    if (shown.length + file.length > max) break;
    shown += file;
    filesLeft--;
  }
  return { whole: stat + files.join(""), shown, filesLeft };
}
