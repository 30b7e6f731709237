/** The order in which a diff is read: code, then tests, then lock files and generated files. */
import { isTestFile } from "./gate/tests.ts";

/** Where one file's part of a patch lies, in bytes. */
export interface FilePatch {
  start: number;
  length: number;
  /** Its path, or both paths of a rename. Empty for a name that git had to quote. */
  paths: string[];
}

export interface OrderedPatch {
  code: FilePatch[];
  tests: FilePatch[];
  generated: FilePatch[];
}

const LOCK_FILE =
  /(^|\/)([^/]+\.lock(b|file)?|[^/]+[.-]lock\.(json|ya?ml|hcl)|npm-shrinkwrap\.json|go(\.work)?\.sum|Package\.resolved)$/;
const GENERATED_FILE = /\.min\.(js|css)$|\.([cm]?js|css)\.map$|\.pb\.(go|cc|h)$|_pb2(_grpc)?\.pyi?$/;

/** These read only a file's header, so nothing in its content can pass for a name. */
const SAME_PATH = /^diff --git a\/([^\n]+) b\/\1\n/;
const RENAMED = /^(?:[^\n]*\n){2,4}rename from ([^\n]+)\nrename to ([^\n]+)/;

/** `text` is the start of one file's part of a patch. */
export function pathsInPatch(text: string): string[] {
  return (SAME_PATH.exec(text) ?? RENAMED.exec(text))?.slice(1) ?? [];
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
  for (const file of files) {
    const written = file.paths.filter((path) => !isGenerated(path));
    if (file.paths.length === 0 || !written.every(isTestFile)) ordered.code.push(file);
    else ordered[written.length > 0 ? "tests" : "generated"].push(file);
  }
  return ordered;
}

/**
 * The parts of a diff in order, and those that fit in `max` bytes. The list of files comes first, unless it alone
 * would push out code.
 */
export function fitDiff<Part extends { length: number }>(
  stat: Part,
  { code, tests, generated }: Record<keyof OrderedPatch, Part[]>,
  max: number,
): { whole: Part[]; shown: Part[]; filesLeft: number } {
  const files = [...code, ...tests, ...generated];
  const codeLength = code.reduce((sum, { length }) => sum + length, 0);
  const pushesOutCode = codeLength <= max && stat.length + codeLength > max;
  const shown = pushesOutCode || stat.length > max ? [] : [stat];
  let room = max - (shown[0]?.length ?? 0);
  let filesLeft = files.length;
  for (const file of files) {
    room -= file.length;
    if (room < 0) break;
    shown.push(file);
    filesLeft--;
  }
  return { whole: [stat, ...files], shown, filesLeft };
}
