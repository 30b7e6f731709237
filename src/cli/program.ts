/** The commands and their flags. Each command's code is loaded only when it is the one that runs. */
import { readFileSync } from "node:fs";
import { Argument, Command, CommanderError, InvalidArgumentError } from "commander";
import { EXIT, type ExitCode } from "./exit-codes.ts";

const JSON_FLAG = ["--json", "print one JSON object"] as const;

function positiveWhole(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError("It must be a whole number of 1 or more.");
  return Number(value);
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function buildProgram(onExit: (code: ExitCode) => void): Command {
  const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8")) as {
    version: string;
  };
  const program = new Command("lineage")
    .description(
      "Runs your own coding agents over a backlog: one task a session, and a clean exit that is proved.",
    )
    .version(version)
    .showHelpAfterError("Add --help for usage.")
    .exitOverride();

  /** Commander calls an action with the command's arguments, and then its options. */
  const lazily =
    <Module, Arguments extends unknown[]>(
      load: () => Promise<Module>,
      pick: (module: Module) => (...args: Arguments) => Promise<ExitCode>,
    ) =>
    async (...args: Arguments): Promise<void> =>
      onExit(await pick(await load())(...args));

  program.commandsGroup("Get started:");
  program
    .command("demo")
    .description("make a small project and run the line on it, with a scripted agent")
    .argument("[dir]", "a new or empty folder (default: a temporary one)")
    .option("--agent <name>", "use a real agent, which spends money: claude, codex, opencode or gemini")
    .action(
      lazily(
        () => import("./commands/demo.ts"),
        (module) => module.demo,
      ),
    );
  program
    .command("init")
    .description("write lineage.yaml from what is found in this repository")
    .option("--test <command>", "the test command, or none")
    .option("--backlog <file>", "the file that lists the tasks")
    .option("-y, --yes", "ask nothing, even on a terminal")
    .option("--force", "replace an existing lineage.yaml")
    .action(
      lazily(
        () => import("./commands/init.ts"),
        (module) => module.init,
      ),
    );
  program
    .command("doctor")
    .description("try the configuration, git, the tests and each agent, and spend no tokens")
    .option(...JSON_FLAG)
    .action(
      lazily(
        () => import("./commands/doctor.ts"),
        (module) => module.doctor,
      ),
    );

  program.commandsGroup("Work a backlog:");
  program
    .command("run")
    .description("work the backlog, or one task given as text; carries on after any stop")
    .argument("[text]", "one task, in quotes")
    .showHelpAfterError('Put a task in quotes: lineage run "Add a login page". Add --help for usage.')
    .option("--task <id>", "work only this task (repeatable)", collect)
    .option("--max-tasks <n>", "stop after this many tasks", positiveWhole)
    .option("--repair", "if the base is red, make mending it the first task")
    .option("--dry-run", "show the order and the prompts, and spend nothing")
    .option(...JSON_FLAG)
    .action(
      lazily(
        () => import("./commands/run.ts"),
        (module) => module.run,
      ),
    );
  program
    .command("approve")
    .description("let a waiting task go on, or accept a task as already done")
    .argument("<task>")
    .option(...JSON_FLAG)
    .action(
      lazily(
        () => import("./commands/words.ts"),
        (module) => module.approve,
      ),
    );
  program
    .command("reject")
    .description("send back a task that waits for approval")
    .argument("<task>")
    .requiredOption("--why <reason>", "what is wrong; the agent gets it as a finding")
    .option(...JSON_FLAG)
    .action(
      lazily(
        () => import("./commands/words.ts"),
        (module) => module.reject,
      ),
    );
  program
    .command("retry")
    .description("have the next run take up a parked task, with its work")
    .argument("<task>")
    .option(...JSON_FLAG)
    .action(
      lazily(
        () => import("./commands/words.ts"),
        (module) => module.retry,
      ),
    );

  program.commandsGroup("See what happened:");
  program
    .command("status")
    .description("where every task stands, and what has been spent")
    .option(...JSON_FLAG)
    .action(
      lazily(
        () => import("./commands/status.ts"),
        (module) => module.status,
      ),
    );
  program
    .command("tree")
    .description("a task's sessions: who inherited what, why, and at what cost")
    .argument("[task]", "default: every task")
    .option("--mermaid", "draw it for a pull request")
    .option(...JSON_FLAG)
    .action(
      lazily(
        () => import("./commands/tree.ts"),
        (module) => module.tree,
      ),
    );
  program
    .command("logs")
    .description("what the agents did, and what the checks printed")
    .argument("[task]", "default: the last task worked on")
    .option("--step <name>", "only this step's visits")
    .option("--prompts", "show each prompt too")
    .option("--raw", "show the agent's output as it came")
    .option(...JSON_FLAG)
    .action(
      lazily(
        () => import("./commands/logs.ts"),
        (module) => module.logs,
      ),
    );

  program.commandsGroup("Work by hand:");
  program
    .command("pickup")
    .description("where the work stands, what has changed since, and what must stay")
    .argument("[task]", "default: the newest entry's")
    .option(...JSON_FLAG)
    .action(
      lazily(
        () => import("./commands/pickup.ts"),
        (module) => module.pickup,
      ),
    );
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
    .action(
      lazily(
        () => import("./commands/handoff.ts"),
        (module) => module.handoff,
      ),
    );
  program
    .command("check")
    .description("the four exit checks on this checkout: tests, committed, finished, note")
    .option(...JSON_FLAG)
    .action(
      lazily(
        () => import("./commands/check.ts"),
        (module) => module.check,
      ),
    );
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
    .action(
      lazily(
        () => import("./commands/probe.ts"),
        (module) => module.probe,
      ),
    );

  program.commandsGroup("Connect your agent:");
  program
    .command("install")
    .description("add hooks for Claude Code or Codex, or the two rules to AGENTS.md or CLAUDE.md")
    .addArgument(new Argument("<what>").choices(["claude", "codex", "rules"]))
    .option("--remove", "take them out again")
    .option(...JSON_FLAG)
    .action(
      lazily(
        () => import("./commands/install.ts"),
        (module) => module.install,
      ),
    );
  program
    .command("mcp")
    .description("serve pick-up, the next task, handoff and the exit check over MCP, on stdio")
    .action(
      lazily(
        () => import("./commands/mcp.ts"),
        (module) => module.mcp,
      ),
    );
  program
    .command("hook")
    .description("answer one hook event from stdin; the installed hooks call this")
    .addArgument(new Argument("[agent]").choices(["claude", "codex"]))
    .action(
      lazily(
        () => import("./commands/hook.ts"),
        (module) => module.hook,
      ),
    );

  return program.helpCommand(false);
}

export async function runProgram(argv: readonly string[]): Promise<ExitCode> {
  let code: ExitCode = EXIT.ok;
  try {
    await buildProgram((exit) => {
      code = exit;
    }).parseAsync(argv);
    return code;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.badInput;
    const { explain } = await import("./failure.ts");
    return explain(error);
  }
}
