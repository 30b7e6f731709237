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
import { modelCallsIn, tokensOfCall } from "./model-calls.ts";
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
const SEVERAL_CALLS = /"iterations":\[.*\},\{/;
const IDLE_PROGRESS = /"data": ?\{"type": ?"(?:hook|bash|mcp)_progress"/;

/** In place of a speaker, for the thread of the calls that had a context of their own, such as an advisor's. */
const ASIDE = "(aside)";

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
  /** By id: each block of an answer has a line of its own, and each line has the whole usage. */
  readonly #requests = new Map<string, ModelRequest>();
  /** How much of each answer's usage has been read, by message id. */
  readonly #progress = new Map<string, { output: number; calls: number }>();
  /** The current thread of the session and of each sub-agent, by speaker. */
  readonly #threads = new Map<string, Thread>();
  #last: { id: string; output: number } | undefined;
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
    if (!last || last.output < LEAST_TRUSTED_OUTPUT || MESSAGE_ID.exec(head)?.[1] !== last.id) return false;
    const end = tail();
    return Number(OUTPUT.exec(end)?.[1]) === last.output && !SEVERAL_CALLS.test(end);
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
    const { own, aside } = modelCallsIn(usage);
    const calls = [...own, ...aside];
    if (calls.some((call) => Number.isNaN(tokensOfCall(call)))) return "corrupt";
    if (tokensOfCall(own[0]) === 0) return undefined;
    this.#contents.visibleCharacters += visibleLength(content);

    const id =
      text(messageId) ??
      text(record.requestId) ??
      text(record.uuid) ??
      `${this.#contents.session} ${at} ${this.#requests.size}`;
    // The count of output grows from line to line, and only the last lines list the calls.
    const output = tokens(usage.output_tokens);
    const known = this.#progress.get(id);
    if (known && (output < known.output || calls.length < known.calls)) return undefined;
    this.#progress.set(id, { output, calls: calls.length });
    this.#last = { id, output };
    let index = 0;
    for (const call of calls) {
      const request =
        index < own.length
          ? this.#ensureRequest(index === 0 ? id : `${id} ${index}`, record, speaker)
          : this.#ensureRequest(`${id} ${ASIDE} ${index - own.length}`, record, ASIDE);
      index++;
      request.model = call.model ?? text(model) ?? UNNAMED_MODEL;
      request.input = call.input;
      request.cache_write = call.cache_write;
      request.cache_read = call.cache_read;
      request.output = call.output;
      request.writtenForAnHour = call.writtenForAnHour;
    }
    return undefined;
  }

  #ensureRequest(
    id: string,
    { sessionId, requestSessionId, forkedFrom }: Fields,
    speaker: string,
  ): ModelRequest {
    const known = this.#requests.get(id);
    if (known) return known;
    const request = {
      id,
      at: this.#at,
      model: UNNAMED_MODEL,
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
      continuous: speaker !== UNNAMED_SUBAGENT && speaker !== ASIDE,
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
