/** The audit of a project, of some files, or of every session on this machine. */

import type { Price } from "../../core/usage.ts";
import { auditOf } from "../core/audit/fold.ts";
import type { Audit } from "../core/audit/result.ts";
import { everySessionFolder, findFilesUnder, findNamedFiles, type Notice } from "./files.ts";
import { loadTranscripts } from "./load.ts";
import { localDays } from "./local-time.ts";
import { loadPrices, loadPriceTable, readConfiguredPrices } from "./pricing.ts";

export type { Audit } from "../core/audit/result.ts";

export interface AuditOptions {
  /** Transcripts, or folders of them, in place of the project's. */
  paths?: readonly string[];
  /** Every project's transcripts. */
  all?: boolean;
  /** Leaves out the requests before this time, in milliseconds since 1970. */
  since?: number;
  /** Called for each file that had to be left out. */
  notice?: Notice;
  /** In place of those in lineage.yaml. */
  prices?: Readonly<Record<string, Price>>;
}

/**
 * Audits the project at `directory`, which needs no configuration and no repository.
 * Throws an InputError for a path that is not there.
 */
export async function auditTranscripts(directory: string, options: AuditOptions = {}): Promise<Audit> {
  const { paths = [], all = false, since = 0, notice = () => {} } = options;
  const project =
    all || paths.length > 0
      ? undefined
      : await (await import("./project.ts")).ProjectTranscripts.open(directory, { worktrees: true });
  const files =
    project?.findCandidates(notice) ??
    (all ? findFilesUnder(everySessionFolder(), notice) : findNamedFiles(directory, paths, notice));
  const recent = files.filter(({ modifiedAt }) => modifiedAt >= since);
  const transcripts = (await loadTranscripts(recent, notice, loadPriceTable)).filter(
    (each) => project?.owns(each) ?? true,
  );
  const priceOf = await loadPrices(
    transcripts,
    options.prices ?? (await readConfiguredPrices(directory, notice)),
  );
  return auditOf(transcripts, { priceOf, dayOf: localDays(), since });
}
