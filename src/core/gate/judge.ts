/** The gate's first two rules: "one task" (`judgeScope`) and "nothing half-done" (`judgeFinished`). */
import type { StandingKeep } from "../log/standing.ts";
import { type Decision, reasonIn } from "../report.ts";
import { count, oneLine } from "../text.ts";
import { type FileChange, isHuge, MAX_FILE_BYTES, MAX_NEW_FILES } from "./changes.ts";
import { pathMatcherOf } from "./paths.ts";
import type { Excuse, GateProblem } from "./result.ts";
import { isTestFile, staysInSuite } from "./tests.ts";

/** The files that the "one task" rule watches. */
export interface Guards {
  protect: readonly string[];
  /** Files and folders that hold git hooks. */
  hooks: readonly string[];
  /** Files that the named checks run. */
  checkScripts: readonly string[];
  /** Files that the test command runs, where this work changed what they do. */
  testScripts: readonly string[];
  keeps: readonly StandingKeep[];
  /** Files that conflicted with the base, and that nobody has touched since. */
  unsettled: readonly string[];
}

/** A change that needs a decision naming its file. */
interface GuardedChange {
  file: string;
  change: string;
}

const TASK_RULE = "one-task";

/**
 * Some changes are always problems, such as one to a protected file. Others, such as deleting a test, are
 * excused by a decision in the report that names the file.
 */
export function judgeScope(
  changes: readonly FileChange[],
  guards: Guards,
  decisions: readonly Decision[],
): { problems: GateProblem[]; excuses: Excuse[] } {
  const problems = forbiddenProblems(changes, guards);
  const excuses: Excuse[] = [];
  const requireDecision = ({ file, change }: GuardedChange, remedy: string): void => {
    if (problems.some((problem) => problem.file === file)) return;
    const decision = decisions.findLast(({ what, why }) => mentionsFile(`${what} ${why}`, file));
    if (decision) {
      excuses.push({
        file,
        change,
        why: oneLine(reasonIn(decision), 400),
      });
    } else {
      const text = `${file} ${change}. ${remedy}, or add a decision to the report that names ${file} and says why.`;
      problems.push({ rule: TASK_RULE, file, text });
    }
  };
  for (const each of guardedChanges(changes, guards)) requireDecision(each, "Put it back");
  // A conflict in a binary or deleted file has no markers, so ignoring it would silently drop one side's
  // change.
  for (const file of guards.unsettled.filter(
    (path) => !changes.some((each) => each.path === path && each.conflictLine),
  )) {
    requireDecision({ file, change: "conflicted with the base, and was left as git chose" }, "Settle it");
  }
  return { problems, excuses };
}

/** `judgeScope` for keeps alone. A landing repeats it, since a keep can be added after the gate. */
export function judgeKeeps(
  changes: readonly FileChange[],
  keeps: readonly StandingKeep[],
  decisions: readonly Decision[],
): GateProblem[] {
  const isKept = pathMatcherOf(keeps.flatMap(({ paths }) => paths));
  const guards = { protect: [], hooks: [], checkScripts: [], testScripts: [], unsettled: [], keeps };
  return judgeScope(changes, guards, decisions).problems.filter(({ file = "" }) => isKept(file));
}

/** Whether the text has the path, or the file's name, as a whole word. */
export function mentionsFile(text: string, file: string): boolean {
  const name = file.slice(file.lastIndexOf("/") + 1);
  const literal = (word: string): string => word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  const either = name.includes(".") ? `${literal(file)}|${literal(name)}` : literal(file);
  return new RegExp(`(?<![\\w/.-])(?:\\./)?(?:${either})(?![\\w/-]|\\.\\w)`).test(text);
}

/** The path that a deletion or a rename removed. */
function removedPath({ status, path, from }: FileChange): string | undefined {
  return status === "deleted" ? path : from;
}

function emptiedPath({ status, path, bytes }: FileChange): string | undefined {
  return status === "modified" && bytes === 0 ? path : undefined;
}

/** The problems that no decision can excuse. */
function forbiddenProblems(changes: readonly FileChange[], guards: Guards): GateProblem[] {
  const locks: [isLocked: (path: string) => boolean, what: string][] = [
    [pathMatcherOf(guards.protect), "is protected by lineage.yaml"],
    [pathMatcherOf(guards.hooks), "is part of the repository's git hooks"],
    [(path) => guards.checkScripts.includes(path), "is run by one of the project's checks"],
  ];
  const touched = changes.flatMap(({ path, from }) => (from ? [path, from] : [path]));
  const problems = touched.flatMap((file): GateProblem[] => {
    const lock = locks.find(([isLocked]) => isLocked(file));
    return lock
      ? [{ rule: TASK_RULE, file, text: `${file} ${lock[1]}, and must not change. Put it back.` }]
      : [];
  });
  for (const keep of guards.keeps) {
    const isKept = pathMatcherOf(keep.paths);
    for (const file of changes
      .flatMap((change) => removedPath(change) ?? emptiedPath(change) ?? [])
      .filter(isKept)) {
      const until = keep.check ? ` Closing that keep needs the check "${keep.check}" to pass.` : "";
      const text = `${file} was deleted or emptied, but must stay in place (${describeKeep(keep)}). Put it back.${until}`;
      problems.push({ rule: TASK_RULE, file, text });
    }
  }
  return problems;
}

export function describeKeep({ id, what, why }: StandingKeep): string {
  return oneLine(`${id}: ${what}${why ? `, because ${why}` : ""}`, 300);
}

/** The changes that are allowed only with a decision that names the file. */
function guardedChanges(changes: readonly FileChange[], guards: Guards): GuardedChange[] {
  const keeps = guards.keeps.map((keep) => ({ keep, isKept: pathMatcherOf(keep.paths) }));
  return changes.flatMap((each) => {
    const { path, status } = each;
    const found: GuardedChange[] = [];
    const removed = removedPath(each);
    if (removed && isTestFile(removed) && (status === "deleted" || !staysInSuite(removed, path))) {
      found.push({ file: removed, change: "is a test file, and was deleted" });
    }
    if ((each.skipsGained ?? 0) > 0) {
      found.push({ file: path, change: `has a new marker that skips tests (line ${each.skipLine})` });
    }
    if (status !== "added" && guards.testScripts.includes(removed ?? path)) {
      found.push({ file: removed ?? path, change: "decides what the test command does, and was changed" });
    }
    const kept = status === "modified" && keeps.find(({ isKept }) => isKept(path));
    if (kept)
      found.push({ file: path, change: `is kept in place (${describeKeep(kept.keep)}), and was edited` });
    return found;
  });
}

/** The changes that must stay out of git: secrets, huge files, and links that lead out of the repository. */
export function hazardsIn(changes: readonly FileChange[], exempt: readonly string[]): FileChange[] {
  const isExempt = pathMatcherOf(exempt);
  return changes.filter((change) => hazardOf(change) && !isExempt(change.path));
}

function hazardOf(change: FileChange): string | undefined {
  if (change.secret) return `holds what looks like a secret (${change.secret})`;
  if (change.leadsTo) return `is a link that leads out of the repository, to ${oneLine(change.leadsTo, 200)}`;
  if (!isHuge(change)) return undefined;
  return `is ${(change.bytes / 1e6).toFixed(1)} MB, over the limit of ${MAX_FILE_BYTES / 1e6} MB`;
}

/** Finds half-done work, such as a conflict marker, a secret or a huge file. `exempt` paths are skipped. */
export function judgeFinished(changes: readonly FileChange[], exempt: readonly string[]): GateProblem[] {
  const isExempt = pathMatcherOf(exempt);
  const problems: GateProblem[] = [];
  const flag = (file: string, text: string): void =>
    void problems.push({ rule: "finished", file, text: `${file} ${text}` });
  for (const change of changes.filter(({ path }) => !isExempt(path))) {
    if (change.conflictLine)
      flag(change.path, `has a conflict marker on line ${change.conflictLine}. Finish resolving it.`);
    const hazard = hazardOf(change);
    if (hazard)
      flag(
        change.path,
        `${hazard}. Remove it, or have git ignore the file. If it belongs there, a person must list it under \`exempt\`.`,
      );
    if (change.nestedRepository)
      flag(change.path, "is a git repository of its own. Remove its .git folder, or all of it.");
    if (change.submodule === "dirty")
      flag(change.path, "is a submodule with uncommitted changes, which cannot land. Undo them.");
    if (change.submodule === "unshared")
      flag(
        change.path,
        "is a submodule at a commit that exists only here, so nobody could check it out. Put it back.",
      );
  }
  const added = changes.filter(({ status, path }) => status === "added" && !isExempt(path));
  if (added.length > MAX_NEW_FILES) {
    const text = `The work adds ${count(added.length, "file")}, such as ${added.at(-1)?.path}. Have git ignore what is generated.`;
    problems.push({ rule: "finished", text });
  }
  return problems;
}
