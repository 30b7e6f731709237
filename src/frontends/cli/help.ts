/** Commands that carry their examples as data, for `--help`, the reference and the tests. */
import { Command, Help } from "commander";

export interface Example {
  /** The whole command line, as it is typed in a shell. */
  line: string;
  does: string;
}

/** What a new user types, in that order. The first screen of help describes only these. */
const FIRST_COMMANDS = ["demo", "init", "doctor", "run", "status", "answer"];

export class LineageCommand extends Command {
  readonly examples: Example[] = [];
  /** The line that the program's help shows under each group, by the group's heading. */
  readonly groupExamples = new Map<string, string>();

  /** Whether the program's help describes every command, as `help --all` does. */
  describesAll = false;

  override createCommand(name?: string): LineageCommand {
    return new LineageCommand(name);
  }

  override createHelp(): Help {
    return Object.assign(new HelpWithExamples(this), this.configureHelp());
  }

  example(line: string, does: string): this {
    this.examples.push({ line, does });
    return this;
  }

  /** Starts a group in `--help`. The commands that are added next belong to it. */
  group(heading: string, example: string): this {
    this.groupExamples.set(heading, example);
    return this.commandsGroup(heading);
  }
}

/** Examples are never wrapped, so that they can be pasted. */
class HelpWithExamples extends Help {
  readonly #command: LineageCommand;

  constructor(command: LineageCommand) {
    super();
    this.#command = command;
  }

  override subcommandTerm(command: Command): string {
    return super.subcommandTerm(command).replace(" [options]", "");
  }

  override commandDescription(command: Command): string {
    const text = command.description();
    return text && `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
  }

  override formatItemList(heading: string, items: string[], helper: Help): string[] {
    const example = this.#command.groupExamples.get(heading);
    return super.formatItemList(heading, example ? [...items, `  $ ${example}`] : items, helper);
  }

  override formatHelp(command: Command, helper: Help): string {
    if (!command.parent && !this.#command.describesAll) return this.#formatFirstScreen(command);
    const examples = this.#command.examples.map(({ line, does }) => `  # ${does}\n  $ ${line}`);
    return [super.formatHelp(command, helper), ...this.formatItemList("Examples:", examples, helper)].join(
      "\n",
    );
  }

  /** It fits 24 rows of 80 columns, with the prompt before and after it. */
  #formatFirstScreen(program: Command): string {
    const commands = this.visibleCommands(program);
    const first = FIRST_COMMANDS.flatMap((name) => commands.filter((each) => each.name() === name));
    const others = commands.filter((each) => !first.includes(each));
    const groups = [...new Set(others.map((each) => each.helpGroup()))];
    const width = Math.max(...groups.map(({ length }) => length));
    const namesIn = (group: string): string[] =>
      others.flatMap((each) => (each.helpGroup() === group ? each.name() : []));
    return [
      "Usage: lineage COMMAND [options]",
      this.commandDescription(program),
      "",
      "Type `lineage demo` first. Then, in your own repository, go down this list:",
      ...first.map((each) => `  ${each.name().padEnd(8)}${this.subcommandDescription(each)}`),
      "",
      "More commands:",
      ...groups.map((group) => `  ${group.padEnd(width)} ${namesIn(group).join(", ")}`),
      "",
      "`lineage COMMAND --help` explains one command, with its flags and examples.",
      "`lineage help --all` describes every command. `lineage -V` shows the version.",
      "",
    ].join("\n");
  }
}
