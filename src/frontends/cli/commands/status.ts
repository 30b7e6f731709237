/** `lineage status` and `dismiss`: what needs a person, where every task stands, and what has been spent. */

import { needsMarkdown } from "../../../core/needs-you-text.ts";
import { count } from "../../../core/text.ts";
import { usageText } from "../../../core/usage.ts";
import { InputError } from "../../../system/input-error.ts";
import { dismissItems, readStatus, statusJson } from "../../library/status.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { commandCaller, fitted, print, printJson } from "../terminal.ts";
import { needLines } from "../views/needs-you.ts";
import { rowContextOf, tally, taskRows, UNTESTED } from "../views/status.ts";

const NO_TASKS =
  'There are no tasks. Set `backlog` in lineage.yaml, or give one as text: lineage run "Add a login page"';

export async function showStatus({
  json,
  markdown,
}: {
  json?: boolean;
  markdown?: boolean;
}): Promise<ExitCode> {
  const overview = await readStatus(commandCaller());
  if (json) {
    printJson(statusJson(overview));
    return EXIT.ok;
  }
  const { statuses, needs, usage, test } = overview;
  const context = rowContextOf(statuses, overview.temporal);
  const spent = usageText(usage);
  const progress = `${tally(statuses)}.${spent && ` Spent: ${spent}.`}`;
  const tasks = (): string[] =>
    statuses.length === 0
      ? [fitted(NO_TASKS)]
      : [
          ...taskRows(statuses, needs, context),
          "",
          fitted(progress),
          ...(test === null ? [fitted(UNTESTED)] : []),
        ];
  print(
    markdown
      ? needsMarkdown(needs, progress, context.shortId)
      : [...needLines(overview, context), ...tasks()].join("\n"),
  );
  return EXIT.ok;
}

export async function dismiss(
  names: string[],
  { all, json }: { all?: boolean; json?: boolean },
): Promise<ExitCode> {
  if ((names.length === 0) !== (all === true))
    throw new InputError({
      cause: "`dismiss` takes either items and tasks, or --all.",
      fix: "`lineage status` shows each item's id in square brackets.",
    });
  const result = await dismissItems(commandCaller(), all ? "all" : names);
  if (json) printJson(result);
  else print(`Dismissed ${count(result.dismissed.length, "item")}.`);
  return EXIT.ok;
}
