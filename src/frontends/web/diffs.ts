/** What a visit or a task changed, from the commits that the journal names. It needs no branch. */
import type { Journey, Visit } from "../../core/journey/state.ts";
import { edits, lands } from "../../core/steps/kinds.ts";
import type { Workspace } from "../../project/workspace.ts";
import { GitError } from "../../repo/git/git.ts";
import { indexPatch, withPatch } from "../../repo/git/patch.ts";
import { isWorkFile } from "../../repo/log/drift.ts";
import { readOrderedPatch } from "../../runner/ordered-patch.ts";
import { mask, printable } from "../../system/secrets/mask.ts";
import { Spool, writeParts } from "../../system/spool.ts";

interface DiffSubject {
  journey: Journey | undefined;
  /** Without one, the whole task. */
  visit?: Visit;
  /** An earlier visit, to show only what has changed since it. */
  since?: Visit;
  /** The journey's commit on the base. */
  landed: string | null;
}

interface Range {
  /** The commit whose attributes say which files are generated. */
  base: string;
  from: string;
  to: string;
  note: string;
  /** Without it, every file. */
  only?: ReadonlySet<string>;
}

/** What can be read a part at a time: a Buffer, or a Spool. */
export type Bytes = Pick<Spool, "length" | "subarray">;

/**
 * What `excerpt` takes from the patch, with a note that says what it shows. Git eventually prunes a deleted
 * branch's commits, and the landed commit is then shown instead.
 */
export async function readDiff<Excerpt extends object>(
  workspace: Workspace,
  subject: DiffSubject,
  excerpt: (patch: Bytes) => Excerpt,
): Promise<Excerpt & { note: string }> {
  const { visit, landed: commit } = subject;
  const note = `The task's work as it landed, in ${commit?.slice(0, 7)}.`;
  const landing = commit ? { base: `${commit}^`, from: `${commit}^`, to: commit, note } : undefined;
  const own = landing && (!visit || lands(visit.kind)) ? undefined : rangeOf(subject);
  for (const range of [own, landing]) {
    const shown = range && (await readPatch(workspace, range, excerpt));
    if (!range || !shown) continue;
    const isFallback = own && range === landing;
    return {
      ...shown,
      note: isFallback ? `Git no longer has this visit's own commits. ${note}` : range.note,
    };
  }
  const why = own || landing ? "Git no longer has these commits." : "Nothing has been committed.";
  return { ...excerpt(Buffer.alloc(0)), note: why };
}

function rangeOf({ journey, visit, since }: DiffSubject): Range | undefined {
  const work = visit ? visit.work : journey?.work;
  if (!work) return undefined;
  const whole = { base: work.base, from: work.base, to: work.commit };
  if (!visit) return { ...whole, note: "The task's work so far." };
  if (since?.work) {
    const range = {
      ...whole,
      from: since.work.commit,
      note: `What has changed since visit ${since.number}.`,
    };
    if (since.work.base === work.base) return range;
    const note = `${range.note} The base has moved too, and its own changes to the task's files are included.`;
    return { ...range, note, only: new Set([...since.work.files, ...work.files]) };
  }
  if (!edits(visit.kind)) return { ...whole, note: "The task's work, as this visit was shown it." };
  const before = journey?.visits.findLast(
    ({ round, approach, number }) =>
      round < visit.round &&
      (approach === undefined || approach === visit.approach || journey.winners.includes(number)),
  )?.work;
  // After a rebase, the difference from the earlier commit would show the base's changes too.
  if (before && before.base !== work.base) return { ...whole, note: "The task's work after this visit." };
  return { ...whole, from: before?.commit ?? work.base, note: "What this visit changed." };
}

/**
 * The patch for a range, code first, without Lineage's own files. Undefined if git lacks the commits. `diff-tree` runs
 * none of the repository's diff drivers.
 */
async function readPatch<Excerpt>(
  { repository: { git }, config }: Workspace,
  { base, from, to, only }: Range,
  excerpt: (patch: Bytes) => Excerpt,
): Promise<Excerpt | undefined> {
  const command = ["-c", "core.quotePath=false", "diff-tree", "-r", "-p", "-M"];
  try {
    return await withPatch(git, command, ["--end-of-options", from, to], async (patch) => {
      // A name that git had to quote gives no path, and is never left out.
      const own = indexPatch(patch)
        .files.filter(({ paths }) => isWorkFile(config, paths[0] ?? ""))
        .filter(({ paths }) => !only || paths.length === 0 || paths.some((path) => only.has(path)));
      const { code, tests, generated } = await readOrderedPatch(git, base, own);
      const pieces = patch.pieces([...code, ...tests, ...generated]);
      return Spool.with((path) => writeParts(path, revealEach(pieces)), excerpt);
    });
  } catch (error) {
    if (error instanceof GitError) return undefined;
    throw error;
  }
}

function* revealEach(pieces: Iterable<string>): Generator<string> {
  for (const piece of pieces) yield piece.search(INVISIBLE) < 0 ? piece : revealInvisible(piece);
}

/** Control characters and marks that reorder text, apart from tabs and line ends. */
const INVISIBLE = /(?!\r(?:\n|$))[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/**
 * Replaces each invisible character with its code, such as ⟨U+202E⟩. A person approves a diff, so whatever
 * could hide code in it must be shown. A line with a secret is masked instead, since a code in the middle of
 * the secret would defeat masking.
 */
export function revealInvisible(patch: string): string {
  const lines = patch.split("\n");
  const suspectLines = lines.filter((line) => line.search(INVISIBLE) >= 0);
  const masked = mask(suspectLines);
  const codePointOf = (mark: string): string =>
    `⟨U+${mark.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}⟩`;
  const shown = new Map(
    suspectLines.map((line, index) => [
      line,
      masked[index] === printable(line)
        ? line.replace(INVISIBLE, codePointOf)
        : `${masked[index]?.replaceAll("\n", "")} ⟨control characters left out⟩`,
    ]),
  );
  return lines.map((line) => shown.get(line) ?? line).join("\n");
}
