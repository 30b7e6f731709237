/** What a killed run left going works on, and spends, until somebody stops it. */
import { existsSync } from "node:fs";
import { Lock } from "../project/journal/lock.ts";
import { Ledger, ledgerFolder } from "../system/process/ledger.ts";

/** Returns how many programs it stopped. Their edits stay where they are, for the next run to save. */
export async function stopLeftovers(records: string): Promise<number> {
  const folder = ledgerFolder(records);
  const ledger = existsSync(folder) ? new Ledger(folder) : undefined;
  if (!ledger || ledger.isEmpty()) return 0;
  const lock = new Lock(records);
  return ledger.stopLeftovers().finally(() => lock.release());
}
