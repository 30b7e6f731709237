// Makes a clone ready to run: installs what is missing, and builds what is out of date.
// With --agents it also installs the pinned agent programs and tools that the tests run.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { ensureFreshBuild } from "./freshness.mjs";

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function npm(command, cwd) {
  const { status } = spawnSync(`npm ${command}`, { cwd, shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

function install(folder, how) {
  const installedAt = changedAt(join(folder, "node_modules/.package-lock.json"));
  if (installedAt < changedAt(join(folder, "package-lock.json"))) {
    npm(`${how} --include=dev --no-audit --no-fund`, folder);
  }
}

install(".", "ci");
// This lock lists OpenCode's Linux builds only, which `npm ci` would refuse.
if (process.argv.includes("--agents")) install("test/agents", "install --no-save");
if (process.argv.includes("--agents")) install("test/tools", "ci");

ensureFreshBuild();
