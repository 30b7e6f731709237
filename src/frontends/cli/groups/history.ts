/** Defines `history`, which belongs to the group before it. */
import { Option } from "commander";
import { collect, JSON_FLAG, type LazyAction, onlyOnce, parseCount, parseDollars } from "../flags.ts";
import type { LineageCommand } from "../help.ts";

export function addHistoryCommand(program: LineageCommand, lazily: LazyAction): void {
  program
    .command("history")
    .summary("find past commits to experiment on")
    .description(
      "find past commits whose tests fail before the commit and pass with it, which `lineage experiment --history` uses as tasks. This needs no agent and no lineage.yaml",
    )
    .option("--commits <n>", "look at this many of the last commits", parseCount, 300)
    .option("--test <command>", "the command that runs the tests (default: from lineage.yaml, or detected)")
    .option(
      "--setup <command>",
      "the command that prepares a new checkout, or `none` (default: from lineage.yaml, or detected)",
    )
    .option("--results <glob>", "JUnit, TRX or TAP files that the tests write (repeatable)", collect)
    .option(
      "--retry",
      "try again the commits that may have been skipped because of set-up, a time-out or this machine",
    )
    .addOption(new Option("--skipped", "list each skipped commit, with its cause").conflicts("json"))
    .addOption(new Option("--texts", "show each task's whole text, as an agent gets it").conflicts("json"))
    .option(
      "--describe",
      "have an agent describe the tasks whose commit messages say too little, which spends money",
    )
    .option(
      "--agent <agent>",
      "with --describe, the agent to ask (default: the review step's agent)",
      onlyOnce,
    )
    .option(
      "--model <name>",
      "with --describe, the model to ask (default: the review step's model)",
      onlyOnce,
    )
    .option("--budget <usd>", "with --describe, stop when this many dollars are spent", parseDollars)
    .option("--dry-run", "with --describe, show the likely cost and spend nothing")
    .option(...JSON_FLAG)
    .example("lineage history", "Find the tasks in the last 300 commits")
    .example("lineage history --commits 50 --skipped", "See why each other commit cannot be a task")
    .example("lineage history --describe --dry-run", "See what better texts would cost")
    .action(lazily(async () => (await import("../commands/history.ts")).history));
}
