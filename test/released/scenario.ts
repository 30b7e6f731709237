// One project, left with every kind of record that Lineage stores, and much of its work unfinished.
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { stringify } from "yaml";
import { saveFleetNote } from "../../src/fleet/local/records.ts";
import { findProcess } from "../../src/system/process/table.ts";
import { PACKAGE, Project, TEST } from "../support/project.ts";

/** It is copied as text, so it can use nothing around it. Once `$HOME/deployed` exists, nothing stops it. */
async function agent({ task, step, approach, prompt, n, write, exists, mark, until }) {
  const usage = { input: 100, cache_write: 2000, cache_read: 9000, output: 50, usd: 0.25 };
  const deployed = exists(`${process.env.HOME}/deployed`);
  if (step === "draft") return { usage, next: ["Add a form\nIt shows"] };
  if (step === "probe") return { usage, keep: [{ what: "The old column" }] };
  if (!["build", "race", "review"].includes(step)) {
    const questions = [...prompt.matchAll(/^- (Q\d+):/gm)];
    return { usage, verified: questions.map(([, fact]) => ({ fact })) };
  }
  if (step === "review") {
    const finding = { severity: "major", file: "src/landed.txt", line: 1, text: "Say more." };
    return { usage, findings: task === "landed" && n === 1 ? [finding] : [] };
  }
  if (task === "half-done" && !deployed) {
    write("src/begun.txt", "Written before the kill\n");
    mark("editing");
    await until("killed");
    return null;
  }
  write(`src/${task}.txt`, task === "landed" && n === 1 ? "BROKEN\n" : `${approach ?? n}\n`);
  if (task === "parked" && !deployed) {
    const waiting_on = [{ what: "The worker is deployed", check: "deployed" }];
    return { usage, outcome: "blocked", why_stopped: "The old worker is live.", waiting_on };
  }
  if (task !== "landed") return { usage };
  return {
    usage,
    context_tokens: 11_000,
    files_read: ["src/app.txt"],
    verified: [{ fact: "The app starts", evidence: "It was run", files: ["src/app.txt"] }],
    refuted: [{ claim: "The cache is at fault", why: "It is off" }],
    tried: [{ what: "A longer timeout", result: "No change" }],
    decisions: [{ what: "Read both columns", why: "The worker writes the old one" }],
    keep: [{ what: "The old column", why: "The worker writes it", paths: ["src/app.txt"] }],
  };
}

/** The agent is found on PATH, so that the configuration holds no path of this machine. */
export function withAgent(sandbox) {
  const line = `exec node '${join(PACKAGE, "test/support/agent.mjs")}' '${sandbox.scratch}'`;
  writeFileSync(join(sandbox.bin, "scripted-agent"), `#!/bin/sh\n${line}\n`, { mode: 0o755 });
  Project.prototype.script.call(sandbox, agent);
  return sandbox;
}

const configWith = (steps) =>
  stringify({
    version: 1,
    backlog: "TODO.md",
    test: TEST,
    setup: "touch made-by-setup",
    checks: { deployed: 'test -e "$HOME/deployed"' },
    agents: { scripted: { type: "command", command: ["scripted-agent"], sessions: true } },
    steps,
  });

export async function playScenario() {
  const race = { race: { approaches: ["Short", "Long"], score: "cat src/raced.txt" }, land: null };
  const project = withAgent(
    new Project({
      tasks: ["Raced", "Landed", "Parked", "Waiting", "Approved", "Landing", "Half done", "Later"],
      files: { "lineage.yaml": configWith(race) },
    }),
  );
  const only = (...ids) => ids.flatMap((id) => ["--task", id]);
  await project.exits(0, "run", ...only("raced"));

  project.commit({ "lineage.yaml": configWith({ build: null, land: null }) });
  await project.exits(0, "experiment", "--vary", "build.model=small,large", "--tasks", "later,");

  const line = { build: null, review: { on_fail: "build" }, approve: { on_fail: "build" }, land: null };
  project.commit({ "lineage.yaml": configWith(line) });
  await project.exits(1, "run", ...only("landed", "parked", "waiting", "approved", "landing"));
  await project.exits(0, "approve", "landed");
  await project.exits(0, "reject", "waiting", "--why", "Try once more");
  await project.exits(3, "run", ...only("landed", "waiting"));

  const stop = ["--goal", "Rename the column", "--state", "Both are read", "--why", "The old worker is live"];
  const wait = ["--waiting-on", "The release is announced", "--next", "Drop the old one"];
  await project.exits(0, "handoff", ...stop, ...wait, "--commit");
  writeFileSync(join(project.bin, "lineage"), "#!/bin/sh\n", { mode: 0o755 });
  await project.exits(0, "install", "claude");
  await project.exits(0, "install", "rules");
  project.git("add", "--all");
  project.git("commit", "-q", "-m", "Connect the agent");
  await project.start(["hook", "claude"], hookEvent(project, "SessionStart")).done;

  await project.exits(0, "approve", "landing");
  await killMidway(project, ["run", "--jobs", "2", ...only("landing", "half-done")]);
  await project.exits(0, "approve", "approved");
  await project.exits(0, "status");
  // A fleet's run that has ended. This is the one record here that no command wrote.
  saveFleetNote(join(project.root, ".git/lineage"), {
    address: "localhost:7233",
    workflow: "lineage",
    base: "main",
    remote: "origin",
    read: { execution: "", event: 0 },
    going: false,
    tasks: [],
    tip: project.git("rev-parse", "main"),
  });
  return project;
}

export const hookEvent = ({ root }, name) =>
  JSON.stringify({ hook_event_name: name, session_id: "by-hand", source: "startup", cwd: root });

/** `kill -9`, while one task's agent has uncommitted edits and another's landing is about to move the base. */
async function killMidway(project, args) {
  const [git, real] = [join(project.bin, "git"), join(project.scratch, "git")];
  renameSync(git, real);
  const hold = `echo $$ > '${project.scratch}/merging'; until [ -e '${project.scratch}/killed' ]; do sleep 0.05; done`;
  const shim = `#!/bin/sh\ncase "$*" in *" merge "*--ff-only*) ${hold}; exit 1;; esac\nexec '${real}' "$@"\n`;
  writeFileSync(git, shim, { mode: 0o755 });

  const { child, done } = project.start(args);
  const held = [await project.marked("editing"), await project.marked("merging")];
  child.kill("SIGKILL");
  project.mark("killed");
  await done;
  await vi.waitUntil(() => !held.some(findProcess), { timeout: 60_000 });
  renameSync(real, git);
}
