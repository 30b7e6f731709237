/** A worker: it holds its clone's lock, joins each run of its fleet, and does what it is given. */
import { randomBytes } from "node:crypto";
import { createRequire } from "node:module";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { agentsOn } from "../../core/line.ts";
import { suggest } from "../../core/nearest.ts";
import { safeName } from "../../core/task.ts";
import { oneLine } from "../../core/text.ts";
import type { Run } from "../../runner/context.ts";
import { probeAgents } from "../../runner/preflight/preflight.ts";
import { type RunOptions, withRun } from "../../runner/run.ts";
import { InputError, messageOf } from "../../system/input-error.ts";
import { packageFile } from "../../system/package-file.ts";
import { readText, replaceFile } from "../../system/text-file.ts";
import {
  type Badge,
  type Greeting,
  type RunActivities,
  workerQueue,
  workflowQueue,
} from "../core/protocol.ts";
import { type Ground, groundOf, mismatch, remoteOf } from "../ground.ts";
import { causeOf, unusable } from "../temporal/access.ts";
import { dataConverter } from "../temporal/codec.ts";
import { Server } from "../temporal/server.ts";
import { BEAT_MS } from "./pulse.ts";
import { Station } from "./station.ts";

export interface WorkerOptions
  extends Pick<RunOptions, "directory" | "signal" | "killSignal" | "onProgress"> {
  address: string;
  /** Empty for all. */
  owners: string[];
  agents: string[];
}

interface Post {
  run: Run;
  ground: Ground;
  server: Server;
  station: Station;
  self: Pick<Greeting, "name" | "boot" | "owners" | "agents">;
}

const LOOK_MS = 1000;

/** Works until its signal is aborted. Throws an InputError for whatever would stop every task. */
export function serveFleet(options: WorkerOptions): Promise<void> {
  const { address, owners, agents } = options;
  return withRun(options, async (run) => {
    const served = servedAgents(run, agents);
    const remote = await remoteOf(run);
    const server = await Server.connect(address);
    try {
      // Agents and tests inherit the environment, and have no business with the fleet's server.
      for (const name of Object.keys(process.env)) if (name.startsWith("TEMPORAL_")) delete process.env[name];
      await probeAgents(run, served);
      const ground = await groundOf(run, remote);
      const going = await server.runOf(ground.fleet);
      const refusal = going && mismatch(ground, going.badge);
      const self = {
        name: nameIn(run.repository.records),
        boot: randomBytes(4).toString("hex"),
        owners,
        agents,
      };
      const post = { run, ground, server, self, station: new Station(run, ground, server, self.name) };
      if (!going || !refusal) return await work(post);
      const why = oneLine(refusal.message);
      await server.signal(ground.fleet, "greeting", { ...self, run: going.badge.run, state: "unfit", why });
      throw refusal;
    } finally {
      await server.close();
    }
  });
}

function servedAgents({ config }: Run, asked: readonly string[]): string[] {
  const known = agentsOn(config.line);
  const unknown = asked.find((name) => !known.includes(name));
  if (unknown === undefined) return asked.length > 0 ? [...asked] : known;
  throw new InputError({
    cause: `No step of the line has the agent "${unknown}".`,
    fix: suggest(unknown, known),
  });
}

/** It outlives the process, as the clone's sessions do. The host is in it, in case the clone is copied. */
function nameIn(records: string): string {
  const file = join(records, "worker");
  const id = readText(file, file)?.trim() || randomBytes(3).toString("hex");
  replaceFile(file, id);
  return `${safeName(hostname())}-${id}`;
}

async function work(post: Post): Promise<void> {
  const { run, ground, server, station, self } = post;
  const logger = new DefaultLogger("ERROR", ({ message }) =>
    run.notice(`Temporal: ${oneLine(message, 300)}`),
  );
  Runtime.install({
    logger,
    shutdownSignals: [],
    telemetryOptions: { logging: { filter: "off", forward: {} } },
  });
  const connection = await NativeConnection.connect(server.settings).catch((error: unknown) => {
    throw unusable(server.settings, error);
  });
  const shared = { connection, namespace: server.namespace, identity: self.name, dataConverter };
  const workers = [
    await Worker.create({
      ...shared,
      taskQueue: workflowQueue(ground.fleet, ground.version),
      workflowsPath: packageFile("dist/fleet/workflows/index.js"),
      bundlerOptions: { webpackConfigHook: withWorkersPackages },
      // Each poll of a worker that has frozen swallows a workflow's next step, until that times out.
      maxConcurrentWorkflowTaskPolls: 2,
      activities: { closedOf: (hands) => server.closedOf(hands) } satisfies RunActivities,
      maxConcurrentActivityTaskPolls: 1,
      stickyQueueScheduleToStartTimeout: "2s",
    }),
    await Worker.create({
      ...shared,
      taskQueue: workerQueue(ground.fleet, self.name),
      activities: station.activities,
      maxConcurrentActivityTaskPolls: 1,
      maxHeartbeatThrottleInterval: BEAT_MS,
    }),
  ];
  const failed = new AbortController();
  const running = workers.map((worker) => worker.run().finally(() => failed.abort()));
  const ended = Promise.allSettled(running);
  run.onProgress({ type: "stage", text: `Worker ${self.name} is ready, and waits for a run.` });
  try {
    await attend(post, AbortSignal.any([run.signal, failed.signal]));
  } finally {
    for (const worker of workers) if (worker.getState() === "RUNNING") worker.shutdown();
    await ended;
    await station.close();
    await connection.close();
  }
  await Promise.all(running);
}

/** After a global install, `@temporalio/workflow` is only under the worker's package, where a bundle would not look. */
function withWorkersPackages<Config extends { resolve?: { modules?: string[] } }>(config: Config): Config {
  const worker = createRequire(packageFile("package.json")).resolve("@temporalio/worker");
  const folders = createRequire(worker).resolve.paths("@temporalio/workflow") ?? [];
  return {
    ...config,
    resolve: { ...config.resolve, modules: [...(config.resolve?.modules ?? []), ...folders] },
  };
}

/** Joins each run, and greets it again now and then, since it may have been given up for dead. */
async function attend(post: Post, until: AbortSignal): Promise<void> {
  const { run, ground, server, self } = post;
  let greeting: Greeting | undefined;
  let [greeted, away, cleared] = [0, false, ""];
  const greet = (): Promise<void> | undefined =>
    greeting && server.signal(ground.fleet, "greeting", greeting);
  while (!until.aborted) {
    try {
      const last = await server.lastRunOf(ground.fleet);
      const badge = last?.going ? last.badge : undefined;
      if (last?.cutShort && last.badge.run !== cleared) {
        await server.terminateTasks(ground.fleet, last.badge.run);
        cleared = last.badge.run;
      }
      if (badge && badge.run !== greeting?.run) {
        const checking: Greeting = { ...self, run: badge.run, state: "checking" };
        const say = (): Promise<void> => server.signal(ground.fleet, "greeting", checking);
        await say();
        let said = Promise.resolve();
        const again = setInterval(
          () => void (said = said.then(say).catch(() => {})),
          badge.patienceSeconds * 1000,
        );
        const fitness = await fitnessFor(post, badge).finally(() => clearInterval(again));
        await said;
        greeting = { ...checking, ...fitness };
        greeted = 0;
      }
      if (badge && !until.aborted && (away || Date.now() - greeted > badge.patienceSeconds * 2000)) {
        await greet();
        greeted = Date.now();
      }
      away = false;
    } catch (error) {
      const text = `The server does not answer (${causeOf(error)}). The worker goes on when it does.`;
      if (!away) run.onProgress({ type: "notice", text });
      away = true;
    }
    await sleep(LOOK_MS, undefined, { signal: until }).catch(() => {});
  }
  greeting &&= { ...greeting, state: "leaving" };
  await greet()?.catch(() => {});
}

/** Each machine proves the base for itself, before it is given anything that costs money. */
async function fitnessFor(
  { run, ground, station }: Post,
  badge: Badge,
): Promise<Pick<Greeting, "state" | "why" | "redBase">> {
  const unfit = async (text: string): Promise<Pick<Greeting, "state" | "why">> => {
    const why = await run.secrets.mask(oneLine(text, 600));
    run.onProgress({ type: "notice", text: `This worker stays out of the run. ${why}` });
    return { state: "unfit", why };
  };
  const refusal = mismatch(ground, badge);
  if (refusal) return unfit(refusal.message);
  try {
    const redBase = await station.checkBase();
    if (!redBase) return { state: "ready" };
    const unless = badge.repairs && redBase.repairable ? " If every worker finds that, they mend it." : "";
    return { ...(await unfit(`The base is red: ${redBase.cause}.${unless}`)), redBase };
  } catch (error) {
    return unfit(messageOf(error));
  }
}
