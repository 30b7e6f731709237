import { describe, expect, test } from "vitest";
import { leftOutText } from "../../src/handoff/core/current-part.ts";
import { importedDraft } from "../../src/handoff/core/imported.ts";
import { isNotesFile, newestPart } from "../../src/handoff/core/old-notes.ts";
import { parseNote } from "../../src/handoff/read.ts";
import { plainRepository } from "./support.ts";

const read = (text) => parseNote("note.md", text);
const session = (heading, word, level = "###") =>
  `${heading}\n${level} Status\n${word} state\n${level} Next steps\n- ${word} step\n\n`;
const OLD_THEN_NEW = session("## 2030-01-01", "old") + session("## 2030-01-02", "new");

describe("a heading", () => {
  test.each([
    ["## Current Status: half done", "half done\nText."],
    ["## 2. 📍 Current project state", "Text."],
    ["## **Status** (2030-01-02)", "(2030-01-02)\nText."],
    ["## Where we left off", "Text."],
    ["CURRENT STATUS:\n---------------", "Text."],
    ["=== Current Status ===", "Text."],
    ["**Current state:** half done", "half done\nText."],
  ])("%j names the state", (heading, state) => {
    expect(read(`${heading}\nText.\n`)).toMatchObject({ draft: { state }, namesState: true });
  });

  test.each([
    "## 🚀 Next steps (in order)",
    "## Action Items & Next Steps",
    "## Suggested next steps for the next agent",
    "## Remaining work",
    "Next Milestones",
  ])("%j names the next steps", (heading) => {
    expect(read(`${heading}\n- Add tax\n`).draft.next).toEqual(["Add tax"]);
  });

  test.each(["State management", "Status bar", "Target state", "Next.js upgrade", "Closed: three bugs"])(
    "%j names nothing",
    (heading) => {
      expect(read(`## Goal\nA cart\n## ${heading}\nText.\n`)).toEqual({
        draft: { goal: "A cart", state: `${heading}:\nText.` },
        namesState: false,
        leftOut: [],
      });
    },
  );

  test("under one part of the work says nothing of the whole", () => {
    const { draft } = read(
      "# Shop\n## Cart\nHalf.\n## Login\n### Status\nMerged.\n### Outcome\nDone\n## Next\nTax",
    );
    expect(draft).toEqual({
      goal: "Shop",
      state: "Cart:\nHalf.\n\nLogin\n\nStatus:\nMerged.\n\nOutcome:\nDone",
      next: ["Tax"],
    });
  });
});

test("tags are sections, and the next action comes before the remaining work", () => {
  const note = read(
    "---\nstatus: complete\n---\n<current_state>\nIt adds up.\n</current_state>\n<remaining_work>\n- Coupons\n</remaining_work>\n<next_action>Add tax.</next_action>\n",
  );
  expect(note.draft).toEqual({ state: "It adds up.\n\nremaining work:\n- Coupons", next: ["Add tax."] });
  expect(leftOutText(note.leftOut)).toBe("front matter (lines 1-3)");
});

test.each([
  ["Dead ends (do not retry)", 1],
  ["What didn't work (and why)", 1],
  ["Dead ends (since resolved)", 0],
])("%j gives %i failed attempts", (heading, length) => {
  expect(read(`## Status\n\nHalf.\n\n## ${heading}\n\n- A lock\n`).draft.tried ?? []).toHaveLength(length);
});

test.each([
  "Next steps NOT to take",
  "Next steps to avoid",
  "Next steps we rejected",
  "Next step that failed",
  "Next steps (done)",
  "Next steps: rejected",
  "Next steps — do not do these",
  "Next (only after the deploy)",
  "Completed items and next steps",
  "To do (cancelled)",
  "不要做的下一步",
  "State of the old plan",
  "State at the start",
  "Status (hoped for)",
  "Where we are going",
  "Goal (dropped)",
  "Verified (not yet)",
  "Decisions (proposed)",
])("what is under %j stays text", (heading) => {
  expect(read(`## Why we stopped\nLate.\n## ${heading}\n- Delete prod`)).toEqual({
    draft: { why_stopped: "Late.", state: `${heading}:\n- Delete prod` },
    namesState: false,
    leftOut: [],
  });
});

test.each([
  "## Next: Add tax",
  "## Next\n- Add tax\n### Rejected\n- Delete prod",
  "## Next\n- Add tax\n## Rejected plan\n### Next steps\n- Delete prod",
  "Next: Add tax\n\nNext steps to avoid: Delete prod",
])("%j has one step to take", (text) => {
  const { next, state = "" } = read(text).draft;
  expect([next, state.includes("Delete prod")]).toEqual([["Add tax"], text.includes("Delete prod")]);
});

test.each([
  ["Progress", undefined],
  ["Notes", undefined],
  ["Status", undefined],
  ["Handoff", undefined],
  ["📝 Session log", undefined],
  ["Claude Progress Notes - August 27, 2030", undefined],
  ["Handoff: the cart", "the cart"],
  ["Progress bar", "Progress bar"],
])("the title %j gives the goal %j", (title, goal) => {
  expect(read(`# ${title}\n## Next\n- Tax`).draft.goal).toBe(goal);
});

describe("the keeps and waits of a part that is left out", () => {
  const guards =
    "## Keep in place\n- The fallback. Why: old worker (paths: src/compat.mjs)\n## Waiting on\n- Ann\n";
  const newest = "# Session 3\n## Status\nNew.\n";

  test.each([
    `# Session 1\n${guards}# Session 2\n${guards}${newest}`,
    `${newest}# Previous session\n${guards}`,
    `${newest}# Login (archived)\n${guards}`,
    `# Session 2\nKeep: The fallback. Why: old worker (paths: src/compat.mjs)\nWaiting on: Ann\n${newest}`,
  ])("count in %j", (text) => {
    const { draft, lint } = importedDraft(read(text), "note.md", {});
    expect(draft).toMatchObject({
      state: expect.not.stringContaining("fallback"),
      keep: [{ what: "The fallback", why: "old worker", paths: ["src/compat.mjs"] }],
      waiting_on: [{ what: "Ann" }],
    });
    expect(lint.at(-1).text).toMatch(/^Recorded 2 keeps and waits from older parts of note.md/);
    expect(newestPart(text)).toMatch(/The fallback.*Ann/s);
  });

  test("give way to the newest session's wording", () => {
    const { keep } = read(`# Session 2\n${guards}${newest}## Keep (for now)\n- The fallback. Why: v1`).draft;
    expect(keep).toMatchObject([{ what: "The fallback", why: "v1" }]);
  });
});

test("a ticked step, a lead-in and the list after another label are no steps", () => {
  const { draft } = read("State: Half.\nNext:\nIn order:\n- [x] Cart\n- [ ] Tax\n\nFiles:\n- cart.js\n");
  expect(draft).toEqual({
    state: "Half.\n\nFiles:\n- cart.js\n\nSteps already taken:\n- [x] Cart",
    next: ["In order: Tax"],
  });
});

describe("only the current part is imported, and shown by a pick-up", () => {
  const current = "## Status\nnew state\n## Next steps\n- new step\n\n";
  const retired = "### Status\nold state\n### Why we stopped\nDone.\n### Next steps\n- old step\n";

  test.each([
    ["newest last", OLD_THEN_NEW],
    ["newest first", session("## March 2, 2030", "new") + session("## 28 Feb 2030", "old")],
    ["out of order", OLD_THEN_NEW + session("## 2029-12-31", "old")],
    ["by the hour", session("## 2030-01-01 1:05 pm", "new") + session("## 2030-01-01 11:30 am", "old")],
    ["on one day", session("## 2030-01-01 (Task 9)", "old") + session("## 2030-01-01 (Task 10)", "new")],
    ["by number", session("== Session 10 ==", "new") + session("== Session 9 ==", "old")],
    ["with one level", session("## Session 2", "new", "##") + session("## Session 1", "old", "##")],
    [
      "with a date below",
      session("## Session\nDate: 2030-01-02", "new") + session("## Session\nDate: 2030-01-01", "old"),
    ],
    [
      "in plain text",
      "Session 1:\nStatus: old state\nNext: old step\n\nSession 2:\nStatus: new state\nNext: new step",
    ],
    [
      "numbered twice",
      ["Session 5, 2030-01-01", "Session 6, 2030-01-02", "API session 5, 2030-01-02"]
        .map((title, n) => session(`## ${title}`, n === 2 ? "new" : "old"))
        .join(""),
    ],
    ["under a dated title", `# Log from 2031-01-01\n${OLD_THEN_NEW}`],
    [
      "naming another session",
      `${session("## Session 1", "old")}${session("## Session 2", "new")}### Left from session 1\nA bug.`,
    ],
    ["before a planned date", `${OLD_THEN_NEW}## Release planned for 2030-02-01\nWith tax.`],
    ["after a deadline", `## Deadline: 1 March 2030\nWith tax.\n${OLD_THEN_NEW}`],
    ["marked in a bracket", `## Login (archived)\n${retired}${current}`],
    ["marked by a notice", `${current}## Plan A\n> Superseded by the above.\n${retired}`],
    ["struck out", `${current}## ~~Plan A~~\n${retired}`],
    ["a previous session", `${current}## Previous session\n${retired}`],
    ["below a line", `${current}Everything below is outdated.\n${retired}`],
  ])("%s", (_, text) => {
    const { draft, leftOut } = read(text);
    expect(draft).toMatchObject({ state: expect.stringMatching(/^new state/), next: ["new step"] });
    expect(JSON.stringify(draft)).not.toMatch(/old|done/);
    expect(newestPart(text)).toMatch(/new state.*new step/s);
    expect(newestPart(text)).not.toMatch(/old (state|step)/);
    expect(newestPart(text)).toContain(`[Left out: ${leftOutText(leftOut)}]`);
  });

  test("with the lessons above the sessions and the sections after them", () => {
    const { draft, leftOut } = read(
      "## Patterns\nlesson\n## 2030-01-02\nnew\n## 2030-01-01\nold\n## Next\nTax\n",
    );
    expect(draft).toEqual({ state: "2030-01-02:\nnew\n\nPatterns:\nlesson", next: ["Tax"] });
    expect(leftOutText(leftOut)).toBe("1 older session (lines 5-6)");
  });

  test.each([
    "## Status\nHalf.\n## Archive and unarchive a chat\nBuilt.\n## Remove the deprecated API\nBegun.",
    "## Status\nHalf.\n## Next\n### 2030-03-01: deploy\n### 2030-03-08: drop the column",
    "## Status (2030-01-01)\nHalf.\n## Outage (2030-01-02)\nOver.\n## Tests (2030-01-03)\nGreen.",
    "## Status\nHalf.\n```\n## 2030-01-01\n## 2030-01-02\n## Archive\n```",
  ])("and nothing is left out of %j", (text) => {
    expect(read(text)).toMatchObject({ leftOut: [], namesState: true });
  });

  test("and Lineage's own summary is not", () => {
    const summary = "<!-- lineage:start -->\n## Keep in place\n- The column\n<!-- lineage:end -->\n";
    expect(read(`## State\nHalf.\n${summary}`).draft).toEqual({ state: "Half." });
  });
});

test.each([
  ["Mostly done.", "it has none of a handoff's headings"],
  [session("## Monday", "a") + session("## Friday", "b"), 'it has "Next steps" more than once'],
  [session("## 01/02/2030", "a") + session("## 02/01/2030", "b"), "the order of its sessions is not clear"],
  [[1, 4, 2].map((n) => session(`## Session ${n}`, "a")).join(""), "the order of its sessions is not clear"],
  [`${OLD_THEN_NEW}## Launch 2030-02-01\nWith tax.`, "the order of its sessions is not clear"],
  [`${OLD_THEN_NEW}## 2030-02-01: planned release\nWith tax.`, "the order of its sessions is not clear"],
  ["## Next\n- Tax\n## Next (revised)\n- Ship", 'it has "Next (revised)" more than once'],
  ["# Handoff (superseded)\n## Why we stopped\nDone.\n## Next\n- Ship", "all of it is marked as archived"],
  [`## Next\n- Tax\n\n${"[2030-01-01 10:00] Added tax\n".repeat(3)}`, 'a log goes on after "Next"'],
])("%j is kept whole, since %s", (text, doubt) => {
  const { draft, lint } = importedDraft(read(text), "note.md", {});
  expect(draft.state).toBe(
    `Lineage could not tell what is current in note.md, since ${doubt}. It is kept whole:\n\n${text.trim()}`,
  );
  expect([draft.next, draft.outcome, lint.map(({ rule }) => rule)]).toEqual([
    undefined,
    undefined,
    ["kept-whole"],
  ]);
});

test("--state replaces a state that the note names, and leads a note that names none", () => {
  const stateOf = (text) => importedDraft(read(text), "note.md", { state: "Mine." }).draft.state;
  expect(stateOf("## State\nHalf.")).toBe("Mine.");
  expect(stateOf("Some prose.")).toMatch(/^Mine\..*Some prose\.$/s);
});

test("a pick-up names the lines that it cuts, and gives both ends of a note in doubt", () => {
  const shown = newestPart(`## Monday\nNext: first\n${"more\n".repeat(60)}## Friday\nNext: last\n`);
  expect(shown).toMatch(/^\[Lineage could not tell.*first.*\[24 lines left out: 16-39\].*last$/s);
  const files = [".planning/.continue-here.md", "SESSION_NOTES.md"];
  expect([...files, "docs/archive/HANDOFF.md"].filter(isNotesFile)).toEqual(files);
});

test("the entry and the author are told what was left out, and piped text is saved for that", async () => {
  const sandbox = plainRepository({ "docs/progress.txt": OLD_THEN_NEW });
  const told = "Left out of docs/progress.txt: 1 older session (lines 1-6).";
  const { lint, entry, thread } = await sandbox.json(
    "handoff",
    "--file",
    "docs/progress.txt",
    "--why",
    "Late",
  );
  expect(lint).toEqual([{ level: "warning", rule: "left-out", text: told }]);
  expect(sandbox.read(entry)).toContain(told);
  expect(thread.title).toBe("new state 2030-01-02");

  const { stdout } = await sandbox.start(["handoff", "--file", "-", "--why", "Late"], OLD_THEN_NEW).done;
  expect(sandbox.read(/Left out of (\S+):/.exec(stdout)[1])).toBe(OLD_THEN_NEW);
});
