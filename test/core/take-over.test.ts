import { expect, test } from "vitest";
import {
  agentRangesOf,
  coAuthorTrailers,
  creditedPeople,
  withoutCommits,
} from "../../src/core/commit/credit.ts";
import { withTrailers } from "../../src/core/commit/message.ts";
import { submittedReport } from "../../src/take-over/core/report.ts";

const commit = (message, more = {}) => ({ author: "A <a@x.org>", authoredAt: "1", message, ...more });

test.each([
  [
    "one for each address",
    ["Ann <a@x.org>", "Ann B <A@X.org>", "Bo <b@x.org>"],
    ["Ann <a@x.org>", "Bo <b@x.org>"],
  ],
  ["any script", ["Zoë O'Neil 李 <z+1@x.org>"], ["Zoë O'Neil 李 <z+1@x.org>"]],
  ["a bot", ["dependabot[bot] <1+dependabot[bot]@x.org>"], ["dependabot[bot] <1+dependabot[bot]@x.org>"]],
  ["no second line", ["A\r\nLineage-Task: x\u2028B <a@x.org\n>"], ["A Lineage-Task x B <a@x.org>"]],
  ["no second address", ["A <boss@x.org> <a@x.org>"], ["A boss@x.org <a@x.org>"]],
  [
    "no directive",
    ["[skip ci] Fixes #1 @ann <[ci-skip]@x.org>"],
    ["(skip ci) Fixes ticket #1 (at)ann <(ci-skip)@x.org>"],
  ],
  ["no name", [" <a@x.org>"], ["Unknown <a@x.org>"]],
  ["no address", ["A <>", "B <>"], ["A <>", "B <>"]],
])("credit: %s", (_, authors, people) => {
  expect(creditedPeople(authors)).toEqual(people);
  expect(creditedPeople(people)).toEqual(people);
});

test("credit joins a template's own trailers", () => {
  expect(withTrailers("One\n\nReviewed-by: R", coAuthorTrailers(["A <a@x.org>"]))).toBe(
    "One\n\nReviewed-by: R\nCo-authored-by: A <a@x.org>",
  );
});

const visit = (from, to, route = {}) => ({
  route,
  changedFrom: from && { commit: from },
  work: { commit: to },
});

test.each([
  ["all that the first visit left", [visit(null, "a")], undefined, [{ to: "a" }]],
  [
    "not what came between visits",
    [visit(null, "a"), visit("p", "b")],
    undefined,
    [{ to: "a" }, { from: "p", to: "b" }],
  ],
  ["not a submission", [visit(null, "p", { byHand: true })], undefined, []],
  [
    "not what a person added to what was given",
    [visit("p", "a")],
    "g",
    [{ to: "g" }, { from: "p", to: "a" }],
  ],
])("agents made %s", (_, visits, given, ranges) => {
  expect(agentRangesOf({ visits }, given)).toEqual(ranges);
});

test("an agent's commit is known by its author, time and subject", () => {
  const own = [commit("Other"), commit("Add", { authoredAt: "2" }), commit("Add", { author: "B <b@x.org>" })];
  expect(withoutCommits([commit("Add\n\nReworded"), ...own], [commit("Add")])).toEqual(own);
});

test.each([
  ["no commit", [], {}, { state: "Finished by hand." }],
  [
    "the commits' messages, each once",
    ["Add it\n\nBecause.\n\nSigned-off-by: A <a@x.org>", "fixup! Add it", "Tidy", "Tidy"],
    {},
    { state: "Add it.\n\nBecause.\n\nTidy." },
  ],
  ["a subject without its type", ["docs(api): name it"], {}, { state: "Name it." }],
  [
    "one line",
    ["wip"],
    { message: "Add it" },
    { state: "Add it.", change: { subject: "Add it", body: "Add it" } },
  ],
  [
    "a whole message, and a decision",
    ["wip"],
    { message: "Add it\n\nBecause.\n", decisions: ["No test, since it is a rename"] },
    {
      state: "Add it.\n\nBecause.",
      change: { subject: "Add it", body: "Because." },
      decisions: [{ what: "No test, since it is a rename", why: "" }],
    },
  ],
])("a submission's report: %s", (_, messages, words, fields) => {
  const { outcome, state, change, decisions } = submittedReport(
    messages.map((each) => commit(each)),
    words,
  );
  expect({ outcome, state, change, decisions }).toEqual({ outcome: "done", decisions: [], ...fields });
});
