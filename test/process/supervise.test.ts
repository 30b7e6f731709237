import { spawn } from "node:child_process";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { TextLineSplitter } from "../../src/system/lines.ts";
import { ProcessRegistry } from "../../src/system/process/registry.ts";
import { stopTree } from "../../src/system/process/stop.ts";
import { launch, supervise } from "../../src/system/process/supervise.ts";
import { findProcess, readBootId } from "../../src/system/process/table.ts";
import { scratchFolder } from "../support/project.ts";

const onLinux = test.runIf(process.platform === "linux");
/** Leaves the group and loses its parent, and only then lets the script go on. */
const STRAY = `(setsid sh -c 'echo $$ > stray; exec sleep 300' >/dev/null 2>&1 &); until [ -s stray ]; do sleep 0.01; done`;

const pidIn = (directory, name) =>
  vi.waitUntil(
    () => readdirSync(directory).includes(name) && Number(readFileSync(join(directory, name), "utf8")),
    {
      timeout: 30_000,
      interval: 10,
    },
  );

/** A process that Lineage did not start. */
function stranger(directory, script = "exec sleep 300") {
  const child = spawn("sh", ["-c", script], { cwd: directory, detached: true, stdio: "ignore" });
  onTestFinished(() => void process.kill(-child.pid, "SIGKILL"));
  return child;
}

describe("a program that ends", () => {
  onLinux("leaves no stray, and a stranger in the same folder is left alone", async () => {
    const directory = scratchFolder();
    const ending = supervise({ command: STRAY, directory });
    const other = stranger(directory);
    await ending;
    expect(findProcess(await pidIn(directory, "stray"))).toBeUndefined();
    expect(findProcess(other.pid)).toBeDefined();
  });

  test("is not held up by a child that keeps its output open, even one with a cleared environment", async () => {
    const exit = await supervise({ command: "env -i sleep 300 & echo $!", directory: scratchFolder() });
    expect(exit).toMatchObject({ code: 0, stopped: null });
    expect(findProcess(Number(exit.output))).toBeUndefined();
  });

  test("costs no timer, so nothing waits on the way", async () => {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    const exit = await supervise({
      command: "echo hi",
      directory: scratchFolder(),
      seconds: 9,
      idleSeconds: 9,
    });
    expect([exit.output, vi.getTimerCount()]).toEqual(["hi", 0]);
  });
});

test.each([
  ["silent", "sleep 300", { idleSeconds: 0.2 }, "idle"],
  ["noisy", "yes", { seconds: 0.2, idleSeconds: 30 }, "time"],
  ["deaf to signals", "trap '' INT TERM; echo up; sleep 300", { idleSeconds: 1 }, "idle"],
])("a hang that is %s is ended", async (_, script, limits, stopped) => {
  const exit = await supervise({ command: `echo $$; ${script}`, directory: scratchFolder(), ...limits });
  expect(exit.stopped).toBe(stopped);
  expect(findProcess(Number.parseInt(exit.output, 10))).toBeUndefined();
});

test("endless output keeps its start and its end, and commands that share a log share its limit", async () => {
  const directory = scratchFolder();
  const log = join(directory, "log");
  const lines = [];
  const command = "echo first; head -c 30000000 /dev/zero; echo; echo last";
  for (let round = 0; round < 2; round++) {
    const { output } = await supervise({ command, directory, log, onLine: (line) => lines.push(line) });
    expect(output).toMatch(/^first\n.*bytes left out.*\nlast$/s);
  }
  expect(lines).toEqual(["first", "last", "first", "last"]);
  expect(statSync(log).size).toBeLessThan(50_200_000);
  await supervise({ command: "echo anew", directory, log });
  expect(readFileSync(log, "utf8")).toBe("anew\n");
});

test("a line that is split inside a character is whole again", () => {
  const seen = [];
  const lines = new TextLineSplitter((line) => seen.push(line));
  for (const byte of Buffer.from("é\n\nü\n")) lines.add(Buffer.from([byte]));
  expect(seen).toEqual(["é", "ü"]);
});

describe("what a killed run left", () => {
  onLinux.each([
    ["is stopped, with its strays", (record) => record],
    ["is stopped, if the kill came before its id was recorded", (record) => `${record.split("\n")[0]}\n{"ma`],
  ])("%s", async (_, cut) => {
    const directory = scratchFolder();
    const folder = join(directory, "processes");
    const running = launch({
      command: `${STRAY}; echo $$ > own; sleep 300`,
      directory,
      processes: new ProcessRegistry(folder),
    });
    onTestFinished(() => running.stop());
    const pids = [await pidIn(directory, "own"), await pidIn(directory, "stray")];
    const record = join(folder, readdirSync(folder)[0]);
    writeFileSync(record, cut(readFileSync(record, "utf8")));

    expect(await new ProcessRegistry(folder).stopLeftovers()).toBe(1);

    expect([...pids.map(findProcess), readdirSync(folder)]).toEqual([undefined, undefined, []]);
  });

  test("is not confused with a process or a group that has since been given its id", async () => {
    const directory = scratchFolder();
    const [whole, headless] = [stranger(directory), stranger(directory, "sleep 300 & echo $! > member")];
    const member = await pidIn(directory, "member");
    await vi.waitUntil(() => !findProcess(headless.pid), { timeout: 30_000 });
    const folder = join(directory, "processes");
    const processes = new ProcessRegistry(folder);
    const records = [
      { leader: { pid: whole.pid, started: "1" }, boot: readBootId() },
      { leader: { pid: headless.pid, started: "1" }, boot: readBootId() },
      { leader: findProcess(whole.pid), boot: "an earlier one" },
    ];
    for (const [index, record] of records.entries())
      writeFileSync(
        join(folder, `${index}`),
        `${JSON.stringify({ mark: "the-mark", directory, ...record })}\n`,
      );

    expect(await processes.stopLeftovers()).toBe(0);

    expect([whole.pid, member].filter(findProcess)).toHaveLength(2);
  });
});

test("what a program starts as it is being stopped is ended too, even with no mark to read", async () => {
  const directory = scratchFolder();
  const script = `trap 'env -i /bin/sh -c "echo \\$\\$ > late; exec /bin/sleep 30" & until [ -s late ]; do :; done; exit' INT
echo $$ > up; while :; do sleep 0.05; done`;
  spawn("sh", ["-c", script], { cwd: directory, detached: true, stdio: "ignore" });
  await stopTree({ mark: "unseen", directory, leader: findProcess(await pidIn(directory, "up")) });
  const late = await pidIn(directory, "late");
  await vi.waitUntil(() => findProcess(late) === undefined, { timeout: 10_000 });
});

test("what a program leaves is ended too, when the stop comes between its exit and the news of it", async () => {
  const directory = scratchFolder();
  const controller = new AbortController();
  const command = `env -i /bin/sh -c 'echo $$ > left; exec /bin/sleep 30' & until [ -s left ]; do :; done; echo $$ > own`;
  const running = launch({ command, directory, signal: controller.signal });
  const idIn = (name) => Number(readFileSync(join(directory, name), { encoding: "utf8", flag: "a+" }));
  // This wait blocks, so that Node cannot hear of the exit.
  while (!idIn("own") || findProcess(idIn("own")));
  controller.abort();
  await running.stop();
  expect(findProcess(idIn("left"))).toBeUndefined();
});
