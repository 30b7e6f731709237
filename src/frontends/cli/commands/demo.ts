/** `lineage demo`: creates a sample project and runs the line on it. */
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { PROFILES } from "../../../agents/registry.ts";
import { suggest } from "../../../core/nearest.ts";
import { quoted } from "../../../core/text.ts";
import { CONFIG_FILE } from "../../../project/config/schema.ts";
import { Git } from "../../../repo/git/git.ts";
import { InputError } from "../../../system/input-error.ts";
import { packageFile } from "../../../system/package-file.ts";
import { findProgram } from "../../../system/process/environment.ts";
import { EXIT, type ExitCode } from "../exit-codes.ts";
import { paint, print, printStderr } from "../terminal.ts";
import { runWithView } from "./run.ts";

const DEMO = packageFile("demo");

export async function runDemo(folder: string | undefined, { agent }: { agent?: string }): Promise<ExitCode> {
  if (agent !== undefined && !PROFILES.has(agent)) {
    throw new InputError({
      cause: `There is no agent "${agent}".`,
      fix: `${suggest(agent, [...PROFILES.keys()])} Leave the flag out for the scripted one.`,
    });
  }
  const directory = ensureEmptyFolder(folder);
  await makeProject(directory, agent);
  printStderr(`A task board with five features to build, in ${directory}`);
  printStderr(
    agent
      ? `The agent is your own ${agent}, so this spends real tokens.`
      : "The agent is scripted: no model is called and nothing is spent. Git, the tests and the line are real.",
  );

  const code = await runWithView({ directory });
  if (code === EXIT.interrupted) return code;
  const lineage = findProgram("lineage", directory)
    ? "lineage"
    : `node ${quoted(packageFile("dist/cli/main.js"))}`;
  const suggestions = [
    ["git log --stat", "one tested commit a task"],
    ["cat progress.md", "the summary; each entry is in .lineage/log/"],
    ["lineage ui", "all of it, as a page"],
    ["lineage tree", "which session inherited what, and why"],
    ["lineage logs 2 --prompts", agent ? "what an agent was told, and did" : "the red exit, and its repair"],
    [
      "lineage logs 3 --prompts",
      agent ? "the same for another task" : "the failed review, and the resumed fix",
    ],
  ] as const;
  print(`\nWhere to look:\n  cd ${quoted(directory)}`);
  if (lineage !== "lineage") print(`  alias lineage=${quoted(lineage)}`);
  for (const [command, what] of suggestions) print(`  ${command.padEnd(26)}${paint("dim", `# ${what}`)}`);
  return code;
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
    command: ${JSON.stringify([process.execPath, join(DEMO, "agent.mjs")])}
    sessions: true
`;
  writeFileSync(
    join(directory, CONFIG_FILE),
    `backlog: feature_list.json\ntest: node --test\n${agent ? `agent: ${agent}\n` : scripted}`,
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
