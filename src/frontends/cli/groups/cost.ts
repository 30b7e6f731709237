/** Defines the commands for the cost of memory: audit, advise, continue and experiment. */
import { Option } from "commander";
import {
  collect,
  JSON_FLAG,
  type LazyAction,
  onlyOnce,
  parseCount,
  parseDollars,
  parseShare,
  parseTokens,
} from "../flags.ts";
import type { LineageCommand } from "../help.ts";

export function addCostCommands(program: LineageCommand, lazily: LazyAction): void {
  program.group("See what memory costs:", "lineage audit --since 7d");
  program
    .command("audit")
    .summary("what your sessions cost, and what would save most")
    .description("what your agent's sessions cost, and what would save most; spends no tokens")
    .argument("[path...]", "transcripts, or folders of them (default: this project's)")
    .option("--all", "every project's sessions")
    .option("--since <when>", "a duration such as 7d, or a date such as 2026-01-31")
    .option("--top <n>", "list this many sessions", parseCount, 10)
    .addOption(new Option("--csv", "print one row a session").conflicts("json"))
    .option(...JSON_FLAG)
    .example("lineage audit", "This project's sessions")
    .example("lineage audit --all --since 7d", "Every project's, for the last week")
    .action(lazily(async () => (await import("../commands/audit.ts")).audit));
  addSessionOptions(program.command("advise"))
    .summary("resume a session or start anew, and why")
    .description("resume a session or start anew, and why; spends no tokens")
    .option("--dry-run", "save nothing to the work log")
    .option(...JSON_FLAG)
    .example("lineage advise", "About the last session here")
    .example(
      'lineage advise --refuted "The cache causes the timeout"',
      "When something that it believes has proved wrong",
    )
    .action(lazily(async () => (await import("../commands/advise.ts")).advise));
  addSessionOptions(program.command("continue"))
    .summary("open your agent as advised")
    .description("open your agent as advised: resumed, or new with a brief; flags after -- go to the agent")
    // As a declared argument, the agent's flags would widen every line of the program's help.
    .usage("[options] [session] [-- flags...]")
    .allowExcessArguments()
    .addOption(new Option("--resume", "resume, whatever the advice").conflicts(["brief", "ask"]))
    .addOption(
      new Option("--fork", "resume a copy, and leave the session as it is").conflicts([
        "resume",
        "brief",
        "ask",
      ]),
    )
    .option("--agent <name>", "start anew in this agent: claude, codex or a name under `agents`", onlyOnce)
    .option("--brief", "start anew, whatever the advice")
    .option("--ask", "start anew, and have a throwaway fork write the brief, which spends money")
    .option("--print", "show the command and the brief, and open nothing")
    .option("--dry-run", "as --print, and spend and save nothing")
    .option("--json", "as --print, in one JSON object")
    .example("lineage continue", "Carry on from the last session here")
    .example("lineage continue --brief --print", "Only show the brief that a new session would get")
    .example("lineage continue --fork -- --permission-mode plan", "Try something in a copy of the session")
    .example("lineage continue --agent codex", "Move the work to Codex, with a brief")
    .action(lazily(async () => (await import("../commands/continue.ts")).continueSession));
  program
    .command("experiment")
    .summary("test one step setting against another")
    .description("test one step setting against another on scratch branches; this spends money")
    .argument("[id]", "without --ask or --vary, the report to show (default: the newest)")
    .addOption(
      new Option("--ask [question]", "a ready question, such as resume; with none, list them")
        .argParser(onlyOnce)
        .preset("")
        .conflicts("vary"),
    )
    .option("--vary <step.setting=a,b>", "the setting, and its value in each arm", onlyOnce)
    .addOption(
      new Option("--history [commits]", "use past tasks from this many commits, judged by their own tests")
        .argParser(parseCount)
        .preset("300")
        .conflicts("judge"),
    )
    .option("--close-network", "with --history, let trials reach only the model and the package registry")
    .option("--jobs <n>", "work this many tasks at once", parseCount)
    .option("--tasks <n|ids>", "the first n, or ids with commas (default: all that can start now)")
    .option("--repeat <n>", "run each task this many times", parseCount)
    .option("--judge <command>", "tests that no agent sees, which a landed result must pass")
    .option("--budget <usd>", "pause when this command has spent this many dollars", parseDollars)
    .option("--budget-tokens <n>", "pause when this command has used this many tokens", parseTokens)
    .option("--margin <share>", "the loss in pass rate that is acceptable (default: 0.1)", parseShare)
    .option("--seed <n>", "fix the random order of the arms", parseCount)
    .option("--new", "start again, and do not carry on an earlier experiment")
    .option("--dry-run", "show what would run and roughly cost, and spend nothing")
    .addOption(
      new Option("--list", "list this repository's experiments").conflicts(["ask", "vary", "markdown"]),
    )
    .addOption(new Option("--markdown", "print the report as Markdown").conflicts("json"))
    .option(...JSON_FLAG)
    .example(
      "lineage experiment --history 300 --ask resume --dry-run",
      "See what your own history could settle, and its cost",
    )
    .example("lineage experiment --vary build.model=sonnet,opus --budget 20", "Run it, and pause at $20")
    .example("lineage experiment", "Show the newest report again")
    .action(lazily(async () => (await import("../commands/experiment.ts")).runOrShowExperiment));
}

/** Adds the argument and the options that `advise` and `continue` share. */
function addSessionOptions(command: LineageCommand): LineageCommand {
  const correction = (flags: string, description: string): Option =>
    new Option(flags, `${description}; saved to the work log (repeatable)`).argParser(collect).preset("");
  return command
    .argument("[session]", "an id, its start, or a transcript's path (default: the last one here)")
    .addOption(correction("--refuted [claim]", "something that it believes has proved wrong"))
    .addOption(correction("--reversed [decision]", "a decision that it follows has been reversed"));
}
