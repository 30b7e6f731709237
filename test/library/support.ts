import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { PACKAGE, type Project } from "../support/project.ts";

/** Gives this process the project's scrubbed environment, which the library reads as a command would. */
export function enter(project: Project) {
  for (const name of new Set([...Object.keys(process.env), ...Object.keys(project.env)]))
    vi.stubEnv(name, project.env[name]);
  onTestFinished(() => void vi.unstubAllEnvs());
  return project;
}

/** A folder from which "session-lineage" is the built package. */
export function consumerIn(scratch) {
  const folder = join(scratch, "consumer");
  mkdirSync(join(folder, "node_modules"), { recursive: true });
  symlinkSync(PACKAGE, join(folder, "node_modules/session-lineage"));
  return folder;
}

export const aborted = (signal) =>
  new Promise((resolve) => (signal.aborted ? resolve(undefined) : signal.addEventListener("abort", resolve)));
