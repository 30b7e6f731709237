import { expect, test } from "vitest";
import { callTool } from "../support/mcp-client.ts";
import { plainRepository } from "./support.ts";

test("a misspelt field is refused by name, and no entry is written", async () => {
  const sandbox = plainRepository();
  const done = { outcome: "done", state: "Built." };
  expect(await callTool(sandbox, "handoff", { ...done, keeps: [{ what: "x" }] })).toMatch(
    /Unrecognized key.*keeps/,
  );
  expect(await callTool(sandbox, "handoff", { ...done, keep: [{ what: "x", path: "a" }] })).toMatch(
    /Unrecognized key.*path/,
  );
  expect(sandbox.has(".lineage")).toBe(false);
  expect(await callTool(sandbox, "handoff", done)).toContain("Wrote .lineage/log/");
});

test("a call is filed under the thread that Codex names, and with no hook's word takes over nobody's work", async () => {
  const sandbox = plainRepository();
  sandbox.env.CLAUDE_CODE_SESSION_ID = "cleared";
  const stop = { state: "Half.", why_stopped: "Late." };
  await callTool(sandbox, "handoff", stop, { threadId: "codex-1" });
  expect(await callTool(sandbox, "handoff", stop, { threadId: "codex-1" })).toContain("supersedes");
  await callTool(sandbox, "handoff", stop);
  const unknown = await callTool(sandbox, "handoff", stop, { "claudecode/toolUseId": "toolu_1" });
  expect(unknown).toContain("Wrote");
  expect(unknown).not.toContain("supersedes");
  sandbox.git("add", "-A");
  expect(sandbox.git("grep", "-l", '"session":"codex-1"').split("\n")).toHaveLength(2);
});
