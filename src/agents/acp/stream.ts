/** Follows one turn's session updates, and collects what the turn's result needs. */
import { oneLine } from "../../core/text.ts";
import { NO_TRACE, type Trace } from "../../core/turn.ts";
import { BoundedMap, KEPT_COMMANDS } from "../bounded-map.ts";
import { pathsIn } from "../paths.ts";
import { RecentReads } from "../recent-reads.ts";
import { type AcpUpdate, commandOf, describeCall, type ToolCall } from "./updates.ts";

const KEPT_CALLS = 200;
/** Room for any report, which comes last. */
const MAX_ANSWER = 1_000_000;

export function isOver({ status }: ToolCall): boolean {
  return status === "completed" || status === "failed";
}

export class AcpStream {
  /** What the model has said since its last tool call. */
  answer = "";
  /** ACP does not mark requests, so one is counted whenever the model speaks or acts after its tools have finished. */
  requests = 0;
  context: { used: number; size: number } | undefined;
  /** What the session has cost since it began. */
  usd: number | undefined;
  /** What was refused, and the entries under `allow` that would let each through. */
  readonly denied = new Map<string, string[]>();

  readonly #calls = new BoundedMap<string, ToolCall>(KEPT_CALLS);
  /** The calls that are open, and that the model has not spoken after. */
  readonly #awaited = new Set<string>();
  #lastWords = "";
  #betweenRequests = true;
  /** The context's size in tokens, by the request's number. */
  readonly #contexts = new Map<number, number>();
  readonly #reads: RecentReads;

  constructor(directory?: string) {
    this.#reads = new RecentReads(directory);
  }

  /** An estimate of the turn's tokens: each request reads the whole context. */
  get tokens(): number {
    return [...this.#contexts.values()].reduce((sum, used) => sum + used, 0);
  }

  /** True when a tool has finished and none is running: a clean place to stop. */
  get isBetweenRequests(): boolean {
    return this.#betweenRequests && this.requests > 0;
  }

  /** Whether a tool call has yet to come back. */
  get isBusy(): boolean {
    return this.#awaited.size > 0;
  }

  /** Adds one update. Returns what the agent is doing, if the update shows that. */
  take(update: AcpUpdate): string | undefined {
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        this.#countRequest();
        this.#awaited.clear();
        if (this.answer.length < 1000)
          this.#lastWords =
            oneLine((this.answer + update.content.text).slice(0, 1000), 500) || this.#lastWords;
        this.answer += update.content.text;
        if (this.answer.length > 2 * MAX_ANSWER) this.answer = this.answer.slice(-MAX_ANSWER);
        return /^(\{|```)/.test(this.#lastWords) ? "writing its report" : this.#lastWords;
      case "usage_update":
        this.context = update;
        if (this.requests > 0) this.#contexts.set(this.requests, update.used);
        this.usd = update.cost?.amount ?? this.usd;
        return undefined;
      default:
        return describeCall(this.mergeCall(update));
    }
  }

  /** Merges an update into what is known of its tool call, and returns the result. */
  mergeCall(update: ToolCall): ToolCall {
    const known = this.#calls.get(update.toolCallId);
    if (!known) {
      this.#countRequest();
      this.answer = "";
    }
    const call = {
      toolCallId: update.toolCallId,
      // OpenCode's request to leave the worktree calls every kind of tool "other".
      kind: known?.kind ?? update.kind,
      status: update.status ?? known?.status,
      title: update.title ?? known?.title,
      locations: update.locations?.length ? update.locations : known?.locations,
      rawInput: { ...known?.rawInput, ...update.rawInput },
      rawOutput: update.rawOutput ?? known?.rawOutput,
    };
    if (call.kind === "read") this.#reads.note(call.locations?.map(({ path }) => path) ?? []);
    if (call.kind === "execute") this.#reads.note(pathsIn(commandOf(call)));
    // A call's input may hold a whole file, and a finished one's is needed only for its command.
    this.#calls.set(
      call.toolCallId,
      isOver(call) ? { ...call, rawInput: { command: call.rawInput.command } } : call,
    );
    if (isOver(call)) this.#awaited.delete(call.toolCallId);
    else if (!known || call.status !== known.status) this.#awaited.add(call.toolCallId);
    if (isOver(call)) this.#betweenRequests = !this.isBusy;
    return call;
  }

  trace(): Trace {
    const commands = [...this.#calls.values()]
      .filter(({ kind }) => kind === "execute")
      .slice(-KEPT_COMMANDS)
      .map((call) => ({
        command: oneLine(commandOf(call), 200),
        ok: isOver(call) ? call.status === "completed" && !call.rawOutput?.metadata.exit : null,
      }));
    return {
      ...NO_TRACE,
      commands,
      denied: [...this.denied.keys()],
      cures: [...new Set([...this.denied.values()].flat())],
      read: this.#reads.list(),
      lastWords: this.#lastWords,
    };
  }

  #countRequest(): void {
    if (this.#betweenRequests) this.requests++;
    this.#betweenRequests = false;
  }
}
