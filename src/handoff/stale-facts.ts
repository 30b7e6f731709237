/** Which of the log's facts rest on files that have changed since. */
import type { LoggedEntry } from "../core/log/entry.ts";
import { staleFiles, standingOf } from "../core/log/standing.ts";
import { blobsInCheckout } from "../repo/log/drift.ts";
import type { Checkout } from "./checkout.ts";
import { branchTip } from "./task-branch.ts";

export interface StaleFact {
  id: string;
  fact: string;
  /** Those of its files that have changed. */
  files: string[];
}

/** The log with only the `wanted` entries' items. The other entries can still close those. */
export function narrowed(entries: readonly LoggedEntry[], wanted: ReadonlySet<LoggedEntry>): LoggedEntry[] {
  const first = entries.findIndex((entry) => wanted.has(entry));
  return entries
    .slice(Math.max(0, first))
    .map((entry) =>
      wanted.has(entry)
        ? entry
        : { ...entry, report: { ...entry.report, verified: [], tried: [], decisions: [], to_check: [] } },
    );
}

/** A parked task's facts are about its branch, and are compared with that. */
export async function staleFactsOf(
  checkout: Checkout,
  entries: readonly LoggedEntry[],
  wanted: ReadonlySet<LoggedEntry>,
): Promise<{ stale: StaleFact[]; blobsNow: Record<string, string> }> {
  const { facts } = standingOf(narrowed(entries, wanted));
  const inCheckout = await blobsInCheckout(
    checkout.repository,
    facts.flatMap(({ files }) => files),
  );
  const stale: StaleFact[] = [];
  const blobsNow = { ...inCheckout };
  for (const fact of facts) {
    const source = [...wanted].find(({ blobs }) => blobs === fact.blobs);
    const tip = source?.branch ? await branchTip(checkout, source.branch) : null;
    const now = tip ? await checkout.repository.blobsAt(tip, fact.files) : inCheckout;
    const files = staleFiles(fact, now);
    if (files.length > 0) stale.push({ id: fact.id, fact: fact.fact, files });
    if (tip) Object.assign(blobsNow, now);
  }
  return { stale, blobsNow };
}
