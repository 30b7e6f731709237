import type { Command } from "commander";
import { JSON_FLAG, type Lazily } from "../flags.ts";

export function getStarted(program: Command, lazily: Lazily): void {
  program.commandsGroup("Get started:");
  program
    .command("demo")
    .description("make a small project and run the line on it, with a scripted agent")
    .argument("[dir]", "a new or empty folder (default: a temporary one)")
    .option("--agent <name>", "use a real agent, which spends money: claude, codex, opencode or gemini")
    .action(lazily(async () => (await import("../commands/demo.ts")).demo));
  program
    .command("init")
    .description("write lineage.yaml from what is found in this repository")
    .option("--test <command>", "the test command, or none")
    .option("--backlog <file>", "the file that lists the tasks")
    .option("-y, --yes", "ask nothing, even on a terminal")
    .option("--force", "replace an existing lineage.yaml")
    .action(lazily(async () => (await import("../commands/init.ts")).init));
  program
    .command("doctor")
    .description("try the configuration, git, the tests and each agent, and spend no tokens")
    .option(...JSON_FLAG)
    .action(lazily(async () => (await import("../commands/doctor.ts")).doctor));
}
