import { describe, expect, test } from "vitest";
import { entryWithoutVisits } from "../../src/core/log/entry.ts";
import { parseEntry } from "../../src/core/log/entry-schema.ts";
import { entryText } from "../../src/core/log/entry-text.ts";
import { summaryOf } from "../../src/core/log/summary.ts";
import { reportOf } from "../../src/core/report.ts";
import { reportFrom } from "../../src/handoff/core/draft.ts";
import { itemFrom } from "../../src/handoff/core/items.ts";
import { lintHandoff } from "../../src/handoff/core/lint.ts";
import { isNotesFile, newestPart } from "../../src/handoff/core/old-notes.ts";
import { parseNote } from "../../src/handoff/read.ts";

const keep = {
  what: "The old column",
  why: "a worker writes it",
  paths: ["app/(db)/compat.js"],
  check: "deployed",
};
const REPORT = reportOf({
  outcome: "partial",
  goal: "Rename a column",
  state: "Both <b>columns</b> are read.",
  why_stopped: "A worker writes the old one.",
  keep: [keep],
  waiting_on: [{ what: "The worker (eu) is deployed", check: "deployed" }],
  verified: [{ fact: "Reads fall back", evidence: "a test", files: ["a.js", "b.js"] }],
  refuted: [{ claim: "Nothing writes it", why: "the worker does" }],
  tried: [{ what: "A trigger", result: "too slow" }],
  decisions: [{ what: "Read both", why: "no downtime", reverses: "d-123abc" }],
  resolves: [{ id: "w-123abc", evidence: "seen: in the logs" }],
  to_check: ["The reports"],
  next: ["Deploy the worker"],
});
const entryOf = (report, at = "2030-01-01T00:00:00.000Z") =>
  entryWithoutVisits({ at, kind: "handoff", task: null, report }, []);
const read = (file, text) => reportFrom(parseNote(file, text).draft, undefined);

describe("reading a handoff", () => {
  test("an entry's own Markdown reads back as the report that it was made from", () => {
    expect(read("note.md", entryText(entryOf(REPORT)))).toEqual(REPORT);
    expect(read("stdin", entryText(entryOf(REPORT)).replaceAll("\n", "\r\n"))).toEqual(REPORT);
  });

  test("JSON may have tabs, comments, nulls and a code fence", () => {
    const json = JSON.stringify({ ...REPORT, failure: null }, null, "\t").replace("{", "{ // mine");
    expect(read("stdin", `\`\`\`json\n${json}\n\`\`\`\n`)).toEqual(REPORT);
  });

  test("in YAML, a line of prose can stand for a list of items", () => {
    const yaml =
      'state: x\nkeep: "The old column, because a worker writes it (paths: app/(db)/compat.js; check: deployed)"';
    expect(read("stdin", yaml).keep).toEqual([keep]);
  });

  test("text pasted from a web page or a terminal keeps its headings", () => {
    const pasted = "##\u00a0State\n\nHalf.\n\n\u001b[32m## Why we stopped\u001b[0m\n\nLate.\n";
    expect(read("note.md", pasted)).toMatchObject({ state: "Half.", why_stopped: "Late." });
  });

  test("labels do for headings", () => {
    const report = read(
      "note.txt",
      "**Goal:** Rename\nCurrent state: Half\nway.\nWhy we stopped: Late\nNext:\n1. One\n2. Two\n",
    );
    expect(report).toMatchObject({
      goal: "Rename",
      state: "Half\nway.",
      why_stopped: "Late",
      next: ["One", "Two"],
    });
  });

  test("an unknown section is kept, and a heading in a code fence is text", () => {
    const report = read("note.md", "## Current state\n\n```sh\n# Next\n```\n\n## Risks\n\nLocks.\n");
    expect(report).toMatchObject({ state: "```sh\n# Next\n```\n\nRisks:\nLocks.", next: [] });
  });

  test.each([
    ["a.yaml", "state: x\nkeep:\n  - what: y\n    path: z\n", /a\.yaml:4: .*"path".*\n.*"paths"/],
    ["a.yaml", "state: x\noutcome: finished\n", /a\.yaml:2: `outcome` cannot be/],
    ["a.json", '{\n"state": "x"\n"next": []}', /a\.json:3: This is not valid JSON/],
    ["a.md", " \n", /empty/],
  ])("a fault in %s is named with its place", (file, text, message) => {
    expect(() => parseNote(file, text)).toThrow(message);
  });
});

describe("the lint", () => {
  const context = {
    open: { keeps: [], waits: [] },
    ids: ["w-123abc"],
    checkNames: ["deployed"],
    missingPaths: [],
  };

  test.each([
    [{}, []],
    [{ why_stopped: " n/a" }, ["error no-reason"]],
    [{ why_stopped: undefined, outcome: "done" }, []],
    [{ state: "Mostly done, cleanup left." }, ["warning vague"]],
    [{ waiting_on: [{ what: "The deploy" }] }, ["warning unchecked-wait"]],
    [{ waiting_on: [{ what: "The deploy", check: "./deployed.sh" }] }, ["warning unknown-check"]],
    [{ next: ["Drop the old name column", "Drop the old column"] }, ["warning removes-kept"]],
    [{ next: ["Delete compat.js"] }, ["warning removes-kept"]],
    [{ next: ["Once the worker is deployed, drop the old column", "Remove the banner"] }, []],
    [{ resolves: [{ id: "w-123abd", evidence: "seen" }] }, ["error unknown-id"]],
    [
      { verified: [{ fact: "The fix is deployed", evidence: "npm test", files: [] }] },
      ["warning local-evidence"],
    ],
  ])("%j gives %j", (fields, expected) => {
    const lints = lintHandoff({ ...REPORT, ...fields }, context);
    expect(lints.map(({ level, rule }) => `${level} ${rule}`)).toEqual(expected);
  });
});

test("the summary of a long log is about 30 lines, and still has the first entry's keep and wait", () => {
  const later = Array.from({ length: 500 }, (_, n) =>
    reportOf({ outcome: "done", state: `Step ${n}`, decisions: [{ what: `Choice ${n}`, why: "" }] }),
  );
  const summary = summaryOf([REPORT, ...later].map((report, n) => ({ ...entryOf(report), path: `${n}.md` })));
  expect(summary.split("\n").length).toBeLessThanOrEqual(30);
  expect(summary).toContain("The old column. Why: a worker writes it");
  expect(summary).toContain("The worker (eu) is deployed");
});

describe("a notes file that Lineage did not write", () => {
  test.each([
    ["grows downwards", "## 2030-01-01\nold\n## 2030-01-02\nnew\n```\n# 2030-01-03\n```"],
    ["grows upwards", "# Log\n## [2030-01-02]\nnew\n## [2030-01-01]\nold\n"],
    ["counts sessions", "--- Session 9 ---\nold\n--- Session 10 ---\nnew\n"],
    ["has no headings", `old\n${"more\n".repeat(50)}new\n`],
    ["is a long snapshot", `# Handoff\n## State\n${"more\n".repeat(50)}old\n## Next steps\nnew\n`],
  ])("shows the newest part of one that %s", (_, text) => {
    expect(newestPart(text).split("\n")).toContain("new");
    expect(newestPart(text).split("\n")).not.toContain("old");
  });

  test("keeps the lessons at its top", () => {
    expect(newestPart("## Codebase Patterns\nlesson\n## 2030-01-01\nold\n## 2030-01-02\nnew")).toMatch(
      /lesson\n## 2030-01-02/,
    );
  });

  test("is known by its name", () => {
    const notes = ["claude-progress.txt", "docs/SESSION_HANDOFF.md", "thoughts/handoffs/2030-fix.md"];
    expect([...notes, "progressive.md", ".claude/commands/handoff.md"].filter(isNotesFile)).toEqual(notes);
  });
});

describe("no text is lost", () => {
  test.each([
    [
      "keep",
      "The fallback (check: legacy path) must stay. Why: worker (v1) writes it (paths: src/compat.js; check: dep)",
      {
        what: "The fallback (check: legacy path) must stay",
        why: "worker (v1) writes it",
        paths: ["src/compat.js"],
        check: "dep",
      },
    ],
    [
      "to_check",
      "Is the index built (check: pg_indexes on prod)",
      "Is the index built (check: pg_indexes on prod)",
    ],
    ["to_check", "Is it needed (k-123abc)", "Is it needed (k-123abc)"],
    [
      "waiting_on",
      "worker out (check: dep; ask Ann in #ops)",
      { what: "worker out (ask Ann in #ops)", check: "dep" },
    ],
    [
      "verified",
      "Built. Evidence: ran (file: a.js) twice (cache off)",
      { fact: "Built", evidence: "ran (file: a.js) twice (cache off)", files: [] },
    ],
    ["tried", "A lock. Result: hung (files: a.js)", { what: "A lock", result: "hung (files: a.js)" }],
    ["tried", "```\na\nb\n```", { what: "`a` ⏎ `b`", result: "" }],
  ])("from %s: %s", (field, text, item) => {
    expect(itemFrom(field, text)).toEqual(item);
  });

  test("between two rules, though front matter goes", () => {
    expect(read("a.md", "---\n## State\nHalf.\n\n---\n## Next\nGo\n")).toMatchObject({
      state: "Half.",
      next: ["Go"],
    });
    expect(read("a.md", "---\nGoal: Rename\nState: Half.\n---\nNext: Go\n")).toMatchObject({
      goal: "Rename",
      state: "Half.",
      next: ["Go"],
    });
    expect(read("a.md", "---\ndate: 2030\ntags:\n  - a\n---\n## State\nHalf.\n").state).toBe("Half.");
  });

  test("under Record, Outcome, a repeated Goal or a bare heading", () => {
    const note =
      "# Title\n## Goal\nOne\n## State\nHalf.\n## Record\nMine\n## Outcome\nBlocked on Ann\n## Goal\nTwo\n## Never on Friday\n";
    expect(read("a.md", note)).toMatchObject({
      goal: "One\n\nTwo",
      outcome: "blocked",
      state: "Half.\n\nRecord:\nMine\n\nOutcome:\nBlocked on Ann\n\nNever on Friday",
    });
    const entry = entryText({ ...entryOf(REPORT), remarks: ["Lineage's own"] });
    expect(read("a.md", entry)).toEqual(REPORT);
  });

  test("from a script under Next", () => {
    const script = "```text\ncd db\n# first\n  ./migrate\n```";
    const report = read(
      "a.md",
      `## State\nHalf.\n## Next\n1. Run:\n\n${script.replace(/^/gm, "   ")}\n\n${script}\n`,
    );
    expect(report.next).toEqual([`Run:\n\n${script}`, script]);
    expect(read("a.md", entryText(entryOf(report))).next).toEqual(report.next);
  });

  test("when Markdown quotes a YAML key, or YAML has a comment like a heading", () => {
    const fence = "```\nstate: open\n```";
    expect(read("stdin", `## State\n${fence}\n## Next\nGo`)).toMatchObject({ state: fence, next: ["Go"] });
    expect(read("stdin", `State: Half.\n\n${fence}\n`).state).toContain("state: open");
    expect(read("stdin", "state: x\n# Next\nnext: Go").next).toEqual(["Go"]);
  });
});

test("an empty text is refused in plain words", () => {
  expect(() => parseNote("a.json", '{"keep": [{"what": ""}]}')).toThrow(
    /cannot be "".\n {2}Give it some text\.$/,
  );
});

test("a stop whose reason was refuted says so", () => {
  const later = reportOf({
    outcome: "done",
    state: "x",
    goal: "Other",
    refuted: [{ claim: REPORT.why_stopped, why: "" }],
  });
  expect(summaryOf([REPORT, later].map((report) => entryOf(report)))).toContain(
    "Stopped: for a reason that has since been refuted. Next:",
  );
});

test("an edit to an entry's data is reported with its line", () => {
  const text = entryText(entryOf(REPORT));
  expect(parseEntry("a.md", text).damage).toBeUndefined();
  for (const edited of [
    text.replace('"check":"deployed"', '"check":"x"'),
    text.replace(/,"digest":"\w+"/, ""),
  ])
    expect(parseEntry("a.md", edited).damage).toMatchObject({
      line: text.trimEnd().split("\n").length,
      cause: expect.stringContaining("its data was edited"),
    });
});
