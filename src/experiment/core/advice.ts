/** The report's ending: which arm to use, or else what would settle that. */
import { count, formatShare, listed, oneLine } from "../../core/text.ts";
import { MIN_PAIRS } from "./anytime.ts";
import { unjudgedText, valueOfArm, variedSetting } from "./caveats.ts";
import {
  anytimeRatio,
  type Findings,
  findingsOf,
  isReversed,
  type Rules,
  type Sample,
  withEqualRates,
} from "./findings.ts";
import type { Arm, ExperimentPlan } from "./plan.ts";
import { fewestPairs, MAX_PAIRS, pairsForMargin, pointsText } from "./power.ts";
import { mean } from "./statistics.ts";

export interface Advice {
  /** `out-of-reach`: no practical number of pairs would settle it. `none`: no two settings were tested. */
  kind: "change" | "keep" | "more-pairs" | "out-of-reach" | "none";
  /** The label of the arm that the data supports. */
  arm: string | null;
  /** The lines of lineage.yaml to change, from `steps:` down. An experiment that 0.1 began has none. */
  change: string | null;
  /** An estimate, if the figures so far hold. */
  more_pairs: number | null;
  headline: string;
  text: string;
}

/** An arm that is compared with the first, where both ran as they were set. */
export interface Rival {
  arm: Arm;
  sample: Sample;
  /** It names a winner only once that is settled. */
  findings: Findings;
}

export interface Standing {
  plan: ExperimentPlan;
  rules: Rules;
  first: Arm;
  rivals: Rival[];
  pairs: number;
  /** The tasks that have given a pair or failed to. */
  tried: number;
  finished: boolean;
}

interface Choice {
  arm: Arm;
  /** The comparisons that it won. */
  wins: Rival[];
}

const NOTHING = { arm: null, change: null, more_pairs: null };

const nameOf = ({ label }: Arm): string => oneLine(label, 60);
const namesOf = (rivals: readonly Rival[]): string => listed(rivals.map(({ arm }) => nameOf(arm)));
const isInUse = ({ change }: Arm): boolean => change === null;
const wonBy = (rivals: readonly Rival[], winner: Findings["winner"]): Rival[] =>
  rivals.filter(({ findings }) => findings.winner === winner);
const sentences = (...parts: (string | false)[]): string => parts.filter(Boolean).join(" ");

export function adviceOf(standing: Standing): Advice {
  const { plan, first } = standing;
  const isControl = (arm: Arm): boolean =>
    valueOfArm(arm) === valueOfArm(first) || (isInUse(arm) && isInUse(first));
  const rivals = standing.rivals.filter(({ arm }) => !isControl(arm));
  if (rivals.length === 0) {
    const text = plan.arms.every(isControl)
      ? "The arms have one setting, so any difference between them is chance."
      : unjudgedText(plan) || "An arm never ran as it was set, and more pairs like these would not test it.";
    return { kind: "none", ...NOTHING, headline: "No advice", text };
  }
  const choice = choiceAmong(first, rivals);
  return choice ? recommendation({ ...standing, rivals }, choice) : outlook({ ...standing, rivals });
}

/** Arms meet only the first, so the one in use is given up only when it has lost, or was not among them. */
function choiceAmong(first: Arm, rivals: readonly Rival[]): Choice | null {
  const gain = ({ findings, sample }: Rival): number =>
    findings.quality === "better" ? mean(sample.changes) : 0;
  const winners = wonBy(rivals, "other").toSorted(
    (a, b) => gain(b) - gain(a) || (a.sample.totals ?? 1) - (b.sample.totals ?? 1),
  );
  const losers = wonBy(rivals, "first");
  const inUse = rivals.find(({ arm }) => isInUse(arm));
  if (inUse?.findings.winner === null) return null;
  const best = inUse?.findings.winner === "other" ? inUse : winners[0];
  if (best) return { arm: best.arm, wins: [best] };
  return inUse || losers.length === rivals.length ? { arm: first, wins: losers } : null;
}

/** How many times the loser's cost the winner's was, when the winner was shown to be dearer. */
function premiumOf({ findings: { cost, winner }, sample }: Rival): number | null {
  if (!sample.totals || cost !== (winner === "other" ? "dearer" : "cheaper") || isReversed(sample, cost))
    return null;
  return winner === "other" ? sample.totals : 1 / sample.totals;
}

function winText({ first, rules }: Standing, rival: Rival): string {
  const { cost, quality, winner } = rival.findings;
  const [won, lost] = (winner === "other" ? [rival.arm, first] : [first, rival.arm]).map(nameOf);
  if (quality !== "better" && quality !== "worse")
    return `Arm ${won} is cheaper than ${lost}, and any loss in pass rate is within the margin of ${pointsText(rules.margin)}.`;
  const premium = premiumOf(rival);
  const better = `Arm ${won} passes more tasks than ${lost}`;
  if (premium) return `${better}, but in total it cost ${formatShare(premium - 1)} more.`;
  return cost === "unpriced" ? `${better}, at a cost that is unknown.` : `${better}.`;
}

function recommendation(standing: Standing, { arm, wins }: Choice): Advice {
  const { plan, first, rivals, finished } = standing;
  const others = rivals.filter((rival) => !wins.includes(rival));
  const [alsoWon, open] = [wonBy(others, "other"), wonBy(others, null)];
  const known = arm.change !== undefined;
  const hasOwn = [first, ...rivals.map((rival) => rival.arm)].some(isInUse);
  const text = sentences(
    ...wins.map((rival) => winText(standing, rival)),
    alsoWon.length > 0 &&
      `Arm ${nameOf(first)} also lost to ${namesOf(alsoWon)}, which this experiment does not compare with ${nameOf(arm)}.`,
    open.length > 0 && `Nothing is settled about ${namesOf(open)}.`,
    known && !hasOwn && "The setting that you have now was not tested, and may be better still.",
    plan.judge === null && !plan.history && "With no judge, a pass means only that the task landed.",
    !finished && "This is settled already, so the experiment can be stopped.",
    !known &&
      `Set ${plan.step}.${variedSetting(plan)} to ${valueOfArm(arm)} in lineage.yaml, unless it has that.`,
  );
  const change = hasOwn ? "Change lineage.yaml" : `Of these arms, use ${nameOf(arm)}`;
  const action = isInUse(arm) ? "Keep what you have" : known ? change : `Use ${nameOf(arm)}`;
  return {
    kind: isInUse(arm) ? "keep" : "change",
    arm: arm.label,
    change: arm.change ?? null,
    more_pairs: null,
    headline: wins.some(premiumOf) ? `${action}, if more passes are worth the cost` : action,
    text,
  };
}

/** A cost interval whose ends are further apart than this factor leaves room for a difference that matters. */
const WIDE = 1.5;

function outlook(standing: Standing): Advice {
  const { plan, rules, first, rivals, pairs, finished } = standing;
  if (pairs < MIN_PAIRS) {
    const least = pairsForMargin(rules.margin, plan.arms.length);
    const text = `There are too few pairs to go by. A large difference in pass rate can show sooner, but the margin of ${pointsText(rules.margin)} takes ${least ?? `over ${MAX_PAIRS}`} pairs even if the arms never disagree, and more if they do.`;
    const more = (least ?? MIN_PAIRS) - pairs;
    return { ...morePairs(standing, more, text), headline: `It needs at least ${count(more, "more pair")}` };
  }
  const at = (total: number, vary = (sample: Sample): Sample => sample): Rival[] =>
    rivals.map((rival) => ({
      ...rival,
      findings: findingsOf(rival.findings.winner ? rival.sample : vary(rival.sample), rules, total),
    }));
  // A difference in pass rate that is not yet shown may be real, or may be chance.
  const needed = [undefined, withEqualRates].flatMap(
    (vary) => fewestPairs(pairs, (total) => choiceAmong(first, at(total, vary)) !== null) ?? [],
  );
  const inUse = rivals.find(({ arm }) => isInUse(arm));
  const soFar = sentences(
    ...rivals.filter(({ findings }) => findings.winner).map((rival) => winText(standing, rival)),
    inUse !== undefined &&
      wonBy(rivals, "other").length > 0 &&
      `No arm but ${nameOf(first)} is compared with ${nameOf(inUse.arm)}, which you have now. Put that first to compare them all with it.`,
  );
  if (needed.length > 0) {
    const [least, most] = [Math.min(...needed) - pairs, Math.max(...needed) - pairs];
    const sooner = least < most ? `, and ${least} may be enough` : "";
    if (needed.length > 1)
      return morePairs(
        standing,
        most,
        sentences(soFar, `This is a rough guide from the figures so far${sooner}.`),
      );
    const text = `That depends on whether the difference in pass rate so far is real or chance. It may be that even ${MAX_PAIRS} pairs would not.`;
    const advice = morePairs(standing, most, sentences(soFar, text));
    return { ...advice, headline: advice.headline.replace("would settle", "might settle") };
  }
  const isWide = ({ sample, findings }: Rival): boolean => {
    const ratio = anytimeRatio(sample.costRatios, rules.comparisons);
    return findings.cost === "unclear" && ratio !== null && ratio.high / ratio.low > WIDE;
  };
  if (!finished || rivals.some(isWide)) {
    const text =
      "The figures so far favour no arm, and are too uncertain to say how many pairs it would take.";
    const headline = finished ? "Try as many pairs again" : "Finish the experiment";
    return { ...morePairs(standing, finished ? pairs : 0, sentences(soFar, text)), headline };
  }
  const limit = Math.max(MAX_PAIRS, pairs);
  const text = sentences(
    soFar,
    `If the figures so far hold, even ${limit} pairs would not settle it.`,
    ...wonBy(at(limit), null).map((rival) => obstacleText(standing, rival)),
    "Nothing here is a reason to change lineage.yaml.",
  );
  return { kind: "out-of-reach", ...NOTHING, headline: "No practical number of pairs would settle it", text };
}

function obstacleText({ first, rules }: Standing, { arm, sample, findings: { cost } }: Rival): string {
  const both = `${nameOf(first)} and ${nameOf(arm)}`;
  if (sample.leastPassed <= rules.margin)
    return `Too few trials of ${both} passed, so look at why they failed.`;
  if (cost === "unpriced")
    return `Arms ${both} are too close in pass rate, and their cost is unknown until every model has a price.`;
  if (isReversed(sample, cost))
    return `Of ${both}, the one that is cheaper on a typical task cost more in total.`;
  return cost === "unclear"
    ? `Arms ${both} are too close in both cost and pass rate.`
    : `Of ${both}, the cheaper can be shown neither to be worse nor to be within the margin.`;
}

function morePairs({ plan, pairs, tried, finished }: Standing, more: number, why: string): Advice {
  const tasks = pairs > 0 ? Math.ceil((more * tried) / pairs) : more;
  const flag = plan.history
    ? `more \`--tasks\` if you set that, or else a larger \`--history\` than ${plan.history.commits}`
    : "more `--tasks` before the base moves";
  const text = sentences(
    why,
    tasks > more && `Only ${pairs} of ${tried} tasks gave a pair, so that is about ${tasks} more tasks.`,
    pairs === 0 && tried > 0 && "No task has given a pair so far, so choose tasks that reach the step.",
    !finished && "The same command carries on with the trials that have yet to run.",
    tasks > plan.tasks.length - tried &&
      `To add pairs, give the same command ${flag}. It keeps the pairs that it has, and carries on.`,
  );
  const headline = more > 0 ? `About ${count(more, "more pair")} would settle it` : "Finish the experiment";
  return { kind: "more-pairs", ...NOTHING, more_pairs: more, headline, text };
}
