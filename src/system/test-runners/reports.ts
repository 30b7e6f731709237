/** Finds the report files that a run wrote, and reads each as JUnit XML, TRX or TAP. */
import { lstatSync, readdirSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { listFolder } from "../paths.ts";
import { type ReportParser, readResultText, requireExit, Unreadable } from "./result-file.ts";
import type { ResultList } from "./result-list.ts";

/** Call this before the command runs, and what it returns afterwards. */
export function watchReports(
  directory: string,
  globs: readonly string[],
): (results: ResultList) => Promise<void> {
  const wanted = globs.filter((glob) => !glob.startsWith("!"));
  const ignore = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  const find = (glob: string): string[] => findReports(directory, glob, ignore);
  const before = new Map(wanted.flatMap(find).map((path) => [path, stampOf(path)]));

  return async (results) => {
    if (wanted.length === 0) throw new Unreadable("`results` names no file");
    const paths = wanted.flatMap((glob) => {
      const found = find(glob);
      if (found.length === 0) throw new Unreadable(`the test command wrote no ${glob}`);
      return found;
    });
    for (const path of new Set(paths)) {
      const label = relative(directory, path);
      if (lstatSync(path).isDirectory())
        throw new Unreadable(`${label} is a folder, and \`results\` must name files`);
      if (before.get(path) === stampOf(path)) throw new Unreadable(`${label} is from before this run`);
      await readReport(path, label, results);
    }
  };
}

/** Reads what `reporters/dotnet.sh` gathered. There is nothing when the build failed. */
export async function readDotnet(folder: string, results: ResultList): Promise<boolean> {
  requireExit(folder, "dotnet");
  const names = listFolder(folder).filter((name) => name.endsWith(".trx"));
  for (const name of names) await readReport(join(folder, name), "the report of dotnet", results);
  return names.length > 0;
}

/** Unlike tinyglobby, this also finds links and pipes, which must be refused and not passed over. */
function findReports(directory: string, glob: string, ignore: string[]): string[] {
  const { base, glob: pattern } = picomatch.scan(glob, { unescape: true });
  const root = resolve(directory, base);
  const isIgnored = picomatch(ignore, { dot: true });
  const matches = picomatch(pattern || "*", { dot: true });
  const walk = (folder: string, depth: number): string[] =>
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (!entry.isDirectory()) return matches(relative(root, path)) ? [path] : [];
      return depth > 1 && !["node_modules", ".git"].includes(entry.name) ? walk(path, depth - 1) : [];
    });
  try {
    lstatSync(root);
    const found = pattern
      ? walk(root, pattern.includes("**") ? Infinity : pattern.split("/").length)
      : [root];
    return found.filter((path) => !isIgnored(relative(directory, path))).toSorted();
  } catch {
    return [];
  }
}

/** Changes when a file is written again, even with the same bytes. */
function stampOf(path: string): string {
  const stats = lstatSync(path, { bigint: true, throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeNs}`;
}

async function readReport(path: string, label: string, results: ResultList): Promise<void> {
  const [{ parseXml }, { parseTap }] = await Promise.all([import("./xml.ts"), import("./tap.ts")]);
  let parser: ReportParser | undefined;
  readResultText(path, label, (text) => {
    if (parser) return parser.write(text);
    const start = text.trimStart();
    if (start) parser = (start.startsWith("<") ? parseXml : parseTap)(label, results);
    parser?.write(start);
  });
  if (!parser) throw new Unreadable(`${label} is empty`);
  parser.end();
}
