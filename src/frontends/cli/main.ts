#!/usr/bin/env node
/** The entry point of the `lineage` command. */
import type { ExitCode } from "./exit-codes.ts";
import { HOOKED_AGENT_NAMES } from "./hooked-agents.ts";

async function main(): Promise<ExitCode> {
  // A hook and the status line run at every turn, so they skip loading the argument parser and the output streams.
  const line = process.argv.slice(2).join(" ");
  const agent = HOOKED_AGENT_NAMES.find((name) => line === `hook ${name}` || line === `hook ${name} --user`);
  if (agent) return (await import("./commands/hook.ts")).answerHook(agent, { user: line.endsWith("--user") });
  if (line === "statusline") return (await import("./commands/statusline.ts")).showStatusLine();
  // A closed pipe (`lineage run | head`) or a closed terminal must not end a run.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  return (await import("./program.ts")).runProgram(process.argv);
}

// If the event loop empties before `main` settles, Node exits. That must not look like success.
process.exitCode = 1;
void main().then((code) => {
  process.exitCode = code;
});
