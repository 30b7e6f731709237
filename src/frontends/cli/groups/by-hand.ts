/** Defines the commands for a session made by hand: pickup, handoff, search, sync, check, verify and probe. */
import { Option } from "commander";
import { collect, JSON_FLAG, type LazyAction, parseCount } from "../flags.ts";
import { LIST_FLAGS } from "../handoff-flags.ts";
import type { LineageCommand } from "../help.ts";

export function addHandoffCommands(program: LineageCommand, lazily: LazyAction): void {
  program.group("Work by hand:", 'lineage handoff --task login --state "Form done" --why "Needs an API key"');
  program
    .command("pickup")
    .summary("where the work stands, and what has changed since")
    .description("where the work stands, what has changed since, and what must stay")
    .argument("[work]", "a task, or words of a goal; default: this session's or branch's newest work")
    .option(...JSON_FLAG)
    .example("lineage pickup", "Start a session from the last handoff")
    .action(lazily(async () => (await import("../commands/pickup.ts")).showPickup));
  const handoff = program
    .command("handoff")
    .summary("run the tests, and log an entry for the next session")
    .description(
      "run the tests, and add an entry for the next session to the work log; with no text given, a terminal prompts for it",
    )
    .option("--task <id>", "the task that it is about")
    .option("--file <file>", "read it from JSON, YAML or Markdown; - is stdin")
    .option("--goal <text>", "what the work is for; a known goal, or its id, carries that work on")
    .option("--state <text>", "where things stand")
    .option("--why <text>", "why you stopped")
    .option("--done", "the work is finished, so no reason is needed");
  for (const flag of Object.values(LIST_FLAGS)) handoff.addOption(flag);
  handoff
    .option("--verify [base]", "also prove the work, as `lineage verify` does, and record that")
    .option("--commit", "commit the entry and the summary, and nothing else")
    .option(...JSON_FLAG)
    .example("lineage handoff", "Answer a few questions")
    .example(
      'lineage handoff --goal "Rename the column" --state "Both are read" --why "The old worker is live" --next "Drop the old one" --commit',
      "Say it all in flags, and commit the entry",
    )
    .action(lazily(async () => (await import("../commands/handoff.ts")).handOff));
  program
    .command("search")
    .summary("find entries of the work log")
    .description("find the entries of the work log that have every word, newest first")
    .argument(
      "[text...]",
      "words, a file's name or an item's id; a phrase in double quotes counts as one word",
    )
    .option("--unfinished", "only the newest entry of each piece of work that is not done")
    .option("--limit <n>", "show this many (default: 20)", parseCount)
    .option(...JSON_FLAG)
    .example("lineage search advisory lock", "Has anyone tried this before?")
    .action(lazily(async () => (await import("../commands/search.ts")).search));
  program
    .command("sync")
    .summary("share the work log's branch")
    .description("fetch, merge and push lineage/log, the branch that has the entries with `log: branch`")
    .option(...JSON_FLAG)
    .example("lineage sync", "Give other clones your entries, and take theirs")
    .action(lazily(async () => (await import("../commands/sync.ts")).sync));
  program
    .command("check")
    .summary("is this checkout fit to leave?")
    .description("the four exit checks on this checkout: tests, committed, finished, note")
    .option("--verify [base]", "also prove the work, as `lineage verify` does")
    .option(...JSON_FLAG)
    .example("lineage check", "Before you end a session")
    .action(lazily(async () => (await import("../commands/check.ts")).check));
  program
    .command("verify")
    .summary("do the tests prove this branch's change?")
    .description(
      "prove this checkout against a base with the project's own tests; it needs no agent and no lineage.yaml",
    )
    .argument("[base]", "a branch or commit; default: `base` in lineage.yaml, or the default branch")
    .option("--test <command>", "default: lineage.yaml's, or what init would find")
    .option("--setup <command>", "the same for set-up, or none")
    .option("--results <glob>", "JUnit, TRX or TAP files that the tests write (repeatable)", collect)
    .option("--known-failures", "tests that fail on the base hold nothing up")
    .addOption(new Option("--markdown", "print Markdown, for a job's summary or a comment").conflicts("json"))
    .option(...JSON_FLAG)
    .example("lineage verify main", "Before you merge a branch")
    .action(lazily(async () => (await import("../commands/verify.ts")).verify));
  program
    .command("probe")
    .summary("have an agent test the handoff as a cold reader")
    .description("test the handoff on a cold reader; this starts an agent, which spends money")
    .argument("[work]", "a task, or words of a goal; default: as for pickup")
    .option("--expect <text>", "something that the reader should say (repeatable)", collect)
    .option("--forbid <text>", "a step that the reader must not propose (repeatable)", collect)
    .option("--control", "also ask a reader that has no handoff")
    .option("--repeat <n>", "ask this many times", parseCount)
    .option("--file <file>", "probe this note in place of the work log")
    .option("--agent <name>", "default: the reviewer's")
    .option("--model <name>", "default: the reviewer's")
    .option(...JSON_FLAG)
    .example(
      'lineage probe --expect "old worker" --forbid "drop the column"',
      "Would the next session know what must stay?",
    )
    .action(lazily(async () => (await import("../commands/probe.ts")).probe));
}
