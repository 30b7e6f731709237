// As on macOS: processes are found through ps and lsof.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { findProgram } from "../../src/system/process/environment.ts";
import { supervise } from "../../src/system/process/supervise.ts";
import { findProcess, sendSignal } from "../../src/system/process/table.ts";
import { scratchFolder } from "../support/project.ts";

vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  return { ...fs, existsSync: (path: string) => !path.startsWith("/proc") && fs.existsSync(path) };
});

/** As an agent runs a script: in a session of its own, which ends and leaves its server with no parent. */
const AGENT = `require("child_process").spawn("sh", ["-c", '"$0" -e "setTimeout(() => {}, 3e5)" & echo $! > server', process.execPath], { detached: true, stdio: "ignore" })`;

test("a server that a script starts with & is stopped, and a stranger in the same folder is not", async () => {
  expect(findProgram("lsof", "/"), "This test needs lsof").toBeDefined();
  const directory = scratchFolder();
  const stranger = spawn("sleep", ["300"], { cwd: directory, detached: true, stdio: "ignore" });
  onTestFinished(() => void stranger.kill("SIGKILL"));

  await supervise({ command: [process.execPath, "-e", AGENT], directory });

  const server = Number(readFileSync(join(directory, "server"), "utf8"));
  const left = findProcess(server);
  if (left) sendSignal(server, "SIGKILL");
  expect(left).toBeUndefined();
  expect(findProcess(stranger.pid)?.started).toMatch(/\d\d:\d\d:\d\d/);
});
