import {
  appendFileSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { auditTranscripts } from "../../src/cost/audit/audit.ts";
import { MAX_LINE_BYTES, readTranscriptLines } from "../../src/cost/audit/lines.ts";
import { scratchFolder } from "../support/scratch.ts";
import { answer, audited, idAt, jsonl, rollout, save, scratchHome, tokenCount, user } from "./support.ts";

const NOTHING_SKIPPED = { corrupt: 0, unknown: 0, oversized: 0 };
const outputs = ({ sessions }) => Object.fromEntries(sessions.map(({ id, usage }) => [id, usage.output]));

describe("Claude Code", () => {
  test("the lines of a split answer are one request, with its final output", async () => {
    const lines = [2, 2, 700, 700].map((output) => answer("a", { input: 5, write: 10, read: 20, output }));
    const audit = await audited([user("Go"), ...lines, answer("b", { output: 700 })]);
    expect(audit).toMatchObject({
      requests: 2,
      usage: { input: 5, cache_write: 10, cache_read: 20, output: 1400 },
    });
  });

  test("a fork's copies count for the parent, whether or not they are marked", async () => {
    const parent = [answer("a", { output: 1 }), answer("late", { at: 900, output: 10 })];
    const fork = (mark) => [
      answer("a", { output: 1, sessionId: "fork", ...mark }),
      answer("b", { at: 60, output: 100, sessionId: "fork" }),
    ];
    expect(outputs(await audited(fork({ requestSessionId: "s1" }), parent))).toEqual({ s1: 11, fork: 100 });
    expect(outputs(await audited(fork({}), parent.slice(0, 1)))).toEqual({ s1: 1, fork: 100 });
  });

  test("a sub-agent counts once for its session: inline, nested in progress, or in a file of its own", async () => {
    const nested = { type: "progress", data: { message: answer("sub", { output: 2 }), agentId: "x" } };
    const summed = user([{ type: "tool_result" }], { toolUseResult: { usage: { output_tokens: 9999 } } });
    const audit = await audited(
      [answer("a", { output: 1 }), answer("inline", { output: 1000, isSidechain: true }), nested, summed],
      [answer("sub", { output: 20, isSidechain: true, agentId: "x" })],
    );
    expect(outputs(audit)).toEqual({ s1: 1021 });
    expect(audit.sessions[0].path).toMatch(/0\.jsonl$/);
    expect((await audited([user("Go"), nested])).usage.output).toBe(2);
  });

  test("an API error is no request, and usage quoted in a tool call is none either", async () => {
    const quoting = [{ type: "tool_use", input: { usage: { output_tokens: 5 }, type: "user" } }];
    const audit = await audited([
      user(jsonl([answer("quoted")])),
      answer("error", { model: "<synthetic>" }),
      answer("a", { content: quoting, output: 7 }),
    ]);
    expect(audit).toMatchObject({ requests: 1, usage: { output: 7 }, skipped: NOTHING_SKIPPED });
  });

  test("a folder and a model keep their names in any script", async () => {
    const audit = await audited([answer("a", { cwd: "/work/café" }), answer("b", { model: "模型" })]);
    expect(audit).toMatchObject({ sessions: [{ directory: "/work/café" }], unpriced_models: ["模型"] });
  });

  test("under-recorded output is flagged by version, or by the length of the answers", async () => {
    const flagged = async (fields) =>
      (await audited([answer("a", fields)])).sessions[0].output_under_recorded;
    const content = [{ type: "text", text: "word ".repeat(200) }];
    expect(await flagged({ version: "2.1.25" })).toBe(true);
    expect(await flagged({ version: "2.1.250", content, output: 200 })).toBe(false);
    expect(await flagged({ version: "2.1.250", content, output: 3 })).toBe(true);
    const split = await audited([answer("a", { output: 3 }), answer("a", { content, output: 3 })]);
    expect(split.sessions[0].output_under_recorded).toBe(true);
  });
});

describe("Codex", () => {
  const meta = (at, more = {}) => rollout(at, "session_meta", { id: idAt(at), cwd: "/work/shop", ...more });
  const turn = (at, began = at) => rollout(at, "event_msg", { type: "task_started", turn_id: idAt(began) });

  test("a repeated count is no request, and cached tokens are taken out of the input", async () => {
    const audit = await audited([
      meta(0),
      rollout(0, "turn_context", { model: "gpt-5.1-codex" }),
      rollout(0, "event_msg", { type: "token_count", info: null }),
      tokenCount(1, [1000, 0, 10], [1000, 0, 10]),
      tokenCount(2, [1000, 0, 10], [1000, 0, 10]),
      tokenCount(3, [9000, 800, 30], [1200, 800, 20]),
      tokenCount(4, [10_500, 2000, 35]),
    ]);
    expect(audit).toMatchObject({ requests: 3, usage: { input: 1700, cache_read: 2000, output: 35 } });
    expect(audit.usage.usd).toBeCloseTo((1700 * 1.25 + 2000 * 0.125 + 35 * 10) / 1e6, 9);
  });

  test("the history that a fork replays is left out, by its turns' ids or else by its burst", async () => {
    const replay = tokenCount(100, [1000, 0, 10], [1000, 0, 10]);
    const own = (at) => tokenCount(at, [3000, 0, 17], [2000, 0, 7]);
    const fork = meta(100, { forked_from_id: idAt(0) });
    for (const lines of [
      [fork, turn(100, 1), replay, turn(100.01), own(100.2)],
      [meta(100), { ...meta(0), timestamp: fork.timestamp }, replay, own(105)],
    ])
      expect(await audited(lines)).toMatchObject({ requests: 1, usage: { input: 2000, output: 7 } });
  });

  test("a response's own record outranks the running count, and a sub-agent joins its parent", async () => {
    const response = (at, output_tokens) =>
      rollout(at, "token_usage_record", {
        response_id: "resp_1",
        model: "gpt-5.5",
        usage: { output_tokens },
      });
    const source = { subagent: { thread_spawn: { parent_thread_id: idAt(0) } } };
    const audit = await audited(
      [
        meta(0),
        turn(1),
        tokenCount(1, [0, 0, 900], [0, 0, 900]),
        response(2, 5),
        tokenCount(2, [0, 0, 905], [0, 0, 5]),
      ],
      [meta(1, { source }), response(2, 20)],
    );
    expect(outputs(audit)).toEqual({ [idAt(0)]: 25 });
  });
});

describe("bad input", () => {
  const good = [user("Go"), answer("a", { output: 1, cwd: "/work/café" }), answer("b", { output: 10 })];

  test("cut-off, corrupt, unknown and huge lines are skipped and counted", async () => {
    const cut = JSON.stringify(answer("cut")).slice(0, 200);
    const huge = JSON.stringify(user("x".repeat(MAX_LINE_BYTES)));
    const bad = [cut, `${cut}}`, "[1]", "\u0001\u0002 junk", { type: "hologram" }, huge, ""];
    const audit = await audited(jsonl([good[0], good[1], ...bad, good[2]]) + cut);
    expect(audit).toMatchObject({ usage: { output: 11 }, skipped: { corrupt: 5, unknown: 1, oversized: 1 } });
  });

  test("a count may be text, and a damaged one makes its line corrupt", async () => {
    const audit = await audited(
      [
        answer("a", { write: "9", output: 3, timestamp: "soon" }),
        answer("b", { input: -5 }),
        answer("c", { read: 1e300 }),
      ],
      [tokenCount(0, ["10", 0, 1]), tokenCount(1, ["many", 0, 5])],
    );
    expect(audit).toMatchObject({ usage: { input: 10, cache_write: 9, output: 4 }, skipped: { corrupt: 3 } });
  });

  test("a transcript reads the same however it was saved", async () => {
    const text = jsonl(good);
    const sorted = (_, value) =>
      value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value;
    for (const saved of [
      text.trimEnd(),
      `\ufeff${text.replaceAll("\n", " \r\n\r\n")}`,
      Buffer.from(`\ufeff${text}`, "utf16le"),
      jsonl(good.map((record) => JSON.stringify(record, sorted, 1).replace(/\n */g, " "))),
    ])
      expect(await audited(saved)).toMatchObject({ usage: { output: 11 }, skipped: NOTHING_SKIPPED });
  });

  test("lines come out whole wherever the reads fall", () => {
    const path = join(scratchFolder(), "lines");
    const length = fc.oneof(fc.nat(50), fc.integer({ min: 262_140, max: 262_148 }), fc.nat(1_200_000));
    const property = fc.property(fc.array(length, { maxLength: 5 }), (lengths) => {
      writeFileSync(path, lengths.map((each) => `<${"x".repeat(each)}>`).join("\n"));
      const seen = [];
      readTranscriptLines(path, (bytes, start, end) =>
        seen.push([bytes[start], end - start - 2, bytes[end - 1]]),
      );
      expect(seen).toEqual(lengths.map((each) => [60, each, 62]));
    });
    fc.assert(property, { seed: 8, numRuns: 30 });
  });
});

test("the index holds no text, and follows a file that grows, shrinks or is replaced, and its own damage", async () => {
  const home = scratchHome();
  const index = join(home, ".cache/lineage/audit");
  const lines = (output) => [
    user("PRIVATE ".repeat(10_000)),
    answer("a", { output, content: [{ text: "PRIVATE" }] }),
  ];
  const path = save(join(home, "t.jsonl"), lines(111));
  const output = async () => (await auditTranscripts(home, { paths: [path] })).usage.output;
  const entries = () => readdirSync(index).map((name) => join(index, name));

  expect(await output()).toBe(111);
  const written = entries().map((entry) => statSync(entry).ino);
  expect(await output()).toBe(111);
  expect(entries().map((entry) => statSync(entry).ino)).toEqual(written);
  expect(
    entries()
      .map((entry) => readFileSync(entry, "utf8"))
      .join(),
  ).toMatch(/^(?!.*PRIVATE).*"output":111/s);

  appendFileSync(path, jsonl([answer("b", { output: 1 })]));
  expect(await output()).toBe(112);
  save(path, lines(222));
  utimesSync(path, 1000, 1000);
  expect(await output()).toBe(222);
  utimesSync(save(`${path}.new`, lines(333)), 1000, 1000);
  renameSync(`${path}.new`, path);
  expect(await output()).toBe(333);

  for (const damage of [(text) => text.replace(",333,", ",999,"), (text) => text.slice(0, -9), () => ""]) {
    for (const entry of entries()) writeFileSync(entry, damage(readFileSync(entry, "utf8")));
    expect(await output()).toBe(333);
  }
});
