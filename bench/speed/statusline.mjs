// How long the status line takes at its slowest: after a resume, when it must read a long transcript's end.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

export const title = "The status line of a resumed 100 MB session, against a bare node start";
export const target = 2;
export const rounds = 41;

export function prepare({ home, repository }) {
  const usage = { input_tokens: 3, cache_creation_input_tokens: 2000, cache_read_input_tokens: 190_000 };
  const turn = [
    { type: "assistant", timestamp: "2026-01-01T09:00:00Z", message: { usage } },
    { type: "user", message: { content: "x".repeat(10_000) } },
  ];
  const transcript_path = join(home, "session.jsonl");
  writeFileSync(transcript_path, `${turn.map((line) => JSON.stringify(line)).join("\n")}\n`.repeat(10_000));
  const input = JSON.stringify({
    transcript_path,
    model: { id: "claude-sonnet-4-5" },
    context_window: { context_window_size: 1_000_000, current_usage: usage },
  });
  const { node, lineage } = repository({ "app.txt": "app\n" });
  return {
    subject: () => assert.match(lineage(["statusline"], input), /cache expired.*\$/),
    baseline: () => node(["-e", ""]),
  };
}
