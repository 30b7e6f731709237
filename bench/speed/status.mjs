// `lineage status` on a long journal, when nothing has changed since the last one.
import assert from "node:assert/strict";
import { grownProject } from "../instant.mjs";
import { inTurns, ratio } from "../timing.mjs";

const EVENTS = 100_000;

export function measure(scratch) {
  const { node, lineage, tasks } = grownProject(scratch, (eventsEach) => Math.ceil(EVENTS / eventsEach));
  const status = () => assert.match(lineage(["status"]), new RegExp(`${tasks} tasks done`));
  const [measured, bare] = inTurns([status, () => node(["-e", ""])], 21);
  return ratio(`status on ${EVENTS} events (${tasks} tasks), against a bare node start`, measured, bare, 5);
}
