/**
 * Follows Codex's saved record of a session while a turn runs. Codex's output has no context size or error code,
 * and no usage at all for a turn that fails or is stopped. The saved file has them, request by request.
 */
import { statSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { readLinesFrom, TextLineSplitter } from "../../system/lines.ts";
import type { BilledRequest } from "../requests.ts";
import { type Fields, fields, isFields, parseFields, text } from "../transcripts/fields.ts";
import { errorCodeIn, lenientUsageOf } from "./records.ts";

export class CodexSessionFile {
  readonly requests: (BilledRequest & { at: string })[] = [];
  windowTokens: number | undefined;
  /** Why the turn failed, such as "usage_limit_exceeded". */
  error: string | undefined;
  /** When every used-up limit will have reset, in seconds since 1970. */
  resetsAt: number | undefined;
  /** Whether a limit is used up, and further requests are paid for with bought credits. */
  onCredits = false;

  readonly #home: string;
  readonly #lines = new TextLineSplitter((line) => this.#take(parseFields(line) ?? {}));
  #path: string | undefined;
  #offset = 0;

  /** `resumed` is the id of a session that the turn resumes. What its file holds so far is skipped. */
  constructor(home: string, resumed: string | undefined) {
    this.#home = home;
    this.#path = resumed && this.#find(resumed);
    if (this.#path) this.#offset = statSync(this.#path, { throwIfNoEntry: false })?.size ?? 0;
  }

  /** Reads what has been added. A file that is missing or unreadable adds nothing. */
  catchUp(thread: string | undefined): void {
    this.#path ??= thread && this.#find(thread);
    if (this.#path) this.#offset = readLinesFrom(this.#path, this.#offset, this.#lines);
  }

  #find(thread: string): string | undefined {
    if (!/^[\w-]+$/.test(thread)) return undefined;
    return globSync(`*/*/*/rollout-*-${thread}.jsonl`, {
      cwd: join(this.#home, "sessions"),
      absolute: true,
    })[0];
  }

  #take({ type, timestamp, payload: given }: Fields): void {
    const payload = fields(given);
    if (type === "token_usage_record" && isFields(payload.usage))
      this.requests.push({
        model: text(payload.model),
        usage: lenientUsageOf(payload.usage),
        at: text(timestamp) ?? "",
      });
    if (type !== "event_msg") return;
    if (payload.type === "task_complete") this.error = errorCodeIn(payload) ?? this.error;
    if (payload.type === "token_count") this.#takeLimits(payload);
  }

  #takeLimits({ info, rate_limits }: Fields): void {
    const window = fields(info).model_context_window;
    if (typeof window === "number") this.windowTokens = window;
    const { primary, secondary, credits } = fields(rate_limits);
    const resets = [primary, secondary]
      .map(fields)
      .flatMap(({ used_percent: used, resets_at: at }) =>
        typeof used === "number" && used >= 100 && typeof at === "number" ? at : [],
      );
    this.resetsAt = resets.length > 0 ? Math.max(...resets) : undefined;
    this.onCredits = resets.length > 0 && fields(credits).has_credits === true;
  }
}
