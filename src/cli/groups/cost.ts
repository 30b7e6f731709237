import { type Command, Option } from "commander";
import { collect, dollars, JSON_FLAG, type Lazily, once, positiveWhole, share } from "../flags.ts";

export function weighCost(program: Command, lazily: Lazily): void {
  program.commandsGroup("See what memory costs:");
  program
    .command("audit")
    .description("what your agent's sessions cost, and what would save most; spends no tokens")
    .argument("[path...]", "transcripts, or folders of them (default: this project's)")
    .option("--all", "every project's sessions")
    .option("--since <when>", "a span such as 7d, or a date such as 2026-01-31")
    .option("--top <n>", "list this many sessions", positiveWhole, 10)
    .addOption(new Option("--csv", "print one row a session").conflicts("json"))
    .option(...JSON_FLAG)
    .action(lazily(async () => (await import("../commands/audit.ts")).audit));
  aboutSession(program.command("advise"))
    .description("resume a session or start anew, and why; spends no tokens")
    .option(...JSON_FLAG)
    .action(lazily(async () => (await import("../commands/advise.ts")).advise));
  aboutSession(program.command("continue"))
    .description("open your agent as advised: resumed, or new with a brief")
    .addOption(new Option("--resume", "resume, whatever the advice").conflicts(["brief", "ask"]))
    .option("--brief", "start anew, whatever the advice")
    .option("--ask", "start anew, and have a throwaway fork write the brief, which spends money")
    .option("--print", "show the command and the brief, and open nothing")
    .option("--dry-run", "as --print, and spend nothing")
    .option("--json", "as --print, in one JSON object")
    .action(lazily(async () => (await import("../commands/continue.ts")).carryOn));
  program
    .command("experiment")
    .description("test one step setting against another on scratch branches; this spends money")
    .argument("[id]", "without --vary, the report to show (default: the newest)")
    .option("--vary <step.setting=a,b>", "the setting, and its value in each arm", once)
    .option("--tasks <n|ids>", "the first n, or ids with commas (default: all that can start now)")
    .option("--repeat <n>", "run each task this many times", positiveWhole)
    .option("--judge <command>", "tests that no agent sees, which a landed result must pass")
    .option("--budget <usd>", "pause when this command has spent this many dollars", dollars)
    .option("--margin <share>", "the loss in pass rate that is acceptable (default: 0.1)", share)
    .option("--seed <n>", "fix the random order of the arms", positiveWhole)
    .option("--new", "start again, and do not carry on an earlier experiment")
    .option("--dry-run", "show what would run and roughly cost, and spend nothing")
    .addOption(new Option("--list", "list this repository's experiments").conflicts(["vary", "markdown"]))
    .addOption(new Option("--markdown", "print the report as Markdown").conflicts("json"))
    .option(...JSON_FLAG)
    .action(lazily(async () => (await import("../commands/experiment.ts")).experiment));
}

function aboutSession(command: Command): Command {
  const correction = (flags: string, description: string): Option =>
    new Option(flags, `${description} (repeatable)`).argParser(collect).preset("");
  return command
    .argument("[session]", "an id, its start, or a transcript's path (default: the last one here)")
    .addOption(correction("--refuted [claim]", "something that it believes has proved wrong"))
    .addOption(correction("--reversed [decision]", "a decision that it follows has been reversed"));
}
