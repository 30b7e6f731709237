// Where a gate's proof and claims go: the entry, the pull request, statuses and lines of progress.
import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { describe, expect, test } from "vitest";
import { briefOf } from "../../../src/core/log/brief.ts";
import { parseEntry } from "../../../src/core/log/entry-schema.ts";
import { entryText } from "../../../src/core/log/entry-text.ts";
import { entryOf, notesOf } from "../../../src/core/log/from-journey.ts";
import { inline, literal } from "../../../src/core/log/markdown.ts";
import { standingOf } from "../../../src/core/log/standing.ts";
import { claimsOf, proofOf } from "../../../src/core/proof/of-journey.ts";
import { pullText } from "../../../src/core/proposal/pull-text.ts";
import { redBaseSteps } from "../../../src/core/schedule/repair.ts";
import { deriveStatuses } from "../../../src/core/schedule/statuses.ts";
import { progressLinesOf } from "../../../src/frontends/cli/views/progress-lines.ts";
import { rowContextOf, taskRows } from "../../../src/frontends/cli/views/status.ts";
import { parseMarkdown } from "../../../src/handoff/markdown.ts";
import {
  approach,
  blocked,
  checkOf,
  done,
  finds,
  gate,
  green,
  landed,
  play,
  red,
  reports,
  time,
} from "../support.ts";
import { CLAIM, HOSTILE, PROVED, PROVED_LINE, UNPROVED } from "./samples.ts";

const journeyAfter = (...facts) => play({ facts }).state.journey;
const proves = (proof, fields = {}) => gate({ proof, checks: [checkOf("passed")], ...fields });

function entryAfter(facts, kind = "landed") {
  const journey = journeyAfter(facts);
  const notes = notesOf(journey, journey.visits);
  return entryOf(journey, { kind, at: time(9), notes, branch: kind === "parked", files: [] });
}

const checkedIn = (entry) => /## Checked by Lineage\n\n(.*?)\n\n(?:## |<!-- )/s.exec(entryText(entry))[1];
const nodesIn = (node) => [node, ...(node.children ?? []).flatMap(nodesIn)];
const typesIn = (markdown) => nodesIn(fromMarkdown(markdown)).map(({ type }) => type);

describe("a journey's proof", () => {
  const first = [done, proves(PROVED, { claims: [CLAIM] })];

  test("is its newest gate's, and never an older one's", () => {
    expect(proofOf(journeyAfter(done))).toBeNull();
    expect(claimsOf(journeyAfter(first, finds("major")))).toEqual([CLAIM]);
    const again = journeyAfter(first, finds("major"), done, red);
    expect([proofOf(again), claimsOf(again)]).toEqual([null, []]);
    expect(proofOf(again, again.visits.slice(0, 2))).toEqual(PROVED);
  });

  test("is the winner's, after a race", () => {
    const line = "build: { do: race, approaches: { a: A, b: B } }, land: null";
    const facts = [approach("a", first), approach("b", done, proves(UNPROVED))];
    expect(proofOf(play({ line, facts }).state.journey)).toEqual(PROVED);
  });
});

describe("an entry", () => {
  test("has one line where all is well, and known failures beside their check", () => {
    const entry = entryAfter([done, proves(PROVED, { checks: [checkOf("passed", { knownFailures: 3 })] })]);
    expect(checkedIn(entry).split("\n")).toEqual([
      "- **proved:** 2 new tests fail without this change; 477 old tests still pass. Failing before: `adds`, `subtracts`",
      "- `npm test` passed, apart from 3 known failures (1s)",
    ]);
    expect(parseEntry("e.md", entryText(entry))).toEqual({ entry: { ...entry, path: "e.md" } });
  });

  test("has each finding with its decision, and each claim with its output, all as text", () => {
    const entry = entryAfter([done, proves(UNPROVED, { claims: [CLAIM, { ...CLAIM, fact: HOSTILE }] })]);
    const checked = checkedIn(entry);
    expect(checked).toContain("rounds down. The author's reason: The task asks for rounding up.");
    expect(checked).toContain("- Claim: The command prints the sum. `node cli.js 1 2` passed (1s)");
    expect(typesIn(checked).filter((type) => /html|link|image|heading|emphasis|strong/.test(type))).toEqual([
      "strong",
    ]);
    expect(nodesIn(fromMarkdown(checked)).find(({ type }) => type === "code").value).toBe(
      CLAIM.check.output.trim(),
    );
    expect(parseEntry("e.md", entryText(entry))).toEqual({ entry: { ...entry, path: "e.md" } });
    expect(parseMarkdown(entryText(entry)).draft.verified).toBeUndefined();
  });

  test("stays small", () => {
    const loud = { ...CLAIM, check: { ...CLAIM.check, output: `${"noise\n".repeat(5000)}the end` } };
    const entry = entryAfter([done, proves(UNPROVED, { claims: [loud] })]);
    expect(entry.proof).toMatchObject({ missing: UNPROVED.missing.slice(0, 10), counts: { missing: 40 } });
    expect(entry.claims[0].check.output).toMatch(/^….{1,100}the end$/s);
    expect(entryText(entry)).not.toContain("expected 2 to be 1");
  });

  test("with no proof has no such field, and one with a proof that cannot be read keeps the rest", () => {
    const entry = entryAfter([done, green]);
    expect(entryText(entry)).not.toMatch(/"proof"|"claims"/);
    const later = entryText({ ...entry, proof: { ...PROVED, verdict: "very-proved" } });
    expect(parseEntry("e.md", later)).toEqual({ entry: { ...entry, path: "e.md" } });
  });

  test("leads its pull request with the proof, where no test's name acts on the host", () => {
    const entry = entryAfter([
      done,
      proves({ ...UNPROVED, broken: ["@octocat fixes #3 <!-- lineage:end -->"] }),
    ]);
    const text = pullText(journeyAfter(done), { path: "e.md", text: entryText(entry) });
    expect(text.split("\n\n")[1]).toMatch(/^\*\*unproved:\*\* 2 new tests fail/);
    expect(text).not.toMatch(/@octocat|fixes #3/);
    expect(text.match(/<!-- lineage:end -->/g)).toHaveLength(1);
  });
});

test("no text becomes HTML, and a test's name gets no formatting either", () => {
  const pieces = fc.constantFrom(..."` `` \\ <b> * _ a [a](b) ![a](b) &lt;".split(" "), " ");
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 14 }), (parts) => {
      const text = `x ${parts.join("")}`;
      expect(typesIn(inline(text))).not.toContain("html");
      expect(typesIn(literal(text)).join(" ")).toMatch(/^root paragraph( text| inlineCode)+$/);
    }),
    { numRuns: 2000 },
  );
});

describe("a claim's command", () => {
  const claiming = (command) => ({ fact: "It adds", evidence: "I ran it", files: ["a.js"], command });

  test.each([
    "node cli.js 1 2",
    "grep -q '\\[x\\] \\<a' a.md && test `cat n` = 3 # Evidence: none (files: b)",
    '"./my tool"',
    "cd app\nprintf 'a  b\\n'\t| ./sum",
  ])("comes back from an entry's Markdown as it was: %j", (command) => {
    const entry = entryAfter([reports({ verified: [claiming(command)] }), green]);
    expect(entry.report.verified).toEqual([claiming(command)]);
    expect(parseMarkdown(entryText(entry)).draft.verified).toEqual([claiming(command)]);
  });

  test("is the author's, unless Lineage ran it", () => {
    const claimed = reports({ verified: [claiming(CLAIM.check.command)] });
    const entry = entryAfter([claimed, proves(PROVED)]);
    expect(checkedIn(entry)).toContain("Lineage did not run the author's command for 1 claim below.");
    expect(checkedIn(entryAfter([claimed, proves(PROVED, { claims: [CLAIM] })]))).not.toContain(
      "did not run",
    );
    const source = {
      title: "One",
      standing: standingOf([entry]),
      latest: undefined,
      files: [],
      blobsNow: {},
    };
    expect(briefOf(source)).toContain(
      "- It adds. The author's command: `node cli.js 1 2`. Evidence: I ran it",
    );
  });
});

describe("a task's status", () => {
  const built = [done, proves(PROVED)];
  const landing = entryAfter(built);
  const parking = entryAfter([done, proves(UNPROVED), blocked], "parked");
  const statusWith = ({ ticked = false, title = "One", ...sources }) => {
    const listed = [{ id: "one", title, description: "", source: "backlog", done: ticked }];
    const nothing = { entries: [], journeys: [], commits: new Map(), running: new Set() };
    return deriveStatuses({ listed, onBase: listed, ...nothing, ...sources })[0];
  };
  const earlier = { ...parking, at: time(-9) };

  test.each([
    ["has no proof before any work", {}, undefined],
    ["has its journey's", { journeys: [journeyAfter(built)], entries: [earlier] }, "proved"],
    ["has a landed journey's", { ticked: true, journeys: [journeyAfter(built, done, landed)] }, "proved"],
    [
      "has no older entry's while work goes on",
      { journeys: [journeyAfter(done)], entries: [earlier] },
      undefined,
    ],
    ["has its entry's in a fresh clone", { ticked: true, entries: [earlier, landing] }, "proved"],
    ["has a parked entry's", { entries: [parking] }, "unproved"],
    ["has a proposal's", { proposed: new Map([["one", { ...landing, branch: "lineage/one" }]]) }, "proved"],
    [
      "has the entry's when another clone finished it",
      {
        ticked: true,
        journeys: [journeyAfter(done, proves(UNPROVED))],
        entries: [{ ...landing, journey: "j2" }],
      },
      "proved",
    ],
    ["has none when parked work was finished by hand", { ticked: true, entries: [parking] }, undefined],
    ["has none once it is reopened", { entries: [landing] }, undefined],
    ["has none of another task with its id", { ticked: true, title: "Other", entries: [landing] }, undefined],
  ])("%s", (_, sources, verdict) => {
    expect(statusWith(sources).proof?.verdict).toBe(verdict);
  });

  test("shows the one line, as the run's progress does", () => {
    expect(taskRows([statusWith({ ticked: true, entries: [landing] })], [], rowContextOf([]))[1].trim()).toBe(
      PROVED_LINE,
    );
    const world = play({ facts: [done, proves(PROVED, { claims: [CLAIM] })] });
    expect(progressLinesOf(world.newest("gated"), world.state.journey).map(({ text }) => text)).toEqual([
      "gate: clean, `npm test` passed",
      PROVED_LINE,
      "claim holds: The command prints the sum",
    ]);
  });
});

test("a red base offers known_failures beside a repair, only when that would let a run go on", () => {
  const base = { commit: "c", cause: "", output: "", advice: "", repairable: true };
  expect(redBaseSteps(base, "lineage run")).not.toContain("known_failures");
  expect(redBaseSteps({ ...base, failingTests: 3 }, "lineage run")).toMatch(
    /lineage run --repair\nTo go on with 3 tests failing, set `known_failures: true`/,
  );
});
