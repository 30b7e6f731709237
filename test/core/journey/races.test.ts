// "Races" in docs/reference/line.md.
import { expect, test } from "vitest";
import { lastNumber } from "../../../src/core/journey/race.ts";
import {
  approach,
  blocked,
  breaks,
  built,
  cacheWarmed,
  crashes,
  done,
  failed,
  finds,
  green,
  overBudget,
  partial,
  red,
  reports,
  scored,
  table,
  times,
  turnStarts,
} from "../support.ts";

const racing = (settings = "", approaches = "a: Use a list, b: Use a map") =>
  `plan:, race: { from: plan, approaches: { ${approaches} }, ${settings} }, land:`;
const TO_LAND = ["start land", "land"];
const scores = (name, output, result?) => approach(name, built, scored(output, result));

table("the start of a race", { line: racing(), facts: [done] }, [
  {
    name: "is the first approach alone, in a fork",
    facts: [],
    follows: ["plan passed", "start race/a", "start race/b", "work in a fork of s1"],
  },
  {
    name: "lets the rest follow once the model has answered it",
    facts: [turnStarts, cacheWarmed],
    follows: ["work in a fork of s1"],
    due: ["turn", "turn"],
  },
  {
    name: "lets the rest follow when it ends with no answer",
    facts: [breaks("turn")],
    follows: ["race/a blocked", "work in a fork of s1"],
  },
  {
    name: "holds back no approach of another agent, which shares no cache",
    line: racing("", "a: Use a list, b: { prompt: Use a map, agent: codex }"),
    facts: [],
    due: ["turn", "turn"],
  },
  {
    name: "holds back no approach with another model",
    line: racing("", "a: Use a list, b: { prompt: Use a map, model: opus }"),
    facts: [],
    due: ["turn", "turn"],
  },
  { name: "holds back none when nothing is forked", cannot: ["fork"], facts: [], due: ["turn", "turn"] },
]);

const underWay = [done, cacheWarmed];

table("a race with no score", { line: racing(), facts: [underWay] }, [
  {
    name: "waits for every approach",
    facts: [approach("b", done), approach("a", built)],
    follows: ["race/a passed"],
  },
  {
    name: "goes to the first listed, though another finished sooner",
    facts: [approach("a", done), approach("b", built), approach("a", green)],
    follows: ["race/a passed", "adopt race/a", ...TO_LAND],
  },
  {
    name: "goes to one that passed the gate",
    facts: [approach("a", failed), approach("b", built)],
    follows: ["race/b passed", "adopt race/b", ...TO_LAND],
  },
  {
    name: "gives each approach its own repairs",
    facts: [approach("a", built), approach("b", done, red)],
    follows: ["repair in s3"],
  },
]);

table("a race with a score", { line: racing("score: bench"), facts: [underWay] }, [
  { name: "scores what passes the gate", facts: [approach("b", built)], action: { command: "bench" } },
  ...[
    ["the highest", "", "9", "10", "b"],
    ["the highest, when that is listed first", "", "10", "9", "a"],
    ["the lowest, with prefer: lowest", "prefer: lowest", "10", "9", "b"],
    ["the lowest, when that is listed first", "prefer: lowest", "9", "10", "a"],
    ["the first listed, in a tie", "", "7", "7", "a"],
    ["the last number printed", "", "100 runs: 1", "1 run: 2", "b"],
    ["a negative score over a lower one", "", "-5", "-2", "b"],
  ].map(([whom, settings, a, b, winner]) => ({
    name: `goes to ${whom}`,
    line: racing(`score: bench, ${settings}`),
    facts: [scores("a", a), scores("b", b)],
    follows: ["race/b passed", `adopt race/${winner}`, ...TO_LAND],
  })),
  {
    name: "fails an approach whose command prints no number",
    facts: [scores("a", "-1"), scores("b", "fast")],
    follows: ["race/b failed: `bench` printed no number", "adopt race/a", ...TO_LAND],
  },
  {
    name: "fails an approach whose command fails, whatever it prints",
    facts: [scores("a", "1"), scores("b", "99", "failed")],
    follows: ["race/b failed: `bench` failed", "adopt race/a", ...TO_LAND],
  },
]);

table("a race that none passes", { line: racing(), facts: [done] }, [
  {
    name: "fails, and says where the work is",
    facts: [approach("a", failed), approach("b", blocked)],
    follows: ["race/b blocked", "save", "park, to retry at race: lineage/one--a, lineage/one--b"],
  },
  {
    name: "follows on_fail",
    line: racing("on_fail: plan"),
    facts: [approach("a", failed), approach("b", blocked)],
    follows: ["race/b blocked", "save", "start plan", "work in a new session"],
  },
  {
    name: "parks, whatever on_fail says, when all are blocked",
    line: racing("on_fail: plan"),
    facts: [approach("a", blocked), approach("b", blocked)],
    follows: ["race/b blocked", "save", "park, to retry at race: a: The agent is blocked"],
  },
  {
    name: "goes on with only those that stopped short, from their own work",
    facts: [approach("a", failed), approach("b", partial)],
    follows: ["race/b unfinished", "save", "start race/b", "work in a new session"],
    memory: "brief from s3: unfinished",
    journey: { work: { tree: "tree0" }, visits: [{}, {}, {}, { work: { tree: "tree2" } }] },
  },
  {
    name: "goes on with one that ran out of budget",
    facts: [approach("a", overBudget("time"), partial), approach("b", failed)],
    follows: ["race/b failed", "save", "start race/a", "work in a new session"],
  },
  {
    name: "does not go on with one that crashed",
    facts: [approach("a", crashes()), approach("b", failed)],
    follows: ["race/b failed", "save", "park, to retry at race"],
  },
  {
    name: "counts each round as one visit",
    line: racing("max_visits: 2"),
    facts: [times(2, approach("a", partial), approach("b", partial))],
    follows: ["race/b unfinished", "save", "park, to retry at race: 2 times, which is the limit"],
  },
  {
    name: "gives each that goes on its own work, and not its rival's",
    facts: [approach("a", partial), approach("b", partial)],
    journey: { visits: [{}, {}, {}, { work: { tree: "tree1" } }, { work: { tree: "tree2" } }] },
  },
  {
    name: "drops one that fails in a later round",
    facts: [approach("a", partial), approach("b", partial), approach("a", partial), approach("b", failed)],
    follows: ["race/b failed", "save", "start race/a", "work in a new session"],
  },
]);

const POLISHING = racing().replace("land:", "polish: { do: build, memory: resume, from: race }, land:");

table("after a race", { facts: [done, approach("a", failed), approach("b", built)] }, [
  {
    name: "a step whose from names it gets the winner's session",
    line: POLISHING,
    facts: [],
    memory: "resume from s3: configured",
  },
  {
    name: "a failed review retries at the race",
    line: racing().replace("land:", "review:, land:"),
    facts: [finds("major")],
    follows: ["review failed", "park, to retry at race"],
  },
  {
    name: "a second race starts every approach from the winner's work",
    line: racing().replace("land:", "review: { on_fail: race }, land:"),
    facts: [finds("major")],
    journey: { visits: [{}, {}, {}, {}, { work: { tree: "tree2" } }, { work: { tree: "tree2" } }] },
  },
]);

const refutes = reports({ refuted: [{ claim: "A list is fast", why: "It took a minute" }] });

table("a losing approach", { facts: [done] }, [
  {
    name: "does not give its session to a later step, though it ran last",
    line: POLISHING,
    facts: [approach("a", built), approach("b", built)],
    memory: "resume from s2: configured",
  },
  {
    name: "is no history to its rivals, which are not told of it",
    line: "plan:, race: { approaches: { a: Use a list, b: Use a map } }, land:",
    facts: [approach("a", done)],
    memory: "fresh: no-source",
  },
  {
    name: "still counts for what it refuted",
    line: POLISHING.replace("memory: resume, ", ""),
    facts: [approach("a", built), approach("b", refutes, green)],
    memory: "brief from s2: refuted",
  },
]);

const AFTER_BUILD =
  "build: { on_fail: race }, race: { on_fail: land, approaches: { a: Use a list, b: Use a map }, score: bench, repairs: 0 }, land:";

table("an approach's gate says nothing of the task's own work", { line: AFTER_BUILD }, [
  {
    name: "which needs no second gate when theirs were red",
    facts: [built, approach("a", done, red), approach("b", done, red)],
    follows: ["race/b failed", "start land", "land"],
  },
  {
    name: "which still needs its gate when theirs were green",
    facts: [failed, scores("a", "none"), scores("b", "none")],
    follows: ["race/b failed", "start land", "gate"],
  },
]);

test.each([
  ["took 12 ms", 12],
  ["run-2", 2],
  ["score: -0.5\n", -0.5],
  ["1,234.5 ops", 1234.5],
  ["1,2", 2],
  ["1.5e3", 1500],
  ["none", null],
])("the last number of %j is %s", (output, number) => expect(lastNumber(output)).toBe(number));
