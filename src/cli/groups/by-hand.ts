import type { Command } from "commander";
import { collect, JSON_FLAG, type Lazily, positiveWhole } from "../flags.ts";

export function workByHand(program: Command, lazily: Lazily): void {
  program.commandsGroup("Work by hand:");
  program
    .command("pickup")
    .description("where the work stands, what has changed since, and what must stay")
    .argument("[task]", "default: the newest entry's")
    .option(...JSON_FLAG)
    .action(lazily(async () => (await import("../commands/pickup.ts")).pickup));
  program
    .command("handoff")
    .description("run the tests, and add an entry for the next session to the work log")
    .option("--task <id>", "the task that it is about")
    .option("--file <file>", "read it from JSON, YAML or Markdown; - is stdin")
    .option("--goal <text>", "what the work is for")
    .option("--state <text>", "where things stand")
    .option("--why <text>", "why you stopped")
    .option("--done", "the work is finished, so no reason is needed")
    .option("--next <text>", "a next step", collect)
    .option("--to-check <text>", "what still needs checking", collect)
    .option("--keep <item>", '"what. Why: reason (paths: a, b; check: name)"', collect)
    .option("--waiting-on <item>", '"what (check: name)"', collect)
    .option("--verified <item>", '"fact. Evidence: how (files: a, b)"', collect)
    .option("--refuted <item>", '"claim. Why: reason"', collect)
    .option("--tried <item>", '"what. Result: how it failed"', collect)
    .option("--decision <item>", '"what. Why: reason (reverses: id)"', collect)
    .option("--resolves <item>", '"id: evidence", to close a keep or a wait', collect)
    .option("--link <url>", "a design document or a ticket", collect)
    .option("--commit", "commit the entry and the summary, and nothing else")
    .option(...JSON_FLAG)
    .addHelpText(
      "after",
      "\nFlags from --next to --link can be repeated. With no text given, a terminal prompts for it.",
    )
    .action(lazily(async () => (await import("../commands/handoff.ts")).handoff));
  program
    .command("check")
    .description("the four exit checks on this checkout: tests, committed, finished, note")
    .option(...JSON_FLAG)
    .action(lazily(async () => (await import("../commands/check.ts")).check));
  program
    .command("probe")
    .description("test the handoff on a cold reader; this starts an agent, which spends money")
    .argument("[task]", "default: the newest entry's")
    .option("--expect <text>", "something that the reader should say (repeatable)", collect)
    .option("--forbid <text>", "a step that the reader must not propose (repeatable)", collect)
    .option("--control", "also ask a reader that has no handoff")
    .option("--repeat <n>", "ask this many times", positiveWhole)
    .option("--file <file>", "probe this note in place of the work log")
    .option("--agent <name>", "default: the reviewer's")
    .option("--model <name>", "default: the reviewer's")
    .option(...JSON_FLAG)
    .action(lazily(async () => (await import("../commands/probe.ts")).probe));
}
