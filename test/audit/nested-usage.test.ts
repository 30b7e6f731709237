// An answer whose `usage.iterations` lists further calls of a model, such as an advisor's.
import { describe, expect, test } from "vitest";
import { modelCallsIn } from "../../src/agents/claude/model-calls.ts";
import { claudeProject } from "../support/claude.ts";
import { bash, report, writeFile } from "../support/model.ts";
import { answer, audited, SONNET } from "./support.ts";

/** $15 for a million tokens of input, and 75 of output. */
const OPUS = "claude-opus-4-20250514";

const call = (type, output_tokens, { input = 0, read = 0, write = 0, model = undefined } = {}) => ({
  type,
  model,
  input_tokens: input,
  cache_read_input_tokens: read,
  cache_creation_input_tokens: write,
  output_tokens,
});
const ADVISOR = call("advisor_message", 1000, { input: 100_000, model: OPUS });

test.each([
  ["a plain answer is one call", [], [100], []],
  ["as is one that lists itself", [call("message", 100)], [100], []],
  ["an advisor comes between two", [call("message", 40), ADVISOR, call("message", 60)], [40, 60], [1000]],
  ["a compaction is not in the total", [call("compaction", 7), call("message", 100)], [100], [7]],
  ["nor is a model that declined half-way", [call("message", 9), call("fallback_message", 100)], [100], [9]],
  [
    "one that declined at once is free",
    [call("message", 0, { input: 500 }), call("fallback_message", 100)],
    [100],
    [],
  ],
  [
    "the total stands when the list falls short",
    [call("message", 40), call("new_kind", 60), ADVISOR],
    [100],
    [1000],
  ],
  ["and when it is no list", "many", [100], []],
  ["or holds no calls", [null, 5], [100], []],
])("%s", (_, iterations, own, aside) => {
  const calls = modelCallsIn({ output_tokens: 100, iterations });
  expect([calls.own, calls.aside].map((each) => each.map(({ output }) => output))).toEqual([own, aside]);
});

describe("the audit", () => {
  /** The session has 50,000 tokens of context, which the answer reads before the advisor and again after. */
  function advised(more = {}) {
    const record = answer("b", { at: 60, read: 100_000, output: 100, ...more });
    const own = (output) => call("message", output, { read: 50_000 });
    record.message.usage.iterations = [own(40), ADVISOR, own(60)];
    return record;
  }
  const before = answer("a", { write: 50_000 });
  const byModel = ({ models }) => Object.fromEntries(models.map(({ model, usage }) => [model, usage]));

  test.each([
    ["alone", [[before, advised()]]],
    ["on repeated lines", [[before, advised(), advised()]]],
    ["after a line from its start", [[before, answer("b", { at: 60, read: 50_000, output: 2 }), advised()]]],
    [
      "beside a line with only the total",
      [[before, ...[0, 1].flatMap(() => [answer("b", { at: 60, read: 100_000 }), advised()])]],
    ],
    ["copied into a fork", [[before, advised()], [advised({ sessionId: "fork", requestSessionId: "s1" })]]],
  ])("counts an advisor once, at its own model's price: %s", async (_, files) => {
    const audit = await audited(...files);
    expect(byModel(audit)).toEqual({
      [OPUS]: { input: 100_000, cache_write: 0, cache_read: 0, output: 1000, usd: 1.575 },
      [SONNET]: { input: 0, cache_write: 50_000, cache_read: 100_000, output: 200, usd: 0.2205 },
    });
    expect(audit.sessions.map(({ id }) => id)).toEqual(["s1"]);
  });

  test("takes neither the advisor's context nor the sum for the session's", async () => {
    const warm = await audited([before, advised(), answer("c", { at: 90, read: 50_000, write: 20_000 })]);
    expect(warm.rewrites.count).toBe(0);
    expect(warm.changes.map(({ code }) => code)).not.toContain("keep-model");
    const cold = await audited([before, advised(), answer("c", { at: 9000, write: 120_000 })]);
    expect(cold.rewrites).toMatchObject({ count: 1, tokens: 50_000 });
  });
});

test("a run of the real Claude Code counts an advisor, even in a turn that was killed", async () => {
  const { project, model } = await claudeProject({ config: { steps: { build: {}, land: {} } } }, () =>
    model.requests.length === 0
      ? [
          { ...writeFile("src/one.txt", "x"), nested: [ADVISOR] },
          bash("sleep 1"),
          { hang: true, before: () => run.child.kill("SIGKILL") },
        ]
      : [{ ...report(), nested: [ADVISOR] }],
  );
  const run = project.start(["run"]);
  await run.done;
  await project.exits(0, "run");

  const own = model.billed();
  const expected = { input: own.input + 200_000, output: own.output + 2000 };
  expect((await project.visits("build"))[0].usage).toMatchObject(expected);
  expect((await project.json("audit")).usage).toMatchObject(expected);
});
