/** `lineage status`: shows where every task stands, and what has been spent. */

import { runCommand } from "../../../core/human-decision.ts";
import { redBaseSteps } from "../../../core/schedule/repair.ts";
import { sentence } from "../../../core/text.ts";
import { usageText } from "../../../core/usage.ts";
import { readStatus, statusJson } from "../../library/status.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { commandCaller, print, printJson } from "../terminal.ts";
import { tally, taskRows, UNTESTED } from "../views/status.ts";

export async function showStatus({ json }: { json?: boolean }): Promise<ExitCode> {
  const overview = await readStatus(commandCaller());
  const { statuses, usage, test, redBase } = overview;
  const again = runCommand(overview.temporal);
  if (json) {
    printJson(statusJson(overview));
  } else if (statuses.length === 0) {
    print(
      'There are no tasks. Set `backlog` in lineage.yaml, or give one as text: lineage run "Add a login page"',
    );
  } else {
    const spent = usageText(usage);
    print(
      [
        ...taskRows(statuses, again),
        "",
        `${tally(statuses)}.${spent && ` Spent: ${spent}.`}`,
        ...(test === null ? [UNTESTED] : []),
      ].join("\n"),
    );
  }
  if (redBase && !json)
    print(
      `\nThe last run stopped on a red base: ${sentence(redBase.cause)}\n${redBaseSteps(redBase, again)}`,
    );
  return EXIT.ok;
}
