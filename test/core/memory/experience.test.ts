// What earlier journeys teach: "How auto chooses" in docs/reference/memory.md, and "Long commands" in docs/reference/running.md.
import { describe, expect, test } from "vitest";
import { commandSeconds, testTime } from "../../../src/core/memory/test-time.ts";
import {
  built,
  checkOf,
  costing,
  done,
  doneWith,
  experienceAfter,
  gate,
  green,
  later,
  play,
  red,
} from "../support.ts";

const journeyOf = (...facts) => play({ facts }).state.journey;

describe("the journal's own figures", () => {
  const opening = (tokens, more = {}) => doneWith({ firstRequest: { tokens, cacheRead: 0 }, ...more });

  test("are the published ones until it has any", () => {
    expect(experienceAfter([])).toEqual({
      fresh: { baseTokens: 36_000, briefTokens: 1000, rereadTokens: 20_000, rereadRequests: 10 },
      pastVisits: [],
      cacheMisses: false,
    });
  });

  test("are medians of the step's new sessions, and each visit's requests", () => {
    const tasks = [9000, 50_000, 10_000].map((tokens) => [
      opening(tokens, { orientationTokens: tokens / 2, requests: 4 }),
      red,
      opening(99_000, { requests: 2 }),
      green,
      opening(1),
    ]);
    expect(experienceAfter(tasks)).toMatchObject({
      fresh: { baseTokens: 10_000, rereadTokens: 5000 },
      pastVisits: [6, 6, 6],
    });
  });

  test.each([
    ["a visit that has not ended", [opening(9000)], {}],
    ["another agent's visit", [opening(9000), green], { agent: "codex" }],
    ["an agent that does not tell its requests apart", [built], {}],
  ])("leave out %s", (_, facts, asked) => {
    expect(experienceAfter([facts], asked)).toEqual(experienceAfter([]));
  });

  test("come from the last twenty tasks", () => {
    const tasks = [...Array(30).fill([opening(1000), green]), ...Array(20).fill([opening(2000), green])];
    expect(experienceAfter(tasks).fresh.baseTokens).toBe(2000);
  });

  /** A task whose repair resumed a context of 1,000 tokens, and read so many of them from the cache. */
  const resume = (read, idle = 0) => [
    doneWith({ contextTokens: 1000 }),
    later(idle),
    red,
    doneWith(costing(null, { input: 1000 - read, cache_read: read })),
  ];
  const [hit, miss] = [resume(500), resume(499)];

  test.each([
    ["one miss", [miss], 0, true],
    ["one hit", [hit], 0, false],
    ["one miss in two", [hit, miss], 0, true],
    ["one miss in three", [hit, hit, miss], 0, false],
    ["two misses in the last three", [hit, hit, hit, miss, miss], 0, true],
    ["misses before the last three", [miss, miss, miss, hit, hit], 0, false],
    [
      "a miss at the start of a long turn",
      [
        [
          doneWith({ contextTokens: 1000 }),
          red,
          doneWith({ seconds: 900, ...costing(null, { input: 1000 }) }),
        ],
      ],
      900,
      true,
    ],
    [
      "a new session, which has no cache to miss",
      [[doneWith({ contextTokens: 1000, ...costing(null, { input: 1000 }) })]],
      0,
      false,
    ],
    ["a miss a day ago", [miss], 86_400, false],
    ["a miss at the end of the cache's life", [resume(0, 300)], 300, true],
    ["a miss once the cache had expired anyway", [resume(0, 301)], 301, false],
    ["a resume whose tokens are unknown", [[doneWith({ contextTokens: 1000 }), red, done]], 0, false],
  ])("tell whether resumes miss the cache, after %s", (_, tasks, seconds, cold) => {
    expect(experienceAfter(tasks, { seconds }).cacheMisses).toBe(cold);
  });
});

test.each([
  ["the same model", "", true],
  ["another model, which explains the miss", "model: opus", false],
])("a miss when a later step resumes with %s counts or not", (_, settings, counts) => {
  const line = `plan:, build: { from: plan, memory: resume, ${settings} }, land:`;
  const facts = [doneWith({ contextTokens: 1000 }), doneWith(costing(null, { input: 1000 }))];
  expect(experienceAfter([facts], { line }).cacheMisses).toBe(counts);
});

describe("the time that the tests take", () => {
  const tested = (seconds, result = "passed", command = "npm test") => [
    done,
    gate({ checks: [checkOf(result, { seconds, command })] }),
  ];
  const timings = ({ own = [], base = undefined, others = [] }) => ({
    journey: journeyOf(own),
    baseTestSeconds: base,
    journeys: others.map((facts) => journeyOf(facts)),
  });
  const limits = (start, given) =>
    commandSeconds({ test: "npm test", timeoutSeconds: 1800 }, start, timings(given));

  test.each([
    [undefined, null, 1800],
    [1.9, null, 120],
    [2, "up to 10 seconds", 120],
    [30, "up to 30 seconds", 120],
    [60, "up to 1 minute", 120],
    [200, "up to 5 minutes", 600],
    [3601, "up to 90 minutes", 2100],
  ])("%s seconds are told as %j, and let a command run for %i", (base, words, usual) => {
    expect(testTime("npm test", timings({ base }))).toBe(words);
    expect(limits({ how: "new" }, { base })).toEqual({ usual, most: 2100 });
  });

  test.each([
    ["the task's own gate first", { own: tested(5), base: 25, others: [tested(50)] }, "up to 10 seconds"],
    ["then the check of the base", { base: 25, others: [tested(50)] }, "up to 30 seconds"],
    ["then the newest other task's gate", { others: [tested(5), tested(50), []] }, "up to 1 minute"],
    ["and never a red run", { own: tested(5, "failed") }, null],
    ["or another command", { own: tested(5, "passed", "lint") }, null],
  ])("comes from %s", (_, given, words) => expect(testTime("npm test", timings(given))).toBe(words));

  test("is not told when the project has no tests", () =>
    expect(testTime(null, timings({ base: 25 }))).toBe(null));

  test.each([
    [{ how: "resume", session: "s1" }, 900],
    [{ how: "fork", session: "s1" }, 900],
    [{ how: "resume", session: "s2" }, 120],
    [{ how: "new" }, 120],
  ])("a session keeps its command limit, and so its cache: %j gets %i", (start, usual) => {
    expect(limits(start, { own: [doneWith({ commandSeconds: 900 }), green], base: 5 }).usual).toBe(usual);
  });
});
