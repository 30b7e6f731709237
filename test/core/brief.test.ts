import { expect, test } from "vitest";
import { briefOf } from "../../src/core/log/brief.ts";
import { itemId, refutationId } from "../../src/core/log/claims.ts";
import { standingOf } from "../../src/core/log/standing.ts";
import { reportOf } from "../../src/core/report.ts";

function brief(...fields) {
  const notes = fields.map((each) => ({
    report: reportOf({ outcome: "partial", state: "Going.", ...each }),
  }));
  return briefOf({
    title: "Task",
    standing: standingOf(notes),
    latest: notes.at(-1).report,
    files: [],
    blobsNow: {},
  });
}

const many = (length, make) => Array.from({ length }, (_, index) => make(index));

test("it stays within 30 lines, keeps the newest, and points to the rest", () => {
  const text = brief(
    ...many(200, (n) => ({
      verified: [{ fact: `Fact ${n}`, evidence: "", files: [] }],
      tried: [{ what: `Try ${n}`, result: "" }],
    })),
  );
  expect(text.split("\n")).toHaveLength(30);
  expect(text).toMatch(/Fact 199.*Try 199.*more items left out/s);
  expect(text).not.toContain("Fact 0");
});

test("no open keep or wait ever gives way, and a closed one is gone", () => {
  const keep = many(40, (n) => ({ what: `Keep ${n}`, why: "", paths: [] }));
  const text = brief(
    { keep, waiting_on: [{ what: "The deploy" }] },
    { resolves: [{ id: itemId("keep", "Keep 7"), evidence: "e" }] },
  );
  expect(text.match(/Keep \d+/g)).toHaveLength(39);
  expect(text).not.toContain("Keep 7");
  expect(text).toContain("The deploy");
});

test("a refuted claim is cut where it is said word for word, and marked wherever else it is said", () => {
  const claim = "the pool leaks connections";
  const text = brief(
    {
      verified: [{ fact: "The pool LEAKS connections.", evidence: "", files: [] }],
      to_check: [`Confirm that ${claim}`],
      decisions: [{ what: "Doubled it", why: `Since ${claim}` }],
    },
    {
      state: `Login works. The pool leaks connections. It seems that ${claim}.`,
      refuted: [{ claim, why: "The count is flat" }],
    },
  );
  const id = refutationId(claim);
  expect(text.match(/.*leaks.*/gi)).toEqual([
    `State, as last reported: Login works. It seems that ${claim}. [compare refuted ${id}]`,
    `- Refuted: "${claim}". Why: The count is flat (${id})`,
    `- Doubled it. Why: Since ${claim} [compare refuted ${id}] (${itemId("decision", "Doubled it")})`,
    `- Confirm that ${claim} [compare refuted ${id}] (${itemId("toCheck", `Confirm that ${claim}`)})`,
  ]);
});

test("a reversed decision gives way to the one that reverses it", () => {
  const text = brief(
    { decisions: [{ what: "Use Redis", why: "It is fast" }] },
    { decisions: [{ what: "Use a file", why: "", reverses: "Use Redis" }] },
  );
  expect(text).toContain("Use a file (reverses: Use Redis)");
  expect(text).not.toContain("It is fast");
});

test("what denies a refuted claim stays, and saying the claim again does not bring it back", () => {
  const fact = (text) => ({ fact: text, evidence: "", files: [] });
  const state = "I ruled out that the cache is stale, and the cause is the lock order.";
  const text = brief(
    { refuted: [{ claim: "The cache is stale", why: "" }], verified: [fact("The cache is not stale")] },
    {
      state,
      goal: "Show that the cache is stale",
      verified: [fact("The cache is stale")],
      keep: [{ what: "The flush", why: "The cache is stale", paths: [] }],
    },
  );
  expect(text.match(/.*stale.*/g)).toEqual([
    "Goal: Show that the cache is stale [compare refuted r-9b845a]",
    `State, as last reported: ${state}`,
    '- Refuted: "The cache is stale" (r-9b845a)',
    "- The cache is not stale (f-eb3720)",
  ]);
  expect(text).toContain("The flush");
});

test("a full brief keeps the first next step", () => {
  expect(
    brief({ tried: many(50, (n) => ({ what: `Try ${n}`, result: "" })), next: many(9, (n) => `Step ${n}`) }),
  ).toContain("Next:\n- Step 0");
});

test("a reason or a step that only supposes a refuted claim stays", () => {
  const [why_stopped, step] = [
    "We cannot drop it until the worker is deployed",
    "Check whether the worker is deployed",
  ];
  const text = brief({ why_stopped, next: [step], refuted: [{ claim: "The worker is deployed", why: "" }] });
  for (const kept of [why_stopped, step]) expect(text).toContain(kept);
});
