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
  program.group("Spend less:", "lineage audit --since 7d");
  program
    .command("audit")
    .summary("show what your sessions cost, and how to spend less")
    .description(
      "read the transcripts of your Claude Code and Codex sessions, and show what they cost and which change would save most. This spends no tokens",
    )
    .argument("[path...]", "transcripts, or folders of them (default: this project's)")
    .option("--all", "read every project's sessions")
    .option(
      "--since <when>",
      "read only the sessions since a date such as 2026-01-31, or within a duration such as 7d",
    )
    .option("--top <n>", "list this many sessions", parseCount, 10)
    .addOption(new Option("--csv", "print CSV, with one row for each session").conflicts("json"))
    .option(...JSON_FLAG)
    .example("lineage audit", "This project's sessions")
    .example("lineage audit --all --since 7d", "Every project's, for the last week")
    .action(lazily(async () => (await import("../commands/audit.ts")).audit));
  addSessionOptions(program.command("advise"))
    .summary("say whether to resume a session or start a new one")
    .description(
      "say whether to resume an agent's session or to start a new one, and why. This spends no tokens",
    )
    .option("--dry-run", "save nothing to the work log")
    .option(...JSON_FLAG)
    .example("lineage advise", "Get advice on the last session in this folder")
    .example(
      'lineage advise --refuted "The cache causes the timeout"',
      "When something that the session believes has proved wrong",
    )
    .action(lazily(async () => (await import("../commands/advise.ts")).advise));
  addSessionOptions(program.command("continue"))
    .summary("open your agent, resumed or new, as advised")
    .description(
      "open your agent as `lineage advise` recommends: resume the session, or start a new one from a brief, which is a short account of the work so far. Flags after -- go to the agent",
    )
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
    .option(
      "--agent <agent>",
      "start a new session in this agent: claude, codex or a name under `agents` in lineage.yaml",
      onlyOnce,
    )
    .option("--brief", "start a new session from a brief, whatever the advice")
    .option(
      "--ask",
      "start a new session, from a brief that a copy of the old session writes; this spends money",
    )
    .option("--print", "show the command and the brief, and open nothing")
    .option("--dry-run", "like --print, and also spend nothing and save nothing")
    .option("--json", "like --print, in one JSON object")
    .example("lineage continue", "Carry on from the last session here")
    .example("lineage continue --brief --print", "Only show the brief that a new session would get")
    .example("lineage continue --fork -- --permission-mode plan", "Try something in a copy of the session")
    .example("lineage continue --agent codex", "Move the work to Codex, with a brief")
    .action(lazily(async () => (await import("../commands/continue.ts")).continueSession));
  program
    .command("experiment")
    .summary("compare settings, such as two models, on your tasks")
    .description(
      "run the same tasks with different values of one setting, on scratch branches, and compare cost and results. This spends money",
    )
    .argument("[id]", "without --ask or --vary, the experiment whose report to show (default: the newest)")
    .addOption(
      new Option(
        "--ask [question]",
        "run a ready-made comparison, such as resume or model; with no value, list them",
      )
        .argParser(onlyOnce)
        .preset("")
        .conflicts("vary"),
    )
    .option("--vary <step.setting=a,b>", "the setting to vary, and the values to compare", onlyOnce)
    .addOption(
      new Option(
        "--history [commits]",
        "take the tasks from this many past commits, and judge each result by that commit's tests",
      )
        .argParser(parseCount)
        .preset("300")
        .conflicts("judge"),
    )
    .option("--close-network", "with --history, let the agents reach only the model and the package registry")
    .option("--jobs <n>", "work this many tasks at once", parseCount)
    .option(
      "--tasks <n|ids>",
      "use the first n tasks, or these ids, separated by commas (default: all that can start now)",
    )
    .option("--repeat <n>", "run each task this many times", parseCount)
    .option(
      "--judge <command>",
      "a command that runs tests that no agent sees, which a result must pass to count as a success",
    )
    .option("--budget <usd>", "pause when this command has spent this many dollars", parseDollars)
    .option("--budget-tokens <n>", "pause when this command has used this many tokens", parseTokens)
    .option(
      "--margin <share>",
      "how much lower a pass rate you would accept from the cheaper setting (default: 0.1)",
      parseShare,
    )
    .option("--seed <n>", "the seed for the random order in which the values are tried", parseCount)
    .option("--new", "start again, and do not carry on an earlier experiment")
    .option("--dry-run", "show what would run and roughly cost, and spend nothing")
    .addOption(
      new Option("--list", "list this repository's experiments").conflicts(["ask", "vary", "markdown"]),
    )
    .addOption(new Option("--markdown", "print the report as Markdown").conflicts("json"))
    .option(...JSON_FLAG)
    .example(
      "lineage experiment --history 300 --ask resume --dry-run",
      "See what an experiment on your past commits could show, and its cost",
    )
    .example(
      "lineage experiment --vary build.model=sonnet,opus --budget 20",
      "Compare two models, and pause at $20",
    )
    .example("lineage experiment", "Show the newest report again")
    .action(lazily(async () => (await import("../commands/experiment.ts")).runOrShowExperiment));
}

/** Adds the argument and the options that `advise` and `continue` share. */
function addSessionOptions(command: LineageCommand): LineageCommand {
  const correction = (flags: string, description: string): Option =>
    new Option(flags, `${description}; saved to the work log (repeatable)`).argParser(collect).preset("");
  return command
    .argument(
      "[session]",
      "a session's id, the start of its id, or a transcript's path (default: the last session in this folder)",
    )
    .addOption(
      correction("--refuted [claim]", "something that the session believes, and that has proved wrong"),
    )
    .addOption(
      correction("--reversed [decision]", "a decision that the session follows, and that has been reversed"),
    );
}
