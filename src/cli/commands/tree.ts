import { treeOf } from "../../core/tree.ts";
import { treeMermaid } from "../../core/tree-chart.ts";
import { sumUsage } from "../../core/usage.ts";
import { Repository } from "../../repo/repository.ts";
import { journeysIn } from "../../runner/journal/journeys.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { catchUpWithFleet } from "../fleet.ts";
import { print, printJson } from "../terminal.ts";
import { treeText } from "../views/tree.ts";

export async function tree(
  task: string | undefined,
  flags: { mermaid?: boolean; json?: boolean },
): Promise<ExitCode> {
  await catchUpWithFleet(await Repository.open(process.cwd()));
  const { journeys } = await journeysIn(process.cwd(), task);
  const trees = journeys.map((journey) => ({ task: journey.task, visits: treeOf(journey) }));
  const visits = trees.flatMap((each) => each.visits);
  if (flags.json) printJson({ visits, usage: sumUsage(visits.map(({ usage }) => usage)) });
  else if (visits.length === 0)
    print(
      `No session has run${task === undefined ? "" : " for that task"} in this clone. \`lineage run\` starts one.`,
    );
  else print(flags.mermaid ? treeMermaid(trees) : trees.map(treeText).join("\n\n"));
  return EXIT.ok;
}
