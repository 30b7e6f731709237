/** `lineage tree`: shows each task's sessions as a tree. */
import { treeMermaid } from "../../../core/tree-chart.ts";
import { readShortIds } from "../../../project/journal/short-names.ts";
import { readTrees, treeJson } from "../../library/tree.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { commandCaller, print, printJson } from "../terminal.ts";
import { treeText } from "../views/tree.ts";

export async function showTree(
  task: string | undefined,
  flags: { mermaid?: boolean; json?: boolean },
): Promise<ExitCode> {
  const trees = await readTrees(commandCaller(), task);
  if (flags.json) printJson(treeJson(trees));
  else if (trees.every(({ visits }) => visits.length === 0))
    print(
      `No session has run${task === undefined ? "" : " for that task"} in this clone. \`lineage run\` starts one.`,
    );
  else if (flags.mermaid) print(treeMermaid(trees));
  else {
    const shortId = await readShortIds(
      commandCaller(),
      trees.map((tree) => tree.task.id),
    );
    print(trees.map((tree) => treeText(tree, shortId)).join("\n\n"));
  }
  return EXIT.ok;
}
