import { expect, test } from "vitest";
import { fitDiff, orderPatch, pathsInPatch } from "../../src/core/diff-order.ts";

const edit = (path: string, body = "+x") => `diff --git a/${path} b/${path}\n@@ -0,0 +1 @@\n${body}\n`;
const rename = (from: string, to: string) =>
  `diff --git a/${from} b/${to}\nsimilarity index 90%\nrename from ${from}\nrename to ${to}\n`;

test.each([
  [edit("src/a b.js"), "code"],
  [edit("src/file-lock.ts"), "code"],
  [edit("test/a.js"), "tests"],
  ...["package-lock.json", "web/pnpm-lock.yaml", "Cargo.lock", "go.sum", "test/a.min.js", "api.pb.go"].map(
    (path) => [edit(path), "generated"],
  ),
  [edit("declared.js"), "generated"],
  [edit("by-hand.lock"), "code"],
  [rename("a.js", "a.min.js"), "code"],
  [rename("a/yarn.lock", "b/yarn.lock"), "generated"],
  [edit("a.js", "+\rrename from a.lock\rrename to b.lock\n+diff --git a/a.lock b/a.lock"), "code"],
  ['diff --git "a/\\t.lock" "b/\\t.lock"\n', "code"],
])("%j is among the %s", (patch, group) => {
  const declared = new Map(Object.entries({ "declared.js": true, "by-hand.lock": false }));
  const file = { start: 0, length: patch.length, paths: pathsInPatch(patch) };
  expect(orderPatch([file], declared)).toEqual({
    code: [],
    tests: [],
    generated: [],
    [group]: [file],
  });
});

test.each([
  [12, "SSSccCCttggg", 0],
  [11, "SSSccCCtt", 1],
  [7, "SSSccCC", 2],
  [4, "ccCC", 2],
  [3, "SSS", 4],
  [2, "cc", 3],
])("in %i characters, a diff shows %s", (max, shown, filesLeft) => {
  const patch = { code: ["cc", "CC"], tests: ["tt"], generated: ["ggg"] };
  const fitted = fitDiff("SSS", patch, max);
  expect([fitted.whole.join(""), fitted.shown.join(""), fitted.filesLeft]).toEqual([
    "SSSccCCttggg",
    shown,
    filesLeft,
  ]);
});
