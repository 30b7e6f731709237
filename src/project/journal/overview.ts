/** Where every task stands and what has been spent, worked out from the journal, the backlog and the work log. */
import type { TaskStatus } from "../../core/status.ts";
import type { Usage } from "../../core/usage.ts";
import { listBacklog, readTaskStatuses, type Workspace, withMaskedTitle } from "../workspace.ts";
import { readHistory } from "./journal.ts";

export interface Overview {
  statuses: TaskStatus[];
  usage: Usage;
  /** Null for `test: none`. */
  test: string | null;
}

export async function readOverview(workspace: Workspace): Promise<Overview> {
  const history = readHistory(workspace.repository.records);
  const listed = await listBacklog(workspace);
  const statuses = await readTaskStatuses(workspace, history, listed);
  return {
    statuses: statuses.map(withMaskedTitle),
    usage: history.usage,
    test: workspace.config.test,
  };
}
