/** Reads what Claude Code gives a status line. It is read after every reply, so this loads no package. */
import { closeSync, fstatSync, openSync, readSync } from "node:fs";

export interface ClaudeStatus {
  model: string;
  contextTokens: number;
  windowTokens?: number;
  cache?: Cache;
}

interface Cache {
  /** In milliseconds since 1970. */
  expiresAt: number;
  forAnHour: boolean;
}

interface StatusInput {
  transcript_path?: unknown;
  model?: { id?: unknown };
  context_window?: { context_window_size?: unknown; current_usage?: UsageFields | null };
  prompt_cache?: { expires_at?: unknown; ttl?: unknown; caching_observed?: unknown };
}

interface UsageFields {
  input_tokens?: unknown;
  cache_creation_input_tokens?: unknown;
  cache_read_input_tokens?: unknown;
  cache_creation?: { ephemeral_1h_input_tokens?: unknown };
}

interface TranscriptLine {
  type?: unknown;
  timestamp?: string;
  isSidechain?: unknown;
  message?: { usage?: UsageFields };
}

const TAIL_BYTES = 1_000_000;

const amount = (value: unknown): number => (typeof value === "number" && value > 0 ? value : 0);

/** Throws if `input` is not a JSON object. */
export function readClaudeStatus(input: string): ClaudeStatus {
  const { model, context_window: window, prompt_cache, transcript_path } = JSON.parse(input) as StatusInput;
  const usage = window?.current_usage;
  const contextTokens = amount(usage?.input_tokens) + cachedTokens(usage);
  return {
    model: typeof model?.id === "string" ? model.id : "",
    contextTokens,
    windowTokens: amount(window?.context_window_size),
    // Claude Code says nothing of the cache from a resume until the next reply, which is when it matters most.
    cache: prompt_cache
      ? givenCache(prompt_cache)
      : contextTokens
        ? readLastCache(transcript_path)
        : undefined,
  };
}

function cachedTokens(usage: UsageFields | null | undefined): number {
  return amount(usage?.cache_creation_input_tokens) + amount(usage?.cache_read_input_tokens);
}

function givenCache(given: NonNullable<StatusInput["prompt_cache"]>): Cache | undefined {
  if (!amount(given.expires_at) || given.caching_observed === false) return undefined;
  return { expiresAt: amount(given.expires_at) * 1000, forAnHour: given.ttl === "1h" };
}

/** The cache as the transcript's last reply left it. Only a reply that wrote to it says how long it lasts. */
function readLastCache(path: unknown): Cache | undefined {
  let repliedAt: number | undefined;
  for (const text of readTail(path).split("\n").toReversed()) {
    const line = text.includes('"assistant"') ? parseLine(text) : null;
    const usage = line?.type === "assistant" && !line.isSidechain ? line.message?.usage : undefined;
    if (!cachedTokens(usage)) continue;
    repliedAt ??= Date.parse(line?.timestamp ?? "");
    if (!repliedAt || !amount(usage?.cache_creation_input_tokens)) continue;
    const forAnHour = amount(usage?.cache_creation?.ephemeral_1h_input_tokens) > 0;
    return { expiresAt: repliedAt + (forAnHour ? 3_600_000 : 300_000), forAnHour };
  }
  return undefined;
}

/** Null for a line that was cut, as the first and the last may be. */
function parseLine(text: string): TranscriptLine | null {
  try {
    return JSON.parse(text) as TranscriptLine;
  } catch {
    return null;
  }
}

/** Empty if the file cannot be read. Latin-1 decodes fastest, and every field that is used is ASCII. */
function readTail(path: unknown): string {
  let file: number | undefined;
  try {
    file = openSync(String(path), "r");
    const bytes = Buffer.allocUnsafe(TAIL_BYTES);
    const start = Math.max(0, fstatSync(file).size - TAIL_BYTES);
    return bytes.toString("latin1", 0, readSync(file, bytes, 0, TAIL_BYTES, start));
  } catch {
    return "";
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
