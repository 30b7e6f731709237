/** A commit's change as lines gained and lost, and what can be told from those without running anything. */
import { isManifest } from "../../core/gate/known-files.ts";
import { count } from "../../core/text.ts";
import type { Skip } from "./skip.ts";

export interface FileChange {
  path: string;
  /** Null where that side has no such file. Empty for a file that is not text. */
  before: string | null;
  after: string | null;
}

/** A file that holds both code and tests is in both lists, each time with that half. */
export interface Change {
  code: FileChange[];
  tests: FileChange[];
  manifests: FileChange[];
}

export const MAX_CODE_FILES = 50;
export const MAX_TEST_FILES = 500;
const MAX_CODE_LINES = 1500;

const COMMENT = /^(\/\/|\/\*|\*(\s|\/|$)|#(\s|$))/;
/** A line that only says where code is. The last form is a line of Go's `import (…)`. */
const IMPORT =
  /^(import|from|(pub )?(use|mod)|package|using|require(_relative)?|#include)\b|\b(require|import)\(|\bfrom ["']|^"[^"]*"$/;

export function isImport(line: string): boolean {
  return IMPORT.test(line);
}

/** Trimmed, and without blank lines and lines of comment. */
export function linesOf(text: string | null): string[] {
  return (text ?? "")
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line !== "" && !COMMENT.test(line));
}

function surplus(lines: readonly string[], others: readonly string[]): string[] {
  const left = new Map<string, number>();
  for (const line of others) left.set(line, (left.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const spare = left.get(line) ?? 0;
    left.set(line, spare - 1);
    return spare <= 0;
  });
}

const linesAt = (files: readonly FileChange[], side: "before" | "after"): string[] =>
  files.flatMap((file) => linesOf(file[side]));

/** A line that only moved, within a file or between these, is neither added nor removed. */
export function addedLines(files: readonly FileChange[]): string[] {
  return surplus(linesAt(files, "after"), linesAt(files, "before"));
}

function removedLines(files: readonly FileChange[]): string[] {
  return surplus(linesAt(files, "before"), linesAt(files, "after"));
}

function editedLines(files: readonly FileChange[]): string[] {
  return [...addedLines(files), ...removedLines(files)];
}

/** Why a change to both code and tests is not worth a run, if it is not. `others` are its files that are neither. */
export function screenChange(change: Change, others: readonly string[] = []): Skip | undefined {
  const lines = editedLines(change.code).length;
  if (lines > MAX_CODE_LINES) return { reason: "too-large", detail: `${count(lines, "line")} of code` };
  // No agent could guess what an example or a document must hold. A bare name may be a file of the test's own.
  const inTests = addedLines(change.tests).join("\n");
  const needed = others.find((path) => path.includes("/") && inTests.includes(path));
  if (needed)
    return { reason: "inseparable", detail: `they need ${needed}, which is neither code nor a test` };
  return isMove(change) ? { reason: "moved" } : undefined;
}

/** Tests fail before a move only because they look in the new place. Its code or its tests differ only in imports. */
function isMove({ code, tests }: Change): boolean {
  const lost = new Set(code.flatMap((file) => removedLines([file])));
  const hasMoved = code.some((file) => addedLines([file]).some((line) => !isImport(line) && lost.has(line)));
  const isRenamed = code.some(({ before }) => before === null) && code.some(({ after }) => after === null);
  if (!hasMoved && !isRenamed) return false;
  const inTests = editedLines(tests);
  const followsOnly = inTests.every(isImport) && (isRenamed || inTests.length > 0);
  return followsOnly || editedLines(code).every(isImport);
}

/** Equal for a commit and its cherry-pick. A change that only reorders lines is told by its files' whole text. */
export function signatureOf({ code, tests }: Change): string {
  return JSON.stringify(
    [...code, ...tests].map((file) => {
      const edits = [addedLines([file]), removedLines([file])];
      return [file.path, edits.flat().length > 0 ? edits : file.after];
    }),
  );
}

/** A lock file also lists what the packages themselves need. */
export function listsPackages(path: string): boolean {
  return isManifest(path) && !/lock|\.sum$/.test(path);
}
