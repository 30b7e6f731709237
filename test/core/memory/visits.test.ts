// The memory with which a visit starts: docs/reference/memory.md. The builder's first session is s1.
import { expect, test } from "vitest";
import {
  approved,
  built,
  checked,
  conflicts,
  costing,
  done,
  doneWith,
  finds,
  green,
  later,
  limited,
  noReport,
  partial,
  play,
  red,
  reports,
  sessionLost,
  slept,
  table,
  times,
} from "../support.ts";

const building = (settings, edge = "") =>
  `build: { ${settings} }, review: { on_fail: { to: build, ${edge} } }, land:`;
const sentBack = [built, finds("major")];

table("a first visit", {}, [
  { name: "is fresh, having no source", facts: [], memory: "fresh: no-source" },
  {
    name: "gets a brief when the log knows the task",
    survey: { logged: true },
    facts: [],
    memory: "brief: no-source",
  },
  {
    name: "is fresh after only a plan",
    line: "plan:, build:, land:",
    facts: [done],
    memory: "fresh: no-source",
  },
  {
    name: "gets a brief after another builder",
    line: "build:, polish: { do: build }, land:",
    facts: [built],
    memory: "brief: no-source",
  },
  { name: "to a review is cold", facts: [built], memory: "cold: configured" },
  {
    name: "is fresh after only a person's approval",
    line: "approve:, build:, land:",
    facts: [approved],
    memory: "fresh: no-source",
  },
]);

table("a builder that is sent back", { facts: [sentBack] }, [
  ...[
    ["fresh", "fresh: configured", "a new session"],
    ["brief", "brief from s1: configured", "a new session"],
    ["resume", "resume from s1: configured", "s1"],
    ["fork", "fork from s1: configured", "a fork of s1"],
  ].flatMap(([mode, memory, where]) => {
    const expected = { facts: [], memory, follows: ["review failed", "start build", `work in ${where}`] };
    return [
      { name: `gets ${mode} when its step says so`, line: building(`memory: ${mode}`), ...expected },
      { name: `gets ${mode} when the edge says so`, line: building("", `memory: ${mode}`), ...expected },
    ];
  }),
  {
    name: "is resumed when told to be, however stale",
    line: building("memory: resume"),
    survey: { changed: ["app.js"], refuted: ["It is fast"] },
    facts: [],
    memory: "resume from s1: configured",
  },
  ...["resume", "fork"].map((mode) => ({
    name: `gets a brief when its agent cannot ${mode}`,
    line: building(`memory: ${mode}`),
    cannot: [mode],
    facts: [],
    memory: "brief from s1: unavailable",
  })),
  {
    name: "gets a brief when git no longer has its tree",
    survey: { changed: null },
    facts: [],
    memory: "brief from s1: unavailable",
  },
  {
    name: "gets a brief when its session turns out to be lost",
    facts: [sessionLost()],
    follows: ["work in a new session"],
    memory: "brief from s1: unavailable",
  },
]);

table("after a visit that stopped short", {}, [
  {
    name: "the next goes on from the brief, even if its step resumes",
    line: building("memory: resume"),
    facts: [partial],
    memory: "brief from s1: unfinished",
  },
  { name: "a review is still cold", facts: [built, noReport], memory: "cold: configured" },
  {
    name: "a cold plan is still cold",
    line: "plan: { memory: cold }, build:, land:",
    facts: [partial],
    memory: "cold: configured",
  },
]);

const planned = (settings, edge = "") => `plan:, ${building(`from: plan, ${settings}`, edge)}`;

table("from names the source", { facts: [done] }, [
  { name: "to resume", line: planned("memory: resume"), facts: [], memory: "resume from s1: configured" },
  { name: "to fork", line: planned("memory: fork"), facts: [], memory: "fork from s1: configured" },
  {
    name: "unless it is another agent's",
    line: planned("memory: resume, agent: codex"),
    facts: [],
    memory: "brief from s1: unavailable",
  },
  {
    name: "to fork again on a later visit",
    line: planned("memory: fork"),
    facts: [sentBack],
    memory: "fork from s1: configured",
  },
  {
    name: "but the step's own is preferred on an edge that sets memory",
    line: planned("memory: fork", "memory: resume"),
    facts: [sentBack],
    memory: "resume from s2: configured",
  },
  {
    name: "and an edge's own from outranks that",
    line: planned("memory: fork", "memory: resume, from: plan"),
    facts: [sentBack],
    memory: "resume from s1: configured",
  },
  {
    name: "and for land it is the builder by default",
    line: "plan:, build:, land: { memory: resume }",
    facts: [built, conflicts],
    memory: "resume from s2: configured",
  },
]);

table("the step's own session is preferred when it is newer and is to be resumed", {}, [
  {
    name: "as when the named one was too dear to resume",
    line: planned(""),
    facts: [doneWith({ contextTokens: 500_000 }), sentBack],
    memory: "resume from s2: cost-unknown",
  },
  {
    name: "as when the named one was lost",
    line: planned("memory: resume"),
    facts: [done, sessionLost(), sentBack],
    memory: "resume from s2: configured",
  },
  {
    name: "and not when the named step has run again since",
    line: "plan:, build: { from: plan }, review: { on_fail: plan }, land:",
    facts: [doneWith({ contextTokens: 500_000 }), sentBack, done],
    memory: "resume from s4: cost-unknown",
  },
]);

const builtWith = (figures) => [
  doneWith({ contextTokens: 40_000, filesRead: ["lib.js"], ...figures }),
  green,
];
const small = builtWith({});
const back = finds("major");
const reviewSays = (fields) => reports({ findings: [{ severity: "major", text: "It is wrong" }], ...fields });
const refutes = { refuted: [{ claim: "It is fast", why: "It took a minute" }] };
const RESUMED = "resume from s1: cheaper-warm";

table("auto asks first whether the context is still true", {}, [
  { name: "it is, when nothing has happened", facts: [small, back], memory: RESUMED },
  ...[
    ["a file that it read has changed", { changed: ["lib.js"] }, "files-changed"],
    ["a file that it wrote has changed", { changed: ["app.js"] }, "files-changed"],
    ["an entry has refuted a claim", { refuted: ["It is fast"] }, "refuted"],
    ["an entry has reversed a decision", { reversed: ["Use a list"] }, "reversed"],
  ].map(([what, survey, code]) => ({
    name: `not when ${what}`,
    survey,
    facts: [small, back],
    memory: `brief from s1: ${code}`,
  })),
  {
    name: "it is, when only other files changed",
    survey: { changed: ["other.js"] },
    facts: [small, back],
    memory: RESUMED,
  },
  {
    name: "not when any file changed, if the agent does not tell its reads",
    survey: { changed: ["other.js"] },
    facts: [builtWith({ filesRead: null }), back],
    memory: "brief from s1: files-changed",
  },
  {
    name: "not when the reviewer refuted a claim",
    facts: [small, reviewSays(refutes)],
    memory: "brief from s1: refuted",
  },
  {
    name: "not when the reviewer reversed a decision",
    facts: [small, reviewSays({ decisions: [{ what: "Use a map", why: "", reverses: "Use a list" }] })],
    memory: "brief from s1: reversed",
  },
  {
    name: "it is, when the reviewer's decision reverses nothing",
    facts: [small, reviewSays({ decisions: [{ what: "Use a map", why: "" }] })],
    memory: RESUMED,
  },
  {
    name: "it is, when the session refuted a claim itself",
    facts: [reports(refutes, { contextTokens: 40_000 }), green, back],
    memory: RESUMED,
  },
  {
    name: "it is, when the claim was refuted before it began",
    line: `plan:, ${building("")}`,
    facts: [reports(refutes), small, back],
    memory: "resume from s2: cheaper-warm",
  },
  {
    name: "not when it has idled past max_age",
    line: building("max_age: 1m"),
    facts: [small, later(61), back],
    memory: "brief from s1: too-old",
  },
  {
    name: "it is, at max_age",
    line: building("max_age: 1m"),
    facts: [small, later(60), back],
    memory: RESUMED,
  },
  {
    name: "time at work is not idle time",
    line: building("max_age: 1m"),
    facts: [builtWith({ seconds: 900 }), back],
    memory: RESUMED,
  },
  {
    name: "not when it fills over 80% of the window",
    facts: [builtWith({ windowTokens: 49_000 }), back],
    memory: "brief from s1: too-full",
  },
  { name: "it is, after one failed fix", facts: [times(2, small, back)], memory: RESUMED },
  {
    name: "not after two failed fixes in a row",
    facts: [times(3, small, back)],
    memory: "brief from s1: stuck",
  },
  {
    name: "it is, when the review passed its last fix and then failed a later change",
    line: "build:, review: { on_fail: build }, land:",
    facts: [times(2, small, back), small, done, conflicts, built, back],
    memory: RESUMED,
  },
  {
    name: "it is, after one repair that the gate refused",
    line: building("repairs: 1, on_fail: build"),
    facts: [times(2, done, red)],
    memory: "resume from s1: cost-unknown",
  },
  {
    name: "not after two such repairs",
    line: building("repairs: 2, on_fail: build"),
    facts: [times(3, done, red)],
    memory: "brief from s1: stuck",
  },
  {
    name: "not after a fix and its repair were both refused",
    line: building("repairs: 1, on_fail: build"),
    facts: [sentBack, times(2, done, red)],
    memory: "brief from s1: stuck",
  },
  {
    name: "it is, when its failed fixes were asked for by different steps",
    line: "build:, check: { run: lint, on_fail: build }, review: { on_fail: build }, land:",
    facts: [small, checked("failed"), small, checked("passed"), back, small, checked("passed"), back],
    memory: RESUMED,
  },
  {
    name: "being refused does not make a session younger",
    line: building("max_age: 1m"),
    facts: [small, back, limited(50), slept, limited(100), slept],
    memory: "brief from s1: too-old",
  },
]);

const large = (figures = {}) => builtWith({ contextTokens: 70_000, ...figures });
const experience = (fields) => ({ experience: { pastVisits: [], cacheMisses: false, ...fields } });

// With the usual figures, F is about 210,000. So the break-even is 131,000 tokens warm, and 76,000 cold.
table("auto then asks which is cheaper", {}, [
  { name: "an unknown size resumes", facts: [sentBack], memory: "resume from s1: cost-unknown" },
  {
    name: "120k resumes while the cache is warm",
    facts: [builtWith({ contextTokens: 120_000 }), later(300), back],
    memory: RESUMED,
  },
  {
    name: "135k does not",
    facts: [builtWith({ contextTokens: 135_000 }), back],
    memory: "brief from s1: dearer",
  },
  {
    name: "70k resumes once it is cold",
    facts: [large(), later(301), back],
    memory: "resume from s1: cheaper-cold",
  },
  {
    name: "80k does not",
    facts: [builtWith({ contextTokens: 80_000 }), later(301), back],
    memory: "brief from s1: dearer",
  },
  {
    name: "a one-hour cache stays warm for the hour",
    facts: [large({ cacheTtlSeconds: 3600 }), later(3600), back],
    memory: RESUMED,
  },
  {
    name: "the cache is cold when recent resumes missed it",
    survey: experience({ cacheMisses: true }),
    facts: [large(), back],
    memory: "resume from s1: cheaper-cold",
  },
  ...["model: opus", "effort: high"].map((setting) => ({
    name: `the cache is cold after a change to ${setting}`,
    line: `plan:, build: { from: plan, ${setting} }, land:`,
    facts: [doneWith({ contextTokens: 70_000 })],
    memory: "resume from s1: cheaper-cold",
  })),
  {
    name: "a model's own prices count",
    survey: { price: { input: 2, output: 10, cache_read: 0.02, cache_write: 2.5, cache_write_1h: 4 } },
    facts: [builtWith({ contextTokens: 300_000 }), back],
    memory: RESUMED,
  },
  {
    name: "so does the journal's figure for a fresh start",
    survey: experience({ fresh: { baseTokens: 2000, rereadTokens: 2000 } }),
    facts: [large(), back],
    memory: "brief from s1: dearer",
  },
  {
    name: "in a race, the cheaper side is a fork",
    line: "plan:, race: { memory: auto, from: plan, approaches: [Use a list, Use a map] }, land:",
    facts: [doneWith({ contextTokens: 40_000 })],
    memory: "fork from s1: cheaper-warm",
  },
  {
    name: "a one-hour cache is dearer to write again",
    facts: [builtWith({ contextTokens: 72_500, cacheTtlSeconds: 3600 }), later(3601), back],
    memory: "brief from s1: dearer",
  },
  ...[
    [130_000, RESUMED],
    [133_000, "brief from s1: dearer"],
  ].map(([contextTokens, memory]) => ({
    name: `only the ratios of a price count, at ${contextTokens} tokens`,
    survey: { price: { input: 10, output: 50, cache_read: 1, cache_write: 12.5, cache_write_1h: 20 } },
    facts: [builtWith({ contextTokens }), back],
    memory,
  })),
]);

const paused = (seconds, figures = {}) => [limited(seconds, figures), slept];
const REPLACED = ["continue in a new session"];

table("after a pause, a session", {}, [
  {
    name: "is replaced if a file that it read has changed",
    survey: { changed: ["lib.js"] },
    facts: [paused(600, { filesRead: ["lib.js"] })],
    follows: REPLACED,
    memory: "brief from s1: files-changed",
  },
  {
    name: "is replaced if a claim was refuted",
    survey: { refuted: ["It is fast"] },
    facts: [paused(600)],
    follows: REPLACED,
  },
  {
    name: "is replaced if a decision was reversed",
    survey: { reversed: ["Use a list"] },
    facts: [paused(600)],
    follows: REPLACED,
  },
  {
    name: "is replaced if it is too old",
    facts: [paused(90_000)],
    follows: REPLACED,
    memory: "brief from s1: too-old",
  },
  {
    name: "goes on however dear it is",
    facts: [paused(600, { contextTokens: 900_000 })],
    follows: ["continue in s1"],
  },
  ...["resume", "fork"].map((mode) => ({
    name: `goes on however old it is, if its step says ${mode}`,
    line: building(`memory: ${mode}`),
    facts: [paused(90_000)],
    follows: ["continue in s1"],
  })),
  { name: "that reviews is replaced by a cold one", facts: [built, paused(90_000)], memory: "cold: too-old" },
]);

// At 40k tokens and 16 requests, the work itself is 84,000. A resume adds 64,000 to that, and a brief 210,000.
test.each([
  ["a share, with no price", {}, {}, "cache warm, about 50% of the cost of a brief"],
  [
    "dollars, with one",
    { price: { input: 2, output: 10, cache_read: 0.2, cache_write: 2.5 } },
    {},
    "cache warm, about $0.30 against $0.59 for a brief",
  ],
  [
    "dollars, going by what the agent billed",
    {},
    costing(4, { input: 2_000_000 }),
    "cache warm, about $0.30 against $0.59 for a brief",
  ],
])("the reason gives the saving as %s", (_, survey, bill, text) => {
  const world = play({ survey, facts: [builtWith(bill), back] });
  expect(world.newest("memory-chosen").memory.reasons).toMatchObject([{ text }]);
});
