/** Defines the commands for a session made by hand: pickup, handoff, search, sync, check, verify and probe. */
import { Option } from "commander";
import { collect, JSON_FLAG, type LazyAction, parseCount } from "../flags.ts";
import { LIST_FLAGS } from "../handoff-flags.ts";
import type { LineageCommand } from "../help.ts";

export function addHandoffCommands(program: LineageCommand, lazily: LazyAction): void {
  program.group("Work by hand:", 'lineage handoff --task login --state "Form done" --why "Needs an API key"');
  program
    .command("pickup")
    .summary("show the last handoff, and what has changed since")
    .description(
      "show the last handoff note on a piece of work, what has changed in the repository since, and which code must stay",
    )
    .argument(
      "[work]",
      "a task's id, or words from a handoff's goal (default: the newest work of this session or branch)",
    )
    .option(...JSON_FLAG)
    .example("lineage pickup", "Start a session from the last handoff")
    .action(lazily(async () => (await import("../commands/pickup.ts")).showPickup));
  const handoff = program
    .command("handoff")
    .summary("run the tests, and write a note for the next session")
    .description(
      "run the tests, and write a handoff: a note that tells the next session where the work stands. The note goes in the work log, which is kept in git. With no flags, a terminal asks you for the text",
    )
    .option("--task <task>", "the id of the task that the handoff is about")
    .option("--file <file>", "read the handoff from a JSON, YAML or Markdown file; - is stdin")
    .option(
      "--goal <text>",
      "what the work is for; give an earlier handoff's goal, or its id, to continue that work",
    )
    .option("--state <text>", "where things stand")
    .option("--why <text>", "why you stopped")
    .option("--done", "the work is finished, so --why is not needed");
  for (const flag of Object.values(LIST_FLAGS)) handoff.addOption(flag);
  handoff
    .option(
      "--verify [base]",
      "also run `lineage verify` against this branch or commit, and record the result",
    )
    .option("--commit", "commit the handoff and the work log's summary, and none of your other changes")
    .option(...JSON_FLAG)
    .example("lineage handoff", "Answer a few questions")
    .example(
      'lineage handoff --goal "Rename the column" --state "Both are read" --why "The old worker is live" --next "Drop the old one" --commit',
      "Say it all in flags, and commit the handoff",
    )
    .action(lazily(async () => (await import("../commands/handoff.ts")).handOff));
  program
    .command("search")
    .summary("search earlier handoffs")
    .description("find the handoffs in the work log that contain every word, newest first")
    .argument(
      "[text...]",
      "words, a file's name or an item's id; a phrase in double quotes counts as one word",
    )
    .option("--unfinished", "show only the newest handoff of each piece of work that is not done")
    .option("--limit <n>", "show this many handoffs (default: 20)", parseCount)
    .option(...JSON_FLAG)
    .example("lineage search advisory lock", "Has anyone tried this before?")
    .action(lazily(async () => (await import("../commands/search.ts")).search));
  program
    .command("sync")
    .summary("share handoffs with other clones, with `log: branch`")
    .description(
      "fetch, merge and push the branch lineage/log, which holds the handoffs when lineage.yaml says `log: branch`",
    )
    .option(...JSON_FLAG)
    .example("lineage sync", "Send your handoffs to the remote, and get everybody else's")
    .action(lazily(async () => (await import("../commands/sync.ts")).sync));
  program
    .command("check")
    .summary("check that your work is ready to be left")
    .description(
      "check that you can end a session here: the tests pass, all work is committed, nothing is half-done, and a handoff covers the work",
    )
    .option("--verify [base]", "also run `lineage verify` against this branch or commit")
    .option(...JSON_FLAG)
    .example("lineage check", "Before you end a session")
    .action(lazily(async () => (await import("../commands/check.ts")).check));
  program
    .command("verify")
    .summary("check that the tests prove this branch's change")
    .description(
      "check that a new test fails without this branch's change, and that the old tests still exist and pass. This needs no agent and no lineage.yaml",
    )
    .argument(
      "[base]",
      "the branch or commit to compare with (default: `base` in lineage.yaml, or the default branch)",
    )
    .option("--test <command>", "the command that runs the tests (default: from lineage.yaml, or detected)")
    .option(
      "--setup <command>",
      "the command that prepares a new checkout, or `none` (default: from lineage.yaml, or detected)",
    )
    .option("--results <glob>", "JUnit, TRX or TAP files that the tests write (repeatable)", collect)
    .option("--known-failures", "tolerate the tests that already fail on the base")
    .addOption(
      new Option("--markdown", "print Markdown, for a CI job's summary or a comment").conflicts("json"),
    )
    .option(...JSON_FLAG)
    .example("lineage verify main", "Before you merge a branch")
    .action(lazily(async () => (await import("../commands/verify.ts")).verify));
  program
    .command("probe")
    .summary("test whether a new session understands a handoff")
    .description(
      "test a handoff by asking a reader, an agent that has seen nothing else, what it would do next. This spends money",
    )
    .argument(
      "[work]",
      "a task's id, or words from a handoff's goal (default: the work that `lineage pickup` shows)",
    )
    .option("--expect <text>", "something that the reader should say (repeatable)", collect)
    .option("--forbid <text>", "a step that the reader must not propose (repeatable)", collect)
    .option("--control", "for comparison, also ask a reader that is not shown the handoff")
    .option("--repeat <n>", "ask this many times", parseCount)
    .option("--file <file>", "test the note in this file, instead of a handoff in the work log")
    .option("--agent <agent>", "the agent to ask (default: the review step's agent)")
    .option("--model <name>", "the model to ask (default: the review step's model)")
    .option(...JSON_FLAG)
    .example(
      'lineage probe --expect "old worker" --forbid "drop the column"',
      "Would the next session know what must stay?",
    )
    .action(lazily(async () => (await import("../commands/probe.ts")).probe));
}
