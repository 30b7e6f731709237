/** `lineage demo`: creates a sample project, runs its tasks, and answers the question that one of them asks. */
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { PROFILES } from "../../../agents/registry.ts";
import { suggest } from "../../../core/nearest.ts";
import { quoted } from "../../../core/text.ts";
import { CONFIG_FILE } from "../../../project/config/schema.ts";
import { Git } from "../../../repo/git/git.ts";
import type { Progress } from "../../../runner/context.ts";
import { InputError } from "../../../system/input-error.ts";
import { packageFile } from "../../../system/package-file.ts";
import { findProgram } from "../../../system/process/environment.ts";
import { readStatus } from "../../library/status.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { commandCaller, paint, print, printStderr } from "../terminal.ts";
import type { Narrator } from "../views/live.ts";
import { answer } from "./decisions.ts";
import { runWithView } from "./run.ts";

const DEMO = packageFile("demo");

/** The task that cannot be built without a person, and what the demo answers in their place. */
const QUESTION = { task: "3", answer: "It reads board.json" };

interface Flags {
  agent?: string;
  /** False under `--no-run`. */
  run: boolean;
}

type Suggestion = [command: string, what: string];

export async function runDemo(folder: string | undefined, { agent, run }: Flags): Promise<ExitCode> {
  if (agent !== undefined && !PROFILES.has(agent)) {
    throw new InputError({
      cause: `There is no agent "${agent}".`,
      fix: `${suggest(agent, [...PROFILES.keys()])} Leave the flag out for the scripted one.`,
    });
  }
  const directory = ensureEmptyFolder(folder);
  await makeProject(directory, agent);
  printStderr(`Made a sample project with five tasks in ${directory}`);
  printStderr(
    agent
      ? `The agent is your own ${agent}, so a run spends real tokens.`
      : "The agent is scripted: no model is called and nothing is spent.\nGit, the tests and Lineage's checks are real.",
  );
  if (!run) {
    printSuggestions("Next:", directory, [
      ["lineage run --dry-run", "see what a run would do"],
      ["lineage run", "work through the tasks"],
    ]);
    return EXIT.ok;
  }

  const code = await runAndAnswer(directory, agent ? undefined : narrationOf);
  if (code === EXIT.interrupted) return code;
  printSuggestions("Where to look:", directory, [
    ["git log --stat", "one tested commit a task"],
    ["cat progress.md", "the summary that the next session reads"],
    ["lineage ui", "all of it, as a page"],
    ["lineage tree", "which session inherited what, and why"],
    ["lineage logs 2 --prompts", agent ? "what an agent was told, and did" : "the shortcut, and its repair"],
  ]);
  return code;
}

/** Runs the backlog. If the agent has asked the expected question, answers it as a person would, and runs again. */
async function runAndAnswer(directory: string, narrate: Narrator | undefined): Promise<ExitCode> {
  const code = await runWithView({ directory }, { narrate });
  if (code !== EXIT.failed) return code;
  // `answer` works on the repository of the current folder.
  process.chdir(directory);
  const { needs } = await readStatus(commandCaller());
  if (!needs.some(({ kind, task }) => kind === "question" && task === QUESTION.task)) return code;

  const type = (command: string): void => print(`\n${paint("bold", `$ ${command}`)}`);
  print(`\n${paint("cyan", `Task ${QUESTION.task} waits for your answer. The demo now types it for you.`)}`);
  type(`lineage answer ${QUESTION.task} "${QUESTION.answer}"`);
  await answer(QUESTION.task, [QUESTION.answer], {});
  type("lineage run");
  return runWithView({ directory });
}

function printSuggestions(title: string, directory: string, suggestions: Suggestion[]): void {
  print(`\n${title}\n  cd ${quoted(directory)}`);
  if (!findProgram("lineage", directory))
    print(`  alias lineage=${quoted(`node ${quoted(packageFile("dist/cli/main.js"))}`)}`);
  for (const [command, what] of suggestions) print(`  ${command.padEnd(26)}${paint("dim", `# ${what}`)}`);
}

function ensureEmptyFolder(folder: string | undefined): string {
  if (folder === undefined) return mkdtempSync(join(tmpdir(), "lineage-demo-"));
  // `npm run demo -- DIR` runs in the package's folder, wherever it was typed.
  const directory = resolve(
    (process.env.npm_lifecycle_event === "demo" && process.env.INIT_CWD) || ".",
    folder,
  );
  if (existsSync(directory) && (!statSync(directory).isDirectory() || readdirSync(directory).length > 0)) {
    throw new InputError({
      cause: `${directory} is not an empty folder.`,
      fix: "Name a new one, or leave it out for a temporary one.",
    });
  }
  mkdirSync(directory, { recursive: true });
  return directory;
}

async function makeProject(directory: string, agent: string | undefined): Promise<void> {
  cpSync(join(DEMO, "project"), directory, { recursive: true });
  const scripted = `agent: scripted
agents:
  # A script that plays a coding agent. No model is involved.
  scripted:
    type: command
    command:
      - ${JSON.stringify(process.execPath)}
      - ${JSON.stringify(join(DEMO, "agent.mjs"))}
    sessions: true
`;
  writeFileSync(
    join(directory, CONFIG_FILE),
    `backlog: feature_list.json\ntest: node --test\nproof: require\n${agent ? `agent: ${agent}\n` : scripted}`,
  );

  const git = new Git(directory);
  await git.run(["init", "-q", "--initial-branch=main"]);
  // Set in this repository alone, so that the demo runs where git has no identity, signing key or hooks.
  const settings = {
    "user.name": "Lineage demo",
    "user.email": "demo@example.com",
    "commit.gpgSign": "false",
    "core.hooksPath": join(directory, ".git", "hooks"),
  };
  for (const [key, value] of Object.entries(settings)) await git.run(["config", key, value]);
  await git.run(["add", "--all"]);
  await git.run(["commit", "-q", "-m", "Start the task board"]);
}

/** By task id, what to tell a newcomer before the task's first step. It describes the script in demo/features.mjs. */
const NARRATION: Record<string, string> = {
  1: "An agent builds each task. Lineage then runs the tests itself (the gate), proves that a test shows the change, has a new session review it, and lands one commit.",
  2: "This time the agent takes a shortcut. It breaks an old test, deletes that test, and says that it is done. The remaining tests pass.",
  3: "This task needs a fact that only you have, so the agent asks. Lineage parks the task, which sets it aside, and goes on to the next.",
  4: "Here the agent says that it is done while a test fails.",
  5: "Here the agent does half of the task, and its tests pass. Only the reviewer can see what is missing.",
};

function narrationOf(progress: Progress): string | undefined {
  return progress.type === "event" && progress.event.type === "task-started"
    ? NARRATION[progress.event.task]
    : undefined;
}
