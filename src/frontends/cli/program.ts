/** The command line. Each command's code is loaded only when it is the one that runs. */
import { CommanderError } from "commander";
import { readVersion } from "../../system/package-file.ts";
import { EXIT, type ExitCode } from "./exit-codes.ts";
import type { LazyAction } from "./flags.ts";
import { addHandoffCommands } from "./groups/by-hand.ts";
import { addConnectCommands } from "./groups/connect.ts";
import { addCostCommands } from "./groups/cost.ts";
import { addHistoryCommand } from "./groups/history.ts";
import { addPeopleCommands } from "./groups/people.ts";
import { addStartCommands } from "./groups/start.ts";
import { addWatchCommands } from "./groups/watch.ts";
import { addWorkCommands } from "./groups/work.ts";
import { LineageCommand } from "./help.ts";

/** In the order of `--help`. */
const GROUPS = [
  addStartCommands,
  addWorkCommands,
  addWatchCommands,
  addPeopleCommands,
  addHandoffCommands,
  addCostCommands,
  addHistoryCommand,
  addConnectCommands,
];

export function buildProgram(onExit: (code: ExitCode) => void): LineageCommand {
  const program: LineageCommand = new LineageCommand("lineage")
    .description("Runs coding agents over your list of tasks, tests their work, and commits it")
    .version(readVersion(), "-V, --version", "show the version")
    .helpOption("-h, --help", "show this help")
    .addHelpText("after", () =>
      program.describesAll
        ? "\n`lineage COMMAND --help` explains one command, with its flags and examples."
        : "",
    )
    .showHelpAfterError("Add --help for usage.")
    .exitOverride();

  const lazily: LazyAction =
    (load) =>
    async (...args) =>
      onExit(await (await load())(...args));
  for (const addGroup of GROUPS) addGroup(program, lazily);
  // Commander's own `help` command cannot be hidden, and would sit in the last group.
  program
    .command("help [command]", { hidden: true })
    .option("--all", "describe every command")
    .action((name: string | undefined, { all = false }: { all?: boolean }) => {
      program.describesAll = all;
      const command = name === undefined ? program : program.commands.find((each) => each.name() === name);
      // `help()` would exit with `process.exitCode`, which is 1 until the program has ended.
      if (command) command.outputHelp();
      else program.help({ error: true });
    });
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
    if (error instanceof CommanderError && error.message.includes("unknown command 'log'")) {
      const { printStderr } = await import("./terminal.ts");
      printStderr("To read the work log of handoff notes: lineage search");
    }
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.badInput;
    const { reportFailure } = await import("./failure.ts");
    return reportFailure(error);
  }
}
