// "Checks and reviews" in docs/reference/pull-requests.md.
import { expect, test } from "vitest";
import { isMerged, planProposal, unchangedProposalOf } from "../../../src/core/proposal/proposal.ts";
import { feedbackFor, followUpText, hasChangedIn } from "../../../src/core/proposal/rounds.ts";
import {
  answered,
  blocked,
  built,
  done,
  during,
  finds,
  green,
  happens,
  later,
  play,
  proposed,
  reports,
  retried,
  reworded,
  submitted,
  table,
  taken,
  time,
  times,
  turnStarts,
} from "../support.ts";

const comment = { kind: "thread", source: "t", covers: ["c"], file: "app.js", line: 3, text: "Rename it" };
const check = { kind: "check", source: "lint", covers: ["j"], text: "It failed" };
const sentBack = (...items) => during("land", { type: "sent-back", url: "pull/1", items, limit: 3 });
const offered = during("land", { type: "offered", url: "pull/1", reason: "It waits" });
const proposal = [built, done, proposed];
const round = (item) => [sentBack(item), proposal];

table("a pull request that sends its task back", { facts: proposal }, [
  {
    name: "resumes the builder, with each comment as a finding",
    facts: [sentBack(check, comment)],
    follows: ['land failed: 1 comment and the red check "lint"', "prepare", "start build", "work in s1"],
    report: { findings: [{ severity: "blocker" }, { file: "app.js", line: 3, text: "Rename it" }] },
  },
  {
    name: "gives a brief after a day",
    facts: [later(86_401), sentBack(comment)],
    memory: "brief from s1: too-old",
  },
  {
    name: "has the fix reviewed before it is offered",
    facts: [sentBack(comment), built],
    follows: ["build passed", "start review", "work in a new session"],
  },
  {
    name: "leaves the builder all its visits in each round",
    facts: [times(2, sentBack(comment), built, finds("major", "A"), built, finds("major", "B"), proposal)],
    due: ["land"],
  },
  {
    name: "does not take new comments for failed fixes",
    facts: [times(2, round(comment)), sentBack(comment)],
    memory: "resume from s1: cost-unknown",
  },
  {
    name: "gives up a session that has twice failed to fix a check",
    facts: [times(2, round(check)), sentBack(check)],
    memory: "brief from s1: stuck",
  },
  {
    name: "parks it when its rounds are spent",
    facts: [times(3, round(comment)), sentBack(comment)],
    follows: ["land failed", "park, to retry at build: Its pull request has had 3 rounds"],
  },
  {
    name: "has as many rounds again after a retry",
    facts: [
      times(3, round(comment)),
      sentBack(comment),
      retried,
      proposal,
      times(2, round(comment)),
      sentBack(comment),
    ],
    follows: ["land failed", "park, to retry at build: Its pull request has had 3 rounds"],
  },
  {
    name: "and is then merged, ends the round and pays for no more of it",
    facts: [sentBack(comment), turnStarts, happens({ type: "merged", commit: "merged", entry: "landed.md" })],
    follows: ["build unfinished: merged as it was", "task landed"],
    due: [],
  },
]);

table("a round", {}, [
  {
    name: "goes where the review's findings would",
    line: "build:, review: { on_fail: fix, next: land }, fix: { do: build, next: review }, land:",
    facts: [proposal, sentBack(comment)],
    follows: ["land failed", "prepare", "start fix", "work in a new session"],
  },
  {
    name: "pays no builder for work that a person finished",
    facts: [blocked, taken, submitted, green, done, proposed, sentBack(comment)],
    follows: ["land failed", "park, to retry at build: Its pull request has 1 comment"],
  },
]);

const journeyAfter = (...facts) => play({ facts: [proposal, facts] }).state.journey;

test("a reviewer is shown each item with the builder's newest reply, and no two rounds share an id", () => {
  const replying = (id, text) => [reports({ replies: [{ id, text }] }), green];
  const journey = journeyAfter(
    round(check),
    sentBack(comment),
    replying("F2", "No"),
    finds("major"),
    replying("f2", "Done"),
  );
  expect(feedbackFor(journey)).toBe(
    "### F2, on app.js:3\n\nRename it\n\nThe author's reply, not yet posted:\nDone",
  );
  expect(followUpText(journey)).toEqual({ title: "Address the review", body: "- Done" });
  expect(feedbackFor(journeyAfter(round(comment), offered))).toBe("");
});

test("a round that changes nothing offers the same commit", () => {
  for (const edits of [true, false]) {
    const journey = journeyAfter(sentBack(comment), reports({}, { edits }), green, done);
    expect(hasChangedIn(journey, journey.rounds[0])).toBe(edits);
    expect(unchangedProposalOf(journey, journey.visits.at(-1))?.commit).toBe(edits ? undefined : "proposed");
  }
});

test("the earlier commit may be merged during a round, unless the task has been reworded", () => {
  const onBase = [{ kind: "landed", journey: "journey", at: time(0) }];
  const isDone = (...facts) => isMerged(journeyAfter(later(9), sentBack(comment), facts), onBase);
  expect([isDone(), isDone(blocked), isDone(blocked, answered()), isDone(reworded)]).toEqual([
    true,
    true,
    true,
    false,
  ]);
});

test("a fix opens no second pull request if the first was merged or closed meanwhile", () => {
  const planFor = (state, journey) =>
    planProposal(journey, journey.visits.at(-1), {
      isStale: false,
      local: "work",
      remote: "gone",
      pulls: [{ url: "pull/1", state, commit: "earlier" }],
    }).kind;
  const fixed = journeyAfter(round(comment));
  expect([planFor("merged", fixed), planFor("closed", fixed)]).toEqual(["leave", "decline"]);
  const again = journeyAfter(
    round(comment),
    during("land", { type: "broke", reason: "Closed" }),
    retried,
    green,
    proposed,
  );
  expect(planFor("closed", again)).toBe("publish");
});
