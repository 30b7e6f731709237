import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { revealInvisible } from "../../src/frontends/web/diffs.ts";
import { BATCH_BYTES, diffPageOf, PAGE_BYTES, pageOf, readOutput } from "../../src/frontends/web/texts.ts";
import { rowsOf } from "../../src/frontends/web/views/diff-rows.ts";
import { layOut, workingTime } from "../../src/frontends/web/views/lanes.ts";
import { graphOf } from "../../src/frontends/web/views/task.ts";
import { parseConfig } from "../../src/project/config/config.ts";
import { learnVariables } from "../../src/system/secrets/known.ts";
import { scratchFolder } from "../support/scratch.ts";

function pagesOf(text) {
  const bytes = Buffer.from(text);
  return Array.from({ length: pageOf(bytes, 1).pages }, (_, index) => pageOf(bytes, index + 1).text);
}

test("the pages of a text add up to it, and none is empty or huge", () => {
  const run = fc.tuple(
    fc.constantFrom("x", "\n", "é", "😀", "a line\n"),
    fc.oneof(fc.nat(3), fc.constantFrom(PAGE_BYTES / 4, PAGE_BYTES - 1, PAGE_BYTES)),
  );
  fc.assert(
    fc.property(fc.array(run, { maxLength: 5 }), (runs) => {
      const text = `.${runs.map(([piece, times]) => piece.repeat(times)).join("")}`;
      const pages = pagesOf(text);
      expect(pages.join("") === text).toBe(true);
      expect(pages.filter((page) => page === "" || Buffer.byteLength(page) > 2 * PAGE_BYTES)).toEqual([]);
    }),
    { seed: 9, numRuns: 60 },
  );
});

test.each(["", "+", "-"])("a key across two pages is masked on both, with %j before its lines", (sign) => {
  const fence = (word) => `-----${word} PRIVATE KEY-----`;
  const key = [fence("BEGIN"), ...Array(9).fill("Zm9v".repeat(16)), fence("END")].join(`\n${sign}`);
  const text = `${"a b\n".repeat(PAGE_BYTES / 4 - 50)}${key}\nthe end`;
  const [first, second] = pagesOf(text);
  expect([first.slice(-12), second]).toEqual(["a b\n[masked]", "[masked]\nthe end"]);
});

test("output reads the same however it grew, and after it is begun again", async () => {
  const path = join(scratchFolder(), "1-1.log");
  let text = "";
  for (const more of ["a\n", "é".repeat(BATCH_BYTES), "\nb", `${"c".repeat(999)}\n`.repeat(1200), "d"]) {
    appendFileSync(path, more);
    text += more;
    expect((await readOutput(path)).toString() === text).toBe(true);
  }
  writeFileSync(path, "anew");
  expect((await readOutput(path)).toString()).toBe("anew");
});

test("a diff's rows are numbered, and content that looks like a header stays content", () => {
  const patch = [
    "diff --git a/a b/c b/a b/c",
    "index 1..2",
    "--- a/a b/c",
    "+++ b/a b/c",
    "@@ -7,2 +9,2 @@",
    " x",
    "--- y",
    "+++ z",
    "",
  ];
  expect(rowsOf(patch.join("\n"))).toEqual([
    { kind: "file", text: "a b/c" },
    { kind: "hunk", text: "@@ -7,2 +9,2 @@" },
    { kind: "same", text: " x", line: 9 },
    { kind: "removed", text: "--- y" },
    { kind: "added", text: "+++ z", line: 10 },
  ]);
});

test("every page of a diff has its file's name and line numbers, and the counts are of the whole", () => {
  const header = (name, hunk) => `diff --git a/${name} b/${name}\n--- a/${name}\n+++ b/${name}\n${hunk}\n`;
  const lines = Array.from({ length: 5000 }, (_, index) => `+line number ${index + 7}\n`).join("");
  const long = `+${"-".repeat(3 * PAGE_BYTES)}\n`;
  const patch = Buffer.from(
    `${header("a", "@@ -7 +7,5000 @@")}-old\n${lines}${header("b", "@@ -0,0 +1,2 @@")}${long}+last\n`,
  );
  const pages = [1, 2, 3, 4, 5].map((page) => diffPageOf(patch, page));
  const rows = pages.map(({ text, outline }) => rowsOf(text, outline.start));
  expect(pages[0].pages).toBe(5);
  expect(pages[0].outline.files).toEqual([
    { path: "a", added: 5000, removed: 1, page: 1 },
    { path: "b", added: 2, removed: 0, page: 2 },
  ]);
  expect(rows.map(([{ text }]) => text)).toEqual(["a", "a (continued)", ...Array(3).fill("b (continued)")]);
  const numbered = rows.flat().filter(({ text }) => text.startsWith("+line number"));
  expect(numbered.filter(({ text, line }) => text !== `+line number ${line}`)).toEqual([]);
  expect([rows[3][1], rows[4][1]].map(({ kind, line }) => [kind, line])).toEqual([
    ["added", undefined],
    ["added", 2],
  ]);
});

test.each([
  ["+/*\x1b]0;*/steal()/*\x07*/", "+/*⟨U+001B⟩]0;*/steal()/*⟨U+0007⟩*/"],
  ["+// safe\r steal()", "+// safe⟨U+000D⟩ steal()"],
  ["+if (a \u202e) b", "+if (a ⟨U+202E⟩) b"],
  ["+\tsaved on Windows\r", "+\tsaved on Windows\r"],
  ["+hunter2-\x1b[0m8f3a9c1d77", "+[masked] ⟨control characters left out⟩"],
])("a diff hides nothing but secrets in %j", (line, shown) => {
  learnVariables({ DB_PASSWORD: "hunter2-8f3a9c1d77" });
  expect(revealInvisible(` x\n${line}\n`)).toBe(` x\n${shown}\n`);
});

test("the path keeps a step that the line has since lost, and counts a race once", () => {
  const { line } = parseConfig("test: none", ".");
  const path = [
    ["build", 1],
    ["rivals", 2],
    ["rivals", 2],
    ["review", 3],
  ];
  const graph = graphOf(
    line,
    path.map(([step, round]) => ({ step, round, kind: "race", route: { to: step } })),
  );
  expect(graph.steps.map(({ name, visits }) => `${name} ${visits}`)).toEqual([
    "build 1",
    "rivals 1",
    "review 1",
    "land 0",
  ]);
  expect(graph.edges.filter(({ taken }) => taken).map(({ from, to }) => `${from} ${to}`)).toEqual([
    "build rivals",
    "rivals review",
  ]);
});

test("a night's wait for a person takes no room from the work, and a pause is marked", () => {
  const MINUTE = 60_000;
  const visits = [
    ["build", "s", 0, 30],
    ["approve", null, 30, 600],
    ["build", "s", 700, 710],
  ].map(([kind, session, from, to], index) => ({
    waitsForPerson: kind === "approve",
    session,
    round: index,
    from: from * MINUTE,
    to: to * MINUTE,
    memory: index === 2 ? { used: "resume" } : null,
  }));
  const { columns, bars, lanes, width } = layOut(visits, 0, 754);
  expect(columns.map((column) => column.width)).toEqual([370, 70, 170]);
  expect(columns.map(({ skipped }) => skipped / MINUTE)).toEqual([0, 0, 100]);
  expect([lanes, width, bars[2].source]).toEqual([["s", null], 754, bars[0]]);
  expect(workingTime(visits, 0) / MINUTE).toBe(40);
});
