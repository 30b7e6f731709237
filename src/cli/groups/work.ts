import { type Command, Option } from "commander";
import { collect, dollars, JSON_FLAG, type Lazily, positiveWhole, workerTimeout } from "../flags.ts";

export function workBacklog(program: Command, lazily: Lazily): void {
  program.commandsGroup("Work a backlog:");
  program
    .command("tasks")
    .description("a backlog as it is read, with what was left out and why")
    .argument("[file]", "default: this project's backlog")
    .option(...JSON_FLAG)
    .action(lazily(async () => (await import("../commands/tasks.ts")).tasks));
  program
    .command("draft")
    .description(
      "break a goal into tasks and add them to the backlog; this starts an agent, which spends money",
    )
    .argument("<goal>", "a goal in quotes, or a spec file")
    .option("--backlog <file>", "add them to this file (default: the project's, or a new TODO.md)")
    .option("--agent <name>", "default: the first step's")
    .option("--model <name>", "default: the first step's")
    .option("-y, --yes", "add them without asking, even on a terminal")
    .option("--dry-run", "show the tasks, and add none")
    .option(...JSON_FLAG)
    .action(lazily(async () => (await import("../commands/draft.ts")).draft));
  program
    .command("run")
    .description("work the backlog, or one task given as text; carries on after any stop")
    .argument("[text]", "one task, in quotes")
    .configureOutput({
      outputError: (text, write) =>
        write(
          text.includes("too many arguments")
            ? `${text}Put a task in quotes: lineage run "Add a login page"\n`
            : text,
        ),
    })
    .option("--task <id>", "work only this task (repeatable)", collect)
    .option("--owner <name>", "work only the tasks that the backlog gives to this person")
    .option("--max-tasks <n>", "stop after this many tasks", positiveWhole)
    .option("--jobs <n>", "work this many tasks at once, each in a worktree", positiveWhole)
    .option("--budget <usd>", "pause when this run has spent this many dollars", dollars)
    .option("--repair", "if the base is red, make mending it the first task")
    .addOption(
      new Option("--temporal <address>", "run on a fleet of workers, or attach to its run").conflicts([
        "jobs",
        "repair",
      ]),
    )
    .option(
      "--worker-timeout <seconds>",
      "give up on a worker that is silent this long (default: 30)",
      workerTimeout,
    )
    .option("--dry-run", "show the order and the prompts, and spend nothing")
    .option(...JSON_FLAG)
    .action(lazily(async () => (await import("../commands/run.ts")).run));
  program
    .command("worker")
    .description("take tasks from a fleet's runs, one at a time, in this clone")
    .requiredOption("--temporal <address>", "the Temporal server, as HOST:PORT")
    .option("--owner <name>", "take only this person's tasks (repeatable)", collect)
    .option("--agent <name>", "take only this agent's steps (repeatable)", collect)
    .action(lazily(async () => (await import("../commands/worker.ts")).worker));
  program
    .command("stop")
    .description("end the run after the tasks that it has in hand")
    .option("--now", "stop its agents too, as Ctrl-C does")
    .option(...JSON_FLAG)
    .action(lazily(async () => (await import("../commands/stop.ts")).stop));
  program
    .command("approve")
    .description("let a waiting task go on, or accept a task as already done")
    .argument("<task>")
    .option(...JSON_FLAG)
    .action(lazily(async () => (await import("../commands/words.ts")).approve));
  program
    .command("reject")
    .description("send back a task that waits for approval")
    .argument("<task>")
    .requiredOption("--why <reason>", "what is wrong; the agent gets it as a finding")
    .option(...JSON_FLAG)
    .action(lazily(async () => (await import("../commands/words.ts")).reject));
  program
    .command("retry")
    .description("have the next run take up a parked task, with its work")
    .argument("[task]")
    .option("--all", "every parked task")
    .option(...JSON_FLAG)
    .action(lazily(async () => (await import("../commands/words.ts")).retry));
  program
    .command("clean")
    .description("remove idle worktrees and landed tasks' output; never unlanded work")
    .option("--older-than <age>", "only what has not been used for this long, such as 7d")
    .option("--dry-run", "list it, and remove nothing")
    .option(...JSON_FLAG)
    .action(lazily(async () => (await import("../commands/clean.ts")).clean));
}
