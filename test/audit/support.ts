// Small transcripts in the agents' own formats.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { auditTranscripts } from "../../src/cost/audit/audit.ts";
import { scratchFolder } from "../support/scratch.ts";

export const START = Date.UTC(2026, 2, 2, 12);
export const iso = (seconds: number) => new Date(START + seconds * 1000).toISOString();

/** $3 for a million tokens of input, 3.75 or 6 written, 0.30 read and 15 of output. */
export const SONNET = "claude-sonnet-4-20250514";

const PLACE = { isSidechain: false, cwd: "/work/shop", sessionId: "s1", version: "2.1.129" };

export function answer(
  id: string,
  {
    at = 0,
    input = 0,
    write = 0,
    hour = false,
    read = 0,
    output = 100,
    model = SONNET,
    content = [],
    ...more
  } = {},
) {
  const usage = {
    input_tokens: input,
    cache_creation_input_tokens: write,
    cache_read_input_tokens: read,
    cache_creation: { ephemeral_1h_input_tokens: hour ? write : 0 },
    output_tokens: output,
  };
  const message = { model, id, type: "message", role: "assistant", content, usage };
  return { ...PLACE, message, type: "assistant", timestamp: iso(at), ...more };
}

export function user(content, { at = 0, ...more } = {}) {
  return { ...PLACE, type: "user", message: { role: "user", content }, timestamp: iso(at), ...more };
}

export const rollout = (at: number, type: string, payload: object) => ({ timestamp: iso(at), type, payload });

const counts = ([input_tokens, cached_input_tokens, output_tokens]) => ({
  input_tokens,
  cached_input_tokens,
  output_tokens,
});

/** `total` and `last` are [input with its cached part, cached, output]. */
export const tokenCount = (at: number, total, last = undefined) =>
  rollout(at, "event_msg", {
    type: "token_count",
    info: { total_token_usage: counts(total), last_token_usage: last && counts(last) },
  });

/** A version 7 UUID made at this time. */
export const idAt = (seconds: number) =>
  (START + seconds * 1000)
    .toString(16)
    .padStart(12, "0")
    .replace(/^(.{8})(.{4})/, "$1-$2-7000-8000-000000000000");

export const jsonl = (records) =>
  records.map((record) => `${typeof record === "string" ? record : JSON.stringify(record)}\n`).join("");

export function save(path: string, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, Array.isArray(content) ? jsonl(content) : content);
  return path;
}

/** A scratch HOME for code that runs in the test's own process. */
export function scratchHome() {
  const home = scratchFolder();
  vi.stubEnv("HOME", home);
  for (const name of ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"])
    vi.stubEnv(name, undefined);
  onTestFinished(() => void vi.unstubAllEnvs());
  return home;
}

/** Audits these files, each given as its records or its bytes. */
export function audited(...files) {
  const home = scratchHome();
  const paths = files.map((content, index) => save(join(home, `${index}.jsonl`), content));
  return auditTranscripts(home, { paths });
}

/** What Claude Code saves for a compaction. */
export const compaction = (summary: string, at = 0) => [
  { ...PLACE, type: "system", subtype: "compact_boundary", uuid: `boundary-${at}`, timestamp: iso(at) },
  user(summary, { at, isCompactSummary: true }),
];

/** A tool call and its result. Take only the first for a call that never ended. */
export const toolCall = (name: string, input: object, { at = 0, ...result } = {}) => [
  answer(`call-${at}`, { at, content: [{ type: "tool_use", id: `${name}-${at}`, name, input }] }),
  user([{ type: "tool_result", tool_use_id: `${name}-${at}`, ...result }], { at }),
];

export const words = (text: string, at = 0, more = {}) =>
  answer(`words-${at}`, { at, content: [{ type: "text", text }], ...more });
