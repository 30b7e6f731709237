import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../../src/system/process/environment.ts";

const TRIAL = ["--ro-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "true"];

/** Returns the program's path. Without it the test is skipped, except in CI on Linux. */
export function needBubblewrap({ skip }) {
  const bwrap = findProgram("bwrap", "/");
  if (bwrap && spawnSync(bwrap, TRIAL).status === 0) return bwrap;
  if (process.env.CI && process.platform === "linux")
    throw new Error("bubblewrap is missing or cannot run, and CI may not skip this test");
  return skip("bubblewrap is missing or cannot run here");
}

/** Puts what the sandbox needs on the project's PATH. A Mac needs nothing. */
export function allowSandbox(context, project) {
  if (process.platform === "darwin") return project;
  needBubblewrap(context);
  return withPrograms(context, project, "bwrap", "socat", "nsenter");
}

/** Puts more of this machine's programs on the project's PATH. Without one the test is skipped, except in CI. */
export function withPrograms({ skip }, project, ...names) {
  for (const name of names) {
    const path = findProgram(name, "/");
    if (!path && process.env.CI && process.platform === "linux") throw new Error(`${name} is missing`);
    if (!path) skip(`${name} is missing`);
    symlinkSync(path, join(project.bin, name));
  }
  return project;
}
