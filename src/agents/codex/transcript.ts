/** Codex's session files, which it calls rollouts. */

import { type Request, type Thread, UNNAMED_MODEL } from "../../core/transcript/transcript.ts";
import { NO_USAGE, totalTokens, type Usage } from "../../core/usage.ts";
import { difference } from "../requests.ts";
import { type Fields, fields, isFields, text, time, tokens } from "../transcripts/fields.ts";
import { type Contents, noContents, type Reader, type RequestFormat } from "../transcripts/reader.ts";
import { isCodexRecord, usageOf } from "./records.ts";

const WITHOUT_USAGE =
  /^[^{]*\{[^{]*"type": ?"(?:response_item"|world_state"|event_msg", ?"payload": ?\{"type": ?"(?!token_count|task_started))/;
/** A fork writes its parent's history in one burst, and no model answers as quickly. */
const BURST_MS = 1000;

export const codexRequests: RequestFormat = {
  isOwnRecord: isCodexRecord,
  createReader: (modifiedAt) => new CodexReader(modifiedAt),
};

class CodexReader implements Reader {
  readonly agent = "codex";
  readonly #found = noContents();
  #id: string | undefined;
  #subagent = false;
  #thread: Thread | undefined;
  #model = UNNAMED_MODEL;
  #at: number;
  #total = NO_USAGE;
  /** Whether the lines now being read are a parent's history, which a fork repeats under new times. */
  #replaying = false;
  /** Whether a turn's id has said so. Without ids, only the burst does. */
  #replayIsDated = false;
  /** Newer versions record each response, as well as giving the running count. */
  #recordsResponses = false;
  #countedThisTurn = 0;

  /** `modifiedAt` is the time of records that give none. */
  constructor(modifiedAt: number) {
    this.#at = modifiedAt;
  }

  passesOver(head: string): boolean {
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
    if (record.type === "session_meta") this.#begin(payload);
    else if (record.type === "compacted") this.#thread = undefined;
    else if (record.type === "token_usage_record") this.#response(payload);
    else if (record.type === "turn_context") this.#model = text(payload.model) ?? this.#model;
    else if (payload.type === "task_started") this.#startTurn(payload);
    else if (payload.type === "token_count") this.#count(fields(payload.info));
    return undefined;
  }

  contents(): Contents {
    return this.#found;
  }

  #begin(meta: Fields): void {
    if (this.#id !== undefined) {
      if (meta.id !== this.#id && this.#found.threads.length === 0) this.#replaying = true;
      return;
    }
    const { subagent } = fields(meta.source);
    const parent = text(fields(fields(subagent).thread_spawn).parent_thread_id);
    this.#id = text(meta.id);
    this.#subagent = subagent !== undefined;
    // A fork with a `history_base` points at its parent's file, and repeats nothing.
    this.#replaying = text(meta.forked_from_id) !== undefined && !meta.history_base;
    const root = meta.session_id === meta.id ? undefined : text(meta.session_id);
    this.#found.session = this.#subagent ? (root ?? parent ?? this.#id) : this.#id;
    this.#found.directory = text(meta.cwd) ?? null;
    this.#found.version = text(meta.cli_version) ?? null;
  }

  #startTurn({ turn_id }: Fields): void {
    this.#countedThisTurn = 0;
    const [turnBegan, threadBegan] = [timeInId(turn_id), timeInId(this.#id)];
    if (!this.#replaying || turnBegan === undefined || threadBegan === undefined) return;
    this.#replayIsDated = true;
    this.#replaying = turnBegan < threadBegan;
  }

  #response({ thread_id, response_id, model, usage }: Fields): void {
    // A count before a turn's first response only repeats an earlier one, perhaps a parent's.
    if (!this.#recordsResponses && this.#countedThisTurn > 0)
      this.#thread?.requests.splice(-this.#countedThisTurn);
    this.#recordsResponses = true;
    this.#model = text(model) ?? this.#model;
    const own = text(thread_id) && this.#id ? thread_id === this.#id : !this.#replaying;
    if (own) this.#add(`${text(response_id)} ${this.#at}`, usageOf(usage));
  }

  /** The same count is given again whenever the rate limits are, so only a new total is a new request. */
  #count({ total_token_usage, last_token_usage, model_context_window }: Fields): void {
    this.#found.windowTokens = tokens(model_context_window) || this.#found.windowTokens;
    const [before, total] = [this.#total, usageOf(total_token_usage)];
    if (totalTokens(total) > 0) {
      this.#total = total;
      if (totalTokens(total) === totalTokens(before)) return;
    }
    if (this.#replaying || this.#recordsResponses) return;
    // The total can grow by more than the requests do, so it is the second choice.
    const usage = isFields(last_token_usage) ? usageOf(last_token_usage) : difference(this.#total, before);
    if (this.#add(`${totalTokens(total)} ${this.#at}`, usage)) this.#countedThisTurn++;
  }

  #add(key: string, usage: Usage): Request | undefined {
    if (totalTokens(usage) === 0) return undefined;
    if (!this.#thread) {
      this.#thread = { subagent: this.#subagent, continuous: true, requests: [] };
      this.#found.threads.push(this.#thread);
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
