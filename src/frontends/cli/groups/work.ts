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
    .summary("list the tasks that Lineage finds in a backlog")
    .description(
      "list the tasks that Lineage finds in a backlog, and the lines that it left out, with the reasons",
    )
    .argument("[file]", "the backlog's file or folder (default: this project's backlog)")
    .option(
      "--read-as <way>",
      "choose what counts as a task, such as boxes or headings, as the setting `read_as` does",
    )
    .option(...JSON_FLAG)
    .example("lineage tasks TODO.md", "See the ids, the owners and what waits for what")
    .action(lazily(async () => (await import("../commands/tasks.ts")).showTasks));
  program
    .command("draft")
    .summary("have an agent break a goal into tasks")
    .description(
      "break a goal into tasks and add them to the backlog. This starts an agent, which spends money",
    )
    .argument("<goal>", "a goal in quotes, or the path of a file that describes it")
    .option(
      "--backlog <file>",
      "add the tasks to this file (default: the project's backlog, or a new TODO.md)",
    )
    .option("--agent <agent>", "the agent to ask (default: the agent of the first step in lineage.yaml)")
    .option("--model <name>", "the model to ask (default: the model of the first step in lineage.yaml)")
    .option("-y, --yes", "add the tasks without asking, even on a terminal")
    .option("--print", "show the tasks without adding them; asking the agent still costs money")
    .option("--dry-run", "show the prompt, and spend nothing")
    .option(...JSON_FLAG)
    .example('lineage draft "A command that converts CSV to JSON"', "Start a backlog from a goal")
    .example("lineage draft docs/spec.md --backlog TODO.md", "Add tasks from a spec")
    .action(lazily(async () => (await import("../commands/draft.ts")).draft));
  program
    .command("run")
    .summary("have agents build, review and commit the open tasks")
    .description(
      "have agents build, review and commit each open task in the backlog, which spends money. A task that cannot be finished is parked: set aside with its work and the reason. After any interruption, run this again to carry on",
    )
    .argument("[text]", "one task, in quotes, to do instead of the backlog")
    .configureOutput({
      outputError: (text, write) =>
        write(
          text.includes("too many arguments")
            ? `${text}Put a task in quotes: lineage run "Add a login page"\n`
            : text,
        ),
    })
    .option("--task <task>", "work only the task with this id (repeatable)", collect)
    .option("--owner <name>", "work only the tasks that the backlog gives to this person")
    .option("--max-tasks <n>", "stop after this many tasks", parseCount)
    .option("--jobs <n>", "work this many tasks at once, each in its own clone of the repository", parseCount)
    .option("--budget <usd>", "pause when this run has spent this many dollars", parseDollars)
    .option("--budget-tokens <n>", "pause when this run has used this many tokens, such as 20M", parseTokens)
    .option("--repair", "if the tests already fail on the base branch, have an agent fix them first")
    .option(
      "--watch",
      "keep running: start new tasks, act on your answers, and follow pull requests until they merge",
    )
    .option(
      "--interval <duration>",
      "how often --watch polls (default: 1m, or 5s with no remote or tracker)",
      parseInterval,
    )
    .option(
      "--temporal <address>",
      "run on a fleet of machines through this Temporal server, or attach to the fleet's run; not with --jobs",
    )
    .option(
      "--worker-timeout <duration>",
      "with --temporal, give up on a worker that is silent this long (default: 30s)",
      parseWorkerTimeout,
    )
    .option("--dry-run", "show the order of the tasks, and spend nothing; in a pipe, show the prompts too")
    .option(...JSON_FLAG)
    .example("lineage run --dry-run", "See the steps and the order first")
    .example("lineage run --jobs 2 --budget 20", "Work two tasks at once, and pause at $20")
    .example(
      "lineage run --watch --budget 50",
      "Keep running, and fix what pull requests' checks and reviewers find",
    )
    .example('lineage run "Add a login page"', "Work one task that is in no backlog")
    .action(lazily(async () => (await import("../commands/run.ts")).run));
  program
    .command("worker")
    .summary("build tasks as one machine of a fleet")
    .description(
      "join a fleet, which is a group of machines that share one backlog. This machine then builds tasks from `lineage run --temporal`, one at a time",
    )
    .requiredOption("--temporal <address>", "the Temporal server, as HOST:PORT")
    .option("--owner <name>", "take only this person's tasks (repeatable)", collect)
    .option("--agent <agent>", "take only the steps that use this agent (repeatable)", collect)
    .example("lineage worker --temporal localhost:7233", "Join a fleet from this clone")
    .action(lazily(async () => (await import("../commands/worker.ts")).runWorker));
  program
    .command("stop")
    .summary("end the run")
    .description("end the run once the tasks that it is working on have finished")
    .option("--now", "stop the agents at once, as Ctrl-C does; their work is kept")
    .option(...JSON_FLAG)
    .example("lineage stop", "From another terminal: finish the running tasks, and start no more")
    .action(lazily(async () => (await import("../commands/stop.ts")).stop));
  program
    .command("revert")
    .summary("undo a finished task's commit")
    .description(
      "undo a finished task's work in a new, tested commit, and record why. The task is marked as not done, and stays parked until `lineage retry`",
    )
    .argument("<task>", "the task's id or title")
    .requiredOption(
      "--why <text>",
      "what is wrong with the work; the agent that builds the task again is told",
    )
    .option(...JSON_FLAG)
    .example(
      'lineage revert add-a-login-page --why "It slowed the start"',
      "Undo the task; `lineage retry` then has it built again",
    )
    .action(lazily(async () => (await import("../commands/revert.ts")).revert));
  program
    .command("clean")
    .summary("free disk space, and keep all unfinished work")
    .description(
      "remove agents' idle clones, package caches, and the saved output of finished tasks and experiments. Work that has not reached the base branch is never removed",
    )
    .option("--older-than <duration>", "remove only what has not been used for this long, such as 7d")
    .option("--dry-run", "list what would be removed, and remove nothing")
    .option(...JSON_FLAG)
    .example("lineage clean --older-than 7d --dry-run", "See what has been idle for a week")
    .action(lazily(async () => (await import("../commands/clean.ts")).clean));
}
