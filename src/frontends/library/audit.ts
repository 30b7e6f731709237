/** The audit of a project's transcripts, of some files, or of all on this machine. */

import { type Audit, type AuditOptions, auditTranscripts } from "../../cost/audit/audit.ts";
import { InputError } from "../../system/input-error.ts";
import type { Caller } from "./caller.ts";

/** `since` is in milliseconds since 1970. */
export async function readAudit(
  { directory, notice, embedded }: Caller,
  { paths = [], all, since }: { paths?: readonly string[]; all?: boolean; since?: number },
): Promise<Audit> {
  if (all && paths.length > 0)
    throw new InputError({
      cause: "An audit of all transcripts takes no path.",
      fix: "Leave out one or the other.",
    });
  const prices = embedded && (await loadEmbeddedPrices({ directory, notice, embedded }));
  return auditTranscripts(directory, { paths, all, since, notice, prices });
}

/** The prices in the caller's configuration. Undefined outside a repository. */
async function loadEmbeddedPrices({ directory, notice, embedded }: Caller): Promise<AuditOptions["prices"]> {
  const { openWorkspaceByHand } = await import("../../project/workspace.ts");
  const { Repository } = await import("../../repo/repository.ts");
  const inRepository = await Repository.open(directory).then(Boolean, () => false);
  return inRepository ? (await openWorkspaceByHand(directory, notice, embedded)).config.prices : undefined;
}
