// Calls one tool of `lineage mcp`, and returns the line that answers.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { MAIN } from "./project.ts";

export async function callTool(sandbox, name, input, _meta = {}) {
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
  send({ id: 2, method: "tools/call", params: { name, arguments: input, _meta } });
  try {
    for await (const line of createInterface(server.stdout)) if (JSON.parse(line).id === 2) return line;
  } finally {
    server.kill();
    await closed;
  }
}
