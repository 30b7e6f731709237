/** Reads the work log for the page as `lineage pickup` does, and tells when one of its files has been edited. */
import { createHash } from "node:crypto";
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { LOG_FOLDER } from "../../core/log/entry.ts";
import type { Checkout } from "../../handoff/checkout.ts";
import { noteMissingEntries } from "../../repo/log/missing-entries.ts";
import { listFolder } from "../../system/paths.ts";
import type { CheckoutLog } from "./views/log.ts";

/** It reads the log when first asked, and again only after a failure. `notices` is where the checkout collects its own. */
export function checkoutLogReader(
  checkout: Checkout,
  notices: ReadonlySet<string>,
): () => Promise<CheckoutLog> {
  let log: Promise<CheckoutLog> | undefined;
  const read = async (): Promise<CheckoutLog> => {
    await noteMissingEntries(checkout);
    const entries = await checkout.log.readCurrent();
    return { entries, faults: [...notices] };
  };
  return () => {
    log ??= read();
    log.catch(() => (log = undefined));
    return log;
  };
}

/** The change stamp watches only the log's folder, which an edit in place leaves as it was. */
export function readEntriesStamp(root: string): string {
  const [folder, hash] = [join(root, LOG_FOLDER), createHash("sha256")];
  for (const name of listFolder(folder)) {
    const stat = lstatSync(join(folder, name), { throwIfNoEntry: false });
    hash.update(`${stat?.size} ${stat?.ctimeMs}\n`);
  }
  return hash.digest("hex").slice(0, 16);
}
