/** A worker: it holds its clone's lock, joins each run of its fleet, and executes workflows and activities. */
import { randomBytes } from "node:crypto";
import { createRequire } from "node:module";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { suggest } from "../../core/nearest.ts";
import { knownFailuresOffer } from "../../core/schedule/repair.ts";
import { agentsOn } from "../../core/steps/kinds.ts";
import { safeName } from "../../core/task-id.ts";
import { oneLine } from "../../core/text.ts";
import type { Run } from "../../runner/context.ts";
import { probeAgents } from "../../runner/preflight/preflight.ts";
import { type RunnerOptions, withRun } from "../../runner/run.ts";
import { InputError, messageOf } from "../../system/input-error.ts";
import { packageFile } from "../../system/package-file.ts";
import { readText, replaceFile } from "../../system/text-file.ts";
import {
  type RunActivities,
  type RunMemo,
  type WorkerStatus,
  workerQueue,
  workflowQueue,
} from "../core/protocol.ts";
import { fetchFleetRemote, joinFleet, type Membership, mismatchError } from "../membership.ts";
import { causeOf, unusableServerError } from "../temporal/access.ts";
import { dataConverter } from "../temporal/codec.ts";
import { Server } from "../temporal/server.ts";
import { TaskExecutor } from "./executor.ts";
import { HEARTBEAT_MS } from "./heartbeat.ts";

export interface WorkerOptions
  extends Pick<RunnerOptions, "directory" | "signal" | "killSignal" | "onProgress"> {
  address: string;
  /** Empty for all. */
  owners: string[];
  agents: string[];
}

interface WorkerContext {
  run: Run;
  membership: Membership;
  server: Server;
  executor: TaskExecutor;
  self: Pick<WorkerStatus, "name" | "boot" | "owners" | "agents">;
}

const POLL_MS = 1000;

/** Works until its signal is aborted. Throws an InputError for whatever would stop every task. */
export function serveFleet(options: WorkerOptions): Promise<void> {
  const { address, owners, agents } = options;
  return withRun(options, async (run) => {
    const served = servedAgents(run, agents);
    const remote = await fetchFleetRemote(run);
    return Server.use({ address }, async (server) => {
      // Agents and tests inherit the environment, and have no business with the fleet's server.
      for (const name of Object.keys(process.env)) if (name.startsWith("TEMPORAL_")) delete process.env[name];
      await probeAgents(run, served);
      const membership = await joinFleet(run, remote);
      const going = await server.findActiveRun(membership.fleet);
      const refusal = going && mismatchError(membership, going.memo);
      const self = {
        name: ensureWorkerName(run.repository.records),
        boot: randomBytes(4).toString("hex"),
        owners,
        agents,
      };
      const context = {
        run,
        membership,
        server,
        self,
        executor: new TaskExecutor(run, membership, server, self.name),
      };
      if (!going || !refusal) return runTemporalWorkers(context);
      const why = oneLine(refusal.message);
      await server.signal(membership.fleet, "greeting", {
        ...self,
        run: going.memo.run,
        state: "unfit",
        why,
      });
      throw refusal;
    });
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

/** The name survives a restart, as the clone's sessions do. It includes the host, in case the clone is copied. */
function ensureWorkerName(records: string): string {
  const file = join(records, "worker");
  const id = readText(file, file)?.trim() || randomBytes(3).toString("hex");
  replaceFile(file, id);
  return `${safeName(hostname())}-${id}`;
}

async function runTemporalWorkers(context: WorkerContext): Promise<void> {
  const { run, membership, server, executor, self } = context;
  const logger = new DefaultLogger("ERROR", ({ message }) =>
    run.notice(`Temporal: ${oneLine(message, 300)}`),
  );
  Runtime.install({
    logger,
    shutdownSignals: [],
    telemetryOptions: { logging: { filter: "off", forward: {} } },
  });
  const connection = await NativeConnection.connect(server.settings).catch((error: unknown) => {
    throw unusableServerError(server.settings, error);
  });
  const shared = { connection, namespace: server.namespace, identity: self.name, dataConverter };
  const workers = [
    await Worker.create({
      ...shared,
      taskQueue: workflowQueue(membership.fleet, membership.version),
      workflowsPath: packageFile("dist/fleet/workflows/index.js"),
      bundlerOptions: { webpackConfigHook: withWorkersPackages },
      // Few polls, since each open poll of a frozen worker takes a workflow task and blocks it until it times out.
      maxConcurrentWorkflowTaskPolls: 2,
      activities: { closedOf: (workflows) => server.findClosed(workflows) } satisfies RunActivities,
      maxConcurrentActivityTaskPolls: 1,
      stickyQueueScheduleToStartTimeout: "2s",
    }),
    await Worker.create({
      ...shared,
      taskQueue: workerQueue(membership.fleet, self.name),
      activities: executor.activities,
      maxConcurrentActivityTaskPolls: 1,
      maxHeartbeatThrottleInterval: HEARTBEAT_MS,
    }),
  ];
  const failed = new AbortController();
  const running = workers.map((worker) => worker.run().finally(() => failed.abort()));
  const ended = Promise.allSettled(running);
  run.onProgress({ type: "stage", text: `Worker ${self.name} is ready, and waits for a run.` });
  try {
    await joinRuns(context, AbortSignal.any([run.signal, failed.signal]));
  } finally {
    for (const worker of workers) if (worker.getState() === "RUNNING") worker.shutdown();
    await ended;
    await executor.close();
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

/** Joins each run as it starts. It resends its status at intervals, since the run may have taken it for dead. */
async function joinRuns(context: WorkerContext, until: AbortSignal): Promise<void> {
  const { run, membership, server, self } = context;
  let status: WorkerStatus | undefined;
  let [lastSent, serverDown, cleared] = [0, false, ""];
  const sendStatus = (): Promise<void> | undefined =>
    status && server.signal(membership.fleet, "greeting", status);
  while (!until.aborted) {
    try {
      const last = await server.findLastRun(membership.fleet);
      const memo = last?.going ? last.memo : undefined;
      if (last?.cutShort && last.memo.run !== cleared) {
        await server.terminateTasks(membership.fleet, last.memo.run);
        cleared = last.memo.run;
      }
      if (memo && memo.run !== status?.run) {
        const checking: WorkerStatus = { ...self, run: memo.run, state: "checking" };
        const sendChecking = (): Promise<void> => server.signal(membership.fleet, "greeting", checking);
        await sendChecking();
        let sending = Promise.resolve();
        const again = setInterval(
          () => void (sending = sending.then(sendChecking).catch(() => {})),
          memo.patienceSeconds * 1000,
        );
        const fitness = await checkFitness(context, memo).finally(() => clearInterval(again));
        await sending;
        status = { ...checking, ...fitness };
        lastSent = 0;
      }
      if (memo && !until.aborted && (serverDown || Date.now() - lastSent > memo.patienceSeconds * 2000)) {
        await sendStatus();
        lastSent = Date.now();
      }
      serverDown = false;
    } catch (error) {
      const text = `The server does not answer (${causeOf(error)}). The worker goes on when it does.`;
      if (!serverDown) run.onProgress({ type: "notice", text });
      serverDown = true;
    }
    await sleep(POLL_MS, undefined, { signal: until }).catch(() => {});
  }
  status &&= { ...status, state: "leaving" };
  await sendStatus()?.catch(() => {});
}

/** Each worker tests the base itself, before it is given anything that costs money. */
async function checkFitness(
  { run, membership, executor }: WorkerContext,
  memo: RunMemo,
): Promise<Pick<WorkerStatus, "state" | "why" | "redBase">> {
  const unfit = (text: string): Pick<WorkerStatus, "state" | "why"> => {
    const why = oneLine(text, 600);
    run.onProgress({ type: "notice", text: `This worker stays out of the run. ${why}` });
    return { state: "unfit", why };
  };
  const refusal = mismatchError(membership, memo);
  if (refusal) return unfit(refusal.message);
  try {
    const redBase = await executor.checkBase();
    if (!redBase) return { state: "ready" };
    const unless = memo.repairs && redBase.repairable ? " If every worker finds that, they fix it." : "";
    return {
      ...unfit(`The base is red: ${redBase.cause}.${unless} ${knownFailuresOffer(redBase)}`),
      redBase,
    };
  } catch (error) {
    return unfit(messageOf(error));
  }
}
