// An agent that waits for its command, or for a long answer, is not idle.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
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
