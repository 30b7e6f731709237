// An MCP server on stdio with one tool, `lookup`, which answers with the variable ANSWER.
import { createInterface } from "node:readline";

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const results = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "docs", version: "1" },
    },
    "tools/list": {
      tools: [{ name: "lookup", description: "Looks it up", inputSchema: { type: "object" } }],
    },
    "tools/call": { content: [{ type: "text", text: process.env.ANSWER }] },
  };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] ?? {} }));
}
