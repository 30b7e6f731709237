// How long the hooks take when they have nothing to do, as at most turns and tools of a session. The worst counts.
// The session has an open keep, a small edit with no handoff, and a long transcript whose cache has expired.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { inTurns, ratio } from "../timing.mjs";

const ROUNDS = 41;
const TARGET = 2;

function transcript(cwd) {
  const usage = { input_tokens: 3, cache_read_input_tokens: 90_000, output_tokens: 50 };
  const common = { sessionId: "bench", cwd, timestamp: new Date(Date.now() - 600_000) };
  return Array.from({ length: 2000 }, (_, n) => [
    { ...common, type: "user", message: { role: "user", content: "x".repeat(4000) } },
    { ...common, type: "assistant", message: { id: `m${n}`, model: "claude-sonnet-4-6", usage } },
  ]).flatMap((lines) => lines.map((line) => `${JSON.stringify(line)}\n`));
}

export function measure({ home, repository }) {
  const sources = Array.from({ length: 200 }, (_, n) => [`src/${n}.js`, `export default ${n};\n`]);
  const { root, node, lineage } = repository({
    "lineage.yaml": "test: none\n",
    ...Object.fromEntries(sources),
  });
  const unused = repository({ "app.js": "\n" }).root;
  const transcript_path = join(home, "bench.jsonl");
  writeFileSync(transcript_path, transcript(root).join(""));
  let sent = 0;
  const send = (hook_event_name, fields = {}) => {
    const event = { hook_event_name, session_id: "bench", prompt_id: sent++, cwd: root, transcript_path };
    return lineage(["hook", "claude", "--user"], JSON.stringify({ ...event, ...fields }));
  };
  const keep = "The fallbacks. Why: a worker needs them (paths: src/1?.js)";
  lineage(["handoff", "--commit", "--state", "Begun", "--why", "Lunch", "--keep", keep]);
  assert.match(send("SessionStart"), /One task a session/);
  writeFileSync(join(root, "src/0.js"), "export default null;\n");
  for (const event of ["PostToolUse", "Stop"]) assert.equal(send(event), "");

  const idle = {
    "after a tool": ["PostToolUse", { tool_response: { stdout: "x".repeat(10_000) } }],
    "at a prompt": ["UserPromptSubmit", { prompt: "What does this function do?" }],
    "at a stop": ["Stop"],
    "before a tool of the MCP server": ["PreToolUse", { tool_use_id: "toolu_1" }],
    "at a sub-agent's stop": ["SubagentStop", { agent_type: "Explore", last_assistant_message: "Found it." }],
    "at a session's end": ["SessionEnd"],
    "at a start where Lineage is not used": ["SessionStart", { cwd: unused }],
    "at a start outside git": ["SessionStart", { cwd: home }],
  };
  const hooks = Object.values(idle).map((event) => () => assert.equal(send(...event), ""));
  const [base, ...times] = inTurns([() => node(["-e", ""]), ...hooks], ROUNDS);
  return [
    ...Object.keys(idle).map((name, n) => ({ text: `  ${name}: ${(times[n] / base).toFixed(2)}×` })),
    ratio("The slowest hook with nothing to do, against a bare node start", Math.max(...times), base, TARGET),
  ];
}
