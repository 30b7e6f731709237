import { expect, test } from "vitest";
import { notesOf } from "../../../src/core/log/from-journey.ts";
import { standingOf } from "../../../src/core/log/standing.ts";
import { correctionsSinceLatest } from "../../../src/core/memory/superseded.ts";
import { built, green, play, report, reports, time } from "../support.ts";

const REFUTES = { refuted: [{ claim: "It is the cache", why: "It is off" }] };
const sendsBack = (fields) => reports({ ...fields, findings: [{ severity: "major", text: "It is slow" }] });
const entry = (kind, seconds, fields = {}) => ({ kind, at: time(seconds), report: report(fields) });

test.each([
  ["a reviewer's refutation comes after the builder's report", [built, sendsBack(REFUTES)], [], true],
  ["the builder's own does not", [reports(REFUTES), green, sendsBack({})], [], false],
  ["nor one that the builder has since answered", [built, sendsBack(REFUTES), built], [], false],
  ["a later amendment does", [built], [entry("amendment", 9000, REFUTES)], true],
  ["but not an earlier one", [built], [entry("amendment", -9000, REFUTES)], false],
  ["an amendment supersedes a handoff", [], [entry("handoff", -2), entry("amendment", -1, REFUTES)], true],
  ["unless the handoff is newer", [], [entry("amendment", -2, REFUTES), entry("handoff", -1)], false],
])("%s", (_, facts, others, isSuperseded) => {
  const { journey } = play({ facts }).state;
  const standing = standingOf([...others, ...notesOf(journey, journey.visits)]);
  expect(standing.refuted).toHaveLength(1);
  expect(correctionsSinceLatest(journey, journey.visits, others, standing)).toEqual(
    isSuperseded ? standing.refuted.map(({ id }) => id) : [],
  );
});
