/** Defines the commands for seeing what happened: status, tree, logs and ui. */
import { Option } from "commander";
import { JSON_FLAG, type LazyAction, parsePort } from "../flags.ts";
import type { LineageCommand } from "../help.ts";

export function addWatchCommands(program: LineageCommand, lazily: LazyAction): void {
  program.group("See what happened:", "lineage logs add-a-login-page --step review");
  program
    .command("status")
    .summary("show what needs you, and where every task stands")
    .description(
      "show the questions, approvals and failures that need you, where every task stands, and what has been spent",
    )
    .addOption(
      new Option("--markdown", "print what needs you as Markdown, to paste into a chat").conflicts("json"),
    )
    .option(...JSON_FLAG)
    .example("lineage status", "See what is done, and what needs you")
    .action(lazily(async () => (await import("../commands/status.ts")).showStatus));
  program
    .command("tree")
    .summary("show a task's agent sessions, and their cost")
    .description(
      "draw a task's agent sessions as a tree: which started fresh, which continued an earlier conversation, why, and what each cost",
    )
    .argument("[task]", "the task's id or title (default: every task)")
    .addOption(
      new Option("--mermaid", "print a Mermaid diagram, to paste into a pull request").conflicts("json"),
    )
    .option(...JSON_FLAG)
    .example("lineage tree add-a-login-page", "See why each session was resumed or started anew")
    .action(lazily(async () => (await import("../commands/tree.ts")).showTree));
  program
    .command("logs")
    .summary("show what the agents did, and what the tests printed")
    .description("show what the agents did for a task, and what the tests and other commands printed")
    .argument("[task]", "the task's id or title (default: the last task worked on)")
    .addOption(
      new Option("-f, --follow", "go on printing, until the task or the run stops").conflicts("json"),
    )
    .option("--step <name>", "show only this step, such as build or review")
    .option("--prompts", "show each prompt too")
    .option("--raw", "show the agent's output unformatted")
    .option(...JSON_FLAG)
    .example(
      "lineage logs add-a-login-page --step review --prompts",
      "See what the reviewer was asked, and what it did",
    )
    .example("lineage logs -f", "Watch the task that is being worked")
    .action(lazily(async () => (await import("../commands/logs.ts")).showLogs));
  program
    .command("ui")
    .summary("show tasks, sessions and costs in your browser")
    .description(
      "serve a web page on this machine that shows what needs you, each task's sessions, the work log and the costs",
    )
    .option("--port <n>", "the port to listen on (default: a free one)", parsePort)
    .addOption(
      new Option("--export <file>", "write the page to one read-only HTML file, and serve nothing").conflicts(
        "port",
      ),
    )
    .option("--audit", "with --export, include what `lineage audit` finds in your own sessions")
    .option("--no-output", "with --export, leave out what agents and commands printed")
    .option(...JSON_FLAG)
    .example("lineage ui", "Serve the page on this machine")
    .example("lineage ui --export report.html", "Write it as a file to share")
    .action(lazily(async () => (await import("../commands/ui.ts")).serveOrExportPage));
}
