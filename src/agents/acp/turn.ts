/** One turn of an ACP agent: a process of its own, one session and one prompt. */
import { setTimeout as sleep } from "node:timers/promises";
import { bareTurn, type Limit, limitReached, type Turn, type TurnEnd } from "../../core/turn.ts";
import { NO_USAGE, type Usage } from "../../core/usage.ts";
import { cutOff, supervisionOf, type TurnRequest } from "../agent.ts";
import { earlyExit } from "../ending.ts";
import { parseServers, type Servers } from "../mcp.ts";
import { type Figures, figuresOf } from "../requests.ts";
import { converse, type Link, type Listener } from "./connection.ts";
import { endOfRefusal, endOfStop } from "./ending.ts";
import { curesFor, permissionFor } from "./policy.ts";
import { configure, openSession } from "./session.ts";
import { Stream } from "./stream.ts";
import type { Account, Target } from "./target.ts";
import type { ToolCall, Update } from "./updates.ts";
import { streamFigures } from "./usage.ts";

/** Gemini CLI goes on replaying a loaded session after it has answered. This much silence ends the replay. */
const REPLAY_QUIET_MS = 250;

export async function acpTurn(target: Target, request: TurnRequest): Promise<Turn> {
  const mcp = parseServers(request.mcp);
  if ("cause" in mcp) return bareTurn({ kind: "crashed", ...mcp });
  const { title, program } = target;
  const talk = new Talk(target, request);
  const { result, refusal, exit, garbage } = await converse(
    { ...supervisionOf(request, program), ...target.launchOf(request), isBusy: () => talk.stream.isBusy },
    talk,
    (link) => talk.run(link, mcp.servers),
  );
  const { stream, sessionId } = talk;
  const account = await talk.lastAccount();
  const refused = refusal && endOfRefusal(title, { ...refusal, code: account?.status ?? refusal.code });
  // A report stands even if the process then had to be stopped.
  const end = result?.kind === "reported" ? result : (cutOff(exit) ?? result);
  return {
    end: end ?? refused ?? earlyExit(title, exit, garbage),
    ...(account ? figuresOf(account.requests, request.prices) : talk.figures()),
    seconds: exit.seconds,
    trace: stream.trace(),
    // ACP does not oblige an agent to name what it reads.
    filesRead: null,
    windowTokens: stream.context?.size,
    runningTotal: talk.runningTotal(),
    agentSession: sessionId,
    commandSeconds: request.commandSeconds?.usual,
    sealed: request.access === "sealed" ? "prompt" : undefined,
  };
}

/** Our side of one turn: it opens the session, sends the prompt, and answers the agent's questions. */
class Talk implements Listener {
  readonly stream = new Stream();
  sessionId: string | undefined;
  /** Updates before the prompt replay earlier turns. */
  prompted = false;

  readonly #target: Target;
  readonly #request: TurnRequest;
  #model: string | undefined;
  #usage: unknown;
  #replaying = false;
  #limit: Limit | undefined;
  #cancel: (() => void) | undefined;
  readonly #began = new Date().toISOString();
  /** The agent's own account of the turn so far, and the reading of a newer one. */
  #counted: Usage | undefined;
  #counting: Promise<void> | undefined;

  constructor(target: Target, request: TurnRequest) {
    this.#target = target;
    this.#request = request;
  }

  async run(link: Link, servers: Servers): Promise<TurnEnd> {
    const { model, effort, prompt, start } = this.#request;
    const opened = await openSession(link, this.#request, servers);
    if ("kind" in opened) return opened;
    const { sessionId } = opened;
    this.sessionId = sessionId;
    this.#request.onKnown?.({ agentSession: sessionId });
    const chosen = await configure(link, opened, {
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
    this.#cancel = () => void link.agent.notify("session/cancel", { sessionId }).catch(() => {});
    const answer = await link.agent.request("session/prompt", {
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

  onUpdate(update: Update): void {
    this.#replaying = !this.prompted;
    if (this.#replaying) return;
    const request = this.#request;
    const activity = this.stream.take(update);
    if (activity) request.onActivity(activity.replaceAll(`${request.directory}/`, ""));
    const soFar = this.figures();
    // The cost and the total that it is taken from are kept together, or a kill between them would count it twice.
    if (update.sessionUpdate !== "agent_message_chunk")
      request.onKnown?.({ ...soFar, runningTotal: this.runningTotal(), trace: this.stream.trace() });
    request.onResponse(this.#counted ?? soFar.usage);
    if (request.tokensCapped && this.stream.atRest) this.#counting ??= this.#count();
    if (this.#limit || !this.stream.atRest) return;
    this.#limit = limitReached(request.budget, soFar);
    if (this.#limit) this.#cancel?.();
  }

  permits(asked: ToolCall): boolean {
    const call = this.stream.note(asked);
    if (this.#target.bypasses(this.#request.access)) return true;
    const answer = permissionFor(call, this.#request);
    if (answer.allowed) return true;
    if (answer.rule) this.stream.denied.set(answer.rule, curesFor(call, answer.rule, this.#request));
    // Not every agent says that a refused call is over.
    this.stream.note({ toolCallId: call.toolCallId, status: "failed" });
    return false;
  }

  async lastAccount(): Promise<Account | undefined> {
    await this.#counting;
    return this.prompted ? this.#account() : undefined;
  }

  async #account(): Promise<Account | undefined> {
    const { preset, program } = this.#target;
    return preset?.account?.(program, { ...this.#request, agentSession: this.sessionId, began: this.#began });
  }

  /** OpenCode tells no tokens until its turn ends. Asking starts a program, so only a cap in tokens is worth it. */
  async #count(): Promise<void> {
    // The reading at the turn's end makes up for one that fails.
    const account = await this.#account().catch(() => undefined);
    this.#counting = undefined;
    if (!account) return;
    this.#counted = figuresOf(account.requests, this.#request.prices).usage;
    this.#request.onResponse(this.#counted);
  }

  runningTotal(): Usage | undefined {
    return this.stream.usd === undefined ? undefined : { ...NO_USAGE, usd: this.stream.usd };
  }

  figures(): Figures {
    return streamFigures(this.stream, this.#usage, { ...this.#request, model: this.#model });
  }
}
