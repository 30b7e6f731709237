#!/usr/bin/env node
import type { ExitCode } from "./exit-codes.ts";
import { HOOKED_AGENT_NAMES } from "./hooked-agents.ts";

async function main(): Promise<ExitCode> {
  // A hook runs at every turn of a session, so it does not wait for the argument parser or the output streams.
  if (HOOKED_AGENT_NAMES.some((agent) => process.argv.slice(2).join(" ") === `hook ${agent}`))
    return (await import("./commands/hook.ts")).hook();
  // A reader that has left, as `head` does, or a closed terminal, must not end a run.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  return (await import("./program.ts")).runProgram(process.argv);
}

// Should the work come to a standstill with nothing left to wait for, that must not pass for success.
process.exitCode = 1;
void main().then((code) => {
  process.exitCode = code;
});
