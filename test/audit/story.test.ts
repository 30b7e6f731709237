import { join } from "node:path";
import { expect, test } from "vitest";
import { eventsOfKind, failedFixes } from "../../src/core/transcript/story.ts";
import { readStory } from "../../src/cost/advice/session.ts";
import { scratchFolder } from "../support/scratch.ts";
import { answer, rollout, save, scratchHome, user } from "./support.ts";

const told = (lines, agent = "claude") =>
  readStory({ agent, path: save(join(scratchFolder(), "t.jsonl"), lines) });
const tool = (name, input, result = {}) => [
  answer("a", { content: [{ type: "tool_use", id: "t", name, input }] }),
  user([{ type: "tool_result", tool_use_id: "t", ...result }]),
];
const failing = tool("Bash", { command: "npm test" }, { is_error: true, content: "1 failed" });
const edit = tool("Edit", { file_path: "a.js" });

test("only a person's prompts count, and not those that were rewound", async () => {
  const story = await told([
    user("<command-name>/clear</command-name><command-args></command-args>"),
    user("Injected", { isMeta: true }),
    user([{ text: "<ide_opened_file>a.js</ide_opened_file>" }, { text: "Add totals" }]),
    user("A wrong turn", { parentUuid: "p" }),
    ...failing,
    user("The right turn", { parentUuid: "p" }),
    user("A sub-agent's task", { isSidechain: true }),
  ]);
  expect(story.events.map(({ text }) => text)).toEqual(["Add totals", "The right turn"]);
});

test("a session is stuck when the same command fails again after each edit", async () => {
  expect(failedFixes(await told([...failing, ...edit, ...failing, ...edit, ...failing]))).toBe(2);
  expect(failedFixes(await told([...failing, ...failing, ...failing]))).toBe(0);
  expect(
    failedFixes(await told([...failing, ...edit, ...failing, ...tool("Bash", { command: "npm test" })])),
  ).toBe(0);
});

test("an older Codex's shell calls give their script and result", async () => {
  const call = {
    type: "function_call",
    name: "shell",
    call_id: "c",
    arguments: '{"command":["bash","-lc","make"]}',
  };
  const output = JSON.stringify({ output: "No rule\n", metadata: { exit_code: 2 } });
  const lines = [call, { type: "function_call_output", call_id: "c", output }];
  const story = await told(
    lines.map((item) => rollout(0, "response_item", item)),
    "codex",
  );
  expect(eventsOfKind(story, "command")).toMatchObject([{ command: "make", ok: false, output: "No rule" }]);
});

test("a Codex fork's story starts with its parent's, and has the commands that ran inside a script", async () => {
  const said = (ordinal, text) => ({
    ordinal,
    ...rollout(0, "response_item", { type: "message", role: "user", content: [{ text }] }),
  });
  save(join(scratchHome(), ".codex/sessions/rollout-2026-03-02T12-00-00-parent.jsonl"), [
    said(1, "<environment_context>here</environment_context>"),
    said(2, "Add totals"),
    said(3, "After the fork"),
  ]);
  const item = { type: "CommandExecution", id: "c", command: ["/bin/bash", "-c", "make"], exit_code: 0 };
  const history_base = { thread_id: "parent", end_ordinal_exclusive: 3 };
  const fork = [
    rollout(0, "session_meta", { history_base }),
    rollout(1, "event_msg", { type: "item_completed", item }),
  ];
  expect((await told(fork, "codex")).events).toMatchObject([
    { text: "Add totals" },
    { command: "make", ok: true },
  ]);
});

test("what a person says within a turn is kept: a refusal's reason, a queued message, and a form's answer", async () => {
  const queued = (operation, content = undefined) => ({ type: "queue-operation", operation, content });
  const refusal =
    "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nNot on main";
  const [ask, answered] = tool("AskUserQuestion", {});
  const story = await told([
    user("Add totals"),
    ...tool("Bash", { command: "git push" }, { is_error: true, content: refusal }),
    queued("enqueue", "Taken back"),
    queued("popAll"),
    queued("enqueue", "And add tax"),
    queued("remove"),
    {
      type: "attachment",
      attachment: { type: "queued_command", commandMode: "prompt", prompt: "And add tax" },
    },
    ask,
    { ...answered, toolUseResult: { answers: { "Which rate?": "20%" } } },
  ]);
  expect(eventsOfKind(story, "interjection").map(({ text, question }) => [text, question])).toEqual([
    ["Not on main", undefined],
    ["And add tax", undefined],
    ["20%", "Which rate?"],
  ]);
});

test("the list that TaskCreate and TaskUpdate keep gives the open to-dos", async () => {
  const created = (id, subject) => {
    const [call, result] = tool("TaskCreate", { subject });
    return [call, { ...result, toolUseResult: { task: { id, subject } } }];
  };
  const story = await told([
    ...created("1", "Sum"),
    ...created("2", "Tax"),
    ...tool("TaskUpdate", { taskId: "1", status: "completed" }),
    ...tool("TaskUpdate", { taskId: "2", status: "in_progress" }),
  ]);
  expect(eventsOfKind(story, "plan").at(-1).steps).toEqual(["Tax"]);
});

test("a Codex command that outlives its call gets its result from the call that polls it", async () => {
  const item = (fields) => rollout(0, "response_item", fields);
  const call = (call_id, name, input) =>
    item({ type: "function_call", call_id, name, arguments: JSON.stringify(input) });
  const result = (call_id, output) => item({ type: "function_call_output", call_id, output });
  const name = "20260302-120000000-handoff.md";
  const story = await told(
    [
      call("a", "exec_command", { cmd: "lineage handoff --file note.md" }),
      result("a", "Process running with session ID 7\nOutput:\n"),
      call("b", "write_stdin", { session_id: 7 }),
      result("b", `Process exited with code 0\nOutput:\nWrote .lineage/log/${name}\n1\n2\n3\n`),
    ],
    "codex",
  );
  expect(eventsOfKind(story, "command")).toMatchObject([{ ok: true, entries: [name] }]);
});
