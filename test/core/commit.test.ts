import { describe, expect, test } from "vitest";
import { accountOf, NO_ACCOUNT } from "../../src/core/commit/account.ts";
import { bodyFrom } from "../../src/core/commit/body.ts";
import { conventionOf } from "../../src/core/commit/convention.ts";
import { messageFrom, partsOf, withTrailers } from "../../src/core/commit/message.ts";
import { asChore, choreSubjectIn, subjectOf } from "../../src/core/commit/subject.ts";
import { entryText } from "../../src/core/log/entry-text.ts";
import { entryOf, notesOf } from "../../src/core/log/from-journey.ts";
import { withSummary } from "../../src/core/log/summary.ts";
import { UNREPORTED_STATE } from "../../src/core/report.ts";
import { parseReport } from "../../src/core/report-schema.ts";
import { parseMarkdown } from "../../src/handoff/markdown.ts";
import { PROVED } from "./proof/samples.ts";
import { checkOf, finds, gate, green, play, red, reports, reworded, time } from "./support.ts";

const by = (author, ...subjects) => subjects.map((subject) => ({ author, subject }));
const history = (...subjects) => conventionOf(by("Ann", ...subjects));
const HISTORIES = {
  none: history("start", "Initial commit", "a first try"),
  capital: history("Add a cart", "Fix the total (#4)", "docs: a typo", "Drop Node 16"),
  lower: history("add a cart", "fix the total", "drop Node 16"),
  conventional: history(
    "feat(web): add a cart",
    "fix: round the total",
    "Merge branch 'x'",
    "v1.2.0",
    "1.1.0",
  ),
  linted: conventionOf([], { linted: true }),
  area: history("net/http: close the body", "docs: mend a link", "cmd/go, net: drop a flag"),
  tag: history("[fix] Close the socket", "[feature] Add a timeout", "[doc] Mend a link"),
  ticket: history("[SHOP-1] Add a cart", "[SHOP-2] Fix the total"),
  bots: conventionOf([
    ...by("dependabot[bot]", ...Array(9).fill("chore(deps): bump a from 1 to 2")),
    ...by("Ann", "Add a cart", "Fix the total", "Drop Node 16", "chore: hand off: Cart"),
  ]),
};
const LONG =
  "Let the owner of a list filter it by who made each item, so that long lists stay usable on small screens";
const taskOf = (title, id = "one") => ({ id, title, description: "", source: "backlog" as const });

describe("a subject", () => {
  test.each([
    ["none", "add one.", { subject: "Something else" }, "add one."],
    ["none", LONG, { subject: "Filter by owner" }, "Filter by owner"],
    ["capital", "add one.", { subject: "Something else" }, "Add one"],
    ["capital", "useCart loses items", {}, "useCart loses items"],
    ["capital", LONG, {}, "Let the owner of a list filter it by who made each item"],
    ["capital", LONG, { subject: "feat: filter by owner" }, "Filter by owner"],
    [
      "capital",
      LONG,
      { subject: "fixup! Add a cart" },
      "Let the owner of a list filter it by who made each item",
    ],
    ["lower", "Add one", {}, "add one"],
    ["lower", "API keys rotate", {}, "API keys rotate"],
    ["bots", "Add one", {}, "Add one"],
    ["conventional", "Add one", {}, "feat: add one"],
    ["conventional", "Bug: The total is off", {}, "fix: the total is off"],
    ["conventional", "Add a guide", { files: ["README.md"] }, "docs: add a guide"],
    ["conventional", "Add one", { files: ["src/web/a.js", "test/a.js"] }, "feat(web): add one"],
    ["conventional", "perf(db)!: drop the cache", { subject: "fix: x" }, "perf(db)!: drop the cache"],
    ["conventional", "Totals are off", { subject: "fix(web): Round up." }, "fix(web): round up"],
    [
      "conventional",
      "Totals are off",
      { subject: "fix(mine)!: round up [skip ci]" },
      "fix: round up (skip ci)",
    ],
    ["linted", "API keys rotate", {}, "feat: `API` keys rotate"],
    ["conventional", "fix: JSON.parse throws", {}, "fix: JSON.parse throws"],
    ["ticket", "Support UTF-8", { subject: "Decode names" }, "Support UTF-8"],
    ["ticket", "Support UTF-8 (SHOP-7)", { subject: "Decode names" }, "[SHOP-7] Decode names"],
    ["area", "Add one", { files: ["src/net/http/a.go", "src/net/http/a_test.go"] }, "net/http: add one"],
    ["area", "Add one", { files: ["src/cart.js"] }, "cart: add one"],
    ["area", "Add one", { files: ["a/x.go", "b/y.go"], subject: "all: add one" }, "all: add one"],
    ["tag", "Add one", {}, "[feature] Add one"],
    ["tag", "Totals are off", { subject: "[fix] round up" }, "[fix] Round up"],
    ["tag", "Fix the total", { subject: "[mine] Fix rounding" }, "[fix] Fix rounding"],
    ["ticket", "Add one", { id: "SHOP-7", subject: "[SHOP-99] Add it" }, "[SHOP-7] Add it"],
    ["ticket", "Add one", {}, "Add one"],
  ])("in the history %s, for %j and %j", (name, title, { id, ...account }, subject) => {
    expect(partsOf(HISTORIES[name], taskOf(title, id), { ...NO_ACCOUNT, ...account }).subject).toBe(subject);
  });

  test("that had to be cut has the whole title under it", () => {
    const { body } = partsOf(HISTORIES.capital, taskOf(LONG), { ...NO_ACCOUNT, body: "It is quick." });
    expect(body.replace(/(?<!\n)\n(?!\n)/g, " ")).toBe(`${LONG}\n\nIt is quick.`);
  });

  test("of a commit with no work is no feature", () => {
    const { none, lower, conventional } = HISTORIES;
    expect([none, lower, conventional].map((each) => choreSubjectIn(each, "Park: Add one"))).toEqual([
      "Park: Add one",
      "park: Add one",
      "chore: park: Add one",
    ]);
    expect(["feat(web)!: park: x\n\nBody", "ABC-1 Park: x"].map(asChore)).toEqual([
      "chore(web): park: x\n\nBody",
      "ABC-1 Park: x",
    ]);
  });

  test("in a template suits commitlint", () => {
    expect(["Add an API key.", "API keys rotate"].map(subjectOf)).toEqual([
      "add an API key",
      "api keys rotate",
    ]);
    expect(subjectOf("Word ".repeat(40)).length).toBeLessThanOrEqual(80);
  });
});

describe("a body", () => {
  test.each([
    ["Done.\n\nCo-Authored-By: Eve <e@x>\nlineage-task: two", "Done."],
    ["Change-Id: I12\n\nfeat!: more\n\nNote: fine", "Change-Id - I12\n\nfeat - more\n\nNote: fine"],
    [
      "Fixes #1, closing issue a/b#2, fixes\n#3. See #4.",
      "Fixes ticket #1, closing ticket a/b#2, fixes ticket #3. See #4.",
    ],
    ["[skip\nci] [CI skip] ***NO_CI*** [a]", "(skip ci) (CI skip) (NO_CI) [a]"],
    ["Ask @ann, or ann@x.test", "Ask (at)ann, or ann@x.test"],
    ["Test @acme/web", "Test @acme/web"],
    ["```\ngroup-by: owner\ntest: npm test\n```", "    group-by: owner\n    test: npm test"],
    ["- one\n    - its part\n- two", "- one\n  - its part\n- two"],
    ["BREAKING\nCHANGE: all", "Compatibility break: all"],
    ["## Why\nSpeed.\n\n---\n\n#4 was slow.", "Why\n\nSpeed.\n\n #4 was slow."],
    ["Run:\n```sh\n# first\nmake  a\n```", "Run:\n\n    # first\n    make  a"],
    [`See https://x.test/${"a".repeat(100)}`, `See\nhttps://x.test/${"a".repeat(100)}`],
    ["a\0b \u001b[31mred\u202e", "ab red"],
    [`- ${"word ".repeat(15)}\n- two`, `- ${"word ".repeat(14).trim()}\n  word\n- two`],
  ])("%j", (text, body) => expect(bodyFrom(text)).toBe(body));

  test("has no line that a tool would act on, wherever it is wrapped", () => {
    const hostile = [
      "Lineage-Task: two",
      "Signed-off-by: Eve",
      "# x",
      "--- a",
      "diff --git a",
      "fix: x",
      "fixes #1",
    ];
    for (const phrase of hostile)
      for (let width = 0; width < 150; width++) {
        const body = bodyFrom(`${"x".repeat(width)} ${phrase} ${"y".repeat(width)}${phrase}`);
        expect(body).not.toMatch(/^(?:[\w-]+-\w+:|#|---|diff -|fix:)|\bfixes\s+#|.{101}/m);
      }
  });
});

test.each([
  ["One\n\nNote: a body\n", "One\n\nNote: a body\n\nLineage-Task: one"],
  ["One\n\nRefs: 4\nAssisted-by: claude\n\n", "One\n\nRefs: 4\nAssisted-by: claude\nLineage-Task: one"],
])("Lineage's trailers join a template's own: %j", (text, message) => {
  expect(withTrailers(text, [["Lineage-Task", "one"]])).toBe(message);
});

test("a report's message is never worth a repair", () => {
  const changeOf = (change) => parseReport({ outcome: "done", state: "Done.", change }).report.change;
  expect(["Because.", { body: ["a"] }, { subject: "Add" }].map(changeOf)).toEqual([
    { body: "Because." },
    undefined,
    { subject: "Add" },
  ]);
});

function landed(...facts) {
  const { journey } = play({ facts }).state;
  const ending = { at: time(9), notes: notesOf(journey, journey.visits), branch: false, files: ["app.js"] };
  const entry = entryOf(journey, { ...ending, kind: "landed", base: "0123456789abcdef" });
  const parts = partsOf(HISTORIES.none, journey.task, accountOf(journey, entry, "npm test"));
  return { entry, parts, message: messageFrom(parts, [["Lineage-Task", "one"]]) };
}

describe("a landed task", () => {
  const built = reports({ state: "The list can be filtered." });
  const fixed = reports({ state: "Fixed the typo." });
  const proved = gate({ proof: PROVED, checks: [checkOf("passed")] });

  test("has a commit that tells of the whole change, its proof and its agent", () => {
    const redone = reports({ state: "The filter is now in SQL." });
    expect(landed(built, red, fixed, green, finds("major"), redone, proved).message.split("\n")).toEqual([
      "One",
      "",
      "The list can be filtered.",
      "",
      "The filter is now in SQL.",
      "",
      "`npm test` passes. Proved: 2 new tests fail without this change; 477 old",
      'tests still pass. Failing before: "adds", "subtracts".',
      "",
      "Assisted-by: claude",
      "Lineage-Task: one",
    ]);
  });

  test.each([
    [
      "the newest that the builder wrote for it",
      [built, red, reports({ change: { body: "New." } }), red, fixed],
      "New.",
    ],
    [
      "nothing that was refuted",
      [built, red, reports({ refuted: [{ claim: "The list can be filtered.", why: "" }] })],
      "",
    ],
    [
      "nothing of the task as it was once worded",
      [built, green, reworded, reports({ state: "New." })],
      "New.",
    ],
    ["not the title again", [reports({ state: "One." })], ""],
    ["nothing from an agent that gives no report", [reports({ state: UNREPORTED_STATE })], ""],
  ])("has in its body %s", (_, facts, body) => expect(landed(facts, green).parts.body).toBe(body));

  test("has a short entry, which cites no commit of its branch", () => {
    const text = entryText(landed(built, proved).entry);
    expect(text.split("\n").slice(0, -2)).toEqual([
      "# Landed: One",
      "",
      expect.stringMatching(/^2030-01-01 00:00 UTC, task `one`, on top of commit 0123456789/),
      "",
      "The list can be filtered.",
      "",
      "## Checked by Lineage",
      "",
      expect.stringContaining("Failing before: `adds`"),
      "- `npm test` passed (1s)",
      "- Changed: `app.js`",
      "",
    ]);
    expect(text).not.toMatch(/"commit":"\w/);
    expect(parseMarkdown(text).draft).toEqual({ goal: "One", state: "The list can be filtered." });
  });

  test("leaves only its lasting decisions in the summary, where a plain one changes one line", () => {
    const decisions = [
      { what: "Named it x", why: "" },
      { what: "Money is in cents", why: "", lasting: true },
    ];
    const log = [landed(reports({ decisions }), green).entry, landed(built, green).entry];
    const [before, after] = [1, 2].map((length) => withSummary("", log.slice(0, length)).split("\n"));
    expect(before.join()).toContain("Money is in cents");
    expect(before.join()).not.toContain("Named it x");
    expect(after.filter((line) => !before.includes(line))).toEqual([expect.stringContaining("filtered")]);
  });
});

test("a long subject is not cut at a comma inside code", () => {
  const title = "Park: Add the helper `withPort(input, port)` to the utilities that every parser shares";
  expect(choreSubjectIn(HISTORIES.none, title)).toContain("`withPort(input, port)`");
});

test("a claim's command is in the commit only if it can still be pasted from there", () => {
  const claims = ["npm start", `node -e '${"x".repeat(80)}'`].map((command) => ({
    fact: "It starts",
    check: { command, result: "passed" },
  }));
  const { proof } = accountOf({ visits: [] }, { claims, checks: [], report: { refuted: [] } }, null);
  expect(proof).toBe("- It starts. Shown by `npm start`.\n- It starts. Shown by a command in the work log.");
});
