/** Works out what may come next on a half-typed command line, from the commands' own definitions. */
import type { Argument, Command, Option } from "commander";

export interface Candidate {
  value: string;
  about?: string;
}

/** Either the words themselves, or the name that the definition gives a value: "task" for `<task>`. */
export type Expected = { candidates: Candidate[] } | { command: string; valueName: string };

const NOTHING: Expected = { candidates: [] };

/** `before` has the finished words after `lineage`, and `current` is the word under the cursor. */
export function expectedAfter(program: Command, before: readonly string[], current: string): Expected {
  const [name, ...words] = before;
  if (name === undefined) return current.startsWith("-") ? flagsOf(program) : commandsOf(program);
  const command = program.commands.find((each) => each.name() === name);
  if (!command || words.includes("--")) return NOTHING;

  let open: Option | undefined;
  let position = 0;
  for (const word of words) {
    if (takesAsValue(open, word)) open = undefined;
    else if (isFlag(word)) open = command.options.find(({ long, short }) => word === long || word === short);
    else [open, position] = [undefined, position + 1];
  }
  if (open && takesAsValue(open, current))
    return valuesOf(program, command, open, /[<[](\w*)/.exec(open.flags)?.[1]);
  if (current.startsWith("-")) return flagsOf(command);
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[position] ?? (last?.variadic ? last : undefined);
  return argument ? valuesOf(program, command, argument, argument.name()) : flagsOf(command);
}

function isFlag(word: string): boolean {
  return word.startsWith("-");
}

function takesAsValue(option: Option | undefined, word: string): boolean {
  return option !== undefined && (option.required || (option.optional && !isFlag(word)));
}

function valuesOf(
  program: Command,
  command: Command,
  { argChoices }: Argument | Option,
  valueName = "",
): Expected {
  if (argChoices) return { candidates: argChoices.map((value) => ({ value })) };
  return valueName === "command" && command.name() === "help"
    ? commandsOf(program)
    : { command: command.name(), valueName };
}

function commandsOf(program: Command): Expected {
  const help = program.createHelp();
  const listed = help
    .visibleCommands(program)
    .map((command) => ({ value: command.name(), about: help.subcommandDescription(command) }));
  return { candidates: [...listed, { value: "help", about: "explain a command, or list them all" }] };
}

function flagsOf(command: Command): Expected {
  const options = command.createHelp().visibleOptions(command);
  return {
    candidates: options.flatMap(({ long, description }) => (long ? { value: long, about: description } : [])),
  };
}
