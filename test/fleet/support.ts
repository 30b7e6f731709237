// A real Temporal server on loopback, a bare remote, and workers with clones and homes of their own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { Client, Connection } from "@temporalio/client";
import { onTestFailed, onTestFinished, vi } from "vitest";
import { dataConverter } from "../../src/fleet/temporal/codec.ts";
import { findProgram } from "../../src/system/process/environment.ts";
import { Sandbox } from "../support/project.ts";

export const eventually = (check) => vi.waitUntil(check, { timeout: 120_000, interval: 50 });

/** A wait that times out says nothing of why. */
export function shownOnFailure(command) {
  onTestFailed(() => console.error(command.child.spawnargs.join(" "), `\n${command.soFar.stderr}`));
  return command;
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

function listens(port) {
  return new Promise((resolve) => {
    const socket = connect(port, "127.0.0.1", () => resolve(Boolean(socket.destroy())));
    socket.on("error", () => resolve(false));
  });
}

function payloadsIn(value) {
  if (value?.data instanceof Uint8Array) return [value];
  return value && typeof value === "object" && !ArrayBuffer.isView(value)
    ? Object.values(value).flatMap(payloadsIn)
    : [];
}

/** Without `temporal` the test is skipped, except in CI. Histories count as long early, so that runs continue as new. */
export async function startTemporal({ skip }) {
  const program = findProgram("temporal", "/");
  if (!program) {
    if (process.env.CI) throw new Error("`temporal` is not on PATH, and CI may not skip the fleet's tests");
    console.warn("Skipped a test of the fleet: `temporal` is not on PATH. See docs/reference/fleet.md.");
    skip("`temporal` is not on PATH");
  }
  const { scratch, env } = new Sandbox();
  const port = await freePort();
  const connection = Connection.lazy({ address: `127.0.0.1:${port}` });
  onTestFinished(() => connection.close());
  const { workflow } = new Client({ connection, namespace: "team" });
  let child;
  const server = {
    address: `127.0.0.1:${port}`,
    async start() {
      const where = [
        "--ip",
        "127.0.0.1",
        "--port",
        String(port),
        "--db-filename",
        join(scratch, "temporal.db"),
      ];
      const settings = ["--dynamic-config-value", "limit.historyCount.suggestContinueAsNew=120"];
      const flags = ["--headless", "--namespace", "team", "--sqlite-pragma", "synchronous=OFF"];
      child = spawn(program, ["server", "start-dev", ...where, ...flags, ...settings], {
        env,
        stdio: "ignore",
      });
      await eventually(() => listens(port));
    },
    /** The kinds of workflow that have continued as new, and the text of every payload. */
    async stored() {
      const [continued, payloads] = [new Set(), []];
      for await (const { workflowId, runId, type, status } of workflow.list()) {
        if (status.name === "CONTINUED_AS_NEW") continued.add(type);
        payloads.push(...payloadsIn(await workflow.getHandle(workflowId, runId).fetchHistory()));
      }
      const plain = await dataConverter.payloadCodecs[0].decode(payloads);
      return { continued, payloads: plain.map(({ data }) => Buffer.from(data).toString()).join("\n") };
    },
    /** The workflows that are going. */
    async running() {
      const found = [];
      for await (const { workflowId } of workflow.list({ query: 'ExecutionStatus = "Running"' }))
        found.push(workflow.getHandle(workflowId));
      return found;
    },
    async kill() {
      if (child.kill("SIGKILL")) await once(child, "exit");
    },
  };
  onTestFinished(() => server.kill());
  await server.start();
  return server;
}

/** Gives the project a bare remote, and returns its path. */
export function publish(project) {
  const remote = join(project.scratch, "remote.git");
  project.git("clone", "-q", "--bare", ".", remote);
  project.git("remote", "add", "origin", remote);
  project.env.TEMPORAL_NAMESPACE = "team";
  return remote;
}

export class Machine extends Sandbox {
  constructor(remote) {
    super();
    this.git("clone", "-q", remote, ".");
    this.env.TEMPORAL_NAMESPACE = "team";
  }

  async work(address, ...flags) {
    const worker = this.start(["worker", "--temporal", address, ...flags]);
    onTestFinished(() => void worker.child.kill("SIGKILL"));
    this.worker = shownOnFailure(worker);
    await eventually(() => worker.child.exitCode !== null || worker.soFar.stderr.includes("is ready"));
    if (worker.child.exitCode !== null) throw new Error(worker.soFar.stderr);
    return this;
  }

  /** Whether a turn of the scripted agent ran here. */
  ran({ directory }) {
    return directory.startsWith(this.home);
  }
}
