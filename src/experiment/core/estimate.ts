/** What an experiment can be expected to cost and to show, before it starts. */
import { type Journey, type Rules, usageOf } from "../../core/journey/state.ts";
import type { Step } from "../../core/line.ts";
import { breakEven } from "../../core/memory/break-even.ts";
import { USUAL_FRESH_START } from "../../core/memory/choose.ts";
import { isAgentStep, lands } from "../../core/steps/kinds.ts";
import { count } from "../../core/text.ts";
import { sumUsage } from "../../core/usage.ts";
import { MIN_PAIRS } from "./compare.ts";
import type { ExperimentPlan } from "./plan.ts";
import { leadInSteps, variedEntry } from "./split.ts";
import { mean, sum } from "./statistics.ts";

export interface ExperimentEstimate {
  /** These four are upper bounds, reached when every task comes to the varied step. */
  pairs: number;
  lead_ins: number;
  trials: number;
  usd: number;
  /** The steps that the journal has no cost for, so that `ASSUMED_USD` stands in. */
  assumed: string[];
  cautions: string[];
}

/** The cost of a new session of the usual length, at $3 for a million input tokens. */
export const ASSUMED_USD =
  breakEven({
    contextTokens: 0,
    cachedShare: 0,
    requests: 11,
    fresh: USUAL_FRESH_START,
    price: { write: 1.25, read: 0.1, output: 5 },
  }).fresh * 3e-6;

/** What a task has cost at this step, on average, where an agent worked there. */
function pastCost(past: readonly Journey[], { name }: Step): number | undefined {
  const costs = past.flatMap(
    ({ visits }) => sumUsage(visits.filter(({ step }) => step === name).map(usageOf)).usd ?? [],
  );
  return costs.length > 0 ? mean(costs) : undefined;
}

/** `past` holds the journeys in the repository's own journal, from which costs are estimated. */
export function estimateOf(
  plan: ExperimentPlan,
  arms: readonly [Rules, ...Rules[]],
  past: readonly Journey[],
): ExperimentEstimate {
  const [{ line }] = arms;
  const entry = variedEntry(line, plan);
  const trialSteps = line.slice(line.findIndex((step) => step === entry?.step));
  const paid = line.filter((step) => isAgentStep(step) && (!lands(step.kind) || plan.stacked));
  const costOf = (steps: readonly Step[]): number =>
    sum(steps.filter((step) => paid.includes(step)).map((step) => pastCost(past, step) ?? ASSUMED_USD));

  const pairs = plan.tasks.length - Number(plan.stacked);
  const trials = pairs * plan.repeat * plan.arms.length;
  const unpaired = plan.stacked ? plan.repeat : 0;
  const leadIns = { none: 0, shared: pairs * plan.repeat + unpaired, own: trials + unpaired }[plan.leadIn];
  return {
    pairs,
    lead_ins: leadIns,
    trials,
    usd: leadIns * costOf(leadInSteps(line, plan)) + trials * costOf(trialSteps),
    assumed: paid.filter((step) => pastCost(past, step) === undefined).map(({ name }) => name),
    cautions: [
      plan.stacked && conflictCaution(plan, past),
      plan.sentBack &&
        `Only a task that "${plan.step}" sends back gives a pair. The others are paid for too.`,
      ...arms.map((rules, arm) => memoryCaution(plan, rules, arm)),
      pairs < MIN_PAIRS &&
        `At most ${count(pairs, "pair")} can come of this, and a verdict needs ${MIN_PAIRS}. The report will say "not enough data". Repeats do not add pairs.`,
    ].filter((text) => text !== false),
  };
}

function conflictCaution({ step }: ExperimentPlan, past: readonly Journey[]): string {
  const landings = past.flatMap(({ visits }) => visits).filter((visit) => visit.step === step);
  const needed = landings.filter(({ turns }) => turns.length > 0).length;
  const record =
    landings.length > 0 ? ` So far, ${needed} of ${count(landings.length, "landing")} here did.` : "";
  return `"${step}" calls an agent only for a conflict or a red result.${record} So each task is landed on top of those before it. One that fits is paid for and gives no pair: pick tasks that touch the same code, with --tasks.`;
}

/** Warns of an arm that asks to resume or fork a session, and will not be able to. */
function memoryCaution(plan: ExperimentPlan, { line, abilities }: Rules, index: number): string | false {
  const [{ step, memory } = {}, arm] = [variedEntry(line, plan), plan.arms[index]];
  if (!arm || !step || !isAgentStep(step) || (memory !== "resume" && memory !== "fork")) return false;
  if (!abilities[step.agent]?.[memory])
    return `Agent "${step.agent}" cannot ${memory} a session, so arm ${arm.label} will fall back to another mode.`;
  return (
    !arm.inherits &&
    `In arm ${arm.label}, the first visit to "${step.name}" has no session to ${memory}. Only a task that comes back to it will.`
  );
}
