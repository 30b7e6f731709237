// An agent that waits for its command, or for a long answer, is not idle.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { AcpStream } from "../../src/agents/acp/stream.ts";
import { parseMessage } from "../../src/agents/claude/messages.ts";
import { ClaudeStream } from "../../src/agents/claude/stream.ts";
import { parseCodexEvent } from "../../src/agents/codex/events.ts";
import { CodexStream } from "../../src/agents/codex/stream.ts";
import { buildOnly, codex, DONE, projectOf, WORK } from "../support/agents.ts";
import { claudeProject } from "../support/claude.ts";
import { bash, report, writeFile } from "../support/model.ts";
import { claudeAnswer, prints, turnOf } from "../support/turn.ts";

test("the real programs outlast their idle budget in a command, and Claude Code in writing a file", async () => {
  const config = { steps: buildOnly({ budget: { idle: "6s" }, max_visits: 1 }), allow: ["node"] };
  const suite = 'node -e "setTimeout(() => {}, 7500)"';
  const write = writeFile("src/one.txt", "one");
  const projects = await Promise.all([
    claudeProject({ config }, () => [bash(suite), write, report()]),
    claudeProject({ config }, () => [{ ...write, trickle: 7.5 }, report()]),
    projectOf(codex, config, () => [{ shell: suite }, WORK, DONE]),
  ]);

  await Promise.all(projects.map(({ project }) => project.exits(0, "run")));

  expect(projects.map(({ model }) => model.requests.length)).toEqual([3, 2, 3]);
  expect(projects[0].model.requests[1].toolResult.isError).toBe(false);
  const logs = globSync("*/1-1.log", {
    cwd: join(projects[1].project.root, ".git/lineage/output"),
    absolute: true,
  });
  const log = readFileSync(logs[0], "utf8");
  expect([log.includes('"type":"assistant"'), log.includes("stream_event")]).toEqual([true, false]);
});

const asked = claudeAnswer();
asked.message.content = [{ type: "tool_use", id: "t", name: "Bash", input: { command: "make test" } }];
const item = { id: "t", type: "command_execution", command: "make test" };
const update = (status) => ({
  jsonrpc: "2.0",
  method: "session/update",
  params: { update: { sessionUpdate: "tool_call", toolCallId: "t", kind: "execute", status } },
});
const answers = (result) =>
  `read -r line; id=\${line#*\\"id\\":}; printf '{"jsonrpc":"2.0","id":%s,"result":%s}\\n' "\${id%%[,\\}]*}" '${JSON.stringify(result)}'\n`;
const PROMPTED = `${answers({ protocolVersion: 1 })}${answers({ sessionId: "s" })}read -r line\n`;

test.each([
  ["claude", "", asked, { type: "user", message: { content: [{ type: "tool_result", tool_use_id: "t" }] } }],
  ["codex", "", { type: "item.started", item }, { type: "item.completed", item }],
  ["acp", PROMPTED, update("in_progress"), update("completed")],
])(
  "%s: only the time budget ends a command, and silence after it is idleness",
  async (type, opening, began, ended) => {
    const limitOf = async (events, budget) =>
      (await turnOf(type, `${opening}${prints(...events)}exec sleep 300`, { budget })).end.limit;
    expect(
      await Promise.all([
        limitOf([began], { seconds: 2.5, idleSeconds: 1.5 }),
        limitOf([began, ended], { seconds: 60, idleSeconds: 1.5 }),
      ]),
    ).toEqual(["time", "idle"]);
  },
);

const calls = (answer, id, name, parent_tool_use_id = undefined) => {
  const { type, message } = claudeAnswer();
  const content = [{ type: "tool_use", id, name, input: {} }];
  return parseMessage(
    JSON.stringify({ type, parent_tool_use_id, message: { ...message, id: answer, content } }),
  );
};
const result = (tool_use_id) =>
  parseMessage(
    JSON.stringify({ type: "user", message: { content: [{ type: "tool_result", tool_use_id }] } }),
  );
const codexItem = (phase, id, type = "command_execution") =>
  parseCodexEvent(JSON.stringify({ type: `item.${phase}`, item: { id, type } }));
const [SUBAGENT, ITS_COMMAND] = [calls("1", "a", "Agent"), calls("2", "b", "Bash", "a")];
const SERVER = codexItem("started", "a");
const said = { sessionUpdate: "agent_message_chunk", content: { text: "Next" } };

test.each([
  ["a sub-agent", false, ClaudeStream, [SUBAGENT]],
  ["a sub-agent's command", true, ClaudeStream, [SUBAGENT, ITS_COMMAND]],
  ["a sub-agent after its command", false, ClaudeStream, [SUBAGENT, ITS_COMMAND, result("b")]],
  ["a sub-agent that ended in its command", false, ClaudeStream, [SUBAGENT, ITS_COMMAND, result("a")]],
  ["one of two sub-agents", true, ClaudeStream, [ITS_COMMAND, calls("3", "d", "Read", "c"), result("d")]],
  ["one of two calls", true, ClaudeStream, [calls("1", "a", "Bash"), calls("1", "b", "Read"), result("b")]],
  [
    "an earlier answer's call",
    false,
    ClaudeStream,
    [calls("1", "a", "Bash"), calls("2", "b", "Read"), result("b")],
  ],
  ["a server, then a message", false, CodexStream, [SERVER, codexItem("completed", "b", "agent_message")]],
  [
    "a server, then a command",
    false,
    CodexStream,
    [SERVER, codexItem("started", "b"), codexItem("completed", "b")],
  ],
  [
    "a command that outlasts a server",
    true,
    CodexStream,
    [SERVER, codexItem("started", "b"), codexItem("completed", "a")],
  ],
  ["an open call, then a message", false, AcpStream, [update("in_progress").params.update, said]],
])("busy with %s: %s", (_, busy, Stream, events) => {
  const stream = new Stream();
  for (const event of events) stream.take(event);
  expect(stream.isBusy).toBe(busy);
});

test("Codex is not idle while its model polls a command that it has gone on from", async () => {
  const config = { steps: buildOnly({ budget: { idle: "6s" }, max_visits: 1 }) };
  const server = {
    call: { name: "exec_command", input: { cmd: "sleep 300", login: false, yield_time_ms: 250 } },
  };
  // Like a poll, a call to a session that is not there is a request for which Codex prints nothing.
  const poll = {
    call: { name: "write_stdin", input: { session_id: 1, chars: "" } },
    before: () => new Promise((resolve) => setTimeout(resolve, 1000)),
  };
  const { project, model } = await projectOf(codex, config, () => [
    server,
    WORK,
    ...Array(8).fill(poll),
    DONE,
  ]);
  await project.exits(0, "run");
  expect(model.requests).toHaveLength(11);
});
