/** Reads the requests in a Codex session file. */

import { type ModelRequest, type Thread, UNNAMED_MODEL } from "../../core/transcript/transcript.ts";
import { NO_USAGE, totalTokens, type Usage } from "../../core/usage.ts";
import { usageBetween } from "../requests.ts";
import { type Fields, fields, isFields, text, time, tokens } from "../transcripts/fields.ts";
import {
  emptyContents,
  type RequestFormat,
  type RequestReader,
  type TranscriptContents,
} from "../transcripts/request-reader.ts";
import { isCodexRecord, usageOf } from "./records.ts";

const WITHOUT_USAGE =
  /^[^{]*\{[^{]*"type": ?"(?:response_item"|world_state"|event_msg", ?"payload": ?\{"type": ?"(?!token_count|task_started))/;
/** A fork copies its parent's history all at once. A longer gap between two records means that the copy is over. */
const BURST_MS = 1000;

export const codexRequests: RequestFormat = {
  isOwnRecord: isCodexRecord,
  createReader: (modifiedAt) => new CodexReader(modifiedAt),
};

class CodexReader implements RequestReader {
  readonly agent = "codex";
  readonly #contents = emptyContents();
  #id: string | undefined;
  #subagent = false;
  #thread: Thread | undefined;
  #model = UNNAMED_MODEL;
  #at: number;
  #total = NO_USAGE;
  /** Whether the lines now being read are a parent's history, which a fork repeats under new times. */
  #replaying = false;
  /** Whether `#replaying` comes from the time in a turn's id. Otherwise it is guessed by `BURST_MS`. */
  #replayIsDated = false;
  /** Newer versions record each response, as well as giving the running count. */
  #recordsResponses = false;
  #countedThisTurn = 0;

  constructor(modifiedAt: number) {
    this.#at = modifiedAt;
  }

  canSkip(head: string): boolean {
    return WITHOUT_USAGE.test(head);
  }

  take(record: Fields): "unknown" | "corrupt" | undefined {
    if (!isCodexRecord(record)) return "unknown";
    const payload = fields(record.payload);
    const { total_token_usage: total, last_token_usage: last } = fields(payload.info);
    if ([payload.usage, total, last].some((counts) => Number.isNaN(totalTokens(usageOf(counts)))))
      return "corrupt";
    const at = time(record.timestamp) ?? this.#at;
    if (!this.#replayIsDated && at - this.#at > BURST_MS) this.#replaying = false;
    this.#at = at;
    if (record.type === "session_meta") this.#takeMeta(payload);
    else if (record.type === "compacted") this.#thread = undefined;
    else if (record.type === "token_usage_record") this.#takeResponse(payload);
    else if (record.type === "turn_context") this.#model = text(payload.model) ?? this.#model;
    else if (payload.type === "task_started") this.#startTurn(payload);
    else if (payload.type === "token_count") this.#takeCount(fields(payload.info));
    return undefined;
  }

  contents(): TranscriptContents {
    return this.#contents;
  }

  #takeMeta(meta: Fields): void {
    if (this.#id !== undefined) {
      if (meta.id !== this.#id && this.#contents.threads.length === 0) this.#replaying = true;
      return;
    }
    const { subagent } = fields(meta.source);
    const parent = text(fields(fields(subagent).thread_spawn).parent_thread_id);
    this.#id = text(meta.id);
    this.#subagent = subagent !== undefined;
    // A fork with a `history_base` points at its parent's file, and repeats nothing.
    this.#replaying = text(meta.forked_from_id) !== undefined && !meta.history_base;
    const root = meta.session_id === meta.id ? undefined : text(meta.session_id);
    this.#contents.session = this.#subagent ? (root ?? parent ?? this.#id) : this.#id;
    this.#contents.directory = text(meta.cwd) ?? null;
    this.#contents.version = text(meta.cli_version) ?? null;
  }

  #startTurn({ turn_id }: Fields): void {
    this.#countedThisTurn = 0;
    const [turnBegan, threadBegan] = [timeInId(turn_id), timeInId(this.#id)];
    if (!this.#replaying || turnBegan === undefined || threadBegan === undefined) return;
    this.#replayIsDated = true;
    this.#replaying = turnBegan < threadBegan;
  }

  #takeResponse({ thread_id, response_id, model, usage }: Fields): void {
    // A `token_count` before the first response only repeated an earlier one, perhaps a parent's, so drop its request.
    if (!this.#recordsResponses && this.#countedThisTurn > 0)
      this.#thread?.requests.splice(-this.#countedThisTurn);
    this.#recordsResponses = true;
    this.#model = text(model) ?? this.#model;
    const own = text(thread_id) && this.#id ? thread_id === this.#id : !this.#replaying;
    if (own) this.#add(`${text(response_id)} ${this.#at}`, usageOf(usage));
  }

  /** A `token_count` is repeated with every update of the rate limits, so only a changed total is a new request. */
  #takeCount({ total_token_usage, last_token_usage, model_context_window }: Fields): void {
    this.#contents.windowTokens = tokens(model_context_window) || this.#contents.windowTokens;
    const [before, total] = [this.#total, usageOf(total_token_usage)];
    if (totalTokens(total) > 0) {
      this.#total = total;
      if (totalTokens(total) === totalTokens(before)) return;
    }
    if (this.#replaying || this.#recordsResponses) return;
    // The total can grow by more than the requests used, so its growth is only a fallback.
    const usage = isFields(last_token_usage) ? usageOf(last_token_usage) : usageBetween(this.#total, before);
    if (this.#add(`${totalTokens(total)} ${this.#at}`, usage)) this.#countedThisTurn++;
  }

  #add(key: string, usage: Usage): ModelRequest | undefined {
    if (totalTokens(usage) === 0) return undefined;
    if (!this.#thread) {
      this.#thread = { subagent: this.#subagent, continuous: true, requests: [] };
      this.#contents.threads.push(this.#thread);
    }
    const { input, cache_write, cache_read, output } = usage;
    const request = {
      id: `${this.#id} ${key}`,
      at: this.#at,
      model: this.#model,
      copied: false,
      input,
      cache_write,
      cache_read,
      output,
      writtenForAnHour: 0,
    };
    this.#thread.requests.push(request);
    return request;
  }
}

/** A version 7 UUID starts with the millisecond in which it was made. */
function timeInId(id: unknown): number | undefined {
  const [, high, low] = /^([\da-f]{8})-([\da-f]{4})-7/.exec(text(id) ?? "") ?? [];
  return high && low ? Number.parseInt(high + low, 16) : undefined;
}
