import { spawnSync } from "node:child_process";
import { findProgram } from "../../src/process/environment.ts";

const TRIAL = ["--ro-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "true"];

/** Returns the program's path. Without it the test is skipped, except in CI on Linux. */
export function needBubblewrap({ skip }) {
  const bwrap = findProgram("bwrap", "/");
  if (bwrap && spawnSync(bwrap, TRIAL).status === 0) return bwrap;
  if (process.env.CI && process.platform === "linux")
    throw new Error("bubblewrap is missing or cannot run, and CI may not skip this test");
  return skip("bubblewrap is missing or cannot run here");
}
