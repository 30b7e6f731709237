/** Defines the commands for a person's part in a run, from answer to dismiss. */
import { collect, JSON_FLAG, type LazyAction, onlyOnce } from "../flags.ts";
import type { LineageCommand } from "../help.ts";

const TASK = "its id, the start of its id, or its title";

export function addPeopleCommands(program: LineageCommand, lazily: LazyAction): void {
  program.group("Do your part:", 'lineage answer take-payments "Use Adyen, in euros"');
  program
    .command("answer")
    .summary("answer a parked task, or steer a running one")
    .description(
      "answer a parked task and open it again, or steer a running one; every later session gets the answer",
    )
    .argument("<task>", TASK)
    .argument("<text...>", "what the agent should know or do, in quotes")
    // An answer may be a Markdown list, which starts with a dash.
    .allowUnknownOption()
    .option(...JSON_FLAG)
    .example('lineage answer take-payments "Use Adyen, in euros"', "Answer its question; then run again")
    .action(lazily(async () => (await import("../commands/decisions.ts")).answer));
  program
    .command("approve")
    .summary("let a waiting task go on")
    .description("let a waiting task go on, or accept a task as already done")
    .argument("<task>", TASK)
    .option("--commit <hash>", "refuse if its work is no longer this commit")
    .option(...JSON_FLAG)
    .example("lineage approve add-a-login-page", "Let it go on to the next step")
    .action(lazily(async () => (await import("../commands/decisions.ts")).approve));
  program
    .command("reject")
    .description("send back a task that waits for approval")
    .argument("<task>", TASK)
    .requiredOption("--why <text>", "what is wrong; the agent gets it as a finding")
    .option(...JSON_FLAG)
    .example(
      'lineage reject add-a-login-page --why "It must lock after five tries"',
      "Send it back to the builder",
    )
    .action(lazily(async () => (await import("../commands/decisions.ts")).reject));
  program
    .command("retry")
    .summary("take up a parked task again")
    .description("have the next run take up a parked task, or one that you took over, with its work")
    .argument("[task]", TASK)
    .option("--all", "every parked task")
    .option(...JSON_FLAG)
    .example("lineage retry add-a-login-page", "Once what stopped it is fixed; then run again")
    .example("lineage retry --all", "Every parked task")
    .action(lazily(async () => (await import("../commands/decisions.ts")).retry));
  program
    .command("take")
    .summary("work on a task yourself, with your own agent")
    .description("take a task from the runs, put its work in a folder of your own, and open your agent there")
    .argument("<task>", TASK)
    .option("--folder", "print only the folder's path, and open no agent")
    .option(...JSON_FLAG)
    .example("lineage take add-a-login-page", "Open your agent on its work, resumed or with a brief")
    .example("lineage take add-a-login-page --folder", "Only make the folder")
    .action(lazily(async () => (await import("../commands/take-over.ts")).take));
  program
    .command("submit")
    .summary("hand your work on a task back, to be landed")
    .description(
      "test what you committed to a task's branch, and hand it back to be reviewed and landed with no builder",
    )
    .argument("<task>", TASK)
    .option(
      "--message <text>",
      "the commit message for the whole task, in place of your commits' own",
      onlyOnce,
    )
    .option("--decision <text>", "a reason that the gate asks for, which names the file; repeatable", collect)
    .option(...JSON_FLAG)
    .example("lineage submit add-a-login-page", "Once your work is committed; then run again")
    .example(
      'lineage submit add-a-login-page --decision "test/guest.test.js goes, with the guest page"',
      "Say why a test was deleted",
    )
    .action(lazily(async () => (await import("../commands/take-over.ts")).submit));
  program
    .command("dismiss")
    .summary("take items off the list of what needs you")
    .description("take items off the list of what needs you; it changes no task")
    .argument("[items...]", "an item's id, or a task for all its items")
    .option("--all", "every item")
    .option(...JSON_FLAG)
    .example("lineage dismiss add-a-login-page", "You have checked what that task left to you")
    .action(lazily(async () => (await import("../commands/status.ts")).dismiss));
}
