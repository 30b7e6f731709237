/** Commands that carry their examples as data, for `--help`, the reference and the tests. */
import { Command, Help } from "commander";

export interface Example {
  /** The whole command line, as it is typed in a shell. */
  line: string;
  does: string;
}

export class LineageCommand extends Command {
  readonly examples: Example[] = [];
  /** The line that the program's help shows under each group, by the group's heading. */
  readonly groupExamples = new Map<string, string>();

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

  override formatItemList(heading: string, items: string[], helper: Help): string[] {
    const example = this.#command.groupExamples.get(heading);
    return super.formatItemList(heading, example ? [...items, `  $ ${example}`] : items, helper);
  }

  override formatHelp(command: Command, helper: Help): string {
    const examples = this.#command.examples.map(({ line, does }) => `  # ${does}\n  $ ${line}`);
    return [super.formatHelp(command, helper), ...this.formatItemList("Examples:", examples, helper)].join(
      "\n",
    );
  }
}
