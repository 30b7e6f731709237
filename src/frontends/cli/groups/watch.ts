/** Defines the commands for seeing what happened: status, tree, logs and ui. */
import { Option } from "commander";
import { JSON_FLAG, type LazyAction, parsePort } from "../flags.ts";
import type { LineageCommand } from "../help.ts";

export function addWatchCommands(program: LineageCommand, lazily: LazyAction): void {
  program.group("See what happened:", "lineage logs add-a-login-page --step review");
  program
    .command("status")
    .description("where every task stands, and what has been spent")
    .addOption(
      new Option("--markdown", "print what needs you as Markdown, to paste into a chat").conflicts("json"),
    )
    .option(...JSON_FLAG)
    .example("lineage status", "See what landed, and what needs you")
    .action(lazily(async () => (await import("../commands/status.ts")).showStatus));
  program
    .command("tree")
    .summary("a task's sessions: who inherited what, and why")
    .description("a task's sessions: who inherited what, why, and at what cost")
    .argument("[task]", "default: every task")
    .addOption(new Option("--mermaid", "draw it for a pull request").conflicts("json"))
    .option(...JSON_FLAG)
    .example("lineage tree add-a-login-page", "See why each session was resumed or started anew")
    .action(lazily(async () => (await import("../commands/tree.ts")).showTree));
  program
    .command("logs")
    .description("what the agents did, and what the checks printed")
    .argument("[task]", "default: the last task worked on")
    .addOption(
      new Option("-f, --follow", "go on printing, until the task or the run stops").conflicts("json"),
    )
    .option("--step <name>", "only this step's visits")
    .option("--prompts", "show each prompt too")
    .option("--raw", "show the agent's output as it came")
    .option(...JSON_FLAG)
    .example(
      "lineage logs add-a-login-page --step review --prompts",
      "See what the reviewer was asked, and what it did",
    )
    .example("lineage logs -f", "Watch the task that is being worked")
    .action(lazily(async () => (await import("../commands/logs.ts")).showLogs));
  program
    .command("ui")
    .summary("all of this on a local page")
    .description("a local page: what needs you, each task's sessions, the work log and the costs")
    .option("--port <n>", "default: a free one", parsePort)
    .addOption(new Option("--export <file>", "write it as one read-only HTML file instead").conflicts("port"))
    .option("--audit", "put the audit of your transcripts in the export too")
    .option("--no-output", "leave what agents and commands printed out of the export")
    .option(...JSON_FLAG)
    .example("lineage ui", "Serve the page on this machine")
    .example("lineage ui --export report.html", "Write it as a file to share")
    .action(lazily(async () => (await import("../commands/ui.ts")).serveOrExportPage));
}
