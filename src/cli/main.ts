#!/usr/bin/env node

// A reader that has left, as `head` does, or a closed terminal, must not end a run.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

// A hook runs at every turn of a session, so it does not wait for the argument parser to load.
if (process.argv.slice(2).join(" ") === "hook claude") {
  const { hook } = await import("./commands/hook.ts");
  process.exitCode = await hook();
} else {
  const { runProgram } = await import("./program.ts");
  process.exitCode = await runProgram(process.argv);
}
