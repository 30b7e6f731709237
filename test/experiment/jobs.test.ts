import { expect, test } from "vitest";
import { nextPart } from "../../src/experiment/core/next.ts";
import { partsBySlot } from "../../src/experiment/core/plan.ts";
import { seededRandom } from "../../src/experiment/core/random.ts";

const ARMS = ["a", "b", "c"].map((label) => ({ label, inherits: false }));
const TASKS = Array.from({ length: 7 }, (_, index) => ({ id: `t${index}` }));

/** Runs a plan with work that ends in a random order, and checks each start against what is running. */
function play(plan, seed) {
  const draw = seededRandom(seed);
  const [parts, running] = [[], []];
  let most = 0;
  for (;;) {
    // As when a stopped experiment is carried on with another number of jobs.
    const jobs = 1 + draw(4);
    while (running.length < jobs) {
      const due = nextPart(plan, parts, "now", running);
      if (!due) break;
      const work = due.kind === "judge" ? { ...due.trial, passed: true } : due;
      expect(running.filter(({ job }) => job === work.job)).toEqual([]);
      expect(running.filter(({ task, round }) => task === work.task && round === work.round)).toEqual([]);
      running.push(work);
    }
    most = Math.max(most, running.length);
    const [ended] = running.splice(draw(running.length || 1), 1);
    if (!ended) return { parts, most };
    const index = parts.findIndex(({ number }) => number === ended.number);
    expect(index >= 0).toBe(ended.passed === true);
    const result = {
      reached: ended.task !== "t2",
      warmUntil: null,
      passed: null,
      commit: `c${ended.number}`,
    };
    parts[index < 0 ? parts.length : index] = { ...result, ...ended };
  }
}

test.each([
  ["shared", false],
  ["own", false],
  ["none", false],
  ["shared", true],
])("with lead-ins %s and stacked %s, work that ends in any order runs every arm once", (leadIn, stacked) => {
  for (let seed = 1; seed <= 10; seed++) {
    const plan = { arms: ARMS, tasks: TASKS, repeat: 2, seed, commit: "start", leadIn, stacked };
    const { parts, most } = play(plan, seed * 7919);

    expect(most).toBe(stacked ? 2 : 4);
    const slots = partsBySlot(plan, parts);
    for (const [index, { task, round, leadIns, trials }] of slots.entries()) {
      const isMissed = task === "t2" && leadIn !== "none";
      expect(trials.map(({ arm, passed }) => passed && arm).sort()).toEqual(isMissed ? [] : [0, 1, 2]);
      expect(new Set([...leadIns, ...trials].map(({ job }) => job)).size).toBe(1);
      const under = stacked && slots[index - 1]?.round === round && slots[index - 1];
      const onto = under ? (under.trials[0] ?? under.leadIns[0]).commit : "start";
      for (const trial of trials) expect(trial.onto).toBe(onto);
    }
  }
});
