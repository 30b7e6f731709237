/** Where every task stands and what has been spent, worked out from the journal, the backlog and the work log. */
import type { TaskStatus } from "../../core/status.ts";
import type { Usage } from "../../core/usage.ts";
import { listedTasks, statusesOf, type Workspace } from "../workspace.ts";
import { readHistory } from "./journal.ts";

export interface Overview {
  statuses: TaskStatus[];
  usage: Usage;
  /** Null for `test: none`. */
  test: string | null;
}

export async function overviewOf(workspace: Workspace): Promise<Overview> {
  const history = readHistory(workspace.repository.records);
  return {
    statuses: await statusesOf(workspace, history, await listedTasks(workspace)),
    usage: history.usage,
    test: workspace.config.test,
  };
}
