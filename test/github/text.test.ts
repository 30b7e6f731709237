import fc from "fast-check";
import { expect, test } from "vitest";
import { beginJourney } from "../../src/core/journey/evolve.ts";
import {
  pullText,
  withoutClosingKeywords,
  withoutHostTriggers,
  withPullText,
} from "../../src/core/proposal/pull-text.ts";
import { headNameOf } from "../../src/hosts/github/pulls.ts";
import { parseConfig } from "../../src/project/config/config.ts";
import { mergeTicks, ticksCollide } from "../../src/repo/landing/tick-merge.ts";
import { PACKAGE, Sandbox } from "../support/project.ts";

const CLOSES =
  /\b(close[sd]?|fix(e[sd])?|resolve[sd]?)\b\W*(#\d|gh-\d|[\w-]+\/[\w-]+#\d|https:\S+\/issues\/\d)/i;
const MENTIONS = /(?<![a-z0-9])@[\w&\\]|&#\d+;|&commat;/i;

function described(title, handoff) {
  const definition = { id: "1", title, description: "", source: "backlog" };
  const journey = beginJourney({ journey: "j", definition, at: "" });
  return pullText(journey, {
    path: "entry.md",
    text: `# Landed\n\n${handoff}\n\n<!-- lineage:entry {} -->\n`,
  });
}

test("no text closes an issue or mentions anybody, and nothing of it is lost", () => {
  const pieces =
    "Fixes closed RESOLVE fix #3 GH-4 a/b#5 https://github.com/a/b/issues/6 @ octocat org/team &#64; &commat; ` ** _ : (".split(
      " ",
    );
  const text = fc.array(fc.constantFrom(...pieces, " ", " ", "\n")).map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, (given) => {
      expect(withoutHostTriggers(given)).not.toMatch(CLOSES);
      expect(withoutHostTriggers(given)).not.toMatch(MENTIONS);
      expect(
        withoutHostTriggers(given)
          .replaceAll("\u200b", "")
          .replace(/ ticket| /g, ""),
      ).toBe(given.replaceAll(" ", ""));
    }),
    { seed: 6, numRuns: 2000 },
  );
  expect(withoutHostTriggers("Fix the mail to me@example.com")).toBe("Fix the mail to me@example.com");
  expect(withoutClosingKeywords("Fix @types/node in src/fix.ts, as in #3. Fixes #4")).toBe(
    "Fix @types/node in src/fix.ts, as in #3. Fixes ticket #4",
  );
  expect(withoutClosingKeywords("Closes [it](https://github.com/a/b/issues/6)")).toContain(
    "Closes ticket [it]",
  );
  // The chart writes "(" as "#40;".
  expect(described("Fix (some of) it", "")).not.toMatch(CLOSES);
});

test("a description fits GitHub's limit, and only Lineage's part of it is ever replaced", () => {
  const long = described("One", `## Goal\n\nShort\n\n## Next\n\n${"- step\n".repeat(20_000)}`);
  expect(long.length).toBeLessThan(65_536);
  expect(long).toContain("Short\n\n\nThe rest is in `entry.md`.");

  const [first, second] = [described("One", "`<!-- lineage:end -->` old"), described("One", "new")];
  expect(withPullText(`Above\n${first}\nBelow`, second)).toBe(`Above\n${second}\nBelow`);
  expect(withPullText("All mine", second)).toBe(`All mine\n\n${second}`);
  const saved = second.replaceAll("\n", "\r\n");
  expect(withPullText(saved, second)).toBe(saved);
});

test.each([
  ["https://github.com/fork/shop.git", "fork"],
  ["git@github-work:fork/shop.git", "fork"],
  ["ssh://git@ghe.example.com:22/fork/shop", "fork"],
  ["/srv/mirror/shop.git", "acme"],
  ["C:/mirror/shop.git", "acme"],
])("a branch pushed to %s is %s's", (remoteUrl, owner) => {
  expect(headNameOf({ branch: "b", remoteUrl }, "acme")).toBe(`${owner}:b`);
});

test.each([
  ["backlog: { github: {} }", "Give a `label` or an `assignee`"],
  ["backlog: { github: { lable: x } }", '"label"'],
  ["push: true", "never the base"],
  ["via: pull", '`via` cannot be "pull"'],
])("%s is refused", (setting, message) => {
  expect(() => parseConfig(`test: none\n${setting}`, PACKAGE)).toThrow(message);
});

test("the merge driver takes both sides' ticks and edits, and leaves a true conflict marked", async () => {
  const box = new Sandbox();
  const merge = async (ours, theirs, base = "- [ ] A\r\n- [ ] B\r\n") => {
    box.write({ base, ours, theirs });
    return [
      await mergeTicks(...["base", "ours", "theirs"].map((name) => `${box.root}/${name}`)),
      box.read("ours"),
    ];
  };
  expect(await merge("- [x] A\r\n- [ ] B\r\n", "- [ ] A\r\n- [x] B\r\n- [ ] C\r\n")).toEqual([
    true,
    "- [x] A\r\n- [x] B\r\n- [ ] C\r\n",
  ]);
  expect(await merge("- [ ] A\r\n- [ ] B, reworded\r\n", "- [ ] A\r\n- [ ] B, otherwise\r\n")).toEqual([
    false,
    expect.stringContaining("<<<<<<< ours"),
  ]);
  // An older release ticked a heading's steps one by one.
  const plan = (a, b) => `### Task 1: Cart\n\n- [${a}] A\n- [${b}] B\n- [ ] C\n`;
  expect(await merge(plan("x", " "), plan(" ", "x"), plan(" ", " "))).toEqual([true, plan("x", "x")]);
  const [open, added] = [plan("x", "x"), "\nAnd then:\n\n- [ ] D\n"];
  const done = open.replace("[ ]", "[x]");
  expect(await merge(done, open + added, open)).toEqual([true, done + added]);
});

test.each([
  ["- [ ] A\n- [ ] B\n- [ ] C\n", "a b", true],
  ["- [ ] A\n- [ ] B\n- [ ] C\n", "a c", false],
  ["- [ ] A\n  Detail\n- [ ] B\n", "a b", false],
  [JSON.stringify(["a", "b", "c"].map((id) => ({ id, title: id, passes: false }))), "a c", true],
  [
    JSON.stringify(
      ["a", "b"].map((id) => ({ id, title: id, passes: false })),
      null,
      2,
    ),
    "a b",
    false,
  ],
])("the ticks of %j for %s need the driver: %s", (text, ids, needed) => {
  expect(ticksCollide(Buffer.from(text), new Set(ids.split(" ")))).toBe(needed);
});
