// What today's command does with a released project. It uses every command that has --json on the way.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { answer, save, user } from "../audit/support.ts";
import { MAIN } from "../support/project.ts";
import { serve } from "../web/support.ts";
import { answeredRoutes, commandLine, fieldsOf, mcpTools, settings } from "./interfaces.ts";
import { hookEvent } from "./scenario.ts";

const pick =
  (...keys) =>
  (object) =>
    Object.fromEntries(keys.map((key) => [key, object[key]]));

/** What the records say, less its wording, which may change. */
export async function readingOf(project) {
  const [status, tree, pickup, experiment] = await Promise.all(
    ["status", "tree", "pickup", "experiment"].map(async (command) => {
      const { stdout, stderr } = await project.exits(0, command, "--json");
      expect(stderr).not.toMatch(/damaged|edited|left out/);
      return JSON.parse(stdout);
    }),
  );
  return {
    tasks: status.tasks.map(pick("id", "state", "commit", "branch")),
    usage: status.usage,
    visits: tree.visits.map(pick("task", "step", "session", "parent", "outcome", "usage")),
    keep: pickup.keep.map(pick("id", "what")),
    waiting_on: pickup.waiting_on.map(pick("id", "what", "passed")),
    experiment: pick("id", "finished", "usage")(experiment),
  };
}

/** Finishes every task. Returns the interfaces that it met, a line each. */
export async function carryOn(project) {
  const met = [...commandLine(), ...settings(), ...(await mcpTools(project))];
  const json = async (code, command, ...args) => {
    const printed = JSON.parse((await project.exits(code, command, ...args, "--json")).stdout);
    expect(printed.version).toBe(1);
    met.push(...fieldsOf(printed, `json ${command} `));
    return printed;
  };
  const records = [
    user("Mend the form"),
    answer("a", { write: 9000 }),
    answer("b", { at: 900, write: 9000 }),
  ];
  const transcript = save(
    join(project.scratch, "s1.jsonl"),
    records.map((record) => ({ ...record, cwd: project.root })),
  );
  project.commit({ "src/app.txt": "Changed since a fact was verified\n" });

  const looks = [
    ["status"],
    ["tasks"],
    ["tree"],
    ["logs", "landed"],
    ["pickup"],
    ["pickup", "parked"],
    ["experiment"],
    ["experiment", "--list"],
    ["experiment", "--vary", "build.model=small,large", "--dry-run"],
    ["run", "--dry-run"],
    ["ui", "--export", "../page.html"],
    ["audit", transcript],
    ["advise", transcript],
    ["continue", transcript, "--brief"],
  ];
  for (const args of looks) await json(0, ...args);
  const server = await serve(project);
  met.push(...(await answeredRoutes(server.url)));
  server.child.kill("SIGTERM");
  expect(installedHook(project)).toContain("The old column");

  await json(0, "stop");
  await json(0, "approve", "waiting");
  await json(0, "retry", "parked");
  await json(0, "retry", "--all");
  writeFileSync(join(project.home, "deployed"), "");
  const { tasks } = await json(3, "run");
  for (const { id, state } of tasks) if (state === "waiting" && id !== "later") await json(0, "approve", id);
  await json(0, "reject", "later", "--why", "Once more");
  await json(3, "run");
  await json(0, "approve", "later");
  await json(0, "run");

  await json(0, "doctor");
  // The edit to src/app.txt above was to a file that the release's log keeps.
  await json(1, "check");
  await json(
    0,
    "handoff",
    "--commit",
    "--decision",
    "Reworded src/app.txt. Why: the old column is still read",
  );
  await json(0, "check");
  await json(0, "probe");
  await json(0, "draft", "Let people log in", "--dry-run");
  await json(0, "handoff", "--goal", "Rename the column", "--state", "The old one is gone", "--done");
  await json(0, "install", "claude", "--remove");
  await json(0, "clean");
  await json(0, "init", "--force", "--test", "true");
  return [...new Set(met)].toSorted();
}

/** What the released settings' own command tells a new session. */
function installedHook(project) {
  writeFileSync(join(project.bin, "lineage"), `#!/bin/sh\nexec node '${MAIN}' "$@"\n`, { mode: 0o755 });
  const [{ command }] = JSON.parse(project.read(".claude/settings.json")).hooks.SessionStart[0].hooks;
  const { root: cwd, env } = project;
  return execFileSync("sh", ["-c", command], {
    cwd,
    env,
    input: hookEvent(project, "SessionStart"),
  }).toString();
}
