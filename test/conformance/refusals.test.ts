// Each agent's forms of a refusal, from stand-ins.
import { expect, test } from "vitest";
import { acpScript, claudeAnswer, claudeResult, prints, turnOf } from "../support/turn.ts";

const RESET = Date.UTC(2100, 0, 1) / 1000;
const UNTIL = { kind: "limited", until: "2100-01-01T00:00:00.000Z" };
const WAIT = { kind: "limited", until: null };
const [LOCKED, CRASHED] = [{ kind: "locked-out" }, { kind: "crashed" }];

const rejected = (resetsAt) => ({
  type: "rate_limit_event",
  rate_limit_info: { status: "rejected", resetsAt },
});
const onExtraUsage = {
  type: "rate_limit_event",
  rate_limit_info: { status: "rejected", isUsingOverage: true },
};
const retry = (fields) => ({ type: "system", subtype: "api_retry", error: "unknown", ...fields });
const notice = claudeResult({ structured_output: undefined, result: "You've hit your limit · resets 3pm" });
const apiError = (api_error_status, result = "API Error") =>
  claudeResult({ is_error: true, terminal_reason: "api_error", api_error_status, result });
const failed = (message) => prints({ type: "turn.failed", error: { message } });
const refuses = (code, message, data = undefined) => acpScript({ error: { code, message, data } });
const writes = (fields) => `echo '${JSON.stringify(fields)}' > "$LINEAGE_REPORT"; exit 1`;

test.each([
  ["claude", "a limit, as an error", prints(rejected(RESET), { ...notice, is_error: true }), UNTIL],
  ["claude", "a limit, as a success", prints(rejected(RESET), notice), UNTIL],
  ["claude", "a limit, in words alone", prints(notice), WAIT],
  ["claude", "a reset that is no time", prints(rejected(1e300), notice), WAIT],
  [
    "claude",
    "a wait of its own",
    `${prints(retry({ error_status: 429, usage_limit: { resets_at: RESET } }))}sleep 300`,
    UNTIL,
  ],
  [
    "claude",
    "a limit that overage covers",
    prints(rejected(RESET), claudeAnswer(), claudeResult()),
    { kind: "reported" },
  ],
  ["claude", "its own talk of limits", prints(claudeAnswer(), notice), { kind: "no-report" }],
  ["claude", "500", prints(apiError(500)), WAIT],
  ["claude", "529", prints(apiError(529)), WAIT],
  ["claude", "no network", prints(apiError(null, "API Error: Request timed out")), WAIT],
  ["claude", "400", prints(apiError(400, "No such field as rate_limit")), CRASHED],
  [
    "claude",
    "a workspace's spending limit",
    prints(apiError(400, "You have reached your specified workspace API usage limits")),
    LOCKED,
  ],
  ["claude", "402", prints(apiError(402)), LOCKED],
  [
    "claude",
    "a spending limit that resets",
    prints(rejected(RESET), apiError(429, "You've hit your spend limit")),
    UNTIL,
  ],
  [
    "claude",
    "no credentials for Vertex",
    prints(apiError(null, "API Error: Could not load Google Cloud credentials")),
    LOCKED,
  ],
  ["claude", "extra usage with no end in sight", `${prints(onExtraUsage)}sleep 300`, LOCKED],
  ["codex", "a spend cap", failed("You hit your spend cap set in your workspace."), LOCKED],
  ["claude", "403", prints(apiError(403)), LOCKED],
  ["claude", "404", prints(apiError(404)), LOCKED],
  ["codex", "one task's content", failed("unexpected status 403: flagged by moderation"), CRASHED],
  ["codex", "404", failed("unexpected status 404 Not Found"), CRASHED],
  ["acp", "one task's content", refuses(403, "Your input was flagged by moderation"), CRASHED],
  ["acp", "a model that is not found", refuses(404, "models/x is not found for API version v1"), LOCKED],
  ["codex", "a model that is closed", failed("status 403: It does not have access to model `x`"), LOCKED],
  ["codex", "the sandbox's proxy", failed("status 403: Connection blocked by network allowlist"), LOCKED],
  ["acp", "the sandbox's proxy", refuses(403, "Connection blocked by network allowlist"), LOCKED],
  ["codex", "a spent quota", failed("Quota exceeded. Check your plan and billing details."), LOCKED],
  ["acp", "requests for the minute", refuses(429, "Quota exceeded: requests per minute"), WAIT],
  ["acp", "a spending limit", refuses(429, "Over your spend limit"), LOCKED],
  ["acp", "one that resets", refuses(-32603, "Over your spend limit", { resets_at: RESET }), UNTIL],
  [
    "codex",
    "a model that does not exist",
    failed("The model `x` does not exist or you do not have access to it."),
    LOCKED,
  ],
  [
    "codex",
    "a limit that offers credits",
    failed("You've hit your usage limit. Purchase more credits"),
    WAIT,
  ],
  ["acp", "402", refuses(402, "Oops"), LOCKED],
  ["acp", "no credit", refuses(-32603, "Your credit balance is too low"), LOCKED],
  ["acp", "a quota for the minute", refuses(429, "Quota exceeded for quota metric"), WAIT],
  ["codex", "a limit", failed("You've hit your usage limit"), WAIT],
  ["codex", "502", failed("unexpected status 502 Bad Gateway"), WAIT],
  ["codex", "a cut stream", failed("stream disconnected before completion"), WAIT],
  ["codex", "400", failed("unexpected status 400: 500 tools are too many"), CRASHED],
  [
    "acp",
    "a limit",
    refuses(-32603, "Internal error", { type: "usage_limit_reached", resets_at: RESET }),
    UNTIL,
  ],
  ["acp", "500", refuses(500, "Oops"), WAIT],
  ["acp", "no network", refuses(-32603, "TypeError: fetch failed"), WAIT],
  ["acp", "a fault of its own", refuses(-32603, "Internal error"), CRASHED],
  ["command", "a limit", writes({ limited: "Out of quota", resets_at: UNTIL.until }), UNTIL],
  ["command", "a limit with no time", writes({ limited: true, resets_at: "soon" }), WAIT],
  ["command", "an expired login", writes({ locked_out: "Log in again" }), LOCKED],
])("%s: %s", async (type, _, script, end) => {
  expect((await turnOf(type, script)).end).toMatchObject(end);
});

test.each([
  ["claude", "an outage", [retry({ error_status: 500 })], WAIT],
  ["claude", "missing cloud credentials", [retry({ error: "cloud_credential_error" })], LOCKED],
  ["claude", "a refused key", [retry({ error_status: 401 })], LOCKED],
  [
    "claude",
    "an outage that is over",
    [retry({ error_status: 500 }), claudeAnswer()],
    { kind: "over-budget" },
  ],
  ["codex", "an outage", [{ type: "error", message: "Reconnecting... 2/5 (stream disconnected)" }], WAIT],
])("%s runs out of time after %s", async (type, _, events, end) => {
  const turn = await turnOf(type, `${prints(...events)}sleep 300`, {
    budget: { seconds: 60, idleSeconds: 1 },
  });
  expect(turn.end).toMatchObject(end);
});
