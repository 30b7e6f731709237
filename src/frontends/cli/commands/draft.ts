/** `lineage draft`: has an agent break a goal into tasks, and adds them to the backlog. */
import type { NewTask } from "../../../backlog/format.ts";
import { count, listed, sentence } from "../../../core/text.ts";
import { usageText } from "../../../core/usage.ts";
import { type Checkout, requireConfig } from "../../../handoff/checkout.ts";
import { CONFIG_FILE } from "../../../project/config/schema.ts";
import { listBacklog } from "../../../project/workspace.ts";
import { createDrafter, readGoal } from "../../../setup/draft/drafter.ts";
import { addTasks, adoptTarget, chooseTarget, tryTarget } from "../../../setup/draft/target.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { withCheckout } from "../interruptible.ts";
import { isInteractive, paint, print, printJson, printStderr, warn, wrapped } from "../terminal.ts";
import { DRY_RUN, suggestNextStep } from "../views/next-step.ts";

interface Flags {
  backlog?: string;
  agent?: string;
  model?: string;
  yes?: boolean;
  print?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

export function draft(given: string, flags: Flags): Promise<ExitCode> {
  return withCheckout(async (checkout) => {
    requireConfig(checkout);
    const { root } = checkout.repository;
    const goal = readGoal(given, root);
    const onlyShown = flags.print || flags.dryRun;
    const file =
      onlyShown && (checkout.backlog?.doneBy === "entry" || checkout.config.backlogIsFolder)
        ? null
        : chooseTarget(checkout, flags.backlog, goal.spec);
    const known = file === null ? await listBacklog(checkout) : tryTarget(checkout, file);
    const { prompt, propose } = await createDrafter(checkout, goal, known, flags);
    if (flags.dryRun) {
      if (flags.json) printJson({ file, added: false, tasks: [], prompt });
      else print(`${prompt}\n\n${DRY_RUN} --print has the tasks proposed, and adds none.`);
      return EXIT.ok;
    }
    printStderr("Asking a read-only session to propose tasks.");
    const proposed = await propose();
    const { usage } = proposed;
    if ("problem" in proposed) {
      printStderr(`The session proposed no task, and nothing was changed: ${sentence(proposed.problem)}`);
      if (flags.json) printJson({ file, added: false, tasks: [], problem: proposed.problem, usage });
      return EXIT.failed;
    }

    const { plan, newTasks, repeated } = proposed;
    const show = flags.json ? printStderr : print;
    show(["", wrapped(plan, ""), "", ...newTasks.map(newTaskText)].join("\n"));
    if (repeated.length > 0) warn(`Left out, as the backlog has them already: ${listed(repeated)}.`);
    const adds =
      file !== null && newTasks.length > 0 && !onlyShown && (await confirmAdding(newTasks, file, flags));
    const added = adds
      ? addTasks(checkout, file, { goal: goal.title, newTasks, at: new Date().toISOString() })
      : [];
    const adopted = adds && adoptTarget(checkout, file);

    if (flags.json) {
      const tasks = newTasks.map(({ after, ...task }, index) => ({
        id: added[index]?.id ?? null,
        ...task,
        after: after.map((place) => place + 1),
      }));
      printJson({ file, added: adds, plan, tasks, usage });
      return EXIT.ok;
    }
    const spent = usageText(usage) && ` Spent: ${usageText(usage)}.`;
    print(`${adds ? `Added ${count(added.length, "task")} to ${file}` : "Nothing was added"}.${spent}`);
    if (adopted) print(`${CONFIG_FILE} now names it as the backlog.`);
    if (adds && (adopted || file === checkout.config.backlog)) print(await suggestRun(checkout));
    else if (adds)
      print(
        checkout.configured
          ? `To work them, set \`backlog\` in ${CONFIG_FILE}.`
          : `Next: ${paint("bold", "lineage init")}`,
      );
    return EXIT.ok;
  });
}

/**
 * The command to suggest next. With no test command, it suggests running only the first task, which sets tests
 * up: a run reads `test` once, when it starts.
 */
async function suggestRun({ repository, config }: Checkout): Promise<string> {
  if (config.test !== null) return suggestNextStep(repository, "lineage run");
  const first = await suggestNextStep(repository, "lineage run --max-tasks 1");
  return `${first}\nOnce there are tests, set \`test\` in ${CONFIG_FILE}, so that the other tasks are proved.`;
}

function newTaskText({ title, description, steps, after }: NewTask, index: number): string {
  const order = after.length > 0 && `After ${after.map((place) => place + 1).join(", ")}.`;
  const details = [description, ...steps.map((step) => `- ${step}`), order];
  return [
    `${index + 1}. ${title}`,
    ...details.flatMap((line) => (line ? [wrapped(line, "   ")] : [])),
    "",
  ].join("\n");
}

async function confirmAdding(
  newTasks: readonly NewTask[],
  file: string,
  { yes, json }: Flags,
): Promise<boolean> {
  if (yes || json || !isInteractive()) return true;
  const { confirm } = await import("@clack/prompts");
  return (await confirm({ message: `Add ${count(newTasks.length, "task")} to ${file}?` })) === true;
}
