#!/usr/bin/env node
/** The entry point of the `lineage` command. */
import type { ExitCode } from "./exit-codes.ts";
import { HOOKED_AGENT_NAMES } from "./hooked-agents.ts";

async function main(): Promise<ExitCode> {
  // A hook runs at every turn of a session, so it skips loading the argument parser and the output streams.
  if (HOOKED_AGENT_NAMES.some((agent) => process.argv.slice(2).join(" ") === `hook ${agent}`))
    return (await import("./commands/hook.ts")).answerHook();
  // A closed pipe (`lineage run | head`) or a closed terminal must not end a run.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  return (await import("./program.ts")).runProgram(process.argv);
}

// If the event loop empties before `main` settles, Node exits. That must not look like success.
process.exitCode = 1;
void main().then((code) => {
  process.exitCode = code;
});
