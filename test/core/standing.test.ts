import { describe, expect, test } from "vitest";
import { itemId, refutationId } from "../../src/core/log/claims.ts";
import { standingOf, withoutRefuted } from "../../src/core/log/standing.ts";
import { reportOf } from "../../src/core/report.ts";
import { lintLookalikes } from "../../src/handoff/core/lookalikes.ts";

const [THIRTY, SIXTY] = [30, 60].map((n) => `Timeout is ${n} seconds in the production config file`);
const report = (fields) => reportOf({ outcome: "done", state: "", ...fields });
const fold = (...notes) => standingOf(notes.map((fields) => ({ report: report(fields) })));
const verified = (fact, evidence = "read it") => ({ verified: [{ fact, evidence, files: [] }] });
const refuted = (claim) => ({ refuted: [{ claim, why: "no" }] });
const resolves = (id) => ({ resolves: [{ id, evidence: "seen" }] });
const decided = (what, reverses = undefined) => ({ decisions: [{ what, why: "", reverses }] });

describe("facts and refutations", () => {
  test.each([
    ["a refutation that is only alike closes nothing", [verified(THIRTY), refuted(SIXTY)], [THIRTY], [SIXTY]],
    [
      "nor does one that has a part of the fact",
      [verified(`${THIRTY} only`), refuted(THIRTY)],
      [`${THIRTY} only`],
      [THIRTY],
    ],
    ["nor one that differs in a sign", [verified("x > 1"), refuted("x < 1")], ["x > 1"], ["x < 1"]],
    [
      "the same text closes it, however it is typed",
      [verified("It is  up."), refuted("it is up")],
      [],
      ["it is up"],
    ],
    ["so does its id", [verified(THIRTY), refuted(itemId("fact", THIRTY))], [], [THIRTY]],
    ["new evidence overturns a refutation", [refuted(THIRTY), verified(THIRTY)], [THIRTY], []],
    ["no evidence does not", [refuted(THIRTY), verified(THIRTY, "")], [], [THIRTY]],
    [
      "nor does the evidence that was refuted",
      [verified(THIRTY), refuted(THIRTY), verified(THIRTY)],
      [],
      [THIRTY],
    ],
    ["nor a fact that is only alike", [refuted(SIXTY), verified(THIRTY)], [THIRTY], [SIXTY]],
    [
      "its id overturns it, and makes no claim a fact",
      [refuted(SIXTY), resolves(refutationId(SIXTY))],
      [],
      [],
    ],
    [
      "but restores the fact that it closed",
      [verified(SIXTY), refuted(SIXTY), resolves(refutationId(SIXTY))],
      [SIXTY],
      [],
    ],
    ["it can be refuted again", [refuted(SIXTY), verified(SIXTY), refuted(SIXTY)], [], [SIXTY]],
    ["a report that says both is taken to refute", [{ ...verified(SIXTY), ...refuted(SIXTY) }], [], [SIXTY]],
  ])("%s", (_, notes, facts, claims) => {
    const standing = fold(...notes);
    expect(standing.facts.map(({ fact }) => fact)).toEqual(facts);
    expect(standing.refuted.map(({ claim }) => claim)).toEqual(claims);
  });
});

test("a decision is reversed by its id or its text, and not by words that are alike", () => {
  const [five, six] = [5, 6].map((n) => `Retry the upload ${n} times before giving up`);
  const left = (reverses) =>
    fold(decided(five), decided("Fail at once", reverses)).decisions.map(({ what }) => what);
  expect(left(six)).toEqual([five, "Fail at once"]);
  expect(left(`${five}.`)).toEqual(["Fail at once"]);
  expect(left(itemId("decision", five))).toEqual(["Fail at once"]);
});

test("prose that is like a refuted claim stays whole, beside the refutation's id", () => {
  const text = withoutRefuted(`${SIXTY}. ${THIRTY}. It builds.`, fold(refuted(SIXTY)));
  expect(text).toBe(`${THIRTY}. [compare refuted ${refutationId(SIXTY)}] It builds.`);
  expect(withoutRefuted(text, fold(refuted(SIXTY)))).toBe(text);
});

test.each([
  ["a refutation like a fact", verified(THIRTY), refuted(SIXTY), `--refuted '${itemId("fact", THIRTY)}. Why`],
  ["a fact like a refutation", refuted(SIXTY), verified(THIRTY), `--resolves '${refutationId(SIXTY)}: how`],
  ["a refuted fact with no evidence", refuted(SIXTY), verified(SIXTY, ""), "stays refuted"],
  ["a reversal like a decision", decided(THIRTY), decided("Wait", SIXTY), itemId("decision", THIRTY)],
])("a handoff is warned of %s", (_, earlier, given, words) => {
  const warnings = lintLookalikes(report(given), fold(earlier, given));
  expect(warnings.map(({ text }) => text)).toEqual([expect.stringContaining(words)]);
});
