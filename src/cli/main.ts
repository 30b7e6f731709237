#!/usr/bin/env node
import { runProgram } from "./program.ts";

// A reader that has left, as `head` does, or a closed terminal, must not end a run.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

process.exitCode = await runProgram(process.argv);
