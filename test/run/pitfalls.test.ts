// Faults that users have met in similar tools. docs/reference/safety.md says where the others are tested.
import { statSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { describe, expect, test, vi } from "vitest";
import { argumentsFor } from "../../src/agents/claude/arguments.ts";
import { pricesWith } from "../../src/agents/prices.ts";
import { usualPrice } from "../../src/core/usage.ts";
import { findProcess } from "../../src/system/process/table.ts";
import { buildOnly } from "../support/agents.ts";
import { Project, scratchFolder } from "../support/project.ts";
import { acpScript, claudeAnswer, claudeResult, prints, requestIn, turnOf } from "../support/turn.ts";

const soon = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 20 });
const states = async (project) => (await project.json("status")).tasks.map(({ state }) => state);

test("a limit on the second task is waited out, with its work kept, no visit spent and no third task begun", async () => {
  const project = new Project({
    tasks: ["One", "Two", "Three"],
    config: { steps: buildOnly({ max_visits: 1 }) },
    agent: ({ task, n, write }) => {
      if (task !== "two" || n > 1) return;
      write("src/early.txt", "early");
      return { limited: "Out of quota", resets_at: Date.now() / 1000 + 2 };
    },
  });
  expect((await project.exits(0, "run")).stderr).toMatch(/waiting until .*Out of quota/);
  const turns = project.turns().map(({ task }) => task);
  expect([turns, project.read("src/early.txt")]).toEqual([["one", "two", "two", "three"], "early"]);
});

test("three tasks that fail the same way pause the run, and the fourth is not spent", async () => {
  const project = new Project({
    tasks: ["One", "Two", "Three", "Four"],
    config: {
      steps: buildOnly({ max_visits: 1 }),
      agents: { scripted: { command: ["sh", "-c", "exit 7"] } },
    },
  });
  const { stdout, stderr } = await project.exits(1, "run");
  expect(stdout + stderr).toMatch(/3 tasks in a row failed the same way.*code 7/s);
  expect(await states(project)).toEqual(["parked", "parked", "parked", "open"]);
});

test("an agent that edits and leaves to wait for tests, or says that they pass and hangs, never advances", async () => {
  const script = `echo work > src/$LINEAGE_TASK.txt
if [ $LINEAGE_TASK = leaves ]; then cat >> "$HOME/prompts"; echo Waiting for the tests; else echo The tests pass; sleep 300; fi`;
  const project = new Project({
    tasks: ["Leaves", "Hangs"],
    config: {
      steps: buildOnly({ max_visits: 1, repairs: 1, budget: { idle: "2s" } }),
      agents: { scripted: { command: ["sh", "-c", script] } },
    },
  });
  await project.exits(1, "run");
  expect(project.landed()).toEqual([]);
  expect(project.read("../home/prompts").match(/without writing a report/g)).toHaveLength(1);
  expect(project.entries()[1]).toMatch(/The tests pass.*timed out|timed out.*The tests pass/s);
  for (const id of ["leaves", "hangs"])
    expect(project.git("show", `lineage/${id}:src/${id}.txt`)).toBe("work");
});

test("SIGINT, SIGTERM and SIGHUP each stop a grandchild, free the lock and leave a handoff", async () => {
  const script = `cat > "$HOME/prompt"
[ -e "$HOME/finish" ] && echo '{"outcome":"done","state":"Did it."}' > "$LINEAGE_REPORT" && exit
echo Half-way through the parser
(sh -c 'echo $$ > "$HOME/writer"; while :; do echo more >> src/notes.txt; echo $$ > "$HOME/../$0"; sleep 0.1; done' "$(cat "$HOME/signal")" &)
sleep 300`;
  const project = new Project({
    config: { steps: buildOnly(), agents: { scripted: { command: ["sh", "-c", script], sessions: false } } },
  });
  const base = project.git("rev-parse", "main");
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    project.write({ "../home/signal": signal });
    const run = project.start(["run"]);
    const writer = await project.marked(signal);
    run.child.kill(signal);
    const { code, stdout } = await run.done;
    expect([code, findProcess(writer)]).toEqual([130, undefined]);
    expect(stdout).toMatch(/stopped at build.*Half-way through the parser.*lineage\/one/s);
  }
  expect(project.git("rev-parse", "main")).toBe(base);
  expect(project.git("show", "lineage/one:src/notes.txt")).toContain("more");
  expect((await project.task("one")).reason).toContain("Half-way through the parser");
  expect((await project.exits(0, "pickup")).stdout).toMatch(/lineage\/one.*src\/notes\.txt.*Half-way/s);

  project.write({ "../home/finish": "" });
  await project.exits(0, "run");
  expect(project.read("../home/prompt")).toMatch(/<brief>.*Half-way through the parser/s);
  expect(project.entries()).toEqual([expect.not.stringContaining("was stopped")]);
});

test("a second Ctrl-C kills an agent that ignores the first, and a second SIGHUP does not", async () => {
  const project = new Project({
    agent: async ({ step, n, write, mark, until }) => {
      if (step !== "build" || n > 1) return;
      process.on("SIGINT", () => mark("asked")).on("SIGTERM", () => mark("told"));
      write("src/early.txt", "early");
      mark("working");
      await until("never");
    },
  });
  const run = project.start(["run"]);
  const agent = await project.marked("working");
  run.child.kill("SIGHUP");
  await project.marked("asked");
  await soon(() => run.soFar.stderr.includes("Stopping"));
  run.child.kill("SIGHUP");
  await new Promise((resolve) => setTimeout(resolve, 200));
  expect(findProcess(agent)).toBeDefined();
  run.child.kill("SIGINT");
  expect([(await run.done).code, findProcess(agent), project.has("../told")]).toEqual([
    130,
    undefined,
    false,
  ]);
  await project.exits(0, "run");
  expect(project.read("src/early.txt")).toBe("early");
});

test("two kills in the second step repeat no first step, count each cost once and leave no agent", async () => {
  const project = new Project({
    config: { steps: { plan: {}, build: {}, review: {}, land: {} } },
    agent: async ({ step, n, mark, until, write }) => {
      const usage = { input: 100, usd: 1 };
      if (step !== "build" || n > 2)
        return step === "build" ? (write("src/one.txt", "x"), { usage }) : { usage };
      // The first has spent something, and says so only after the run has died.
      if (n === 1)
        process.on(
          "SIGINT",
          () => (write(process.env.LINEAGE_REPORT, JSON.stringify({ usage })), process.exit(1)),
        );
      mark(`working-${n}`);
      await until("never");
    },
  });
  const agents = [];
  for (const n of [1, 2]) {
    const run = project.start(["run"]);
    agents.push(await project.marked(`working-${n}`));
    run.child.kill("SIGKILL");
    await run.done;
  }
  const { usage } = await project.json("run");
  expect(project.turns().map(({ step }) => step)).toEqual(["plan", "build", "build", "build", "review"]);
  expect([project.landed(), agents.filter(findProcess), usage.usd]).toEqual([["one"], [], 4]);
});

test("eight tasks start side by side, from a base that tracks a remote, while git's settings are locked", async () => {
  // No build ends before all eight have begun.
  const agent = `cat > "$HOME/began-$LINEAGE_TASK"; touch src/$LINEAGE_TASK
until [ $(ls "$HOME" | grep -c began-) = 8 ]; do sleep 0.2; done
echo '{"outcome":"done","state":"Did it."}' > "$LINEAGE_REPORT"`;
  const project = new Project({
    tasks: [..."abcdefgh"],
    config: { steps: buildOnly(), agents: { scripted: { command: ["sh", "-c", agent] } } },
  });
  project.git("remote", "add", "-f", "origin", project.root);
  project.git("branch", "-u", "origin/main");
  project.git("config", "branch.autoSetupMerge", "always");
  project.write({ ".git/config.lock": "" });
  const settings = () => project.read("../home/.gitconfig") + project.read(".git/config");
  const before = settings();
  await project.exits(0, "run", "--jobs", "8");
  expect(project.landed().toSorted()).toEqual([..."abcdefgh"]);
  expect([settings(), project.git("branch", "--list", "lineage/*")]).toEqual([before, ""]);
});

test("a task that floods holds up no other", async () => {
  const flood = "head -c 60000000 /dev/zero";
  const project = new Project({
    tasks: ["Loud", "Calm"],
    config: {
      test: `[ ! -e src/flood ] || { ${flood}; echo The real cause; exit 1; }`,
      steps: buildOnly(),
      agents: {
        scripted: {
          command: [
            "sh",
            "-c",
            `cat > "$HOME/$LINEAGE_TASK"; touch src/$LINEAGE_TASK
if [ $LINEAGE_TASK$LINEAGE_START = loudnew ]; then ${flood}; touch src/flood; else rm -f src/flood; fi
echo '{"outcome":"done","state":"Did it."}' > "$LINEAGE_REPORT"`,
          ],
        },
      },
    },
  });
  await project.exits(0, "run", "--jobs", "2");
  expect(project.landed().toSorted()).toEqual(["calm", "loud"]);
  expect(project.read("../home/loud")).toContain("The real cause");
  expect(project.read("../home/loud").length).toBeLessThan(20_000);
  const files = globSync("**", { cwd: join(project.root, ".git/lineage"), absolute: true });
  expect(Math.max(...files.map((file) => statSync(file).size))).toBeLessThan(50_200_000);
});

describe("an adapter", () => {
  const spent = (costUSD, inputTokens) => ({ "claude-opus-4-5": { costUSD, inputTokens } });
  const resuming = { start: { how: "resume", session: "s" } };

  test("keeps the result and the cost of an agent that then never exits", async () => {
    const turn = await turnOf("claude", `${prints(claudeResult({ modelUsage: spent(1, 100) }))}sleep 300`);
    expect(turn).toMatchObject({ end: { kind: "reported" }, usage: { usd: 1 } });
  });

  test.each([
    ["its own cost", spent(0.1, 100)],
    ["a running total", spent(1.1, 1100)],
  ])("charges a resumed turn its own cost, when the agent gives %s", async (_, modelUsage) => {
    const runningTotal = { input: 1000, cache_write: 0, cache_read: 0, output: 0, usd: 1 };
    const script = prints(claudeAnswer(), claudeResult({ modelUsage }));
    expect((await turnOf("claude", script, { ...resuming, runningTotal })).usage.usd).toBeCloseTo(0.1);
  });

  test("prices a one-hour cache write, counts cached tokens once, and never calls the unknown free", async () => {
    const prices = pricesWith({ five: usualPrice(5) });
    const written = {
      input_tokens: 0,
      cache_creation_input_tokens: 1e5,
      cache_creation: { ephemeral_1h_input_tokens: 1e5 },
    };
    expect((await turnOf("claude", prints(claudeAnswer(written, "five")), { prices })).usage.usd).toBe(1);
    const completed = { type: "turn.completed", usage: { input_tokens: 1000, cached_input_tokens: 800 } };
    const { usage } = await turnOf("codex", prints(completed), { model: "unheard-of" });
    expect(usage).toMatchObject({ input: 200, cache_read: 800, usd: null });
  });

  test.each([
    [
      "claude",
      prints(claudeResult({ is_error: true, errors: ["No conversation found with session ID: s"] })),
      "session-lost",
    ],
    ["claude", prints(claudeResult({ is_error: true, terminal_reason: "prompt_too_long" })), "context-full"],
    ["acp", acpScript({ result: { stopReason: "refusal" } }), "session-lost"],
  ])("retires a session that %s opens and cannot use (%#)", async (type, script, kind) => {
    const directory = scratchFolder();
    const turn = await turnOf(type, script, {
      ...resuming,
      directory,
      source: { agentSession: "s", directory },
    });
    expect(turn.end.kind).toBe(kind);
  });

  test("resumes with the very flags that it began with", () => {
    const request = requestIn(scratchFolder(), {
      session: "s",
      model: "opus",
      effort: "high",
      allow: ["make"],
    });
    const flags = (fields) =>
      argumentsFor({ ...request, ...fields }, { permissionMode: "acceptEdits" }, "/home");
    expect(flags(resuming)).toEqual(flags({}).map((word) => (word === "--session-id" ? "--resume" : word)));
  });

  test("tells an ACP session's id, and its cost with the total behind it, before the turn is over", async () => {
    const known = {};
    const update = { sessionUpdate: "usage_update", used: 1, size: 9, cost: { amount: 3, currency: "USD" } };
    await turnOf("acp", acpScript({ error: { code: 1, message: "Gone" } }, [update]), {
      runningTotal: { usd: 1 },
      onKnown: (news) => Object.assign(known, news),
    });
    expect(known).toMatchObject({ agentSession: "s", usage: { usd: 2 }, runningTotal: { usd: 3 } });
  });
});
