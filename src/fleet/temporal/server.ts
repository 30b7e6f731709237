/** The Temporal server, as a client sees it. */
import {
  Client,
  Connection,
  defaultPayloadConverter,
  type WorkflowExecutionDescription,
  WorkflowNotFoundError,
} from "@temporalio/client";
import type { PlaceOrder } from "../../core/landing/queue.ts";
import {
  type LostWorkflow,
  ORDER_QUERY,
  OUTDATED_QUERY,
  type PlaceHolder,
  type RunMemo,
  type RunSignals,
  type TaskSignals,
  taskWorkflowPrefix,
} from "../core/protocol.ts";
import { loadServerSettings, requireServer, type ServerSettings } from "./access.ts";
import { dataConverter } from "./codec.ts";

type Signals = RunSignals & TaskSignals;
type Payload = Parameters<typeof defaultPayloadConverter.fromPayload>[0];

export interface KnownRun {
  memo: RunMemo;
  execution: string;
  firstExecution: string;
  going: boolean;
  /** It was terminated, was cancelled or failed. */
  cutShort: boolean;
}

const HOW_CLOSED: Record<string, string> = {
  TERMINATED: "was terminated",
  CANCELLED: "was cancelled",
  FAILED: "has failed",
};

const CALL_MS = 15_000;
const QUERY_TRIES = 3;
const QUERY_MS = 3000;

export const STOPPED_WITHOUT_WORKER = "It was stopped, with no worker up";

export class Server {
  readonly settings: ServerSettings;
  readonly namespace: string;
  readonly namespaceId: string;
  readonly connection: Connection;
  readonly client: Client;

  private constructor(settings: ServerSettings, namespace: string, namespaceId: string) {
    // By default, gRPC backs off to two minutes between tries at a server that is down.
    const connection = Connection.lazy({
      ...settings,
      channelArgs: { "grpc.max_reconnect_backoff_ms": 2000 },
    });
    this.settings = settings;
    this.namespace = namespace;
    this.namespaceId = namespaceId;
    this.connection = connection;
    this.client = new Client({ connection, namespace, dataConverter });
  }

  /** `known` is the namespace of a run that is going, and overrides the settings. Throws an InputError. */
  static async connect(address: string, known?: string): Promise<Server> {
    const { settings, namespace } = loadServerSettings(address);
    return new Server(settings, known ?? namespace, await requireServer(settings, known ?? namespace));
  }

  /** Connects for as long as `work` takes. */
  static async use<Result>(
    { address, namespace }: { address: string; namespace?: string },
    work: (server: Server) => Promise<Result>,
  ): Promise<Result> {
    const server = await Server.connect(address, namespace);
    return work(server).finally(() => server.close());
  }

  /** The fleet's newest run, for as long as the server remembers it. */
  async findLastRun(fleet: string): Promise<KnownRun | undefined> {
    const found = await this.#describe(fleet);
    if (!found) return undefined;
    const { status, memo, runId, raw } = found;
    const [going, cutShort] = [isGoing(status), !isGoing(status) && status.name !== "COMPLETED"];
    const firstExecution = raw.workflowExecutionInfo?.firstRunId || runId;
    return { memo: memo?.badge as RunMemo, execution: runId, firstExecution, going, cutShort };
  }

  /** The fleet's run, if one is going. */
  async findActiveRun(fleet: string): Promise<KnownRun | undefined> {
    const last = await this.findLastRun(fleet);
    return last?.going ? last : undefined;
  }

  async findClosed(workflows: readonly string[]): Promise<LostWorkflow[]> {
    const losses: LostWorkflow[] = [];
    for (const workflow of workflows) {
      const status = (await this.#describe(workflow))?.status;
      if (!status) losses.push({ hand: workflow, how: "was deleted" });
      else if (!isGoing(status))
        losses.push({ hand: workflow, how: HOW_CLOSED[status.name] ?? "has closed" });
    }
    return losses;
  }

  /** Does nothing if the workflow has ended. */
  async signal<Name extends keyof Signals>(
    workflow: string,
    name: Name,
    value: Signals[Name],
  ): Promise<void> {
    await this.#withDeadline(() => this.client.workflow.getHandle(workflow).signal(name, value)).catch(
      ignoreNotFound,
    );
  }

  /** What the run's landing queue wants of a task. It reflects every signal that was sent before. */
  readOrder(fleet: string, holder: PlaceHolder): Promise<PlaceOrder | null> {
    return this.#withDeadline(() => this.client.workflow.getHandle(fleet).query(ORDER_QUERY, holder));
  }

  isOutdated(taskWorkflow: string): Promise<boolean> {
    return this.#withDeadline(() => this.client.workflow.getHandle(taskWorkflow).query(OUTDATED_QUERY));
  }

  /** Whether any worker is up to execute the run. It asks more than once, since a frozen worker may take the query. */
  async hasWorker(fleet: string): Promise<boolean> {
    for (let asked = 0; asked < QUERY_TRIES; asked++) {
      const deadline = Date.now() + QUERY_MS;
      const ask = (): Promise<unknown> => this.client.workflow.getHandle(fleet).query("__stack_trace");
      if (
        await this.connection.withDeadline(deadline, ask).then(
          () => true,
          () => false,
        )
      )
        return true;
    }
    return false;
  }

  /** An id for the workflow task that waits for a worker to take it. Undefined if none waits. */
  async findPendingWorkflowTask(workflow: string): Promise<string | undefined> {
    const step = (await this.#describe(workflow))?.raw.pendingWorkflowTask;
    return step && !step.startedTime ? JSON.stringify(step.scheduledTime) : undefined;
  }

  /** Works with no worker up. */
  terminate(workflow: string, reason: string): Promise<void> {
    return this.#withDeadline(() => this.client.workflow.getHandle(workflow).terminate(reason)).then(
      () => {},
      ignoreNotFound,
    );
  }

  /** Task workflows outlive their run's. Left open, they would pay for turns that nobody records. */
  async terminateTasks(fleet: string, run: string): Promise<void> {
    const query = `WorkflowId STARTS_WITH "${taskWorkflowPrefix(fleet, run)}" AND ExecutionStatus = "Running"`;
    for await (const { workflowId } of this.client.workflow.list({ query }))
      await this.terminate(workflowId, "Its run has ended");
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  #describe(workflow: string): Promise<WorkflowExecutionDescription | undefined> {
    return this.#withDeadline(() => this.client.workflow.getHandle(workflow).describe()).catch(
      ignoreNotFound,
    );
  }

  #withDeadline<Result>(call: () => Promise<Result>): Promise<Result> {
    return this.connection.withDeadline(Date.now() + CALL_MS, call);
  }
}

function isGoing({ name }: { name: string }): boolean {
  return name === "RUNNING" || name === "CONTINUED_AS_NEW";
}

function ignoreNotFound(error: unknown): undefined {
  if (error instanceof WorkflowNotFoundError) return undefined;
  throw error;
}

export async function decodePayload<Value>(payload: Payload | undefined): Promise<Value | undefined> {
  const [plain] = (payload && (await dataConverter.payloadCodecs[0]?.decode([payload]))) ?? [];
  return plain && defaultPayloadConverter.fromPayload<Value>(plain);
}
