import { expect, test } from "vitest";
import { parseSince } from "../../src/cost/audit/local-time.ts";
import { auditCsv } from "../../src/frontends/cli/views/audit-csv.ts";
import { answer, audited, rollout, tokenCount } from "./support.ts";

const opening = answer("first", { write: 20_000 });
const grown = (more = {}) => answer("grown", { at: 10, read: 20_000, write: 130_000, ...more });
/** Requests that only read a context of 150k. */
const warm = (count: number, from: number) =>
  Array.from({ length: count }, (_, n) => answer(`warm${from + n}`, { at: from + n, read: 150_000 }));
const codes = ({ changes }) => changes.map(({ code }) => code);

test("a rewrite after expiry is priced, and its resume is set against a brief", async () => {
  const audit = await audited([
    opening,
    grown(),
    answer("back", { at: 7210, write: 150_000 }),
    ...warm(7, 7211),
  ]);
  const rewrite = (150_000 * 3.75) / 1e6;
  const stretch = rewrite + (7 * 150_000 * 0.3 + 8 * 100 * 15) / 1e6;
  // The break-even, with 21k to start, 20k to re-read over 10 requests, and 8 requests.
  const brief = ((21_000 * (1.25 + 1.7) + 20_000 * (1.25 + 1.15) + 7500 + 8 * 100 * 5) * 3) / 1e6;
  expect(audit.rewrites).toMatchObject({ count: 1, tokens: 150_000, usd: rewrite });
  expect(audit.rewrites.share).toBeCloseTo(rewrite / (audit.usage.usd - (1000 * 15) / 1e6), 6);
  expect(audit.read_to_output).toBe(1070);
  expect(audit.resumes).toMatchObject([
    {
      idle_seconds: 7200,
      requests: 8,
      rewrite_usd: rewrite,
      usd: expect.closeTo(stretch, 6),
      brief_estimate: { usd: expect.closeTo(brief, 6) },
    },
  ]);
  expect(audit.changes).toMatchObject([
    { code: "brief-after-break", saving_estimate: { usd: expect.closeTo(stretch - brief, 6) } },
  ]);
});

test("no expiry is charged inside the cache's life, after a compaction, or between unnamed sub-agents", async () => {
  const back = (more = {}) => answer("back", { at: 1800, write: 150_000, ...more });
  const side = { isSidechain: true };
  expect((await audited([opening, grown(), back()])).rewrites.count).toBe(1);
  for (const lines of [
    [opening, grown({ hour: true }), back()],
    [opening, grown(), back({ read: 150_000, write: 5000 })],
    [opening, grown(), { type: "system", subtype: "compact_boundary" }, back()],
    [grown(side), back(side)],
  ])
    expect((await audited(lines)).rewrites).toMatchObject({ count: 0, usd: 0 });
});

test("a sub-agent's expired cache is a rewrite, and no resume that the user could have avoided", async () => {
  const side = { isSidechain: true, agentId: "explorer" };
  const audit = await audited([opening, grown(side), answer("back", { at: 900, write: 150_000, ...side })]);
  expect(audit).toMatchObject({ rewrites: { count: 1, tokens: 150_000 }, resumes: [], changes: [] });
});

test("a fork that starts cold pays for the rewrite, and Codex's miss is billed as input", async () => {
  const fork = { sessionId: "fork" };
  const audit = await audited([grown()], [grown(fork), answer("own", { at: 900, write: 150_000, ...fork })]);
  expect(audit.resumes).toMatchObject([{ session: "fork", rewritten_tokens: 150_000 }]);

  const codex = (model) => [
    rollout(0, "turn_context", { model }),
    tokenCount(0, [50_000, 0, 1]),
    tokenCount(900, [101_000, 2000, 2]),
  ];
  expect((await audited(codex("gpt-5.1-codex"))).rewrites).toMatchObject({ tokens: 48_000, usd: 0.06 });
  expect((await audited(codex("gpt-5.6"))).rewrites.count).toBe(0);
});

test("each change is offered only where it would have paid", async () => {
  const small = (n, at, more) => answer(`r${n}`, { at, write: 20_000, ...more });
  const breaks = await audited([0, 1, 2, 3].map((n) => small(n, n * 600)));
  expect(breaks.changes).toMatchObject([
    {
      code: "one-hour-cache",
      saving_estimate: { usd: expect.closeTo((60_000 * 3.45 - 20_000 * 2.25) / 1e6, 9) },
    },
  ]);
  expect(codes(await audited([small(0, 0, { hour: true })]))).toEqual(["five-minute-cache"]);
  expect(
    codes(await audited([small(0, 0, { hour: true }), small(1, 600, { write: 0, read: 20_000 })])),
  ).toEqual([]);
  expect(codes(await audited([small(0, 0), small(1, 5, { model: "claude-opus-4-6" })]))).toEqual([
    "keep-model",
  ]);
  expect(codes(await audited([opening, grown(), ...warm(60, 11)]))).toEqual(["brief-when-long"]);
  expect(codes(await audited([opening, grown(), ...warm(3, 11)]))).toEqual([]);
});

test("an unknown model is unpriced and not free, and a long context is priced at its tier", async () => {
  const unknown = { model: "house-model", sessionId: "other" };
  const audit = await audited(
    [answer("a", { input: 1000, output: 0 })],
    [grown(unknown), answer("back", { at: 900, write: 150_000, ...unknown })],
  );
  expect(audit).toMatchObject({ usage: { usd: null }, priced_usd: 0.003, unpriced_models: ["house-model"] });
  expect(audit.rewrites).toMatchObject({ tokens: 150_000, usd: null });
  expect(audit.resumes).toMatchObject([{ usd: null, brief_estimate: { usd: null } }]);
  expect(audit.sessions.map(({ usage }) => usage.usd)).toEqual([null, 0.003]);

  const long = await audited([answer("a", { model: "claude-sonnet-4-5", input: 300_000, output: 0 })]);
  expect(long.usage.usd).toBe(1.8);
});

test("text in the CSV stays text", async () => {
  const hostile = { sessionId: '=cmd|"x"', cwd: "/a;=1+1\n@SUM(A1)", version: "\u001b[2J+1", model: "-m,2" };
  const csv = auditCsv(await audited([answer("a", hostile)]));
  expect(csv).toContain(`\n"'=cmd|""x""",claude,'+1,"/a;'=1+1\n'@SUM(A1)",`);
  expect(csv).toContain(`,"'-m,2",1,0,0,0,100,,`);
});

test("--since takes a span or a date, and nothing else", async () => {
  expect(await parseSince("2026-01-31")).toBe(new Date(2026, 0, 31).getTime());
  expect(await parseSince("2026-01-31T09:00Z")).toBe(Date.UTC(2026, 0, 31, 9));
  expect(Math.round((Date.now() - (await parseSince("7d"))) / 86_400_000)).toBe(7);
  for (const given of ["7", "2026-02-30", "2026-13-01", "soon", ""])
    await expect(parseSince(given)).rejects.toThrow("Give a span");
});
