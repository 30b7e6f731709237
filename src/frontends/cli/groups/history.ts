/** Defines `history`, which belongs to the group before it. */
import { Option } from "commander";
import { collect, JSON_FLAG, type LazyAction, onlyOnce, parseCount, parseDollars } from "../flags.ts";
import type { LineageCommand } from "../help.ts";

export function addHistoryCommand(program: LineageCommand, lazily: LazyAction): void {
  program
    .command("history")
    .summary("find past commits to experiment on")
    .description(
      "find commits whose tests fail before them and pass after; it needs no agent and no lineage.yaml",
    )
    .option("--commits <n>", "look at this many of the last commits", parseCount, 300)
    .option("--test <command>", "default: lineage.yaml's, or what init would find")
    .option("--setup <command>", "the same for set-up, or none")
    .option("--results <glob>", "JUnit, TRX or TAP files that the tests write (repeatable)", collect)
    .option("--retry", "test again where set-up, a time-out or the machine may have been at fault")
    .addOption(new Option("--skipped", "list each skipped commit, with its cause").conflicts("json"))
    .addOption(new Option("--texts", "show each task's whole text, as an agent gets it").conflicts("json"))
    .option("--describe", "have an agent write better texts for the thin tasks, which spends money")
    .option("--agent <name>", "with --describe (default: the reviewer's)", onlyOnce)
    .option("--model <name>", "with --describe (default: the reviewer's)", onlyOnce)
    .option("--budget <usd>", "with --describe, stop when this many dollars are spent", parseDollars)
    .option("--dry-run", "with --describe, show the likely cost and spend nothing")
    .option(...JSON_FLAG)
    .example("lineage history", "Find the tasks in the last 300 commits")
    .example("lineage history --commits 50 --skipped", "See why each of the others is no task")
    .example("lineage history --describe --dry-run", "See what better texts would cost")
    .action(lazily(async () => (await import("../commands/history.ts")).history));
}
