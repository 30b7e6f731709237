import { usageText } from "../../core/usage-text.ts";
import { Repository } from "../../repo/repository.ts";
import { currentOverview } from "../../runner/journal/kept-overview.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { catchUpWithFleet } from "../fleet.ts";
import { print, printJson, warn } from "../terminal.ts";
import { statusJson, tally, taskRows, UNTESTED } from "../views/status.ts";

export async function status({ json }: { json?: boolean }): Promise<ExitCode> {
  const repository = await Repository.open(process.cwd());
  await catchUpWithFleet(repository);
  const { statuses, usage, test } = await currentOverview(repository, warn);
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
