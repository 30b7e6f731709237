import { expect } from "vitest";
import { Project, Sandbox } from "../support/project.ts";

export const KEEP = "The old column. Why: a worker writes it (paths: src/compat.txt; check: deployed)";
export const WAIT = "The worker is deployed (check: deployed)";
const FACT = "Reads fall back. Evidence: tried it (files: src/compat.txt)";
export const STOP = [
  "--state",
  "Both columns are read.",
  "--why",
  "A worker writes the old one.",
  "--next",
  "Deploy it.",
];

/** Commits a stop with a keep and a fact, both on src/compat.txt. */
export function handOff(sandbox: Sandbox) {
  return sandbox.exits(0, "handoff", ...STOP, "--keep", KEEP, "--verified", FACT, "--commit");
}

/** Its check `deployed` passes once the ignored file `deployed` exists. */
export function migrating(options = {}) {
  return new Project({
    ...options,
    files: { "src/compat.txt": "old\n", ".gitignore": "deployed\nran\n" },
    config: { checks: { deployed: "touch ran; test -f deployed" }, ...options.config },
  });
}

/** A repository with one commit, and no lineage.yaml. */
export function plainRepository(files = { "app.txt": "app\n" }) {
  const sandbox = new Sandbox();
  sandbox.git("init", "-q");
  sandbox.commit(files, "Start");
  return sandbox;
}

export function cloneOf(origin: Sandbox, ...flags) {
  const clone = new Sandbox();
  clone.git("clone", "-q", ...flags, `file://${origin.root}`, clone.root);
  return clone;
}

/** Sends one event to the hook, as Claude Code would, and returns its answer. */
export async function hook(sandbox: Sandbox, hook_event_name: string, fields = {}) {
  const event = { hook_event_name, session_id: "s1", cwd: sandbox.root, ...fields };
  const { code, stdout } = await sandbox.start(["hook", "claude"], JSON.stringify(event)).done;
  expect(code).toBe(0);
  return stdout ? JSON.parse(stdout) : null;
}
