/** Kept code in work done by hand: which entries state a keep, which answer for an edit to it, and what to say of one. */
import { itemId } from "../log/claims.ts";
import type { LoggedEntry } from "../log/entry.ts";
import type { StandingKeep } from "../log/standing.ts";
import { listed, quoted } from "../text.ts";
import { describeKeep, mentionsFile } from "./judge.ts";

export interface KeptEdits {
  keep: StandingKeep;
  deleted: string[];
  /** The edited files that no decision covers. */
  edited: string[];
}

/**
 * The entries that first gave the keep each of its paths since it was last closed, and the one that stated it last.
 * Each costs a comparison with the checkout, and a keep may be repeated in every handoff.
 */
export function statementsOf(
  entries: readonly LoggedEntry[],
  { id }: StandingKeep,
): { entry: LoggedEntry; paths: string[] }[] {
  const closed = entries.findLastIndex(({ report }) => report.resolves.some((each) => each.id === id));
  const all = entries.slice(closed + 1).flatMap((entry) => {
    const paths = entry.report.keep.flatMap((keep) => (itemId("keep", keep.what) === id ? keep.paths : []));
    return paths.length > 0 ? { entry, paths } : [];
  });
  const firsts = new Map(all.toReversed().flatMap((each) => each.paths.map((path) => [path, each] as const)));
  return all.filter((each) => each === all.at(-1) || each.paths.some((path) => firsts.get(path) === each));
}

/**
 * Whether the entry gives a reason for changing the file: a decision or a fact with evidence that names the keep, or
 * a decision that names the file. A run's gate has already asked that of a landed task or a revert.
 */
export function answersForEdit(
  { kind, journey, report, files }: LoggedEntry,
  { id }: StandingKeep,
  file: string,
): boolean {
  if (kind === "landed" || kind === "parked")
    return (kind === "landed" || journey === null) && files.includes(file);
  return (
    report.decisions.some(
      ({ what, why }) => `${what} ${why}`.includes(id) || mentionsFile(`${what} ${why}`, file),
    ) || report.verified.some(({ fact, evidence }) => evidence !== "" && `${fact} ${evidence}`.includes(id))
  );
}

/** What is wrong, and what to type. `lineage` is how the command is started. */
export function keptEditProblems({ keep, deleted, edited }: KeptEdits, lineage = "lineage"): string[] {
  const close = `close the keep with \`${lineage} handoff --resolves ${quoted(`${keep.id}: how you know`)}\``;
  const decide = `${lineage} handoff --decision ${quoted(`What changed, and that ${keep.id} still holds. Why: reason`)}`;
  return [
    deleted.length > 0 &&
      `deleted while its keep is open: ${listed(deleted)} (${describeKeep(keep)}). Restore it, or ${close}`,
    edited.length > 0 &&
      `edited while its keep is open: ${listed(edited)} (${describeKeep(keep)}). If what is kept is still there, say so with \`${decide}\`. If not, restore it, or ${close}`,
  ].filter((problem) => problem !== false);
}
