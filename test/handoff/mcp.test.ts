import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { MAIN } from "../support/project.ts";
import { plainRepository } from "./support.ts";

async function call(sandbox, name, input) {
  const server = spawn(process.execPath, [MAIN, "mcp"], { cwd: sandbox.root, env: sandbox.env });
  const closed = once(server, "close");
  const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const clientInfo = { name: "test", version: "1" };
  send({
    id: 1,
    method: "initialize",
    params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo },
  });
  send({ method: "notifications/initialized" });
  send({ id: 2, method: "tools/call", params: { name, arguments: input } });
  try {
    for await (const line of createInterface(server.stdout)) if (JSON.parse(line).id === 2) return line;
  } finally {
    server.kill();
    await closed;
  }
}

test("a misspelt field is refused by name, and no entry is written", async () => {
  const sandbox = plainRepository();
  const done = { outcome: "done", state: "Built." };
  expect(await call(sandbox, "handoff", { ...done, keeps: [{ what: "x" }] })).toMatch(
    /Unrecognized key.*keeps/,
  );
  expect(await call(sandbox, "handoff", { ...done, keep: [{ what: "x", path: "a" }] })).toMatch(
    /Unrecognized key.*path/,
  );
  expect(sandbox.has(".lineage")).toBe(false);
  expect(await call(sandbox, "handoff", done)).toContain("Wrote .lineage/log/");
});
