import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readClaudeStatus } from "../../src/agents/claude/status.ts";
import { statusLine } from "../../src/cost/core/status-line.ts";
import { Sandbox, scratchFolder } from "../support/project.ts";

test.each([
  [{ contextTokens: 0, expiresAt: 5 }, ""],
  [{ contextTokens: 84_000 }, "context 84k"],
  [{ contextTokens: 84_000, windowTokens: 1e6, expiresAt: 11 }, "context 84k of 1M · cache expires at T11"],
  [
    { contextTokens: 84_000, expiresAt: 10, rewriteUsd: 0.5 },
    "context 84k · cache expired: the next prompt costs about $0.50 · lineage advise",
  ],
  [
    { contextTokens: 84_000, expiresAt: 9 },
    "context 84k · cache expired: the next prompt pays for it all again · lineage advise",
  ],
])("%j is shown as %j", (status, line) => {
  expect(statusLine(status, 10, (moment) => `T${moment}`)).toBe(line);
});

const context_window = {
  context_window_size: 200_000,
  current_usage: { input_tokens: 1000, cache_creation_input_tokens: 9000, cache_read_input_tokens: 90_000 },
};

const reply = (time, usage, fields = {}) =>
  JSON.stringify({ type: "assistant", timestamp: `2026-01-01T${time}:00Z`, message: { usage }, ...fields });
const WROTE = { cache_creation_input_tokens: 9 };
const WROTE_FOR_AN_HOUR = { ...WROTE, cache_creation: { ephemeral_1h_input_tokens: 9 } };

test.each([
  ["the last reply", [reply("08:00", WROTE_FOR_AN_HOUR), reply("09:00", WROTE)], "09:05"],
  [
    "a reply that only read",
    [reply("08:30", WROTE_FOR_AN_HOUR), reply("09:00", { cache_read_input_tokens: 9 })],
    "10:00",
  ],
  [
    "no sub-agent, error or cut line",
    [
      reply("09:00", WROTE),
      reply("09:01", WROTE, { isSidechain: true }),
      reply("09:02", {}),
      '{"type":"assistant',
    ],
    "09:05",
  ],
  ["nothing, if no reply was cached", [reply("09:00", { input_tokens: 9 })], undefined],
  ["nothing beyond the last two megabytes", [reply("09:00", WROTE), "x".repeat(2_000_000)], undefined],
])("after a resume, the expiry comes from %s", (_, lines, expiry) => {
  const transcript_path = join(scratchFolder(), "session.jsonl");
  writeFileSync(transcript_path, lines.join("\n"));
  const { cache } = readClaudeStatus(JSON.stringify({ transcript_path, context_window }));
  expect(cache?.expiresAt).toBe(expiry && Date.parse(`2026-01-01T${expiry}:00Z`));
});

test("the command gives local time, prices an expired cache by its model and lifetime, and explains bad input", async () => {
  const sandbox = new Sandbox();
  sandbox.env.TZ = "Asia/Tokyo";
  const show = async (fields) => {
    const input = { model: { id: "claude-haiku-4-5-20251001" }, context_window, ...fields };
    return (await sandbox.start(["statusline"], JSON.stringify(input)).done).stdout;
  };
  expect(
    await show({ prompt_cache: { ttl: "5m", expires_at: Date.parse("2999-01-01T05:07Z") / 1000 } }),
  ).toBe("context 100k of 200k · cache expires at 14:07\n");
  // Haiku 4.5 charges $2 for a million tokens that are cached for an hour.
  expect(await show({ prompt_cache: { ttl: "1h", expires_at: 1 } })).toContain("costs about $0.20");
  expect(await show({ transcript_path: "/no/such/file" })).toBe("context 100k of 200k\n");
  expect((await sandbox.exits(2, "statusline")).stderr).toContain("lineage install statusline");
});
