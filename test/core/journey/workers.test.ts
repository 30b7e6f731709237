// A fleet's worker that is lost, with its sessions and uncommitted edits: docs/reference/fleet.md.
import {
  approach,
  built,
  done,
  during,
  finds,
  interrupted,
  limited,
  onWorker,
  overBudget,
  red,
  slept,
  table,
  turnStarts,
  workerLost,
} from "../support.ts";

const FROM_A_BRIEF = { follows: ["work in a new session"], memory: "brief: unavailable" };

table("when a worker is lost", { facts: [onWorker("w1")] }, [
  {
    name: "its running turn starts again from a brief",
    facts: [turnStarts, workerLost("w1")],
    ...FROM_A_BRIEF,
  },
  { name: "edits that awaited the gate are made again", facts: [done, workerLost("w1")], ...FROM_A_BRIEF },
  {
    name: "a repair that needed its session starts anew",
    facts: [done, red, workerLost("w1")],
    ...FROM_A_BRIEF,
  },
  {
    name: "a review starts again cold",
    facts: [built, turnStarts, workerLost("w1")],
    follows: ["work in a new session"],
    memory: "cold: unavailable",
  },
  {
    name: "a visit with no budget left ends, with nothing to save",
    facts: [overBudget("time"), workerLost("w1")],
    follows: ["build unfinished: its time budget", "start build", "work in a new session"],
  },
  {
    name: "a later visit does not resume its session",
    facts: [built, onWorker("w2"), workerLost("w1"), finds("major")],
    memory: "brief from s1: unavailable",
  },
  { name: "a landing goes on", facts: [built, done, workerLost("w1")], follows: [], due: ["land"] },
  {
    name: "another worker's turn goes on",
    facts: [turnStarts, workerLost("w2")],
    follows: [],
    due: ["turn"],
  },
  {
    name: "another worker's session is still resumed",
    facts: [built, workerLost("w2"), finds("major")],
    memory: "resume from s1: cost-unknown",
  },
  {
    name: "approaches that had finished keep their work, and the others go on from a brief",
    line: "race: { approaches: { a: Use a list, b: Use a map } }, land:",
    facts: [approach("a", built), approach("b", turnStarts), workerLost("w1"), approach("b", built)],
    follows: ["race/b passed", "adopt race/a", "start land", "land"],
  },
  {
    name: "a visit that was about to resume its session gets a brief",
    facts: [built, finds("major"), workerLost("w1")],
    follows: ["work in a new session"],
    memory: "brief from s1: unavailable",
  },
  {
    name: "so does one that was about to go on after a pause",
    facts: [interrupted, during("survey", { type: "stranded", machine: "w1" })],
    ...FROM_A_BRIEF,
  },
  {
    name: "a wait for a usage limit goes on, since its work is saved",
    facts: [limited(600, { requests: 1 }), workerLost("w1")],
    follows: [],
    due: ["sleep"],
  },
  {
    name: "and is followed by a new session",
    facts: [limited(600, { requests: 1 }), workerLost("w1"), slept],
    follows: ["continue in a new session"],
  },
  {
    name: "hearing of it twice starts nothing twice",
    facts: [turnStarts, workerLost("w1"), workerLost("w1")],
    follows: [],
    due: ["turn"],
  },
]);
