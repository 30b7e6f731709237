import fc from "fast-check";
import { expect, test } from "vitest";
import { beginJourney } from "../../src/core/journey/evolve.ts";
import {
  pullText,
  withoutClosingKeywords,
  withoutHostTriggers,
  withPullText,
} from "../../src/core/proposal/pull-text.ts";
import { connect } from "./adapter.ts";
import { closedBy, World } from "./world.ts";

function textsOf(pieces) {
  return fc.array(fc.constantFrom(...pieces), { size: "medium" }).map((parts) => parts.join(""));
}

test.each([
  ["Fixes issue #9", "Fixes ticket #9"],
  ["Implements: issues #9, #10", "Implements ticket #9, #10"],
  ["closing shop#9", "closing ticket shop#9"],
  ["Resolving acme/web/shop#9", "Resolving ticket acme/web/shop#9"],
  ["Fix GL-9", "Fix ticket GL-9"],
  ["Fix https://a.test/b/-/work_items/9", "Fix ticket https://a.test/b/-/work_items/9"],
  ["Fix https://a.test and #9", "Fix ticket https://a.test and #9"],
])("%s would close an issue, and %s does not", (given, safe) => {
  expect(closedBy(given)).toContain(9);
  expect(withoutClosingKeywords(given)).toBe(safe);
  expect(closedBy(safe)).toEqual([]);
});

test("no text closes an issue or runs a quick action, however often it is made safe", () => {
  const closing = [
    "Fixes",
    "closing",
    "Implement",
    " issue",
    "s",
    ":",
    " ",
    " ",
    " #3",
    "#4",
    "a/",
    "b",
    " and",
    ",",
  ];
  const actions = ["/", "/merge", "close", "APPROVE", "\n", "\n", "\r", " ", "```", "x"];
  fc.assert(
    fc.property(fc.oneof(textsOf(closing), textsOf(actions)), (given) => {
      const safe = withoutHostTriggers(given);
      const world = new World("");
      world.interpret({}, safe);
      expect([...closedBy(safe), ...world.quickActions]).toEqual([]);
      expect(withoutHostTriggers(safe)).toBe(safe);
    }),
    { seed: 6, numRuns: 3000 },
  );
  const harmless = "/usr/bin/env\n// A comment\nEither/or /merge\nFix the fixture#1 in UTF-8";
  expect(withoutHostTriggers(harmless)).toBe(harmless);
});

test("nothing that Lineage posts acts on GitLab, and its description needs no second update", async (context) => {
  const { host, gitlab, open } = await connect(context);
  for (const title of ["Its own", "Another"]) host.issue(title);
  const hostile = "Done.\r\n/approve\n\n/close now\nImplements issue #2";
  const definition = { id: "1", title: "Its own", description: "", source: "backlog" };
  const entry = { path: "entry.md", text: `# Landed\n\n${hostile}\n` };
  const text = pullText(beginJourney({ journey: "j", definition, at: "" }), entry, "1");

  const pull = await gitlab.updatePullBody(
    await open(hostile),
    withPullText("/opt is a person's word", text),
  );
  expect(pull.body).toMatch(/^\/opt is/);
  expect(withPullText(pull.body, text)).toBe(pull.body);
  await gitlab.reply(pull, null, hostile);
  await gitlab.commentOnIssue("2", hostile);
  host.editIssue(2, { body: "Edited" });
  expect(await gitlab.listIssueComments("2")).toEqual([
    { own: true, body: expect.stringContaining("/close now") },
  ]);
  host.merge("work");
  expect([host.quickActions, host.isOpen(1), host.isOpen(2)]).toEqual([[], false, true]);

  await gitlab.updatePullBody(pull, hostile);
  expect(host.quickActions).toEqual(["/approve", "/close"]);
});
