/** Where every task stands and what has been spent, worked out from the journal, the backlog and the work log. */
import type { RedBase } from "../../core/check.ts";
import type { TaskStatus } from "../../core/status.ts";
import type { Usage } from "../../core/usage.ts";
import { InputError } from "../../system/input-error.ts";
import { mask } from "../../system/secrets/mask.ts";
import { listBacklog, readTaskStatuses, type Workspace, withMaskedTitles } from "../workspace.ts";
import { readFleetNote } from "./fleet-note.ts";
import { readHistory } from "./journal.ts";
import { readLockHolder } from "./lock.ts";
import { readRedBase } from "./red-base.ts";

export interface Overview {
  statuses: TaskStatus[];
  usage: Usage;
  /** Null for `test: none`. */
  test: string | null;
  /** What the last run stopped on, until another begins. */
  redBase?: RedBase;
}

export async function readOverview(workspace: Workspace): Promise<Overview> {
  const history = readHistory(workspace);
  const listed = await listBacklog(workspace);
  const statuses = await readTaskStatuses(workspace, history, listed);
  return {
    statuses: withMaskedTitles(statuses),
    usage: history.usage,
    test: workspace.config.test,
    redBase: readLastRedBase(workspace),
  };
}

/** An overview can do without this record, so one from a newer Lineage is only a notice. */
function readLastRedBase({ repository: { records }, notice }: Workspace): RedBase | undefined {
  if (readLockHolder(records) || readFleetNote(records)?.going) return undefined;
  try {
    return mask(readRedBase(records));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    notice(error.message);
    return undefined;
  }
}
