// The command reference, from the program that parses the command line.
import { capitalised, code, page, table } from "./markdown.mjs";

const INTRODUCTION =
  "This page lists every command with its flags, as `lineage COMMAND --help` does. [Running](running.md#output-and-exit-codes) has the exit codes and what `--json` prints, and the [glossary](../concepts/glossary.md) explains Lineage's own words.";

export function commandsPage(program) {
  const help = program.createHelp();
  const commands = help.visibleCommands(program);
  const groups = [...new Set(commands.map((command) => command.helpGroup()))].map((heading) => ({
    title: heading.replace(/:$/, ""),
    members: commands.filter((command) => command.helpGroup() === heading),
  }));
  const link = (command) => `[${code(command.name())}](#lineage-${command.name()})`;
  return page("Commands", "src/frontends/cli/groups/", [
    INTRODUCTION,
    table(
      ["To", "Commands"],
      groups.map(({ title, members }) => [title, members.map(link).join(", ")]),
    ),
    ...groups.flatMap(({ title, members }) => [
      `## ${title}`,
      ...members.flatMap((command) => sectionOf(command, help)),
    ]),
  ]);
}

function sectionOf(command, help) {
  const rows = [
    ...command.registeredArguments.map((argument) => [
      code(argumentTerm(argument)),
      capitalised(help.argumentDescription(argument)),
    ]),
    ...command.options
      .filter(({ hidden }) => !hidden)
      .map((option) => [code(option.flags), meaningOf(option, command, help)]),
  ];
  const examples = command.examples.map(({ line, does }) => `# ${does}\n${line}`);
  return [
    `### ${code(`lineage ${command.name()}`)}`,
    `${capitalised(command.description())}.`,
    ...(rows.length > 0 ? [table(["Takes", "Meaning"], rows)] : []),
    `\`\`\`sh\n${examples.join("\n")}\n\`\`\``,
  ];
}

function argumentTerm(argument) {
  const name = argument.name() + (argument.variadic ? "..." : "");
  return argument.required ? `<${name}>` : `[${name}]`;
}

function meaningOf(option, command, help) {
  const rivals = command.options.filter((other) => option.conflictsWith.includes(other.attributeName()));
  return [
    capitalised(help.optionDescription(option).replace(' (preset: "")', "")),
    option.mandatory && "Required",
    rivals.length > 0 && `Not with ${rivals.map(({ long }) => code(long)).join(" or ")}`,
  ]
    .filter(Boolean)
    .join(". ");
}
