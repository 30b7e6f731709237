// What the session of the turn that is due is told, and may touch: docs/reference/memory.md and docs/reference/line.md.
import { describe, expect, test } from "vitest";
import { accessOf, changesSince, promptPartsOf } from "../../../src/core/memory/prompt-parts.ts";
import {
  built,
  conflicts,
  done,
  finds,
  green,
  interrupted,
  limited,
  partial,
  play,
  red,
  report,
  reports,
  time,
} from "../support.ts";

function momentOf(scene) {
  const { state, line } = play(scene);
  const action = state.actions.find(({ kind }) => kind === "turn");
  const visit = state.journey.visits[action.visit - 1];
  return { journey: state.journey, visit, step: line.find(({ name }) => name === visit.step), action };
}

const reviewing = (settings) => `build:, review: { ${settings} }, land:`;
const sentBack = [built, finds("major")];
const RACE = "race: { approaches: [Use a list, Use a map] }, land:";

test.each([
  ["a builder", "edit", { facts: [] }],
  ["an approach", "edit", { line: RACE, facts: [] }],
  ["a landing's agent", "edit", { facts: [built, done, conflicts] }],
  ["a planner", "read", { line: "plan:, build:, land:", facts: [] }],
  ["a cold planner", "sealed", { line: "plan: { memory: cold }, build:, land:", facts: [] }],
  ["a reviewer", "sealed", { facts: [built] }],
  ["a fresh reviewer", "read", { line: reviewing("memory: fresh"), facts: [built] }],
  ["a briefed reviewer", "read", { line: reviewing("memory: brief"), facts: [built] }],
  [
    "a reviewer that resumes itself",
    "sealed",
    { line: reviewing("memory: resume, on_fail: build"), facts: [sentBack, built] },
  ],
])("the access of %s is %s", (_, access, scene) => {
  const { step, visit } = momentOf(scene);
  expect(accessOf(step, visit)).toBe(access);
});

describe("the parts of the prompt", () => {
  test.each([
    ["a builder gets the agenda and its reads", { facts: [] }, "agenda task summary plan findings"],
    [
      "an approach gets its own sentence too",
      { line: RACE, facts: [] },
      "agenda task summary plan findings approach",
    ],
    [
      "a reviewer is shown the guarded changes",
      { facts: [built] },
      "agenda task diff checks keeps findings proof guarded",
    ],
    [
      "a planner gets its own reads",
      { line: "plan:, build:, land:", facts: [] },
      "agenda task summary findings",
    ],
    [
      "as does a landing's agent",
      { facts: [built, done, conflicts] },
      "agenda task plan commits diff conflicts keeps",
    ],
    ["a brief follows the task", { facts: [partial] }, "agenda task brief summary plan findings"],
    [
      "a session that edits is told the keeps, whatever it reads",
      { line: "build: { reads: [task] }, land:", facts: [] },
      "agenda task keeps",
    ],
    ["but not twice", { line: "build: { reads: [keeps, task] }, land:", facts: [] }, "agenda keeps task"],
    ["and a planner is not", { line: "plan: { reads: [task] }, build:, land:", facts: [] }, "agenda task"],
    [
      "a repair is told only the keeps again, which a compaction may have dropped",
      { facts: [done, red] },
      "keeps",
    ],
    [
      "a repair in a new session is told all, with a brief",
      { cannot: ["resume"], facts: [done, red] },
      "agenda task brief summary plan findings",
    ],
    [
      "a session that was interrupted is told all again",
      { facts: [interrupted] },
      "agenda task summary plan findings",
    ],
    ["a builder that is resumed gets only what may be new", { facts: [sentBack] }, "findings keeps"],
    [
      "which includes a plan made since",
      { line: "plan:, build:, review: { on_fail: plan }, land:", facts: [done, sentBack, done] },
      "plan findings keeps",
    ],
    [
      "but not the plan that it began with",
      { line: "plan:, build:, review: { on_fail: build }, land:", facts: [done, sentBack] },
      "findings keeps",
    ],
    [
      "and a brief of later work that it missed",
      { line: "build:, polish: { do: build }, review: { on_fail: build }, land:", facts: [built, sentBack] },
      "findings brief keeps",
    ],
    [
      "a session that comes from another step gets this one's agenda",
      { line: "plan:, build: { from: plan, memory: resume }, land:", facts: [done] },
      "agenda task summary plan findings",
    ],
    [
      "a cold reviewer that replaces another gets no brief",
      { line: reviewing("fallback: codex"), facts: [built, limited()] },
      "agenda task diff checks keeps findings proof guarded",
    ],
  ])("%s", (_, scene, parts) => {
    const { withAgenda: whole, listed } = promptPartsOf(momentOf(scene), []);
    expect([...(whole ? ["agenda"] : []), ...listed].join(" ")).toBe(parts);
  });

  test.each([
    ["a builder's template may place any artifact, and the brief", [], ["commits", "brief"]],
    ["a cold session's is never given the brief", [built], ["commits"]],
  ])("%s", (_, facts, unlisted) => {
    expect(promptPartsOf(momentOf({ facts }), ["task", "commits", "brief", "step"]).unlisted).toEqual(
      unlisted,
    );
  });
});

describe("what a session hears of the time since", () => {
  const NOTHING = { moved_from: null, changed: [], news: [] };
  const resuming = "build: { memory: resume }, review: { on_fail: build, memory: resume }, land:";
  const overturns = {
    refuted: [{ claim: "It is fast", why: "" }],
    decisions: [
      { what: "Use a map", why: "", reverses: "Use a list" },
      { what: "Add a test", why: "" },
    ],
  };
  const NEWS = ['Refuted: "It is fast" (r-9fd3cf)', "Use a map (reverses: Use a list)"];
  const entry = (seconds) => [{ at: time(seconds), report: report(overturns) }];
  const files = (count) => Array.from({ length: count }, (_, index) => `${index}.js`);

  test.each([
    ["a new one hears nothing", { facts: [] }, null],
    ["nor does a repair, which follows straight on", { facts: [done, red] }, null],
    [
      "unless its clone has moved",
      { facts: [done, red], directory: "/other", survey: { changed: ["a.js"] } },
      { ...NOTHING, moved_from: "/clone" },
    ],
    [
      "a resumed one hears which files changed",
      { facts: [sentBack], survey: { changed: files(50) } },
      { ...NOTHING, changed: files(50) },
    ],
    [
      "up to fifty",
      { facts: [sentBack], survey: { changed: files(52) } },
      { ...NOTHING, changed: [...files(50), "and 2 more"] },
    ],
    [
      "as does one that goes on after a pause",
      { facts: [interrupted], survey: { changed: ["a.js"] } },
      { ...NOTHING, changed: ["a.js"] },
    ],
    [
      "it hears what another session refuted and reversed",
      { facts: [built, reports({ ...overturns, findings: [{ severity: "major", text: "It is slow" }] })] },
      { ...NOTHING, news: NEWS },
    ],
    ["and what a newer entry did", { facts: [sentBack], entries: entry(1) }, { ...NOTHING, news: NEWS }],
    ["but not an entry that it began with", { facts: [sentBack], entries: entry(0) }, NOTHING],
    [
      "a sealed reviewer hears no report of the author's",
      { facts: [sentBack, reports(overturns), green], entries: entry(1) },
      NOTHING,
    ],
  ])("%s", (_, { directory = "/clone", entries = [], ...scene }, since) => {
    expect(changesSince(momentOf({ line: resuming, ...scene }), directory, entries)).toEqual(since);
  });
});
