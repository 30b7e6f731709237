// Four workers against one, on a real Temporal server, and how long a landing takes.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { instantProject, timeRun } from "../instant.mjs";
import { MAIN } from "../scratch.mjs";
import { median } from "../timing.mjs";

const TASKS = 12;
const TURN_SECONDS = 5;
const TARGET = 3;

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts a program, waits until it has printed `ready`, and returns a function that ends it. */
async function start(command, options, ready) {
  const child = spawn(command[0], command.slice(1), options);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  while (!ready.test(output)) {
    if (child.exitCode !== null) throw new Error(output);
    await sleep(50);
  }
  return async () => child.kill() && once(child, "exit");
}

async function timeFleet(scratch, address, workers) {
  const project = instantProject(scratch, TASKS, { sleepSeconds: TURN_SECONDS });
  const remote = `${project.root}.git`;
  project.run("git", ["clone", "-q", "--bare", ".", remote]);
  project.run("git", ["remote", "add", "origin", remote]);
  const ends = [];
  try {
    for (let index = 0; index < workers; index++) {
      const cwd = `${project.root}-${index}`;
      project.run("git", ["clone", "-q", remote, cwd]);
      const command = [process.execPath, MAIN, "worker", "--temporal", address];
      ends.push(await start(command, { cwd, env: scratch.env }, /is ready/));
    }
    return { seconds: timeRun(project, TASKS, ["--temporal", address]) / 1000, root: project.root };
  } finally {
    await Promise.all(ends.map((end) => end()));
  }
}

/** From asking to land until the answer. With one worker, none of that is spent waiting for another. */
function landingSeconds(root) {
  const lines = readFileSync(join(root, ".git/lineage/journal.jsonl"), "utf8").trim().split("\n");
  const events = lines.map((line) => JSON.parse(line));
  return median(
    events.flatMap(({ type, at }, index) =>
      type === "landing-tried" ? [(Date.parse(at) - Date.parse(events[index - 1].at)) / 1000] : [],
    ),
  );
}

export async function measure(scratch) {
  const { env, home } = scratch;
  if (spawnSync("temporal", ["--version"], { env }).error)
    return { text: "The fleet was skipped: `temporal` is not on PATH" };
  const port = await freePort();
  const flags = ["--headless", "--ip", "127.0.0.1", "--port", String(port)];
  const end = await start(
    ["temporal", "server", "start-dev", ...flags],
    { cwd: home, env },
    /Server: +\S+:\d/,
  );
  try {
    const one = await timeFleet(scratch, `127.0.0.1:${port}`, 1);
    const four = await timeFleet(scratch, `127.0.0.1:${port}`, 4);
    const [times, hold] = [one.seconds / four.seconds, landingSeconds(one.root)];
    return [
      {
        text: `${TASKS} tasks at ${TURN_SECONDS} s a turn, four workers against one: ${four.seconds.toFixed(1)} s against ${one.seconds.toFixed(1)} s, ${times.toFixed(2)}× as fast (target ${TARGET}×)`,
        met: times >= TARGET,
      },
      { text: `A landing takes ${hold.toFixed(2)} s, besides its tests (median)` },
    ];
  } finally {
    await end();
  }
}
