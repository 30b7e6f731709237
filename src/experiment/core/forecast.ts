/** An experiment's likely cost, pairs and time, from following every way that a task may take along each arm's line. */
import {
  type Assignee,
  approachesAt,
  assigneeWith,
  type Line,
  type Step,
  stepNamed,
} from "../../core/line.ts";
import { isAgentStep, isReview, lands } from "../../core/steps/kinds.ts";
import { count, formatSeconds, formatShare, formatUsd } from "../../core/text.ts";
import { ASSUMED_PRICE, sumUsage } from "../../core/usage.ts";
import {
  ASSUMED_SECONDS,
  ASSUMED_USD,
  type Experience,
  type Rate,
  type VisitCost,
  WEIGHT_OF_ASSUMED,
} from "./experience.ts";
import { type ExperimentPart, type ExperimentPlan, partsBySlot } from "./plan.ts";
import { beginsTrial, variedEntry } from "./split.ts";
import { type Interval, sum } from "./statistics.ts";
import { aroundFirstBuild } from "./toggle.ts";

export interface Forecast {
  /** Each range is a rough guide, and no confidence interval. */
  likely: { usd: Interval; pairs: Interval; seconds: Interval };
  /** How many tasks can run at once. */
  jobs: number;
  /** What the figures rest on, as sentences. */
  assumptions: string[];
}

/** A cost or a time may be off by these factors. */
const SPREAD = { measured: 1.4, guessed: 2 };
const TIME_ASSUMED = `${formatSeconds(ASSUMED_SECONDS)} a session is assumed`;
/** A way that is less likely than this is not followed. */
const NEGLIGIBLE = 1e-4;

/** The low end of a range, its middle or its high end. */
type Side = -1 | 0 | 1;

/** What a visit costs and takes, and the chance that it fails. */
type Outlook = (step: Step, assignee?: Assignee) => { usd: number; seconds: number; fails: number };

/** The expected figures of a part. `reached` is the chance that it comes to where it is to stop. */
interface Expected {
  usd: number;
  seconds: number;
  reached: number;
}

/** With no past tasks, the first of a stack has nothing to conflict with. */
export function mostPairs({ tasks, stacked, history }: ExperimentPlan): number {
  return tasks.length - Number(stacked && !history);
}

/** A landing is free here, since only a stacked one can need its agent. */
function travel(
  line: Line,
  start: string | undefined,
  outlook: Outlook,
  stopsAt: (route: { to: string; sentBackBy?: string }) => boolean = () => false,
): Expected {
  const total = { usd: 0, seconds: 0, reached: 0 };
  const follow = (
    to: string | undefined,
    chance: number,
    been: readonly Step[],
    sentBackBy?: string,
  ): void => {
    const step = to === undefined ? undefined : stepNamed(line, to);
    if (!step || chance < NEGLIGIBLE) return;
    if (stopsAt({ to: step.name, sentBackBy })) {
      total.reached += chance;
      return;
    }
    const earlier = been.filter((each) => each === step).length;
    if (lands(step.kind) || earlier >= (step.maxVisits ?? Number.POSITIVE_INFINITY)) return;
    const escalate = isAgentStep(step) ? step.escalate : undefined;
    const escalated = escalate !== undefined && earlier >= escalate.after;
    const assignee = isAgentStep(step) ? assigneeWith(step, escalated ? escalate : {}) : undefined;
    const { usd, seconds, fails } = outlook(step, assignee);
    total.usd += chance * usd;
    total.seconds += chance * seconds;
    const onFail = step.onFail?.to ?? (escalate && !escalated ? step.name : undefined);
    follow(step.next?.to, chance * (1 - fails), [...been, step]);
    follow(onFail, chance * fails, [...been, step], step.name);
  };
  follow(start, 1, []);
  return total;
}

/** A stacked trial is the landing's agent, and then the reviews of its resolution. */
function trialOn(line: Line, plan: ExperimentPlan, outlook: Outlook): Expected {
  const entry = variedEntry(line, plan)?.step;
  if (!plan.stacked || !entry || !isAgentStep(entry)) return travel(line, entry?.name, outlook);
  const own = outlook(entry, assigneeWith(entry));
  const again = travel(line, aroundFirstBuild(line)[1].find(({ kind }) => isReview(kind))?.name, outlook);
  return { usd: own.usd + again.usd, seconds: own.seconds + again.seconds, reached: 0 };
}

function totalsOf(
  plan: ExperimentPlan,
  lines: readonly [Line, ...Line[]],
  outlook: Outlook,
): Record<keyof Forecast["likely"], number> {
  const [line] = lines;
  const leadIn = travel(line, line[0].name, outlook, (route) => beginsTrial(plan, route));
  const landing = plan.stacked ? stepNamed(line, plan.step) : undefined;
  const reached = leadIn.reached * (landing ? outlook(landing).fails : 1);
  const paired = mostPairs(plan) * plan.repeat * reached;
  const leadIns = plan.tasks.length * plan.repeat + (plan.leadIn === "own" ? paired * (lines.length - 1) : 0);
  const trials = lines.map((each) => trialOn(each, plan, outlook));
  const total = (figure: "usd" | "seconds"): number =>
    leadIns * leadIn[figure] + paired * sum(trials.map((trial) => trial[figure]));
  return {
    usd: total("usd"),
    seconds: total("seconds"),
    pairs: Math.round(mostPairs(plan) * (1 - (1 - reached) ** plan.repeat)),
  };
}

/** A rate may be off by one standard error, from the journal's size and the luck of these tasks. */
function rateOn(side: Side, { share, weight }: Rate, tasks: number): number {
  const error = Math.sqrt(share * (1 - share) * (1 / weight + 1 / tasks));
  return Math.min(1, Math.max(0, share + side * error));
}

/** What the forecast drew on, by the step's name, and for a cost also by its model. */
interface Sources {
  costs: Map<string, VisitCost["basis"]>;
  untimed: Set<string>;
  rates: Map<string, [Step, Rate]>;
}

function outlookOn(side: Side, experience: Experience, tasks: number, sources: Sources): Outlook {
  const known = new Map<string, ReturnType<Outlook>>();
  const widened = (figure: number, measured: boolean): number =>
    figure * SPREAD[measured ? "measured" : "guessed"] ** side;
  const work: Outlook = (step, assignee) => {
    const [rate, seconds] = [experience.rateAt(step), experience.secondsAt(step)];
    const fails = rateOn(side, rate, tasks);
    if (rate.share > 0) sources.rates.set(step.name, [step, rate]);
    if (!assignee) return { usd: 0, seconds: widened(seconds ?? 0, true), fails };
    const { usd, basis } = experience.costAt(step, assignee, approachesAt(step).length || 1);
    const { model, effort } = assignee;
    const who = [model ?? assignee.agent, effort && `at ${effort} effort`].filter(Boolean).join(" ");
    sources.costs.set(`${step.name} (${who})`, basis);
    if (seconds === undefined) sources.untimed.add(step.name);
    return {
      usd: widened(usd, basis === "same"),
      seconds: widened(seconds ?? ASSUMED_SECONDS, seconds !== undefined),
      fails,
    };
  };
  return (step, assignee) => {
    const key = JSON.stringify([step.name, assignee]);
    const outlook = known.get(key) ?? work(step, assignee);
    known.set(key, outlook);
    return outlook;
  };
}

const COST_SENTENCES: Record<VisitCost["basis"], (steps: string) => string> = {
  same: (steps) => `The journal has the cost of ${steps}.`,
  repriced: (steps) => `The journal's tokens are taken at the model's price for ${steps}.`,
  borrowed: (steps) => `The cost with another model or effort is assumed for ${steps}.`,
  priced: (steps) => `A session of the usual size, at the model's price, is assumed for ${steps}.`,
  assumed: (steps) =>
    `${formatUsd(ASSUMED_USD)} a session, at $${ASSUMED_PRICE} for a million input tokens, is assumed for ${steps}.`,
};

function rateSentence([{ name, kind }, { share, times, of }]: [Step, Rate]): string {
  const does = lands(kind) ? "need its agent in" : "fail";
  const record = of > 0 ? `the journal has ${times} of ${count(of, "visit")}` : "the journal has none yet";
  return `"${name}" is taken to ${does} ${formatShare(share)} of its visits; ${record}.`;
}

function assumptionsOf({ costs, untimed, rates }: Sources): string[] {
  return [
    ...Object.entries(COST_SENTENCES).flatMap(([basis, sentenceOf]) => {
      const steps = [...costs].flatMap(([step, its]) => (its === basis ? step : []));
      return steps.length > 0 ? sentenceOf(steps.join(", ")) : [];
    }),
    ...[...rates.values()].map(rateSentence),
    ...(untimed.size > 0 ? [`${TIME_ASSUMED} for ${[...untimed].join(", ")}.`] : []),
  ];
}

/**
 * The cost and time of the tasks that have yet to run, and the pairs that there will then be in all. The tasks
 * that have run are the best guide to both. `lines` are the arms'.
 */
export function forecastOfRest(
  plan: ExperimentPlan,
  parts: readonly ExperimentPart[],
  lines: readonly [Line, ...Line[]],
  experience: Experience,
  jobs?: number,
): Forecast {
  const whole = forecastOf(plan, lines, experience, jobs);
  const slots = partsBySlot(plan, parts);
  const done = slots.filter(({ paired, missed }) => paired || missed);
  if (done.length === 0) return whole;
  const scaled = ({ estimate, low, high }: Interval, to: (value: number) => number): Interval => ({
    estimate: to(estimate),
    low: to(low),
    high: to(high),
  });
  const rest = (figure: number): number => figure * (1 - done.length / slots.length);
  const ran = done.flatMap(({ leadIns, trials }) => [...leadIns, ...trials]);
  const { usd } = sumUsage(ran.map(({ spent, usage }) => spent ?? usage));
  const measured = { estimate: 1, low: 1 / SPREAD.measured, high: SPREAD.measured };
  const pairs = new Set(done.filter(({ paired }) => paired).map(({ task }) => task)).size;
  const [tasks, tried] = [plan.tasks.length, new Set(done.map(({ task }) => task)).size];
  const pairsInAll = (assumed: number): number =>
    Math.round(
      pairs +
        ((tasks - tried) * (pairs + (WEIGHT_OF_ASSUMED * assumed) / tasks)) / (tried + WEIGHT_OF_ASSUMED),
    );
  const own = `The ${count(tried, "task")} so far gave ${count(pairs, "pair")}`;
  return {
    jobs: whole.jobs,
    likely: {
      usd:
        usd === null
          ? scaled(whole.likely.usd, rest)
          : scaled(measured, (factor) => rest((factor * usd * slots.length) / done.length)),
      seconds: scaled(whole.likely.seconds, rest),
      pairs: scaled(whole.likely.pairs, pairsInAll),
    },
    assumptions:
      usd === null
        ? [`${own}.`, ...whole.assumptions]
        : [
            `${own} for ${formatUsd(usd)}. The rest are taken to cost the same.`,
            ...whole.assumptions.filter((text) => text.includes(TIME_ASSUMED)),
          ],
  };
}

function forecastOf(
  plan: ExperimentPlan,
  lines: readonly [Line, ...Line[]],
  experience: Experience,
  jobsAsked = 1,
): Forecast {
  const sources: Sources = { costs: new Map(), untimed: new Set(), rates: new Map() };
  const on = (side: Side): ReturnType<typeof totalsOf> =>
    totalsOf(plan, lines, outlookOn(side, experience, plan.tasks.length, sources));
  const sides = [on(0), on(-1), on(1)] as const;
  // Each task of a stack waits for the one before it.
  const apart = plan.repeat * (plan.stacked && !plan.history ? 1 : plan.tasks.length);
  const jobs = Math.max(1, Math.min(jobsAsked, apart));
  const range = (figure: keyof Forecast["likely"], over = 1): Interval => {
    const values = sides.map((side) => side[figure] / over);
    return { estimate: sides[0][figure] / over, low: Math.min(...values), high: Math.max(...values) };
  };
  return {
    likely: { usd: range("usd"), pairs: range("pairs"), seconds: range("seconds", jobs) },
    jobs,
    assumptions: assumptionsOf(sources),
  };
}
