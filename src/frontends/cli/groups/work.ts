/** Defines the commands for working a backlog, from tasks and run to revert and clean. */
import {
  collect,
  JSON_FLAG,
  type LazyAction,
  parseCount,
  parseDollars,
  parseInterval,
  parseTokens,
  parseWorkerTimeout,
} from "../flags.ts";
import type { LineageCommand } from "../help.ts";

export function addWorkCommands(program: LineageCommand, lazily: LazyAction): void {
  program.group("Work a backlog:", "lineage run --max-tasks 3 --budget 10");
  program
    .command("tasks")
    .summary("show a backlog as it is read")
    .description("a backlog as it is read, with what was left out and why")
    .argument("[file]", "default: this project's backlog")
    .option("--read-as <way>", "try another way to read it, as the setting read_as does")
    .option(...JSON_FLAG)
    .example("lineage tasks TODO.md", "See the ids, the owners and what waits for what")
    .action(lazily(async () => (await import("../commands/tasks.ts")).showTasks));
  program
    .command("draft")
    .summary("have an agent break a goal into tasks")
    .description(
      "break a goal into tasks and add them to the backlog; this starts an agent, which spends money",
    )
    .argument("<goal>", "a goal in quotes, or a spec file")
    .option("--backlog <file>", "add them to this file (default: the project's, or a new TODO.md)")
    .option("--agent <name>", "default: the first step's")
    .option("--model <name>", "default: the first step's")
    .option("-y, --yes", "add them without asking, even on a terminal")
    .option("--print", "show the tasks, and add none; the agent is still paid for")
    .option("--dry-run", "show the prompt, and spend nothing")
    .option(...JSON_FLAG)
    .example('lineage draft "A command that converts CSV to JSON"', "Start a backlog from a goal")
    .example("lineage draft docs/spec.md --backlog TODO.md", "Add tasks from a spec")
    .action(lazily(async () => (await import("../commands/draft.ts")).draft));
  program
    .command("run")
    .summary("work the backlog, or one task given as text")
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
    .option("--max-tasks <n>", "stop after this many tasks", parseCount)
    .option("--jobs <n>", "work this many tasks at once, each in a clone", parseCount)
    .option("--budget <usd>", "pause when this run has spent this many dollars", parseDollars)
    .option("--budget-tokens <n>", "pause when this run has used this many tokens, such as 20M", parseTokens)
    .option("--repair", "if the base is red, make fixing it the first task")
    .option("--watch", "keep going: take new tasks and answers, and follow pull requests until they merge")
    .option(
      "--interval <duration>",
      "how often --watch polls (default: 1m, or 5s with no remote or tracker)",
      parseInterval,
    )
    .option("--temporal <address>", "run on a fleet of workers, or attach to its run; not with --jobs")
    .option(
      "--worker-timeout <duration>",
      "give up on a worker that is silent this long (default: 30s)",
      parseWorkerTimeout,
    )
    .option("--dry-run", "show the order and the prompts, and spend nothing")
    .option(...JSON_FLAG)
    .example("lineage run --dry-run", "See the order and the prompts first")
    .example("lineage run --jobs 2 --budget 20", "Work two tasks at once, and pause at $20")
    .example("lineage run --watch --budget 50", "Keep going, and answer checks and reviews")
    .example('lineage run "Add a login page"', "Work one task that is in no backlog")
    .action(lazily(async () => (await import("../commands/run.ts")).run));
  program
    .command("worker")
    .summary("take tasks from a fleet's runs")
    .description("take tasks from a fleet's runs, one at a time, in this clone")
    .requiredOption("--temporal <address>", "the Temporal server, as HOST:PORT")
    .option("--owner <name>", "take only this person's tasks (repeatable)", collect)
    .option("--agent <name>", "take only this agent's steps (repeatable)", collect)
    .example("lineage worker --temporal localhost:7233", "Join a fleet from this clone")
    .action(lazily(async () => (await import("../commands/worker.ts")).runWorker));
  program
    .command("stop")
    .summary("end the run")
    .description("end the run after the tasks that it has in hand")
    .option("--now", "stop its agents too, as Ctrl-C does")
    .option(...JSON_FLAG)
    .example("lineage stop", "From another terminal: finish the tasks in hand, and start no more")
    .action(lazily(async () => (await import("../commands/stop.ts")).stop));
  program
    .command("revert")
    .summary("take a landed task's work out, and park it")
    .description("take a landed task's work out in a tested commit, untick the task, park it and log why")
    .argument("<task>", "its id or its title")
    .requiredOption("--why <text>", "what is wrong with it; the session that builds it again is told")
    .option(...JSON_FLAG)
    .example('lineage revert add-a-login-page --why "It slowed the start"', "Then retry has it built again")
    .action(lazily(async () => (await import("../commands/revert.ts")).revert));
  program
    .command("clean")
    .summary("free disk space, and keep all unlanded work")
    .description(
      "remove idle clones, package caches, and the output of landed tasks and finished experiments; never unlanded work",
    )
    .option("--older-than <duration>", "only what has not been used for this long, such as 7d")
    .option("--dry-run", "list it, and remove nothing")
    .option(...JSON_FLAG)
    .example("lineage clean --older-than 7d --dry-run", "See what has been idle for a week")
    .action(lazily(async () => (await import("../commands/clean.ts")).clean));
}
