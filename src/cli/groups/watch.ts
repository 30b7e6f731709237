import { type Command, Option } from "commander";
import { JSON_FLAG, type Lazily, portNumber } from "../flags.ts";

export function seeWhatHappened(program: Command, lazily: Lazily): void {
  program.commandsGroup("See what happened:");
  program
    .command("status")
    .description("where every task stands, and what has been spent")
    .option(...JSON_FLAG)
    .action(lazily(async () => (await import("../commands/status.ts")).status));
  program
    .command("tree")
    .description("a task's sessions: who inherited what, why, and at what cost")
    .argument("[task]", "default: every task")
    .option("--mermaid", "draw it for a pull request")
    .option(...JSON_FLAG)
    .action(lazily(async () => (await import("../commands/tree.ts")).tree));
  program
    .command("logs")
    .description("what the agents did, and what the checks printed")
    .argument("[task]", "default: the last task worked on")
    .option("--step <name>", "only this step's visits")
    .option("--prompts", "show each prompt too")
    .option("--raw", "show the agent's output as it came")
    .option(...JSON_FLAG)
    .action(lazily(async () => (await import("../commands/logs.ts")).logs));
  program
    .command("ui")
    .description("a local page: what needs you, each task's sessions, the work log and the costs")
    .option("--port <number>", "default: a free one", portNumber)
    .addOption(new Option("--export <file>", "write it as one read-only HTML file instead").conflicts("port"))
    .option("--audit", "put the audit of your transcripts in the export too")
    .option(...JSON_FLAG)
    .action(lazily(async () => (await import("../commands/ui.ts")).ui));
}
