/** Where every task stands and what has been spent, worked out from the journal, the backlog and the work log. */
import type { RedBase } from "../../core/check.ts";
import type { Need } from "../../core/needs-you.ts";
import type { TaskStatus } from "../../core/status.ts";
import type { Usage } from "../../core/usage.ts";
import { readNeeds } from "../needs-you.ts";
import { listBacklog, readTaskStatuses, type Workspace, withMaskedTitles } from "../workspace.ts";
import { readHistory } from "./journal.ts";
import { readLastRun } from "./last-run.ts";

export interface Overview {
  statuses: TaskStatus[];
  needs: Need[];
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
  const ended = readLastRun(workspace.repository.records, workspace.notice);
  return {
    statuses: withMaskedTitles(statuses),
    needs: await readNeeds(workspace, { statuses, journeys: history.journeys, ...ended }),
    usage: history.usage,
    test: workspace.config.test,
    redBase: ended.redBase,
  };
}
