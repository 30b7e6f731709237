/** The Temporal server, as a client sees it. */
import {
  Client,
  Connection,
  defaultPayloadConverter,
  type WorkflowExecutionDescription,
  WorkflowNotFoundError,
} from "@temporalio/client";
import { type Badge, handPrefix, type Loss, type RunSignals, type TaskSignals } from "../core/protocol.ts";
import { requireServer, type Settings, settingsFor } from "./access.ts";
import { dataConverter } from "./codec.ts";

type Signals = RunSignals & TaskSignals;
type Payload = Parameters<typeof defaultPayloadConverter.fromPayload>[0];

export interface KnownRun {
  badge: Badge;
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
const QUESTIONS = 3;
const ANSWER_MS = 3000;

export const STOPPED_UNATTENDED = "It was stopped, with no worker up";

export class Server {
  readonly settings: Settings;
  readonly namespace: string;
  readonly namespaceId: string;
  readonly connection: Connection;
  readonly client: Client;

  private constructor(settings: Settings, namespace: string, namespaceId: string) {
    // By default, gRPC comes to wait two minutes between tries at a server that is down.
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

  /** `known` is the namespace of a run that is going, whatever the settings now say. Throws an InputError. */
  static async connect(address: string, known?: string): Promise<Server> {
    const { settings, namespace } = settingsFor(address);
    return new Server(settings, known ?? namespace, await requireServer(settings, known ?? namespace));
  }

  /** The fleet's newest run, for as long as the server remembers it. */
  async lastRunOf(fleet: string): Promise<KnownRun | undefined> {
    const found = await this.#describe(fleet);
    if (!found) return undefined;
    const { status, memo, runId, raw } = found;
    const [going, cutShort] = [isGoing(status), !isGoing(status) && status.name !== "COMPLETED"];
    const firstExecution = raw.workflowExecutionInfo?.firstRunId || runId;
    return { badge: memo?.badge as Badge, execution: runId, firstExecution, going, cutShort };
  }

  /** The fleet's run, if one is going. */
  async runOf(fleet: string): Promise<KnownRun | undefined> {
    const last = await this.lastRunOf(fleet);
    return last?.going ? last : undefined;
  }

  async closedOf(hands: readonly string[]): Promise<Loss[]> {
    const losses: Loss[] = [];
    for (const hand of hands) {
      const status = (await this.#describe(hand))?.status;
      if (!status) losses.push({ hand, how: "was deleted" });
      else if (!isGoing(status)) losses.push({ hand, how: HOW_CLOSED[status.name] ?? "has closed" });
    }
    return losses;
  }

  /** A workflow that has ended has no need to hear it. */
  async signal<Name extends keyof Signals>(
    workflow: string,
    name: Name,
    value: Signals[Name],
  ): Promise<void> {
    await this.#soon(() => this.client.workflow.getHandle(workflow).signal(name, value)).catch(ifNotFound);
  }

  /** Whether any worker is up to move the run on. It asks more than once, since a frozen one may swallow the question. */
  async isAttended(fleet: string): Promise<boolean> {
    for (let asked = 0; asked < QUESTIONS; asked++) {
      const deadline = Date.now() + ANSWER_MS;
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

  /** Names the workflow's next step, while that waits for a worker to take it. */
  async untakenStepOf(workflow: string): Promise<string | undefined> {
    const step = (await this.#describe(workflow))?.raw.pendingWorkflowTask;
    return step && !step.startedTime ? JSON.stringify(step.scheduledTime) : undefined;
  }

  /** It needs no worker. */
  terminate(workflow: string, reason: string): Promise<void> {
    return this.#soon(() => this.client.workflow.getHandle(workflow).terminate(reason)).then(
      () => {},
      ifNotFound,
    );
  }

  /** A run's tasks outlive it. Left going, they would pay for turns that nobody records. */
  async terminateTasks(fleet: string, run: string): Promise<void> {
    const query = `WorkflowId STARTS_WITH "${handPrefix(fleet, run)}" AND ExecutionStatus = "Running"`;
    for await (const { workflowId } of this.client.workflow.list({ query }))
      await this.terminate(workflowId, "Its run has ended");
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  #describe(workflow: string): Promise<WorkflowExecutionDescription | undefined> {
    return this.#soon(() => this.client.workflow.getHandle(workflow).describe()).catch(ifNotFound);
  }

  #soon<Result>(call: () => Promise<Result>): Promise<Result> {
    return this.connection.withDeadline(Date.now() + CALL_MS, call);
  }
}

function isGoing({ name }: { name: string }): boolean {
  return name === "RUNNING" || name === "CONTINUED_AS_NEW";
}

function ifNotFound(error: unknown): undefined {
  if (error instanceof WorkflowNotFoundError) return undefined;
  throw error;
}

export async function valueOf<Value>(payload: Payload | undefined): Promise<Value | undefined> {
  const [plain] = (payload && (await dataConverter.payloadCodecs[0]?.decode([payload]))) ?? [];
  return plain && defaultPayloadConverter.fromPayload<Value>(plain);
}
