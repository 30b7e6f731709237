/** Follows one turn of Claude Code's output, and collects what the turn's result needs. */
import { oneLine } from "../../core/text.ts";
import type { Trace } from "../../core/turn.ts";
import { BoundedMap, KEPT_COMMANDS } from "../bounded-map.ts";
import { pathsIn } from "../paths.ts";
import { RecentReads } from "../recent-reads.ts";
import type { BilledRequest } from "../requests.ts";
import {
  type AssistantMessage,
  type ClaudeMessage,
  type ContentBlock,
  type ResultMessage,
  resultText,
  toolSubject,
} from "./messages.ts";
import { type ModelCall, modelCallsIn, tokensOfCall } from "./model-calls.ts";
import { ERROR_MODEL, FILE_TOOLS, wasInterrupted } from "./records.ts";
import { ruleFor } from "./rules.ts";

interface SeenRequest extends Required<BilledRequest> {
  bySubagent: boolean;
  /** The further calls that the server made for this answer, such as an advisor's. */
  further: BilledRequest[];
}

const SUBAGENT_TOOLS = ["Agent", "Task"];
const MAX_RESULTS = 100;
const MAX_PATHS = 50_000;

export class ClaudeStream {
  /** By message id: each block of one answer comes as its own message, with the same usage. */
  readonly requests = new Map<string, SeenRequest>();
  readonly results: ResultMessage[] = [];
  /** Paths that it read or wrote, and words of its shell commands that could be paths. */
  readonly paths = new Set<string>();
  /** The code of the last API error, such as "rate_limit". */
  error: string | undefined;
  /** When a usage limit resets, in seconds since 1970. */
  resetsAt: number | undefined;
  /** Set from a refused request until the model next answers. */
  refused: { why: string; status: number | undefined } | undefined;

  readonly #commands = new BoundedMap<string | undefined, Trace["commands"][number]>(KEPT_COMMANDS);
  readonly #subagents = new Map<string | undefined, { what: string; result?: string }>();
  /**
   * Tool calls with no result yet, by id: the id of the answer that made each, and of the sub-agent, if one
   * made it.
   */
  readonly #openCalls = new Map<string | undefined, { answer: string; parent: string | undefined }>();
  readonly #reads: RecentReads;
  #lastWords = "";

  constructor(directory?: string) {
    this.#reads = new RecentReads(directory);
  }

  /** Whether a tool call has yet to come back. A running sub-agent does not count, but its own tool calls do. */
  get isBusy(): boolean {
    return this.#openCalls.size > 0;
  }

  /** Adds one message. Returns what the agent is doing, if the message shows that. */
  take(message: ClaudeMessage): string | undefined {
    switch (message.type) {
      case "assistant":
        return this.#takeAnswer(message);
      case "user":
        for (const block of message.message.content) this.#takeToolResult(block);
        return undefined;
      case "result":
        if (this.results.push(message) > MAX_RESULTS) this.results.shift();
        return undefined;
      case "rate_limit_event":
        if (message.rate_limit_info.status !== "rejected" || message.rate_limit_info.isUsingOverage)
          return undefined;
        this.resetsAt = message.rate_limit_info.resetsAt;
        this.refused = { why: "rate_limit", status: 429 };
        return undefined;
      case "system": {
        this.resetsAt = message.usage_limit?.resets_at ?? this.resetsAt;
        const subagent = this.#subagents.get(message.tool_use_id);
        if (subagent && message.status === "failed")
          subagent.result = oneLine(message.summary ?? "It failed", 300);
        if (message.subtype !== "api_retry") return undefined;
        this.refused = { why: message.error ?? "an error", status: message.error_status };
        return `retrying after ${this.refused.why}`;
      }
    }
  }

  /**
   * Takes the output counts and further calls from the saved transcript, since the printed usage is from
   * each answer's start. True if any rose.
   */
  correctBy(transcript: ClaudeStream): boolean {
    let rose = false;
    for (const [id, request] of this.requests) {
      const saved = transcript.requests.get(id);
      if (
        !saved ||
        (saved.usage.output <= request.usage.output && saved.further.length <= request.further.length)
      )
        continue;
      rose = true;
      request.usage.output = saved.usage.output;
      request.further = saved.further;
    }
    return rose;
  }

  /** The session's own requests, without its sub-agents'. */
  ownRequests(): SeenRequest[] {
    return [...this.requests.values()].filter((request) => !request.bySubagent);
  }

  trace(): Trace {
    const denials = this.results.flatMap((result) => result.permission_denials);
    return {
      commands: [...this.#commands.values()],
      failedSubagents: [...this.#subagents.values()].flatMap(({ what, result }) =>
        result ? [{ what, result }] : [],
      ),
      denied: [
        ...new Set(
          denials.map(({ tool_name, tool_input }) => ruleFor(tool_name, toolSubject({ input: tool_input }))),
        ),
      ],
      read: this.#reads.list(),
      lastWords: this.#lastWords,
    };
  }

  #takeAnswer({ message, error, parent_tool_use_id: parent }: AssistantMessage): string | undefined {
    if (!parent) this.error = error;
    if (message.model === ERROR_MODEL) return undefined;
    this.refused = undefined;
    const { own, aside } = modelCallsIn(message.usage);
    const [first, ...later] = own;
    const billed = ({
      model = message.model,
      writtenForAnHour,
      ...counts
    }: ModelCall): Required<BilledRequest> => ({
      model,
      usage: { ...counts, usd: null },
      writtenForAnHour,
    });
    this.requests.set(message.id, {
      ...billed(first),
      bySubagent: parent !== undefined,
      further: [...later, ...aside].filter((call) => tokensOfCall(call) > 0).map(billed),
    });
    // A new answer means that the same speaker's earlier calls are over.
    for (const [id, call] of this.#openCalls)
      if (call.parent === parent && call.answer !== message.id) this.#openCalls.delete(id);
    let activity: string | undefined;
    for (const block of message.content) {
      if (block.type === "tool_use" && !SUBAGENT_TOOLS.includes(block.name ?? ""))
        this.#openCalls.set(block.id, { answer: message.id, parent });
      if (block.type === "tool_use") activity = this.#takeToolUse(block);
      if (block.type === "text" && block.text?.trim() && !parent) {
        this.#lastWords = oneLine(block.text, 500);
        activity = this.#lastWords;
      }
    }
    return activity;
  }

  #takeToolUse(block: ContentBlock): string {
    const { id, name = "" } = block;
    const subject = toolSubject(block);
    if (name === "StructuredOutput") return "writing its report";
    if (FILE_TOOLS.includes(name)) this.#notePath(subject);
    if (name === "Read") this.#reads.note([subject]);
    if (SUBAGENT_TOOLS.includes(name)) this.#subagents.set(id, { what: oneLine(subject, 120) });
    if (name === "Bash") {
      this.#commands.set(id, { command: oneLine(subject, 200), ok: null });
      const named = pathsIn(subject);
      for (const path of named) this.#notePath(path);
      this.#reads.note(named);
    }
    return `${name} ${subject}`;
  }

  #notePath(path: string): void {
    if (this.paths.size < MAX_PATHS && path.length < 4096) this.paths.add(path);
  }

  #takeToolResult(block: ContentBlock): void {
    const ended = block.tool_use_id;
    for (const [id, { parent }] of this.#openCalls)
      if (id === ended || (parent !== undefined && parent === ended)) this.#openCalls.delete(id);
    const command = this.#commands.get(block.tool_use_id);
    if (command && !wasInterrupted(resultText(block))) command.ok = !block.is_error;
    const subagent = this.#subagents.get(block.tool_use_id);
    if (subagent && block.is_error) subagent.result ??= oneLine(resultText(block), 300);
  }
}
