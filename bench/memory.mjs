// Replays real sessions under each memory policy, and compares their cost with the best choices in
// hindsight. It measures cost alone, and says nothing of quality. docs/benchmarks.md gives the method.
import { existsSync, readFileSync } from "node:fs";
import { chooseMemory } from "../dist/index.js";

const TARGET = 1.03;
const FRESH = { briefTokens: 1000, rereadTokens: 20_000, rereadRequests: 10 };
const REREAD_OUTPUT = 150;

const path = process.argv[2] ?? "../shared/corpus/session-traces.jsonl";
if (!existsSync(path)) {
  console.error(`There are no traces at ${path}. Name a file: npm run bench:memory -- FILE`);
  process.exit(2);
}
const traces = readFileSync(path, "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

const priceOf = (trace) => ({ write: trace.ttl_s >= 3600 ? 2 : 1.25, read: 0.1, output: 5 });

/** One request: it reads the context from the cache, or writes it again, and adds to it. */
function request({ cost, context }, added, { write, read }, cached = true) {
  return { cost: cost + context * (cached ? read : write) + added * write, context: context + added };
}

function work(trace, step, start, cached) {
  return step.adds.reduce(
    (state, added, index) => request(state, added, priceOf(trace), cached || index > 0),
    start,
  );
}

function first(trace) {
  return work(trace, trace.steps[0], request({ cost: 0, context: 0 }, trace.base, priceOf(trace)), true);
}

function resume(trace, step, state) {
  return work(trace, step, state, step.idle_s <= trace.ttl_s);
}

function anew(trace, step, { cost }) {
  const price = priceOf(trace);
  let state = request({ cost, context: 0 }, trace.base + FRESH.briefTokens, price);
  for (let n = 0; n < FRESH.rereadRequests; n++) {
    state = request(state, FRESH.rereadTokens / FRESH.rereadRequests, price);
    state.cost += REREAD_OUTPUT * price.output;
  }
  return work(trace, step, state, true);
}

/** `resumes` sees only the past: the steps so far, and how long the session has been idle. */
const costUnder = (resumes) => (trace) =>
  trace.steps.slice(1).reduce((state, step, index) => {
    const choice = resumes(trace, trace.steps.slice(0, index + 1), step.idle_s, state.context)
      ? resume
      : anew;
    return choice(trace, step, state);
  }, first(trace)).cost;

/** Keeps one state for each step at which the session might last have started anew. */
function hindsight(trace) {
  const cheapest = (states) => ({ cost: Math.min(...states.map(({ cost }) => cost)) });
  const ends = trace.steps
    .slice(1)
    .reduce(
      (states, step) => [
        ...states.map((state) => resume(trace, step, state)),
        anew(trace, step, cheapest(states)),
      ],
      [first(trace)],
    );
  return cheapest(ends).cost;
}

function auto(trace, past, idleSeconds, contextTokens) {
  const { use } = chooseMemory({
    session: { idleSeconds, contextTokens, cacheTtlSeconds: trace.ttl_s },
    fresh: { baseTokens: trace.base, ...FRESH },
    price: priceOf(trace),
    pastVisits: past.map((step) => step.adds.length),
  });
  return use === "resume";
}

const policies = {
  "always fresh": costUnder(() => false),
  "always resume": costUnder(() => true),
  auto: costUnder(auto),
  "best in hindsight": hindsight,
};
const samples = {
  all: traces,
  "odd half": traces.filter((_, index) => index % 2 === 0),
  "even half": traces.filter((_, index) => index % 2 === 1),
};
const total = (policy, sample) => sample.reduce((sum, trace) => sum + policy(trace), 0);
const ratio = (policy, sample) => total(policy, sample) / total(hindsight, sample);
const row = (name, cells) => console.log(name.padEnd(18) + cells.map((cell) => cell.padStart(11)).join(""));

console.log(
  `Cost ÷ the best in hindsight, replaying ${traces.length} sessions. This is cost, not quality.\n`,
);
row("", Object.keys(samples));
for (const [name, policy] of Object.entries(policies)) {
  row(
    name,
    Object.values(samples).map((sample) => ratio(policy, sample).toFixed(3)),
  );
}
const met = ratio(policies.auto, traces) <= TARGET;
console.log(`\nauto is ${met ? "within" : "NOT within"} ${TARGET} times the best.`);
process.exitCode = met ? 0 : 1;
