#!/usr/bin/env node
// A hook runs at every turn of a session, so it does not wait for the argument parser or the output streams.
if (/^hook (claude|codex)$/.test(process.argv.slice(2).join(" "))) {
  const { hook } = await import("./commands/hook.ts");
  process.exitCode = await hook();
} else {
  // A reader that has left, as `head` does, or a closed terminal, must not end a run.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  const { runProgram } = await import("./program.ts");
  process.exitCode = await runProgram(process.argv);
}
