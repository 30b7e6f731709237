/**
 * Codex's own record of a thread. Its output has no context size or error code, and no usage at all
 * for a turn that fails or is stopped. This file has them, request by request.
 */
import { statSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { z } from "zod";
import { parseJson } from "../../system/parse-json.ts";
import { Lines, readFrom } from "../../system/process/lines.ts";
import type { Billed } from "../requests.ts";
import { usageSchema } from "./events.ts";

const window = z.object({ used_percent: z.number(), resets_at: z.number() }).nullable().catch(null);

const credits = z.object({ has_credits: z.boolean() }).nullable().catch(null);

const record = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("token_usage_record"),
    timestamp: z.string().catch(""),
    payload: z.object({ model: z.string().optional(), usage: usageSchema }),
  }),
  z.object({
    type: z.literal("event_msg"),
    payload: z.discriminatedUnion("type", [
      z.object({
        type: z.literal("token_count"),
        info: z.object({ model_context_window: z.number() }).nullable().catch(null),
        rate_limits: z.object({ primary: window, secondary: window, credits }).nullable().catch(null),
      }),
      z.object({
        type: z.literal("task_complete"),
        // A code that carries details is an object with that code as its one key.
        error: z.object({
          codex_error_info: z.union([
            z.string(),
            z.looseObject({}).transform((info) => Object.keys(info)[0]),
          ]),
        }),
      }),
    ]),
  }),
]);

export class SessionFile {
  readonly requests: (Billed & { at: string })[] = [];
  windowTokens: number | undefined;
  /** Why the turn failed, such as "usage_limit_exceeded". */
  error: string | undefined;
  /** When every spent limit will have reset, in seconds since 1970. */
  resetsAt: number | undefined;
  /** Whether a limit is spent, and credits that were bought pay for what follows. */
  onCredits = false;

  readonly #home: string;
  readonly #lines = new Lines((line) => this.#take(line));
  #path: string | undefined;
  #offset = 0;

  /** `resumed` is a thread whose file exists. What that holds so far belongs to earlier turns. */
  constructor(home: string, resumed: string | undefined) {
    this.#home = home;
    this.#path = resumed && this.#find(resumed);
    if (this.#path) this.#offset = statSync(this.#path, { throwIfNoEntry: false })?.size ?? 0;
  }

  /** Reads what has been added. A file that is missing or unreadable adds nothing. */
  catchUp(thread: string | undefined): void {
    this.#path ??= thread && this.#find(thread);
    if (this.#path) this.#offset = readFrom(this.#path, this.#offset, this.#lines);
  }

  #find(thread: string): string | undefined {
    if (!/^[\w-]+$/.test(thread)) return undefined;
    return globSync(`*/*/*/rollout-*-${thread}.jsonl`, {
      cwd: join(this.#home, "sessions"),
      absolute: true,
    })[0];
  }

  #take(line: string): void {
    const parsed = parseJson(record, line);
    if (!parsed) return;
    if (parsed.type === "token_usage_record") {
      this.requests.push({ model: parsed.payload.model, usage: parsed.payload.usage, at: parsed.timestamp });
    } else if (parsed.payload.type === "task_complete") {
      this.error = parsed.payload.error.codex_error_info;
    } else {
      const { info, rate_limits: limits } = parsed.payload;
      const resets = [limits?.primary, limits?.secondary].flatMap((limit) =>
        limit && limit.used_percent >= 100 ? limit.resets_at : [],
      );
      this.windowTokens = info?.model_context_window ?? this.windowTokens;
      this.resetsAt = resets.length > 0 ? Math.max(...resets) : undefined;
      this.onCredits = resets.length > 0 && limits?.credits?.has_credits === true;
    }
  }
}
