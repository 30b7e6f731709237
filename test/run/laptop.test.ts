// What a laptop does that a server does not: it sleeps, and its disk ignores case.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { createSpendingRecorder, recoverKilledTurn } from "../../src/runner/actions/spending.ts";
import { findProcess } from "../../src/system/process/table.ts";
import { buildOnly } from "../support/agents.ts";
import { Project, scratchFolder } from "../support/project.ts";

const waitsToGo = async ({ mark, until }) => {
  mark("building");
  await until("go");
};

test("time asleep counts against neither the time nor the idle budget", async () => {
  const steps = buildOnly({ budget: { time: "6s", idle: "6s" }, max_visits: 1 });
  const project = new Project({ config: { steps }, agent: waitsToGo });
  const run = project.start(["run"]);
  const pids = [run.child.pid, await project.marked("building")];

  for (const pid of pids) process.kill(pid, "SIGSTOP");
  await sleep(6500);
  for (const pid of pids) process.kill(pid, "SIGCONT");
  project.mark("go");

  expect((await run.done).code).toBe(0);
  expect([project.landed(), project.turns().length]).toEqual([["one"], 1]);
});

test("nor is it charged to a turn that is killed later", async () => {
  vi.useFakeTimers({ toFake: ["Date", "performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const file = join(scratchFolder(), "spent.json");
  const note = createSpendingRecorder(file);
  // The clocks move on by an hour, and no timer runs.
  vi.advanceTimersByTime(3_600_000);
  note({ requests: 1 });
  expect((await recoverKilledTurn(file, undefined, {})).seconds).toBe(1);
});

test.each([
  ["caffeinate", "ends", "-i cat"],
  ["systemd-inhibit", "is killed", "--what=idle --who=Lineage --why=A run is going cat"],
])("%s holds the machine awake until the run %s", async (name, ending, words) => {
  const project = new Project({ config: { steps: buildOnly() }, agent: waitsToGo });
  const note = join(project.scratch, "holder");
  // Like the real program, the stand-in lasts as long as the command that ends its arguments.
  const standIn = `#!/bin/sh\necho "$$ $*" > ${note}.new; mv ${note}.new ${note}\nfor last; do :; done; exec "$last"\n`;
  writeFileSync(join(project.bin, name), standIn, { mode: 0o755 });
  project.env.DBUS_SYSTEM_BUS_ADDRESS = `unix:path=${project.scratch}/bus`;
  const run = project.start(["run"]);
  await project.marked("building");
  await vi.waitUntil(() => existsSync(note), { timeout: 30_000 });
  const [pid, ...given] = readFileSync(note, "utf8").trim().split(" ");
  expect([given.join(" "), findProcess(Number(pid))?.pid]).toEqual([words, Number(pid)]);

  if (ending === "is killed") run.child.kill("SIGKILL");
  project.mark("go");
  await run.done;

  await vi.waitUntil(() => !findProcess(Number(pid)), { timeout: 30_000 });
});

test("on a volume that ignores case, the summary is committed in the tracked PROGRESS.md", async () => {
  const project = new Project({ config: { steps: buildOnly() }, files: { "PROGRESS.md": "Mine\n" } });
  project.git("config", "core.ignorecase", "true");

  await project.exits(0, "run");

  expect(project.git("ls-tree", "--name-only", "main").match(/^progress\.md$/gim)).toEqual(["PROGRESS.md"]);
  expect(project.git("show", "main:PROGRESS.md")).toMatch(/Mine.*Did it/s);
  expect(project.git("status", "--porcelain")).toBe("");
});
