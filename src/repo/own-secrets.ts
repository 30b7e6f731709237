/** Learning the secrets in the user's own files, so that whatever quotes one is masked. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { LOG_FOLDER } from "../core/log/entry.ts";
import { errorCode } from "../system/input-error.ts";
import { assignedSecrets, loadVendorRules } from "../system/secrets/forms.ts";
import { learnVariables, markCommitted } from "../system/secrets/known.ts";
import { isWordLike } from "../system/secrets/variables.ts";
import { decode } from "../system/text-file.ts";
import type { Git } from "./git/git.ts";

const MAX_BYTES = 100_000;
const ENV_FILE = /^\.env(?!.*(?:example|sample|template))/;
const ASSIGNMENT_LINE =
  /^[ \t]*(?:export +)?([\w.-]+)[ \t]*=[ \t]*(?:"((?:[^"\\\n]|\\.)*)"|([^\s"'#]\S*#(?![ \t]+\S)\S*))/gm;
/** These hold other people's files or built ones, and can be very large. */
const SKIPPED_FOLDERS = [".git", "node_modules", ".next"];
/** A folder with one of these is a Python environment or a tool's cache, such as Cargo's `target`. */
const SKIPPED_MARKERS = ["pyvenv.cfg", "CACHEDIR.TAG"];

/** Reads every `.env*` under `root`, and the files that `copy` names. Without `git` it reads no subfolder's `.env*`. */
export async function learnSecrets(root: string, copy: readonly string[], git?: Git): Promise<void> {
  await loadVendorRules();
  // A folder that is no repository may be the user's home, which is too large to search.
  const paths = findEnvFiles(root, git !== undefined);
  if (copy.length > 0) {
    const { glob } = await import("tinyglobby");
    const ignore = SKIPPED_FOLDERS.map((name) => `**/${name}/**`);
    paths.push(
      ...[...copy, ...(await glob(copy, { cwd: root, dot: true, ignore }))].map((path) => join(root, path)),
    );
  }
  for (const path of new Set(paths)) unlessUnreadable(() => learnFile(path));
  if (git && paths.length > 0) await findCommittedSecrets(git);
}

/** A `.env` that is a link counts. A link to a folder is not followed, since it may lead anywhere. */
function findEnvFiles(folder: string, deep: boolean, isRoot = true): string[] {
  const entries = unlessUnreadable(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  if (!isRoot && entries.some(({ name }) => SKIPPED_MARKERS.includes(name))) return [];
  return entries.flatMap((entry) => {
    if (!entry.isDirectory()) return ENV_FILE.test(entry.name) ? [join(folder, entry.name)] : [];
    const path = join(folder, entry.name);
    const isSkipped = SKIPPED_FOLDERS.includes(entry.name) || path.endsWith(join("/", LOG_FOLDER));
    return deep && !isSkipped ? findEnvFiles(path, deep, false) : [];
  });
}

function learnFile(path: string): void {
  const stat = statSync(path);
  if (!stat.isFile() || stat.size >= MAX_BYTES) return;
  const text = decode(readFileSync(path)).text.replace(/\r\n?/g, "\n");
  const variables = parseEnv(text) as Record<string, string>;
  // Other readers than Node's keep a # that follows no space, and take a backslash for an escape.
  for (const [, name = "", quoted, bare] of text.matchAll(ASSIGNMENT_LINE)) {
    learnVariables({ [name]: quoted?.replace(/\\(["$\\])/g, "$1") ?? bare });
    if (bare && isWordLike(variables[name] ?? "")) delete variables[name];
  }
  learnVariables(variables);
  // A file under `copy` may be YAML or JSON, and a .env may keep an old value in a comment.
  for (const [name, value] of assignedSecrets(text)) learnVariables({ [name]: value });
}

/** Nothing can have quoted a file that cannot be read. A pattern under `copy` is no file either. */
function unlessUnreadable<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    return undefined;
  }
}

/** A value that the repository already holds, such as a development password, stops no commit. */
export function findCommittedSecrets(git: Git): Promise<void> {
  const search = async (values: string[], ...flags: string[]): Promise<string[]> => {
    if (values.length === 0) return [];
    const args = ["grep", "-ohIF", ...flags, "--no-color", "--no-line-number", "-f", "-", "HEAD", "--"];
    return (await git.runOrNull(args, { input: values.join("\n") }))?.split("\n") ?? [];
  };
  // As in masking and the gate, a word counts only when it is whole, and any other value wherever it is.
  return markCommitted(async (values) => [
    ...(await search(values.filter(isWordLike), "--word-regexp")),
    ...(await search(values.filter((value) => !isWordLike(value)))),
  ]);
}
