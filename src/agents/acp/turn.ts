/** One turn of an ACP agent: a process of its own, one session and one prompt. */
import { setTimeout as sleep } from "node:timers/promises";
import { bareTurn, type Limit, limitReached, type Turn, type TurnEnd } from "../../core/turn.ts";
import { NO_USAGE, type Usage } from "../../core/usage.ts";
import { endIfCutOff, supervisionOf, type TurnRequest } from "../agent.ts";
import { earlyExitEnd } from "../ending.ts";
import { type McpServers, parseMcpServers } from "../mcp.ts";
import { type TurnFigures, turnFiguresOf } from "../requests.ts";
import { type AcpConnection, type AcpListener, withAcpAgent } from "./connection.ts";
import { endOfRefusal, endOfStop } from "./ending.ts";
import { allowEntriesFor, permissionFor } from "./policy.ts";
import { configureSession, openSession } from "./session.ts";
import { AcpStream } from "./stream.ts";
import type { AcpTarget, RecordedTurn } from "./target.ts";
import type { AcpUpdate, ToolCall } from "./updates.ts";
import { streamFigures } from "./usage.ts";

/** Gemini CLI goes on replaying a loaded session after it has answered. This much silence ends the replay. */
const REPLAY_QUIET_MS = 250;

export async function runAcpTurn(target: AcpTarget, request: TurnRequest): Promise<Turn> {
  const mcp = parseMcpServers(request.mcp);
  if ("cause" in mcp) return bareTurn({ kind: "crashed", ...mcp });
  const { title, program } = target;
  const client = new TurnClient(target, request);
  const { result, refusal, exit, strayLine } = await withAcpAgent(
    { ...supervisionOf(request, program), ...target.launchOf(request), isBusy: () => client.stream.isBusy },
    client,
    (connection) => client.run(connection, mcp.servers),
  );
  const { stream, sessionId } = client;
  const recorded = await client.readFinalRecord();
  const refused = refusal && endOfRefusal(title, { ...refusal, code: recorded?.status ?? refusal.code });
  // A report stands even if the process then had to be stopped.
  const end = result?.kind === "reported" ? result : (endIfCutOff(exit) ?? result);
  return {
    end: end ?? refused ?? earlyExitEnd(title, exit, strayLine),
    ...(recorded ? turnFiguresOf(recorded.requests, request.prices) : client.figures()),
    seconds: exit.seconds,
    trace: stream.trace(),
    // ACP does not oblige an agent to name what it reads.
    filesRead: null,
    windowTokens: stream.context?.size,
    runningTotal: client.runningTotal(),
    agentSession: sessionId,
    commandSeconds: request.commandSeconds?.usual,
    sealed: request.access === "sealed" ? "prompt" : undefined,
  };
}

/** Our side of one turn: it opens the session, sends the prompt, and answers the agent's questions. */
class TurnClient implements AcpListener {
  readonly stream: AcpStream;
  sessionId: string | undefined;
  /** Whether the prompt has been sent. Updates before that are a replay of earlier turns. */
  prompted = false;

  readonly #target: AcpTarget;
  readonly #request: TurnRequest;
  #model: string | undefined;
  #usage: unknown;
  #replaying = false;
  #limit: Limit | undefined;
  #cancel: (() => void) | undefined;
  readonly #began = new Date().toISOString();
  /** The turn's usage as last read from the agent's records, and the next reading while it is under way. */
  #recordedUsage: Usage | undefined;
  #refreshing: Promise<void> | undefined;

  constructor(target: AcpTarget, request: TurnRequest) {
    this.stream = new AcpStream(request.directory);
    this.#target = target;
    this.#request = request;
  }

  async run(connection: AcpConnection, servers: McpServers): Promise<TurnEnd> {
    const { model, effort, prompt, start } = this.#request;
    const opened = await openSession(connection, this.#request, servers);
    if ("kind" in opened) return opened;
    const { sessionId } = opened;
    this.sessionId = sessionId;
    this.#request.onKnown?.({ agentSession: sessionId });
    const chosen = await configureSession(connection, opened, {
      model: this.#target.preset?.modelByArgument ? undefined : model,
      effort,
    });
    if ("kind" in chosen) return chosen;
    this.#model = chosen.model ?? model;
    for (this.#replaying = start.how !== "new"; this.#replaying; ) {
      this.#replaying = false;
      await sleep(REPLAY_QUIET_MS);
    }

    this.prompted = true;
    // If the connection has closed, the prompt fails too, and says why.
    this.#cancel = () => void connection.agent.notify("session/cancel", { sessionId }).catch(() => {});
    const answer = await connection.agent.request("session/prompt", {
      sessionId,
      prompt: [{ type: "text", text: prompt }],
    });
    this.#usage = answer.usage;
    // Some agents load any id, and only then find that they have no such session.
    if (start.how !== "new" && answer.stopReason === "refusal" && this.stream.requests === 0)
      return { kind: "session-lost", why: "the agent opened the session, and then refused to go on in it" };
    const end = endOfStop(this.#target.title, answer.stopReason, this.stream.answer);
    return this.#limit && end.kind !== "reported" ? { kind: "over-budget", limit: this.#limit } : end;
  }

  onUpdate(update: AcpUpdate): void {
    this.#replaying = !this.prompted;
    if (this.#replaying) return;
    const request = this.#request;
    const activity = this.stream.take(update);
    if (activity) request.onActivity(activity.replaceAll(`${request.directory}/`, ""));
    const soFar = this.figures();
    // The turn's cost and the running total are saved together. A kill between two saves would count the cost twice.
    if (update.sessionUpdate !== "agent_message_chunk")
      request.onKnown?.({ ...soFar, runningTotal: this.runningTotal(), trace: this.stream.trace() });
    request.onResponse(this.#recordedUsage ?? soFar.usage);
    if (request.tokensCapped && this.stream.isBetweenRequests) this.#refreshing ??= this.#refreshUsage();
    if (this.#limit || !this.stream.isBetweenRequests) return;
    this.#limit = limitReached(request.budget, soFar);
    if (this.#limit) this.#cancel?.();
  }

  permits(asked: ToolCall): boolean {
    const call = this.stream.mergeCall(asked);
    if (this.#target.bypasses(this.#request.access)) return true;
    const answer = permissionFor(call, this.#request);
    if (answer.allowed) return true;
    if (answer.rule) this.stream.denied.set(answer.rule, allowEntriesFor(call, answer.rule, this.#request));
    // Not every agent says that a refused call is over.
    this.stream.mergeCall({ toolCallId: call.toolCallId, status: "failed" });
    return false;
  }

  async readFinalRecord(): Promise<RecordedTurn | undefined> {
    await this.#refreshing;
    return this.prompted ? this.#readRecordedTurn() : undefined;
  }

  async #readRecordedTurn(): Promise<RecordedTurn | undefined> {
    const { preset, program } = this.#target;
    return preset?.readRecordedTurn?.(program, {
      ...this.#request,
      agentSession: this.sessionId,
      began: this.#began,
    });
  }

  /**
   * OpenCode reports no tokens until its turn ends. Reading its records starts a process, so it is done only
   * under a token cap.
   */
  async #refreshUsage(): Promise<void> {
    // The reading at the turn's end makes up for one that fails.
    const recorded = await this.#readRecordedTurn().catch(() => undefined);
    this.#refreshing = undefined;
    if (!recorded) return;
    this.#recordedUsage = turnFiguresOf(recorded.requests, this.#request.prices).usage;
    this.#request.onResponse(this.#recordedUsage);
  }

  runningTotal(): Usage | undefined {
    return this.stream.usd === undefined ? undefined : { ...NO_USAGE, usd: this.stream.usd };
  }

  figures(): TurnFigures {
    return streamFigures(this.stream, this.#usage, { ...this.#request, model: this.#model });
  }
}
