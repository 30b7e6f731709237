/** What an experiment can be expected to cost and to show, before it starts. */
import { type Journey, type Rules, usageOf } from "../../core/journey/state.ts";
import { type Line, type Step, stepNamed } from "../../core/line.ts";
import { isAgentStep, lands } from "../../core/steps/kinds.ts";
import { count } from "../../core/text.ts";
import { sumUsage } from "../../core/usage.ts";
import { MIN_PAIRS } from "./anytime.ts";
import { unjudgedText } from "./caveats.ts";
import { ASSUMED_USD, Experience, type PriceOf } from "./experience.ts";
import { type Forecast, forecastOfRest, mostPairs } from "./forecast.ts";
import type { ExperimentPart, ExperimentPlan } from "./plan.ts";
import { reachText } from "./power.ts";
import { leadInSteps, variedEntry } from "./split.ts";
import { mean, sum } from "./statistics.ts";

export interface ExperimentEstimate extends Forecast {
  /** These three are upper bounds, reached when every task comes to the varied step. */
  pairs: number;
  lead_ins: number;
  trials: number;
  /** The cost of that many, at each step's mean cost for a task. `likely` has the better figure. */
  usd: number;
  /** The steps that the journal has no cost for, so that `ASSUMED_USD` stands in. */
  assumed: string[];
  /** What the likely number of pairs can and cannot show. */
  reach: string;
  cautions: string[];
}

interface EstimateOptions {
  jobs?: number;
  priceOf?: PriceOf;
  /** What the experiment has run already. */
  parts?: readonly ExperimentPart[];
  /** The line that the user has now. */
  line?: Line;
}

/** What a task has cost at this step, on average, where an agent worked there. */
function pastCost(past: readonly Journey[], { name }: Step): number | undefined {
  const costs = past.flatMap(
    ({ visits }) => sumUsage(visits.filter(({ step }) => step === name).map(usageOf)).usd ?? [],
  );
  return costs.length > 0 ? mean(costs) : undefined;
}

/** `past` holds the journeys in the repository's own journal, from which costs and rates are estimated. */
export function estimateOf(
  plan: ExperimentPlan,
  arms: readonly [Rules, ...Rules[]],
  past: readonly Journey[],
  { jobs, priceOf, parts = [], line: own }: EstimateOptions = {},
): ExperimentEstimate {
  const lines = arms.map(({ line }) => line) as [Line, ...Line[]];
  const isPaid = (step: Step): boolean => isAgentStep(step) && (!lands(step.kind) || plan.stacked);
  const costOf = (steps: readonly Step[]): number =>
    sum(steps.filter(isPaid).map((step) => pastCost(past, step) ?? ASSUMED_USD));
  const trialCost = (line: Line): number => {
    const entry = variedEntry(line, plan)?.step;
    return costOf(line.slice(line.findIndex((step) => step === entry)));
  };

  const pairs = mostPairs(plan);
  const paired = pairs * plan.repeat;
  const trials = paired * plan.arms.length;
  const unpaired = (plan.tasks.length - pairs) * plan.repeat;
  const leadIns = { none: 0, shared: paired + unpaired, own: trials + unpaired }[plan.leadIn];
  const unknown = lines.flat().filter((step) => isPaid(step) && pastCost(past, step) === undefined);
  const forecast = forecastOfRest(plan, parts, lines, new Experience(past, priceOf), jobs);
  return {
    pairs,
    lead_ins: leadIns,
    trials,
    usd: leadIns * costOf(leadInSteps(lines[0], plan)) + paired * sum(lines.map(trialCost)),
    assumed: [...new Set(unknown.map(({ name }) => name))],
    ...forecast,
    reach: reachText(forecast.likely.pairs.estimate, plan.margin, plan.arms.length),
    cautions: [
      plan.stacked && conflictCaution(plan, past),
      plan.sentBack &&
        `Only a task that "${plan.step}" sends back gives a pair. The others are paid for too.`,
      ...arms.map((rules, arm) => memoryCaution(plan, rules, arm)),
      unjudgedText(plan),
      escalationCaution(plan, lines),
      ownLineCaution(plan, own),
      pairs < MIN_PAIRS &&
        `At most ${count(pairs, "pair")} can come of this, and a verdict needs ${MIN_PAIRS}. The report will say "not enough data". Repeats do not add pairs.`,
    ].filter((text) => text !== false),
  };
}

function conflictCaution({ step, history }: ExperimentPlan, past: readonly Journey[]): string {
  const landings = past.flatMap(({ visits }) => visits).filter((visit) => visit.step === step);
  const needed = landings.filter(({ turns }) => turns.length > 0).length;
  const record =
    landings.length > 0 ? ` So far, ${needed} of ${count(landings.length, "landing")} here did.` : "";
  const how = history
    ? "So each task is built from an earlier commit and landed on its own parent, to meet the real changes made in between. One that fits is paid for and gives no pair."
    : "So each task is landed on top of those before it. One that fits is paid for and gives no pair: pick tasks that touch the same code, with --tasks.";
  return `"${step}" calls an agent only for a conflict or a red result.${record} ${how}`;
}

/** `escalate` leads a step's own failure back to it, which an arm without it does only by `on_fail`. */
function escalationCaution({ step: name }: ExperimentPlan, lines: readonly Line[]): string | false {
  const steps = lines.flatMap((line) => stepNamed(line, name) ?? []).filter(isAgentStep);
  return (
    steps.some(({ escalate }) => escalate) &&
    steps.some(({ escalate, onFail }) => !escalate && !onFail) &&
    `When "${name}" fails, an arm with \`escalate\` tries again and one without it parks, so the stronger model would get the credit for a second try. Give "${name}" \`on_fail: ${name}\` first.`
  );
}

function ownLineCaution(plan: ExperimentPlan, line: Line | undefined): string | false {
  return (
    plan.question !== undefined &&
    plan.arms.every(({ change }) => change) &&
    line !== undefined &&
    variedEntry(line, plan)?.memory === "auto" &&
    `Your line has \`auto\`, which chooses for each task, and is no arm here. To compare with it too, use --vary ${plan.vary.replace("=", "=auto,")}`
  );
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
