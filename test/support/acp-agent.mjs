// A small ACP agent that advertises nothing, for the faults that no real agent shows on demand.
// Its one argument names the fault.
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [fault] = process.argv.slice(2);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const update = (fields) => send({ method: "session/update", params: { sessionId: "s", update: fields } });
const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });

function prompt({ prompt: [{ text }] }) {
  if (fault === "exits") {
    console.log("Segmentation fault");
    process.exit(9);
  }
  if (fault === "limited") return { error: { code: -32603, message: "Rate limit exceeded" } };
  update({ sessionUpdate: "novel_kind" });
  send({ method: "novel/method" });
  console.log("A stray line");
  if (text.includes("<brief>")) {
    writeFileSync("src/one.txt", "one\n");
    say('Here it is:\n```json\n{"outcome": "done", ');
    say('"state": "Did it."}\n```');
  }
  // As Gemini CLI counts: input includes the cache, and neither output nor the total includes thoughts.
  const usage = {
    inputTokens: 100,
    cachedReadTokens: 30,
    outputTokens: 8,
    thoughtTokens: 2,
    totalTokens: 108,
  };
  return { result: { stopReason: "end_turn", usage: fault === "no-usage" ? undefined : usage } };
}

const answers = {
  initialize: () => ({ result: { protocolVersion: fault === "future" ? 2 : 1 } }),
  "session/new": () =>
    ({
      refuses: { error: { code: -32603, message: "No room for a session" } },
      "logged-out": { error: { code: -32000, message: "Authentication required" } },
      malformed: { result: null },
    })[fault] ?? { result: { sessionId: "s" } },
  "session/prompt": prompt,
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  send({ id, ...answers[method](params) });
}
