/** Finds a repository's backlog, by looking where the common tools keep theirs. */
import { join } from "node:path";
import { isManagedByBeads } from "../../backlog/beads-folder.ts";
import { readLocalBacklog } from "../../backlog/source-file.ts";
import { readOwnChoice } from "../../backlog/state-file.ts";
import { InputError } from "../../system/input-error.ts";
import { listFolder } from "../../system/paths.ts";
import { readBytes } from "../../system/text-file.ts";

const BEADS_EXPORT = ".beads/issues.jsonl";
/** Of these, the newest comes first. */
const DATED_PLAN = /^\d{4}-?\d\d-?\d\d-.*(?<!-design)\.md$/;
const COMMON_FOLDERS = ["", "docs", "tasks", "plans", "ralph", ".ralph", ".ralphy", "scripts/ralph"];

/**
 * In order of likelihood. A README or a template is not listed, since its checklist is no backlog. "*" stands
 * for each subfolder, in reverse order of name.
 */
const LOCATIONS: [folders: string[], name: RegExp][] = [
  [COMMON_FOLDERS, /^feature[-_]?list\.json$/i],
  [[".taskmaster/tasks"], /^tasks\.json$/],
  [COMMON_FOLDERS, /^(features|prd|tasks|backlog)\.(json|ya?ml)$/i],
  [[".beads"], /^(issues|beads)\.jsonl$/],
  [["specs/*", ".specify/specs/*", ".kiro/specs/*", "openspec/changes/*"], /^tasks\.md$/],
  [
    COMMON_FOLDERS,
    /^(backlog|todo|tasks|prd|plan|@?fix_plan|implementation_plan|roadmap|features)\.(md|markdown|txt)$/i,
  ],
  [["backlog", ".backlog", ".claude"], /^tasks$/],
  [["_bmad-output/implementation-artifacts", "docs/sprint-artifacts", "docs"], /^sprint-status\.yaml$/],
  [[".auto-claude/specs/*"], /^implementation_plan\.json$/],
  [[".planning"], /^ROADMAP\.md$/],
  [["tasks"], /^(tasks-)?prd-.*\.md$/],
  [["docs/plans", "docs/superpowers/plans"], DATED_PLAN],
];

export function tryReadBytes(root: string, path: string): Buffer | null {
  return tryReading(() => readBytes(join(root, path), path));
}

/** Null for a file that is missing or cannot be read, since looking around must not fail. */
function tryReading<Read>(read: () => Read): Read | null {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return null;
    throw error;
  }
}

/**
 * A path from `root`: the first file with an open task, or else the first with any. Where Beads has a database, its
 * export counts as having one, and need not exist.
 */
export function findBacklog(root: string): string | undefined {
  const expanded = (folder: string): string[] =>
    folder.endsWith("*")
      ? listFolder(join(root, folder.slice(0, -1)))
          .sort()
          .map((name) => folder.slice(0, -1) + name)
          .reverse()
      : [folder];
  const hasBeads = isManagedByBeads(join(root, BEADS_EXPORT));
  const namesIn = (folder: string): string[] =>
    hasBeads && folder === ".beads" ? ["issues.jsonl"] : listFolder(join(root, folder));
  const paths = LOCATIONS.flatMap(([folders, pattern]) =>
    folders.flatMap(expanded).flatMap((folder) =>
      namesIn(folder)
        .sort((a, b) => (a < b === (pattern === DATED_PLAN) ? 1 : -1))
        .filter((name) => pattern.test(name))
        .map((name) => (folder ? `${folder}/${name}` : name)),
    ),
  );
  let finished: string | undefined;
  let unmarked: string | undefined;
  for (const path of paths) {
    if (hasBeads && path === BEADS_EXPORT) return path;
    const tasks =
      tryReading(() => readLocalBacklog(root, path, readOwnChoice(join(root, path))))?.tasks ?? [];
    // Any document may have numbered headings, so a file with no mark comes after all that have some.
    if (tasks.length > 0 && tasks.every(({ markless }) => markless)) unmarked ??= path;
    else if (tasks.some(({ done }) => !done)) return path;
    else if (tasks.length > 0) finished ??= path;
  }
  return finished ?? unmarked;
}
