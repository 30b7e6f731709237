// Tab completion, in the real shells. Zsh and fish are tried where they are installed.
import { spawnSync } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectedAfter } from "../../src/frontends/cli/completion/expected.ts";
import { buildProgram } from "../../src/frontends/cli/program.ts";
import { findProgram } from "../../src/system/process/environment.ts";
import { slowTest } from "../support/full.ts";
import { MAIN, Project, Sandbox } from "../support/project.ts";

const program = buildProgram(() => {});

/** The line ends with the word under the cursor, which is empty after a space. */
function expectedFor(line: string) {
  const words = line.split(" ");
  const expected = expectedAfter(program, words.slice(0, -1), words.at(-1));
  return "candidates" in expected ? expected.candidates.map(({ value }) => value) : `<${expected.valueName}>`;
}

test.each([
  ["install ", ["claude", "codex", "statusline", "rules"]],
  ["init --log ", ["base", "branch"]],
  ["answer ", "<task>"],
  ["answer one ", "<text>"],
  ["answer one two ", "<text>"],
  ["reject --why wrong ", "<task>"],
  ["reject --why --json ", "<task>"],
  ["reject --why ", "<text>"],
  ["logs -f --step review ", "<task>"],
  ["run --task one --task ", "<task>"],
  ["experiment --ask ", "<question>"],
  ["experiment --ask --jobs ", "<n>"],
  ["stop ", ["--now", "--json", "--help"]],
  ["approve one ", ["--commit", "--json", "--help"]],
  ["-", ["--version", "--help"]],
  ["continue -- -", []],
  ["nothing ", []],
])("after `lineage %s` comes %j", (line, expected) => {
  expect(expectedFor(line)).toEqual(expected);
});

test("every command and flag that help shows is offered, and no hidden command", () => {
  const shown = program.createHelp().visibleCommands(program);
  expect(expectedFor("")).toEqual([...shown.map((command) => command.name()), "help"]);
  expect(expectedFor("help ")).toEqual(expectedFor(""));
  for (const command of shown)
    expect(expectedFor(`${command.name()} --`)).toEqual([
      ...command.options.map(({ long }) => long),
      "--help",
    ]);
});

async function offered(sandbox: Sandbox, ...words: string[]) {
  const { stdout, stderr } = await sandbox.exits(0, "complete", "--", ...words);
  expect(stderr).toBe("");
  return stdout.match(/^[^\t\n]+/gm) ?? [];
}

slowTest("each command is offered the tasks that it would accept", async () => {
  const project = new Project({
    tasks: ["Landed", "Stuck", "Held", "Later"],
    config: { steps: { build: null, approve: null, land: null } },
    agent: ({ prompt, write }) =>
      prompt.includes("(id: stuck)")
        ? { outcome: "blocked", why_stopped: "Which currency?" }
        : void write(`src/${/\(id: (\w+)\)/.exec(prompt)[1]}.txt`, "new\n"),
  });
  await project.lineage("run", "--max-tasks", "3");
  await project.exits(0, "approve", "landed");
  await project.lineage("run", "--task", "landed");
  const expected = {
    answer: ["stuck", "held"],
    approve: ["held"],
    reject: ["held"],
    retry: ["stuck"],
    take: ["stuck", "held", "later"],
    submit: ["stuck", "held"],
    revert: ["landed"],
    logs: ["landed", "stuck", "held"],
    tree: ["landed", "stuck", "held"],
  };
  const rows = Object.keys(expected).map(async (name) => [name, await offered(project, name, "")]);
  expect(Object.fromEntries(await Promise.all(rows))).toEqual(expected);
});

test("a tracker's command is never run, and its tasks that have begun here are offered", async () => {
  const tasks = JSON.stringify([{ id: "T-1", title: "Pay" }]);
  const project = new Project({
    config: { backlog: { command: "sh tracker.sh" } },
    files: { "tracker.sh": `touch "$HOME/asked"; echo '${tasks}'\n` },
    agent: () => ({ outcome: "blocked", why_stopped: "Which currency?" }),
  });
  await project.lineage("run");
  rmSync(join(project.home, "asked"));
  expect(await offered(project, "answer", "")).toEqual(["T-1"]);
  expect(existsSync(join(project.home, "asked"))).toBe(false);
});

test("with no repository, a broken lineage.yaml or a missing backlog, it says nothing", async () => {
  expect(await offered(new Sandbox(), "take", "")).toEqual([]);
  const project = new Project();
  for (const text of ["test: [", "test: none\nbacklog: gone.md"]) {
    project.write({ "lineage.yaml": text });
    expect(await offered(project, "take", "")).toEqual([]);
  }
});

const TRAP = "$(touch ran)`touch ran`";

/** Each line is typed, and then Tab. */
const COMPLETED = {
  "lineage doc": "lineage doctor",
  "lineage run --max": "lineage run --max-tasks",
  "lineage install cod": "lineage install codex",
  "lineage init --agent gem": "lineage init --agent gemini",
  "lineage experiment --ask mo": "lineage experiment --ask model",
  "lineage take ": "lineage take pay-1",
  "lineage run --task=p": "lineage run --task=pay-1",
  "lineage tasks tasks.j": "lineage tasks tasks.json",
  "lineage take zz": "lineage take zz",
};

/** Ctrl-A and `echo` turn the completed line into one that prints itself. */
const keysFor = (line: string): string => `${line}\t\x01echo >>"$HOME/lines" \n`;

const TYPISTS = {
  bash: (lines: string[]) => ({
    args: ["--norc", "-i"],
    input: `eval "$(lineage completion bash)"\n${lines.map(keysFor).join("")}`,
  }),
  // Zsh edits a line only on a terminal, which its own module zpty supplies.
  zsh: (lines: string[], zsh: string) => ({
    args: [
      "-fc",
      'zmodload zsh/zpty; zpty z $1 -fi; zpty -wn z "$2"; zpty -r z >/dev/null',
      "zsh",
      zsh,
      `bindkey -e; autoload compinit; compinit -uD; eval "$(lineage completion zsh)"\n${lines.map(keysFor).join("")}exit\n`,
    ],
  }),
  // `complete -C` gives what Tab would offer.
  fish: (lines: string[]) => ({
    args: [
      "-c",
      `lineage completion fish | source
       for line in $argv
         set -l offers (complete -C $line | string split -f1 \\t)
         set -q offers[1]; and set line (string replace -r '\\S*$' '' $line)"$offers"
         echo $line >>$HOME/lines
       end`,
      ...lines,
    ],
  }),
};

test.for(Object.keys(TYPISTS))("Tab completes in %s, and runs no task's text", (name, { skip }) => {
  const shell = findProgram(name, "/");
  skip(!shell && name !== "bash", `${name} is not on PATH`);
  const tasks = [
    { id: "pay-1", title: `Pay: ${TRAP} \u001b[31m`, done: false },
    { id: `pay-${TRAP}`, title: "A hostile id", done: false },
  ];
  const project = new Project({
    config: { backlog: "tasks.json" },
    files: { "tasks.json": JSON.stringify(tasks) },
  });
  writeFileSync(join(project.bin, "lineage"), `#!/bin/sh\nexec node "${MAIN}" "$@"\n`, { mode: 0o755 });
  const { args, input } = TYPISTS[name](Object.keys(COMPLETED), shell);
  const env = { ...project.env, TERM: "xterm" };
  const { stderr } = spawnSync(shell, args, {
    cwd: project.root,
    env,
    input,
    encoding: "utf8",
    timeout: 60_000,
  });
  expect(project.read("../home/lines").trimEnd().split("\n"), stderr).toEqual(Object.values(COMPLETED));
  expect(project.has("ran")).toBe(false);
});
