/** Defines the commands for a person's part in a run, from answer to dismiss. */
import { collect, JSON_FLAG, type LazyAction, onlyOnce } from "../flags.ts";
import type { LineageCommand } from "../help.ts";

const TASK = "the task's id, the start of its id, or its title";

export function addPeopleCommands(program: LineageCommand, lazily: LazyAction): void {
  program.group("Do your part:", 'lineage answer take-payments "Use Adyen, in euros"');
  program
    .command("answer")
    .summary("answer an agent's question, or steer a running task")
    .description(
      "send text to a task's agent, to answer its question or to steer it while it runs. A parked task, which was set aside unfinished, is opened again for the next run. Every later session of the task gets the answer",
    )
    .argument("<task>", TASK)
    .argument("<text...>", "what the agent should know or do, in quotes")
    // An answer may be a Markdown list, which starts with a dash.
    .allowUnknownOption()
    .option(...JSON_FLAG)
    .example(
      'lineage answer take-payments "Use Adyen, in euros"',
      "Answer the agent's question; then type `lineage run`",
    )
    .action(lazily(async () => (await import("../commands/decisions.ts")).answer));
  program
    .command("approve")
    .summary("approve a task that waits for you")
    .description(
      "approve a task that waits at an `approve` step, or agree with an agent that found its task already done",
    )
    .argument("<task>", TASK)
    .option("--commit <hash>", "approve only if the task's work is still at this commit")
    .option(...JSON_FLAG)
    .example("lineage approve add-a-login-page", "Let the task go on to the next step")
    .action(lazily(async () => (await import("../commands/decisions.ts")).approve));
  program
    .command("reject")
    .description("send back a task that waits for approval")
    .argument("<task>", TASK)
    .requiredOption("--why <text>", "what is wrong with the work; the agent is told")
    .option(...JSON_FLAG)
    .example(
      'lineage reject add-a-login-page --why "It must lock after five tries"',
      "Send the task back to the agent that built it",
    )
    .action(lazily(async () => (await import("../commands/decisions.ts")).reject));
  program
    .command("retry")
    .summary("open a parked task again, for the next run")
    .description(
      "open a parked task again, so that the next run carries on from its work so far. This also gives a task back to the agents after `lineage take`",
    )
    .argument("[task]", TASK)
    .option("--all", "retry every parked task")
    .option(...JSON_FLAG)
    .example("lineage retry add-a-login-page", "After you have fixed the cause; then type `lineage run`")
    .example("lineage retry --all", "Retry every parked task")
    .action(lazily(async () => (await import("../commands/decisions.ts")).retry));
  program
    .command("take")
    .summary("work on a task yourself, with your own agent")
    .description(
      "take a task over: put its work so far in a new folder, and open your agent there. Runs leave the task alone until `lineage submit` or `lineage retry`",
    )
    .argument("<task>", TASK)
    .option("--folder", "print only the folder's path, and open no agent")
    .option(...JSON_FLAG)
    .example("lineage take add-a-login-page", "Open your agent on the task's work so far")
    .example("lineage take add-a-login-page --folder", "Only make the folder")
    .action(lazily(async () => (await import("../commands/take-over.ts")).take));
  program
    .command("submit")
    .summary("hand in your own work on a task, for review")
    .description(
      "hand in what you committed to a task's branch after `lineage take`. Lineage tests the work, and the next run reviews it and puts it on the base branch",
    )
    .argument("<task>", TASK)
    .option(
      "--message <text>",
      "the commit message for the whole task, in place of your commits' own",
      onlyOnce,
    )
    .option(
      "--decision <text>",
      "your reason for a change that Lineage would refuse, such as deleting a test; name the file (repeatable)",
      collect,
    )
    .option(...JSON_FLAG)
    .example("lineage submit add-a-login-page", "After you have committed your work; then type `lineage run`")
    .example(
      'lineage submit add-a-login-page --decision "test/guest.test.js goes, with the guest page"',
      "Say why a test was deleted",
    )
    .action(lazily(async () => (await import("../commands/take-over.ts")).submit));
  program
    .command("dismiss")
    .summary("clear items from the list of what needs you")
    .description(
      "clear items from the list of what needs you, at the top of `lineage status`. No task is changed",
    )
    .argument(
      "[items...]",
      "an item's id, which `lineage status` shows in square brackets, or a task's id to clear all its items",
    )
    .option("--all", "clear every item")
    .option(...JSON_FLAG)
    .example("lineage dismiss add-a-login-page", "Clear that task's items, once you have dealt with them")
    .action(lazily(async () => (await import("../commands/status.ts")).dismiss));
}
