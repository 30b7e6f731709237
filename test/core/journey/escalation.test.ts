// A stronger model takes a step over: "Escalation" in docs/reference/line.md.
import { expect, test } from "vitest";
import { treeOf } from "../../../src/core/tree.ts";
import {
  answered,
  blocked,
  built,
  conflicts,
  crashes,
  done,
  failed,
  finds,
  limited,
  partial,
  play,
  red,
  retried,
  slept,
  table,
  times,
} from "../support.ts";

const lineWith = (escalate, more = "") =>
  `build: { model: small, effort: low, escalate: ${escalate}${more} }, review: { on_fail: build }, land:`;
const [ONCE, TWICE] = [1, 2].map((after) => lineWith(`{ after: ${after}, model: large }`));
const refused = (text) => [built, finds("major", text)];
const redVisit = times(3, done, red);
const buildersIn = (scene) =>
  play(scene).state.journey.visits.flatMap(({ step, assignee }) => (step === "build" ? assignee.model : []));

test.each([
  ["one refusal is not yet two", TWICE, [refused("A")], ["small", "small"]],
  ["the second hands the step over", TWICE, [refused("A"), refused("B")], ["small", "small", "large"]],
  ["it stays with the stronger model", ONCE, [refused("A"), refused("B")], ["small", "large", "large"]],
  ["a red gate counts, and needs no on_fail", TWICE, [redVisit, redVisit], ["small", "small", "large"]],
  ["so does the agent's own failure", ONCE, [failed], ["small", "large"]],
  ["and a crash", ONCE, [crashes()], ["small", "large"]],
  [
    "and a budget that ends on a red gate",
    lineWith("{ after: 1, model: large }", ", budget: { turns: 1 }"),
    [done, red],
    ["small", "large"],
  ],
  [
    "and a refusal that goes by way of the plan",
    `plan:, ${ONCE.replace("on_fail: build", "on_fail: plan")}`,
    [done, refused("A"), done],
    ["small", "large"],
  ],
  ["a reviewer's crash does not", ONCE, [built, crashes(), crashes(), answered()], ["small", "small"]],
  ["stopping part-way does not", ONCE, [partial], ["small", "small"]],
  ["nor does a question", ONCE, [blocked, answered()], ["small", "small"]],
  [
    "nor an answer that comes during the review",
    ONCE,
    [built, answered(), finds("minor")],
    ["small", "small"],
  ],
  [
    "a retry does not go back to the weaker model",
    ONCE,
    [failed, failed, retried],
    ["small", "large", "large"],
  ],
  [
    "none is as if it were not set",
    lineWith("none"),
    [refused("A"), refused("B")],
    ["small", "small", "small"],
  ],
])("%s", (_, line, facts, models) => expect(buildersIn({ line, facts })).toEqual(models));

table("the stronger model", { line: ONCE }, [
  {
    name: "gets a brief, and not the session, even where the step says resume",
    line: lineWith("{ after: 1, model: large }", ", memory: resume"),
    facts: [refused("A")],
    memory: "brief from s1: escalated",
  },
  {
    name: "has its own session resumed after that",
    line: lineWith("{ after: 1, model: large }", ", memory: resume"),
    facts: [refused("A"), refused("B")],
    memory: "resume from s3: configured",
  },
  {
    name: "parks the task when it fails too",
    facts: [failed, failed],
    due: [],
    action: { kind: "park", code: "reported" },
  },
  {
    name: "of another agent has none of the step's model or effort",
    line: lineWith("{ after: 1, agent: codex }"),
    facts: [failed],
    journey: { visits: [{}, { assignee: { agent: "codex", model: undefined, effort: undefined } }] },
  },
  {
    name: "never forks the session that its step starts from",
    line: `plan:, ${lineWith("{ after: 1, model: large }", ", from: plan, memory: fork")}`,
    facts: [done, refused("A"), refused("B")],
    memory: "brief from s1: escalated",
  },
  {
    name: "does not hand its session to a weaker model",
    line: `${ONCE} { model: small, memory: resume }`,
    facts: [failed, built, done, conflicts],
    memory: "brief from s2: unavailable",
  },
  {
    name: "has not had its turn when the fallback worked in its place",
    line: lineWith("{ after: 1, model: large }", ", fallback: codex"),
    facts: [failed, limited(600), failed],
    journey: { visits: [{}, {}, { step: "build" }] },
  },
  {
    name: "gives way to the fallback at a limit",
    line: lineWith("{ after: 1, model: large }", ", fallback: codex"),
    facts: [failed, limited(600)],
    follows: ["hand over to codex", "work in a new session"],
  },
]);

test.each([
  ["review: { escalate: { after: 1, model: large } }", /A review cannot escalate/],
  ["review: , plan: { escalate: { after: 1 } }", /names nobody but/],
  ["more: { do: build, escalate: { after: 4, model: large } }", /4 visits at most.*max_visits: 6/s],
  [
    "more: { do: build, escalate: { after: 2, model: large } }, review: { on_fail: more, max_visits: 2 }",
    /"review" has 2 visits at most/,
  ],
  ["more: { do: build, escalate: { after: 1, agent: codx } }", /Did you mean "codex"/],
  ["more: { do: build, escalate: large }", /Expected \{ after, agent, model, effort \}, or none/],
])("%s is refused", (step, message) =>
  expect(() => play({ line: `build:, ${step}, land:`, facts: [] })).toThrow(message),
);

test("the tree says why the model changed, even after a pause has replaced the visit's memory", () => {
  const { journey } = play({ line: ONCE, facts: [failed, limited(200_000, { requests: 2 }), slept] }).state;
  expect(treeOf(journey)[1].memory.reasons.map(({ code }) => code)).toEqual(["escalated", "too-old"]);
});
