/** `lineage sync`: exchanges the work log's branch with the remote. */
import { LOG_BRANCH } from "../../../core/log/branch.ts";
import { count } from "../../../core/text.ts";
import { syncLog } from "../../../handoff/branch-entry.ts";
import { openWorkspaceByHand } from "../../../project/workspace.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { print, printJson, warn } from "../terminal.ts";

export async function sync({ json }: { json?: boolean }): Promise<ExitCode> {
  const synced = await syncLog(await openWorkspaceByHand(process.cwd(), warn));
  const { remote, commit, entries } = synced;
  if (json) printJson(synced);
  else if (commit === null)
    print(`Neither this clone nor ${remote} has ${LOG_BRANCH}, so there is nothing to share.`);
  else print(`${LOG_BRANCH} is the same here and on ${remote}, with ${count(entries, "entry", "entries")}.`);
  return EXIT.ok;
}
