/** Defines the commands for getting started: demo, init and doctor. */
import { Option } from "commander";
import { LOG_PLACES } from "../../../core/log/branch.ts";
import { JSON_FLAG, type LazyAction } from "../flags.ts";
import type { LineageCommand } from "../help.ts";

export function addStartCommands(program: LineageCommand, lazily: LazyAction): void {
  program.group("Get started:", "lineage init && lineage doctor");
  program
    .command("demo")
    .summary("watch a scripted agent build a sample project")
    .description("make a small project and run the line on it, with a scripted agent")
    .argument("[dir]", "a new or empty folder (default: a temporary one)")
    .option("--agent <name>", "use a real agent, which spends money: claude, codex, opencode or gemini")
    .option("--no-run", "only make the sample project, so that you can type the commands yourself")
    .example("lineage demo", "See a whole run, and spend nothing")
    .example("lineage demo board --no-run", "Make the project that the tutorial uses")
    .action(lazily(async () => (await import("../commands/demo.ts")).runDemo));
  program
    .command("init")
    .summary("write lineage.yaml for this repository")
    .description(
      "find this repository's test command and its backlog (the list of tasks), and write them to lineage.yaml",
    )
    .option("--test <command>", "the command that runs the tests, or `none`")
    .option("--lint", "make the project's lint and type check part of the test command")
    .option("--backlog <file>", "the file that lists the tasks")
    .option("--setup <command>", "the command that prepares a new checkout, such as `npm install`, or `none`")
    .option("--agent <agent>", "claude, codex, opencode or gemini (default: the first of them on PATH)")
    .addOption(
      new Option(
        "--log <place>",
        "where to keep the work log, which has the handoff notes: `base` puts them in each task's commit, and `branch` on the branch lineage/log",
      ).choices(LOG_PLACES),
    )
    .option("-y, --yes", "ask nothing, even on a terminal")
    .option("--force", "replace an existing lineage.yaml")
    .option(...JSON_FLAG)
    .example("lineage init", "Find the test command and the backlog")
    .example('lineage init --test "uv run pytest" --backlog TODO.md --yes', "Name them yourself")
    .action(lazily(async () => (await import("../commands/init.ts")).init));
  program
    .command("doctor")
    .summary("check git, the tests and your agents, at no cost")
    .description(
      "check that lineage.yaml, git, the tests and each agent are ready for a run. This spends no tokens",
    )
    .option(...JSON_FLAG)
    .example("lineage doctor", "Find what would stop a run, before it costs anything")
    .action(lazily(async () => (await import("../commands/doctor.ts")).runDoctor));
}
