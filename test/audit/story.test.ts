import { join } from "node:path";
import { expect, test } from "vitest";
import { entryWithoutVisits } from "../../src/core/log/entry.ts";
import { reportOf } from "../../src/core/report.ts";
import { eventsOfKind, failedFixes } from "../../src/core/transcript/story.ts";
import { readStory } from "../../src/cost/advice/session.ts";
import { sessionBrief } from "../../src/cost/core/advice/brief.ts";
import { scratchFolder } from "../support/scratch.ts";
import { answer, iso, rollout, save, scratchHome, user } from "./support.ts";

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

test("a brief draws on a report when there is one, on the transcript after it, and repeats no refuted claim", async () => {
  const lines = [
    user("Fix the crash"),
    answer("a", { content: [{ type: "text", text: "The cache is to blame. I read it." }] }),
  ];
  const entry = (at, fields) =>
    entryWithoutVisits({ at: iso(at), kind: "handoff", task: null, report: reportOf(fields) }, []);
  const old = entry(-60, { state: "OLD-STATE", keep: [{ what: "THE-FALLBACK", why: "", paths: [] }] });
  const brief = async (records, ...entries) =>
    sessionBrief({
      story: await told(records),
      entries,
      refuted: ["The cache is to blame"],
      reversed: [],
      files: { read: [], edited: [], changed: [] },
      blobsNow: {},
    });

  const bare = await brief(lines, old);
  expect(bare.from).toBe("transcript");
  expect(bare.text).toMatch(
    /Fix the crash.*THE-FALLBACK.*Refuted: "The cache is to blame".*unverified.*words:\n- I read it\./s,
  );
  expect(bare.text).not.toContain("OLD-STATE");

  const report = entry(60, { state: "NEW-STATE" });
  expect(await brief(lines, old, report)).toEqual({
    from: "report",
    text: expect.stringMatching(/^(?!.*unverified).*NEW-STATE/s),
  });
  expect(await brief([...lines, user("One more thing", { at: 90 })], report)).toEqual({
    from: "report-and-transcript",
    text: expect.stringMatching(/NEW-STATE.*unverified.*One more thing/s),
  });
});
