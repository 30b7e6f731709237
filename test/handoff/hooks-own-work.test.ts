// Which changes the hooks take for the session's own, on simulated events.
import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { slowTest } from "../support/full.ts";
import { handOff, hook, migrating, plainRepository } from "./support.ts";

const KEPT = "edited while its keep is open";
const BUSY = { background_tasks: [{ id: "b1" }] };

/** The sandbox's PATH has no `seq`. */
const LINES = 'lines() { n=$1; while [ $((n -= 1)) -ge 0 ]; do echo "line $n"; done; }';

const shell = ({ root, env }, command) =>
  spawnSync("/bin/sh", ["-c", `${LINES}; ${command}`], { cwd: root, env });

/** The reason for which the turn's stop is blocked, if it is. */
async function turn(sandbox, command, { hasTool = true, stop = {} } = {}) {
  await hook(sandbox, "UserPromptSubmit");
  shell(sandbox, command);
  if (hasTool) await hook(sandbox, "PostToolUse");
  return (await hook(sandbox, "Stop", stop))?.reason;
}

async function keeping() {
  const project = migrating();
  await handOff(project);
  return project;
}

test("a Codex turn has its changes though no tool's hook was called", async () => {
  const sandbox = plainRepository();
  const send = (hook_event_name) => {
    const event = { hook_event_name, session_id: "s1", cwd: sandbox.root };
    return sandbox.start(["hook", "codex"], JSON.stringify(event)).done;
  };
  await sandbox.exits(0, "install", "codex");
  await send("UserPromptSubmit");
  shell(sandbox, "lines 200 > a.txt");
  expect((await send("Stop")).stdout).toContain("about 200 lines");
});

test("background work counts in a turn with no tool, while it runs and as it ends", async () => {
  const sandbox = plainRepository();
  sandbox.env.LINEAGE_HOOKS = "strict";
  await sandbox.exits(0, "install", "claude");
  expect(await turn(sandbox, "lines 9 > a.txt", { hasTool: false, stop: BUSY })).toContain("changed a.txt,");
  expect(await turn(sandbox, "lines 9 > b.txt", { hasTool: false })).toContain("changed b.txt,");
  expect(await turn(sandbox, "lines 9 > c.txt", { hasTool: false })).toBeUndefined();
});

test("a sub-agent's edit between turns is asked about at the next stop", async () => {
  const project = await keeping();
  await turn(project, ":", { hasTool: false, stop: BUSY });
  shell(project, "lines 200 > src/compat.txt");
  await hook(project, "PostToolUse");
  expect(await turn(project, ":", { hasTool: false })).toMatch(/its keep is open.*about 200 lines/s);
});

test("a revert that is not committed is the session's edit", async () => {
  const project = migrating();
  project.commit({ "src/compat.txt": "a fallback\n" }, "Add the fallback");
  const added = project.git("rev-parse", "HEAD");
  await handOff(project);
  expect(await turn(project, `git revert -n ${added}`)).toContain(KEPT);
});

slowTest.each([
  ["the turn's own commit counts", true],
  ["an earlier commit does not count", false],
])("when a rebase stops on a conflict, %s", async (_, isOwn) => {
  const sandbox = plainRepository();
  shell(sandbox, "git branch work; echo theirs > app.txt; git commit -qam Theirs; git switch work");
  const commit = "echo mine > app.txt; lines 200 > big.txt; git add -A; git commit -qm Mine";
  if (!isOwn) shell(sandbox, commit);
  const reason = await turn(sandbox, `${isOwn ? commit : ":"}; git rebase main`);
  expect(sandbox.read("app.txt")).toContain("<<<<<<<");
  expect(reason).toEqual(isOwn ? expect.stringContaining("big.txt") : undefined);
});

slowTest("a stash hides no edit that only matches it, and none to kept code", async () => {
  const project = await keeping();
  shell(project, "lines 200 > src/app.txt; git stash");
  expect(await turn(project, "lines 200 > src/app.txt")).toContain("about 200 lines");
  shell(project, "echo gone > src/compat.txt; git stash");
  expect(await turn(project, "git stash pop")).toContain(KEPT);
});

slowTest(
  "what the session wrote and stashed counts when it is popped, and the user's edit does not",
  async () => {
    const sandbox = plainRepository();
    shell(sandbox, "lines 900 > theirs.txt");
    expect(await turn(sandbox, "lines 200 > mine.txt; git stash -u")).toBeUndefined();
    expect(await turn(sandbox, "git stash pop")).toContain("about 200 lines");
  },
);

slowTest("a done handoff from a session that the hooks do not know ends the piece of work", async () => {
  const sandbox = plainRepository();
  expect(await turn(sandbox, "lines 100 > a.txt")).toContain("about 100 lines");
  sandbox.env.CLAUDE_CODE_SESSION_ID = "unknown";
  await sandbox.exits(0, "handoff", "--goal", "Export", "--state", "Built", "--done");
  delete sandbox.env.CLAUDE_CODE_SESSION_ID;
  expect(await turn(sandbox, "lines 300 > b.txt")).toContain("about 300 lines");
});
