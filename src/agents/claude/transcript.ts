/** Reads the requests in a Claude Code transcript, from version 1.0 on. */

import {
  type ModelRequest,
  type OwnCost,
  type Thread,
  UNNAMED_MODEL,
} from "../../core/transcript/transcript.ts";
import { totalTokens } from "../../core/usage.ts";
import { type Fields, fields, isFields, list, text, time, tokens } from "../transcripts/fields.ts";
import {
  emptyContents,
  type RequestFormat,
  type RequestReader,
  type TranscriptContents,
} from "../transcripts/request-reader.ts";
import { ERROR_MODEL, MAIN_SESSION, speakerOf, UNNAMED_SUBAGENT } from "./records.ts";

/** The kinds of record that never hold a request. */
const WITHOUT_USAGE = new Set(
  `user attachment summary file-history-snapshot queue-operation last-prompt mode permission-mode ai-title
  custom-title tag agent-name agent-color agent-setting pr-link worktree-state content-replacement
  attribution-snapshot api-request api-request-route api-request-shape api-request-blob atis-latch
  call-started cost-state tools-used`.split(/\s+/),
);

/**
 * Finds a record's kind in its first bytes. Its `type` may come after a long body, so an `attachment` or `message`
 * key counts too. No match can be inside a string, where the quotes would be escaped.
 */
const FIRST_KEY = /"(?:type": ?"([\w-]+)"|(attachment)": ?\{|message": ?\{(?:"role": ?"(user)")?)/;
const MESSAGE_ID = /"id":"([^"]+)"/;
const ASCII_MODEL = /"model":"[\w.:/@-]+"/;
const OUTPUT = /"usage":\{.*?"output_tokens":(\d+)/;
/**
 * A smaller output count may be from the answer's start. Its repeats are then parsed, so that their text is
 * measured.
 */
const LEAST_TRUSTED_OUTPUT = 50;
const IDLE_PROGRESS = /"data": ?\{"type": ?"(?:hook|bash|mcp)_progress"/;

export const claudeRequests: RequestFormat = {
  isOwnRecord: isClaudeRecord,
  createReader: (modifiedAt) => new ClaudeReader(modifiedAt),
};

function isClaudeRecord({ type }: Fields): boolean {
  return typeof type === "string" && (WITHOUT_USAGE.has(type) || /^(assistant|system|progress)$/.test(type));
}

class ClaudeReader implements RequestReader {
  readonly agent = "claude";
  readonly #contents = emptyContents();
  /** By message id: each block of an answer has a line of its own, and each line has the whole usage. */
  readonly #requests = new Map<string, ModelRequest>();
  /** The current thread of the session and of each sub-agent, by speaker. */
  readonly #threads = new Map<string, Thread>();
  #last: ModelRequest | undefined;
  #at: number;

  constructor(modifiedAt: number) {
    this.#at = modifiedAt;
  }

  canSkip(head: string): boolean {
    if (this.#contents.directory === null) return false;
    const match = FIRST_KEY.exec(head);
    const kind = match?.[1] ?? match?.[2] ?? match?.[3] ?? "";
    return kind === "progress" ? IDLE_PROGRESS.test(head) : kind !== "cost-state" && WITHOUT_USAGE.has(kind);
  }

  /** Only the count of output differs between the lines of one answer, and in newer versions not even that. */
  isRepeat(head: string, tail: () => string): boolean {
    const last = this.#last;
    return (
      last !== undefined &&
      last.output >= LEAST_TRUSTED_OUTPUT &&
      MESSAGE_ID.exec(head)?.[1] === last.id &&
      Number(OUTPUT.exec(tail())?.[1]) === last.output
    );
  }

  /**
   * Only the folder and the model could be non-ASCII: ids and versions never are, and of an answer only the
   * length is kept.
   */
  needsOnlyAscii(head: string): boolean {
    return this.#contents.directory !== null && ASCII_MODEL.test(head);
  }

  take(record: Fields): "unknown" | "corrupt" | undefined {
    if (record.type !== "assistant" && !isClaudeRecord(record)) return "unknown";
    const contents = this.#contents;
    contents.directory ??= text(record.cwd) ?? null;
    contents.version = text(record.version) ?? contents.version;
    // The history that an old version copies into a resumed session keeps its earlier id.
    contents.session = text(record.sessionId) ?? contents.session;
    if (record.type === "assistant") return this.#takeAnswer(record, speakerOf(record));
    if (record.type === "cost-state") contents.ownCost = ownCostIn(record, this.#at) ?? contents.ownCost;
    if (record.subtype === "compact_boundary") this.#threads.delete(speakerOf(record));
    // Some versions nest a sub-agent's answers in the session's progress lines.
    const data = fields(record.data);
    const nested = fields(data.message);
    if (record.type !== "progress" || nested.type !== "assistant") return undefined;
    return this.#takeAnswer(nested, text(data.agentId) ?? text(record.parentToolUseID) ?? UNNAMED_SUBAGENT);
  }

  contents(): TranscriptContents {
    return this.#contents;
  }

  #takeAnswer(record: Fields, speaker: string): "corrupt" | undefined {
    const { id: messageId, model, usage, content } = fields(record.message);
    if (model === ERROR_MODEL) return undefined;
    if (!isFields(usage)) return "corrupt";
    const at = time(record.timestamp) ?? this.#at;
    this.#at = at;
    const input = tokens(usage.input_tokens);
    const cache_write = tokens(usage.cache_creation_input_tokens);
    const cache_read = tokens(usage.cache_read_input_tokens);
    const output = tokens(usage.output_tokens);
    const total = input + cache_write + cache_read + output;
    if (Number.isNaN(total)) return "corrupt";
    if (total === 0) return undefined;
    this.#contents.visibleCharacters += visibleLength(content);

    const id =
      text(messageId) ??
      text(record.requestId) ??
      text(record.uuid) ??
      `${this.#contents.session} ${at} ${this.#requests.size}`;
    const request = this.#requests.get(id) ?? this.#addRequest(id, text(model), record, speaker);
    // The count of output grows from line to line.
    if (output < request.output) return undefined;
    this.#last = request;
    request.input = input;
    request.cache_write = cache_write;
    request.cache_read = cache_read;
    request.output = output;
    request.writtenForAnHour = Math.min(
      cache_write,
      tokens(fields(usage.cache_creation).ephemeral_1h_input_tokens) || 0,
    );
    return undefined;
  }

  #addRequest(
    id: string,
    model = UNNAMED_MODEL,
    { sessionId, requestSessionId, forkedFrom }: Fields,
    speaker: string,
  ): ModelRequest {
    const request = {
      id,
      at: this.#at,
      model,
      copied: (requestSessionId ?? sessionId) !== sessionId || isFields(forkedFrom),
      input: 0,
      cache_write: 0,
      cache_read: 0,
      output: 0,
      writtenForAnHour: 0,
    };
    this.#requests.set(id, request);
    this.#ensureThread(speaker).requests.push(request);
    return request;
  }

  #ensureThread(speaker: string): Thread {
    const open = this.#threads.get(speaker);
    if (open) return open;
    const thread = {
      subagent: speaker !== MAIN_SESSION,
      continuous: speaker !== UNNAMED_SUBAGENT,
      requests: [],
    };
    this.#threads.set(speaker, thread);
    this.#contents.threads.push(thread);
    return thread;
  }
}

/**
 * The cost in a `cost-state` record. Undefined if Claude Code guessed a price, since it does not say for
 * which model.
 */
function ownCostIn({ modelUsage, hasUnknownModelCost }: Fields, until: number): OwnCost | undefined {
  if (hasUnknownModelCost === true) return undefined;
  const models = Object.entries(fields(modelUsage)).flatMap(([name, value]) => {
    const spent = fields(value);
    const counts = {
      input: tokens(spent.inputTokens),
      cache_write: tokens(spent.cacheCreationInputTokens),
      cache_read: tokens(spent.cacheReadInputTokens),
      output: tokens(spent.outputTokens),
    };
    const usd = typeof spent.costUSD === "number" && Number.isFinite(spent.costUSD) ? spent.costUSD : 0;
    if (!(usd > 0 && totalTokens({ ...counts, usd }) > 0)) return [];
    const writtenForAnHour = Math.min(
      counts.cache_write,
      tokens(spent.cacheCreationEphemeral1hInputTokens) || 0,
    );
    // Answers name the model without its "[1m]".
    return [{ ...counts, model: name.replace(/\[.*\]$/, ""), writtenForAnHour, usd }];
  });
  return { until, models };
}

/** The characters in an answer's text and tool inputs. */
function visibleLength(content: unknown): number {
  let length = 0;
  for (const block of list(content)) {
    const { text: said, input } = fields(block);
    length += text(said)?.length ?? 0;
    if (isFields(input)) for (const key in input) length += text(input[key])?.length ?? 0;
  }
  return length;
}
