// The real Claude Code program, started as a person would start it, on a scripted model.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { HOOK_EVENTS } from "../../src/handoff/hooks/events.ts";
import { CLAUDE, claudeProject } from "../support/claude.ts";
import { slowTest } from "../support/full.ts";
import { bash, use, writeFile } from "../support/model.ts";
import { MAIN, TEST } from "../support/project.ts";
import { handOff } from "./support.ts";

const ASKED = "You are asked only once";

async function claude(project, prompt, ...flags) {
  const args = ["--print", "--output-format", "json", "--permission-mode", "acceptEdits", ...flags];
  const env = { ...project.env, CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1" };
  const running = promisify(execFile)(CLAUDE, args, { cwd: project.root, env, timeout: 100_000 });
  running.child.stdin.end(prompt);
  return JSON.parse((await running).stdout);
}

async function withHooks(script) {
  const { project, model } = await claudeProject({ files: { "src/compat.txt": "old\n" } }, script);
  await project.exits(0, "install", "claude");
  project.commit({ ".claude/settings.json": project.read(".claude/settings.json") });
  await handOff(project);
  return { project, model };
}

test("a session gets the pick-up, is asked once after a sizeable edit, and is warned on resume", async () => {
  const { project, model } = await withHooks(({ prompt }) =>
    prompt === "Edit it"
      ? [writeFile("src/new.txt", "new\n".repeat(100)), { text: "Edited." }]
      : [{ text: "An answer." }],
  );
  const { session_id } = await claude(project, "A question");
  expect(model.requests).toHaveLength(1);
  for (const text of ["One task a session", TEST, "a worker writes it"])
    expect(model.requests[0].body).toContain(text);

  await claude(project, "Edit it", "--resume", session_id);
  expect(model.requests.slice(1).map(({ body }) => body.includes(ASKED))).toEqual([false, false, true]);

  project.commit({ "src/compat.txt": "new only\n" });
  await claude(project, "Another question", "--resume", session_id);
  expect(model.requests).toHaveLength(5);
  expect(model.requests[4].body).toMatch(/Stale, so check again.*Reads fall back/);

  await claude(project, "/compact", "--resume", session_id);
  await claude(project, "A last question", "--resume", session_id);
  expect(model.requests.at(-1).body).not.toContain("Edited.");
  expect(model.requests.at(-1).body).toContain("Keep: The old column");
});

test("a sub-agent is told what to return, and asked once when it returns nothing", async () => {
  const { project, model } = await withHooks(({ bySubagent }) =>
    bySubagent
      ? [{ text: " " }]
      : [
          use("Agent", { description: "Look", prompt: "Find the worker", subagent_type: "general-purpose" }),
          { text: "Done." },
        ],
  );
  await claude(project, "Delegate it");
  const bodies = model.requests.filter(({ bySubagent }) => bySubagent).map(({ body }) => body);
  expect(bodies[0]).toContain("what you attempted, where it failed");
  // Claude Code itself follows up one empty answer. The hook asks after that, and the next stop stands.
  expect(bodies.map((body) => body.includes("You stopped with nothing"))).toEqual([false, false, true]);
});

slowTest(
  "a sub-agent that says only that it failed is asked why, and its caller gets the cause",
  async () => {
    const { project, model } = await withHooks(({ bySubagent, prompt }) => {
      if (bySubagent) return [{ text: "Failed." }, { text: "The worker's log is unreadable." }];
      const input = { description: "Look", prompt, subagent_type: "general-purpose" };
      return [use("Agent", input), { text: "Done." }];
    });
    await claude(project, "Delegate it");
    expect(model.requests.filter(({ bySubagent }) => bySubagent)).toHaveLength(2);
    expect(model.requests.at(-1).toolResult.text).toContain("log is unreadable");
  },
);

test("an edit to kept code is told with the next request, once, though the hooks are installed twice", async () => {
  const { project, model } = await withHooks(() => [
    bash("echo gone > src/compat.txt; false"),
    bash("echo more >> src/compat.txt"),
    { text: "Tidied." },
  ]);
  const everywhere = [{ hooks: [{ type: "command", command: `node ${MAIN} hook claude --user` }] }];
  const hooks = Object.fromEntries(Object.keys(HOOK_EVENTS.claude).map((event) => [event, everywhere]));
  project.write({ "../home/.claude/settings.json": JSON.stringify({ hooks }) });
  await claude(project, "Tidy up", "--allowedTools", "Bash");

  const times = (text) => model.requests.map(({ body }) => body.split(text).length - 1);
  expect(times("Two rules hold")).toEqual([1, 1, 1, 1]);
  expect(times("must stay has changed").slice(0, 3)).toEqual([0, 1, 1]);
  expect(model.requests[1].body).toMatch(
    /src\/compat.txt \(k-\w+: The old column, because a worker writes it/,
  );
  expect(times("Stop hook feedback")).toEqual([0, 0, 0, 1]);
  expect(model.requests[3].body).toContain(ASKED);
});

test("installed hooks say nothing to the sessions of a run", async () => {
  const { project, model } = await withHooks(({ prompt }) => [
    ...(prompt.includes("You are building") ? [writeFile("src/new.txt", "new\n")] : []),
    use("StructuredOutput", { outcome: "done", state: "Did it." }),
  ]);
  await project.exits(0, "run");
  expect(model.requests).toHaveLength(3);
  for (const { body } of model.requests) expect(body).not.toContain("Two rules hold");
});

test("over MCP it takes a task, hands off and checks the exit, running tests only once trusted", async () => {
  const tool = (name, input = {}) => use(`mcp__lineage__${name}`, input);
  const stop = { task: "one", outcome: "partial", state: "Half built.", next: ["The other half"] };
  const { project, model } = await claudeProject({ config: { test: "touch ../tested" } }, () => [
    tool("next_task"),
    tool("handoff", stop),
    tool("handoff", { ...stop, why_stopped: "Out of room." }),
    tool("pickup", { task: "one" }),
    tool("check_exit"),
    {
      ...tool("check_exit"),
      before: () => {
        testedUntrusted = project.has("../tested");
        return project.lineage("pickup");
      },
    },
    { text: "Done." },
  ]);
  let testedUntrusted;
  const servers = JSON.stringify({ mcpServers: { lineage: { command: "node", args: [MAIN, "mcp"] } } });
  await claude(project, "Work", "--mcp-config", servers, "--allowedTools", "mcp__lineage");

  expect(model.requests.flatMap(({ toolResult }) => toolResult ?? [])).toEqual([
    { isError: false, text: expect.stringContaining("One (id: one)") },
    { isError: true, text: expect.stringContaining("does not say why") },
    { isError: false, text: expect.stringMatching(/Wrote .*no tests were run/s) },
    { isError: false, text: expect.stringContaining("Why it stopped: Out of room.") },
    { isError: false, text: expect.stringMatching(/tests +not run/) },
    { isError: false, text: expect.stringContaining("The exit is clean") },
  ]);
  expect([testedUntrusted, project.has("../tested")]).toEqual([false, true]);
});
