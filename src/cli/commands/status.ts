import { usageOf } from "../../core/journey/state.ts";
import { sumUsage } from "../../core/usage.ts";
import { readHistory } from "../../runner/journal.ts";
import { listedTasks, openWorkspace, statusesOf } from "../../runner/workspace.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { print, printJson, warn } from "../terminal.ts";
import { statusJson, tally, taskRows, UNTESTED } from "../views/status.ts";
import { usageText } from "../views/usage.ts";

export async function status({ json }: { json?: boolean }): Promise<ExitCode> {
  const workspace = await openWorkspace(process.cwd(), warn);
  const { test } = workspace.config;
  const history = readHistory(workspace.repository.records);
  const statuses = await statusesOf(workspace, history, await listedTasks(workspace));
  const usage = sumUsage(history.journeys.flatMap((journey) => journey.visits.map(usageOf)));
  if (json) {
    printJson(statusJson(statuses, usage, test));
  } else if (statuses.length === 0) {
    print(
      'There are no tasks. Set `backlog` in lineage.yaml, or give one as text: lineage run "Add a login page"',
    );
  } else {
    const spent = usageText(usage);
    print(
      [
        ...taskRows(statuses),
        "",
        `${tally(statuses)}.${spent && ` Spent: ${spent}.`}`,
        ...(test === null ? [UNTESTED] : []),
      ].join("\n"),
    );
  }
  return EXIT.ok;
}
