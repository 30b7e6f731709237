import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pricesWith } from "../../src/agents/prices.ts";
import { NO_USAGE, usualPrice } from "../../src/core/usage.ts";
import { estimateOf } from "../../src/experiment/core/estimate.ts";
import { ASSUMED_USD } from "../../src/experiment/core/experience.ts";
import { sealOf } from "../../src/experiment/core/seal.ts";
import { leadInSteps } from "../../src/experiment/core/split.ts";
import { loadVariation } from "../../src/experiment/vary.ts";
import { experimentCommand, planText } from "../../src/frontends/cli/views/experiment-plan.ts";
import { loadConfig } from "../../src/project/config/config.ts";
import { scratchFolder } from "../support/scratch.ts";

const NO_REVIEW = "steps: { build: {}, land: }";
const ids = Array.from({ length: 40 }, (_, index) => String(index + 1));
const history = {
  commits: 300,
  tasks: Object.fromEntries(ids.map((id, index) => [id, { thin: index < 7 }])),
  seal: sealOf({ disk: true, network: ["api.example.com"], gaps: [] }),
};

/** An experiment on 40 tasks. */
function design(asked, { yaml = "", past = [], parts = [], jobs = undefined, prices = {}, ...fields } = {}) {
  const root = scratchFolder();
  writeFileSync(join(root, "lineage.yaml"), `test: none\n${yaml}`);
  const variation = loadVariation(asked, root, loadConfig(root));
  const split = { ...variation, step: variation.step.name };
  const abilities = { claude: { resume: true, fork: true } };
  const rules = variation.arms.map(({ config: { line } }) => ({ line, abilities }));
  const plan = {
    ...split,
    tasks: ids.map((id) => ({ id })),
    repeat: 1,
    judge: null,
    judgeFiles: [],
    margin: 0.1,
    commit: "a".repeat(40),
    leadIn: leadInSteps(rules[0].line, split).length > 0 ? "shared" : "none",
    ...fields,
  };
  const estimate = estimateOf(plan, rules, past, {
    jobs,
    parts,
    line: loadConfig(root).line,
    priceOf: pricesWith(prices).of,
  });
  return { experiment: { id: "1", plan, parts: [], underWay: [] }, variation, estimate, begun: false };
}

const estimate = (...given) => design(...given).estimate;

/** A visit of a minute and a million input tokens. With no `usd`, no agent worked. */
const visit = (step, usd = undefined, verdict = "passed", model = undefined) => ({
  step,
  kind: step,
  assignee: { agent: "claude", model },
  verdict: { kind: verdict },
  turns: usd === undefined ? [] : [{ seconds: 60, usage: { ...NO_USAGE, input: 1e6, usd } }],
  checks: [],
  landings: [],
});
const journeys = (times, ...visits) => Array.from({ length: times }, () => ({ visits }));

// With the four assumed visits, reviews fail (8 + 1.2) / 92 = 10% of the time, and landings (3 + 1.2) / 84 = 5%.
const past = [
  ...journeys(69, visit("build", 2), visit("review", 1), visit("land")),
  ...journeys(3, visit("build", 2), visit("review", 1), visit("land", 4)),
  ...journeys(
    8,
    visit("build", 2),
    visit("review", 1, "failed"),
    visit("build", 2),
    visit("review", 1),
    visit("land"),
  ),
];
/** The visits to a step in a loop that goes round again 10% of the time, four times at most. */
const LOOP = 1.111;

test.each([
  ["every task pairs, and send-backs are paid for", { ask: "effort" }, {}, 40, 80 * 3 * LOOP],
  ["only a send-back pairs", { ask: "resume" }, {}, 4, 40 * 3 + 4 * 2 * 3 * 1.11],
  ["a repeat is another chance of one", { ask: "resume" }, { repeat: 2 }, 8, 80 * 3 + 8 * 2 * 3 * 1.11],
  ["only a conflict pairs", { ask: "landing" }, {}, 2, 40 * 3 * LOOP + 39 * 0.05 * 2 * (4 + 1.333)],
  ["no review costs nothing after the build", { ask: "review" }, {}, 40, 40 * 3 * LOOP],
  ["a build that is not shared is paid twice", { ask: "review" }, { leadIn: "own" }, 40, 40 * (2 + 3 * LOOP)],
  ["a plan is paid in its arm alone", { ask: "plan" }, {}, 40, 80 * 3 * LOOP + 40 * ASSUMED_USD],
  [
    "another model pays its own price for the same tokens",
    { ask: "model=small" },
    { prices: { small: usualPrice(0.5) } },
    40,
    40 * (3 + 1.5) * LOOP,
  ],
  [
    "a model that the journal has costs what it did",
    { ask: "model=small" },
    { past: [...past, ...journeys(1, visit("build", 0.1, "passed", "small"))] },
    40,
    40 * (3 + 1.1) * LOOP,
  ],
])("the likely cost: %s", (_, asked, options, pairs, usd) => {
  const { likely } = estimate(asked, { past, ...options });
  expect(likely.pairs.estimate).toBe(pairs);
  expect(likely.usd.estimate / usd).toBeCloseTo(1, 2);
  expect([likely.usd.low < usd, likely.usd.high > usd]).toEqual([true, true]);
});

test("with no journal, each assumption is stated, and the range is wider", () => {
  const [guessed, measured] = [[], past].map((each) => estimate({ ask: "model" }, { past: each }));
  expect(guessed.assumptions).toEqual([
    expect.stringMatching(/at the model's price, is assumed for build \(haiku\)/),
    expect.stringMatching(/at \$3 for a million.*build \(claude\), review \(claude\)/),
    '"review" is taken to fail 30% of its visits; the journal has none yet.',
    "5m a session is assumed for build, review.",
  ]);
  expect(measured.assumptions).toContain(
    '"review" is taken to fail 10% of its visits; the journal has 8 of 88 visits.',
  );
  const width = ({ likely: { usd } }) => usd.high / usd.low;
  expect(width(guessed)).toBeGreaterThan(width(measured));
});

test("the released figures are still those for every task", () => {
  expect(estimate({ ask: "landing" })).toMatchObject({
    pairs: 39,
    lead_ins: 40,
    trials: 78,
    usd: expect.closeTo((80 + 78) * ASSUMED_USD),
    assumed: ["build", "review", "land"],
  });
  expect(estimate({ ask: "landing" }, { history })).toMatchObject({ pairs: 40, lead_ins: 40, trials: 80 });
});

test.each([
  [{ ask: "effort" }, { jobs: 4 }, 4],
  [{ ask: "effort" }, { jobs: 99 }, 40],
  [{ ask: "landing" }, { jobs: 4 }, 1],
  [{ ask: "landing" }, { jobs: 4, history }, 4],
])("jobs divide the time of %j", (asked, options, jobs) => {
  const [alone, together] = [{ jobs: 1 }, {}].map((own) => estimate(asked, { past, ...options, ...own }));
  expect(together.jobs).toBe(jobs);
  expect(together.likely.seconds.estimate).toBeCloseTo(alone.likely.seconds.estimate / jobs);
});

const ESCALATE = { vary: "build.escalate=none,{ after: 1, model: opus }" };

test.each([
  [{ ask: "review" }, {}, [/the arm without "review" cannot lose/]],
  [{ ask: "review" }, { judge: "true" }, []],
  [{ ask: "review" }, { history }, []],
  [{ ask: "plan" }, {}, []],
  [{ ask: "resume" }, {}, [/sends back/, /--vary review.on_fail.memory=auto,resume,fresh$/]],
  [{ ask: "landing" }, { history }, [/built from an earlier commit and landed on its own parent/]],
  [ESCALATE, { yaml: NO_REVIEW }, [/Give "build" `on_fail: build` first/]],
  [ESCALATE, { yaml: NO_REVIEW.replace("{}", "{ on_fail: build }") }, []],
])("the cautions of %j", (asked, options, cautions) => {
  expect(estimate(asked, options).cautions).toEqual(cautions.map((each) => expect.stringMatching(each)));
});

test("the plan for past tasks says where they are from, what judges them and what the likely pairs can show", () => {
  const text = planText(design({ ask: "resume" }, { past, history, jobs: 4 })).replace(/\s+/g, " ");
  for (const part of [
    "Asks: After a failed review",
    "40 past tasks from the last 300 commits. Each is built from its own parent, in a repository of its own.",
    "7 have a thin text; `lineage history --describe`",
    "Judge: the commit's own tests",
    "Seal: Sealed.",
    "with 4 tasks at a time",
    "of at most 40. 4 pairs can give no verdict",
  ])
    expect(text).toContain(part);
});

test("a command is printed as it is typed", () => {
  expect(experimentCommand({ ask: "model=a[1m]", history: 300, closeNetwork: true, tasks: undefined })).toBe(
    "lineage experiment --ask 'model=a[1m]' --history 300 --close-network",
  );
  expect(experimentCommand({ ask: "plan", closeNetwork: false })).toBe("lineage experiment --ask plan");
});

test("an experiment that is carried on is forecast for its open tasks, from its own results", () => {
  const usage = { input: 1, cache_write: 0, cache_read: 0, output: 0, usd: 2 };
  const parts = ids.slice(0, 36).map((task) => ({ kind: "lead-in", task, round: 1, reached: false, usage }));
  const { likely, assumptions } = estimate({ ask: "resume" }, { parts });
  expect(likely.usd.estimate).toBeCloseTo(8);
  expect(assumptions[1]).toContain("5m a session is assumed");
  expect([likely.pairs.estimate, assumptions[0]]).toEqual([
    0,
    expect.stringContaining("gave 0 pairs for $72.00"),
  ]);
});

test("a line that has no `auto` is not told that it has", () => {
  const yaml = "steps: { plan: , build: { from: plan, memory: resume }, review: { on_fail: build }, land: }";
  expect(estimate({ ask: "resume" }, { yaml }).cautions.join()).not.toContain("auto");
});
