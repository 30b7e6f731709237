import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import type { LineageCommand } from "../../src/frontends/cli/help.ts";
import { buildProgram } from "../../src/frontends/cli/program.ts";
import { Sandbox } from "../support/project.ts";

const program = buildProgram(() => {});
program.describesAll = true;
const commands = program.createHelp().visibleCommands(program) as LineageCommand[];

/** The names of the commands that a line would run. A shell splits it, and the real parser reads it. */
function commandsRunBy(line: string) {
  // The words go to a descriptor of their own, since a line may capture or pipe the output. `source` is fish's.
  const stubs = `exec 3>&1; lineage() { printf '%s\\t' "$@" >&3; echo >&3; }; source() { cat; }`;
  const calls = execFileSync("sh", ["-c", `${stubs}; ${line}`], { encoding: "utf8" });
  const names = [];
  for (const call of calls.split("\t\n").slice(0, -1)) {
    const parser = buildProgram(() => {});
    for (const command of parser.commands)
      command.configureOutput({ writeErr: () => {} }).action(() => void names.push(command.name()));
    parser.parse(call.split("\t"), { from: "user" });
  }
  return names;
}

test.each(commands.map((command) => [command.name(), command] as const))(
  "the help of %s has examples, and each one parses",
  (name, command) => {
    expect(command.examples).not.toEqual([]);
    for (const { line } of command.examples) {
      expect(commandsRunBy(line)).toEqual([name]);
      expect(command.helpInformation()).toContain(`$ ${line}\n`);
    }
  },
);

test("an example with a flag that has gone would not parse", () => {
  expect(() => commandsRunBy("lineage run --parallel 2")).toThrow("unknown option '--parallel'");
});

test("every command is in a group, and each group ends with an example of its own commands", () => {
  const groupOf = new Map(commands.map((command) => [command.name(), command.helpGroup()]));
  expect([...new Set(groupOf.values())]).toEqual([...program.groupExamples.keys()]);
  for (const [heading, line] of program.groupExamples) {
    expect(new Set(commandsRunBy(line).map((name) => groupOf.get(name)))).toEqual(new Set([heading]));
    expect(program.helpInformation()).toContain(`$ ${line}\n`);
  }
});

test("`help --all` gives each command one line of an 80-column terminal", () => {
  const lines = program.helpInformation().split("\n");
  expect(lines.filter((line) => line.length > 80 || line.startsWith("   "))).toEqual([]);
});

test("the first screen fits a terminal between two prompts, says what to type first, and names every command", async () => {
  const sandbox = new Sandbox();
  const { stdout } = await sandbox.exits(0, "--help");
  const lines = stdout.trimEnd().split("\n");
  expect(lines.length).toBeLessThanOrEqual(22);
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
  expect(stdout).toContain("Type `lineage demo` first");
  const described = [...stdout.matchAll(/^ {2}([a-z]+) /gm)].map(([, name]) => name);
  const named = [...stdout.matchAll(/^ {2}[A-Z].*: +(.*)/gm)].flatMap(([, names]) => names.split(", "));
  expect(described).toEqual(["demo", "init", "doctor", "run", "status", "answer"]);
  expect([...described, ...named].sort()).toEqual(commands.map((command) => command.name()).sort());

  expect((await sandbox.exits(2)).stderr).toBe(stdout);
  expect((await sandbox.exits(0, "help")).stdout).toBe(stdout);
  expect((await sandbox.exits(0, "help", "--all")).stdout).toContain(program.helpInformation());
});
