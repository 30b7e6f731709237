import { expect, test } from "vitest";
import { linesOf, uncovered, withTurn } from "../../src/handoff/core/session-work.ts";
import { isBareFailure } from "../../src/handoff/core/subagent.ts";
import { unreportedWorkText } from "../../src/handoff/core/unreported-text.ts";
import { reasonsToAsk } from "../../src/handoff/core/when-to-ask.ts";
import { deservesWarning, isWorthHolding, mayNeedWarning } from "../../src/handoff/core/when-to-warn.ts";
import { withRequest } from "../../src/handoff/hooks/session-files.ts";

const TYPO = {
  level: "ask",
  turnFiles: 1,
  work: { lines: 1 },
  asked: false,
  isContextFull: false,
  keptEdits: 0,
};
const BIG = { work: { lines: 60 } };

test.each([
  ["a typo", {}, []],
  ["ten small edits", { work: { lines: 40 } }, []],
  ["sixty lines", BIG, ["sizeable"]],
  ["a change across six files", { turnFiles: 6, work: { lines: 6 } }, ["sizeable"]],
  ["work that was asked about", { ...BIG, asked: true, isContextFull: true }, []],
  ["work that was handed off unasked", { turnFiles: 9, work: null }, []],
  ["a typo in a full context", { isContextFull: true }, []],
  ["some work in a full context", { turnFiles: 0, work: { lines: 20 }, isContextFull: true }, ["full"]],
  ["a full context with no work", { turnFiles: 0, work: null, isContextFull: true }, []],
  ["kept code", { keptEdits: 1 }, ["kept"]],
  ["kept code, after a handoff with no decision", { keptEdits: 1, work: null, asked: true }, ["kept"]],
  ["kept code in sizeable work", { ...BIG, keptEdits: 1 }, ["kept", "sizeable"]],
  ["anything, when quiet", { ...BIG, level: "quiet", keptEdits: 1, isContextFull: true }, []],
  ["a typo, when strict", { level: "strict", asked: true }, ["edited"]],
  ["a turn with no edit, when strict", { ...BIG, level: "strict", turnFiles: 0 }, []],
])("at a stop: %s", (_, facts, reasons) => {
  expect(reasonsToAsk({ ...TYPO, ...facts })).toEqual(reasons);
});

test.each([
  "Failed.",
  "**FAILED** ❌",
  "The task failed.",
  "Error",
  "Sorry, I couldn’t do it.",
  "I could not.",
  "Unable to complete the task.",
  "It didn't work.",
  "Status: failure",
  "I gave up.",
])("%j is a bare failure", (answer) => expect(isBareFailure(answer)).toBe(true));

test.each([
  "No.",
  "42",
  "Done.",
  "Not found.",
  "It is not.",
  "Two tests failed.",
  "src/error.ts",
  "Failed: ENOENT",
  "No errors.",
  "It did not fail.",
  "没有找到",
])("%j is an answer", (answer) => expect(isBareFailure(answer)).toBe(false));

test.each([
  ["advised to resume", "resume", "cheaper-cold", false, 90_000, false],
  ["warm", "brief", "refuted", true, 400_000, false],
  ["cold and dear", "brief", "dearer", false, 150_000, true],
  ["cold and dear, with a changed file", "brief", "files-changed", false, 150_000, true],
  ["cheap, with a changed file", "brief", "files-changed", false, 20_000, false],
  ["days old", "brief", "too-old", false, 20_000, true],
])("a warning for a session that is %s", (_, use, code, isWarm, tokens, warned) => {
  expect(deservesWarning({ use, reasons: [{ code, text: "" }] }, isWarm, tokens)).toBe(warned);
});

const MINUTE = 60_000;

test.each([
  ["a pause", 4, 200_000, null, false],
  ["lunch", 50, 200_000, null, true],
  ["lunch, with a small context", 50, 50_000, null, false],
  ["a weekend, with a small context", 3000, 50_000, null, true],
  ["a second break", 50, 200_000, { at: -120 * MINUTE, contextTokens: 150_000 }, false],
  ["a break once the context has doubled", 50, 300_000, { at: -120 * MINUTE, contextTokens: 150_000 }, true],
  ["a night", 900, 200_000, { at: -1500 * MINUTE, contextTokens: 150_000 }, true],
])("advice before the prompt after %s", (_, minutes, contextTokens, warned, wanted) => {
  expect(mayNeedWarning({ at: -minutes * MINUTE, contextTokens, cacheSeconds: 300 }, warned, 0)).toBe(wanted);
});

test.each([
  ["Go on", 60, 100_000, true],
  ["Go on", 59, 400_000, false],
  ["Go on", 600, 99_000, false],
  ["/handoff going home", 600, 400_000, false],
  ["$handoff", 600, 400_000, false],
  ["<task-notification>", 600, 400_000, false],
])("holding %j back after %i minutes, with %i tokens", (prompt, minutes, contextTokens, held) => {
  expect(isWorthHolding({ at: 0, contextTokens }, prompt, minutes * MINUTE)).toBe(held);
});

test("a short prompt is kept with the last that said something, and a notification is not kept", () => {
  const prompts = [
    "Look at the build warnings",
    "Add a flag to the export",
    "yes",
    "do c",
    "<task-notification>",
  ];
  expect(prompts.reduce(withRequest, [])).toEqual(["Add a flag to the export", "do c"]);
});

const file = (path, lines = 1) => ({ path, lines, changedAt: "5" });
const WORK = { at: "5", base: "first", files: [file("a"), file("b")], requests: ["Do it"] };

test.each([
  ["its own later handoff", { session: "own" }, undefined],
  ["its own earlier handoff", { session: "own", at: "4" }, ["a", "b"]],
  ["its own amendment", { session: "own", kind: "amendment" }, ["a", "b"]],
  ["a person's handoff that lists both", { files: ["a"], blobs: { b: "" } }, undefined],
  ["a teammate's handoff of other files", { files: ["c"] }, ["a", "b"]],
  ["the next session's handoff of one", { session: "next", files: ["a"] }, ["b"]],
  ["the handoff of a terminal that was already open", { session: "beside", files: ["a", "b"] }, ["a", "b"]],
])("the work that is left after %s", (_, fields, left) => {
  const entry = { kind: "handoff", at: "6", files: [], blobs: {} };
  const entries = [
    { ...entry, at: "0" },
    { ...entry, ...fields },
  ];
  const work = uncovered(WORK, "own", entries, (session) => ({ next: "6", beside: "1" })[session]);
  expect(work?.files.map(({ path }) => path)).toEqual(left);
});

test("turns add up, and a lock file counts as a line", () => {
  const turn = { base: "second", files: [file("a", 9), file("package-lock.json", 900)], requests: [] };
  expect(linesOf(withTurn(WORK, turn))).toBe(12);
  expect(withTurn(WORK, turn)).toMatchObject({ base: "first", requests: ["Do it"] });
});

test("three sessions are shown, uncommitted work first, and the rest are counted", () => {
  const sessions = ["s1", "s2", "s3", "s4", "it's 5"].map((session, n) => ({
    session,
    at: "2026-01-02T03:04:05Z",
    ended: true,
    branch: "main",
    files: ["a"],
    commits: [],
    uncommitted: n === 4 ? ["a"] : [],
    requests: [],
    last_words: "",
  }));
  const text = unreportedWorkText({ sessions, older: 2, lineage: "lineage" });
  expect(text.match(/(?<=continue ).*(?= --brief)/g)).toEqual(["'it'\\''s 5'", "s1", "s2"]);
  expect(text).toMatch(/^7 sessions.*and 4 more/s);
});
