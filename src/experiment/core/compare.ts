/** Compares one arm with the first, task by task, and words the verdict. */
import { count, formatShare } from "../../core/text.ts";
import { anytimeMean, anytimeRate, MIN_PAIRS } from "./anytime.ts";
import {
  anytimeRatio,
  costShownBy,
  type Findings,
  findingsOf,
  isReversed,
  type Pair,
  ratiosOf,
  type Sample,
  sampleOf,
} from "./findings.ts";
import { pointsText } from "./power.ts";
import {
  bootstrapInterval,
  type Interval,
  mcNemar,
  meanInterval,
  ratioInterval,
  sum,
  tangoInterval,
} from "./statistics.ts";

export interface ArmVerdict extends Pick<Findings, "cost" | "quality"> {
  /** Set when the figures are no verdict on the arm. The headline then says so in their place. */
  caveat?: "unfinished" | "fell-back" | "never-escalated" | "unjudged";
  /** "Cheaper, quality unclear". */
  headline: string;
  text: string;
}

/**
 * Ratios are `arm` over `against`, and differences are `arm` less `against`. The report shows the `anytime`
 * intervals, and the verdict rests on them. The others, and `p`, hold only for one look at a number of pairs
 * that was fixed beforehand.
 */
export interface ArmComparison {
  arm: string;
  against: string;
  pairs: number;
  /**
   * `one_sided` counts the pairs in which only one arm spent anything. They count only towards
   * `ratio_of_totals`.
   */
  cost: {
    ratio: Interval | null;
    anytime: Interval | null;
    bootstrap: Interval | null;
    ratio_of_totals: number | null;
    one_sided: number;
  };
  /** `gains` are the tasks on which `arm` passed more often, and `losses` those on which `against` did. */
  pass_rate: {
    difference: Interval | null;
    anytime: Interval | null;
    gains: number;
    losses: number;
    p: number;
  };
  reviews: { difference: Interval | null; anytime: Interval | null };
  time: { ratio: Interval | null; anytime: Interval | null };
  verdict: ArmVerdict;
}

export const DEFAULT_MARGIN = 0.1;

const COST_HEADLINES = {
  cheaper: "Cheaper",
  dearer: "Dearer",
  unclear: "Cost unclear",
  unpriced: "Cost unknown",
  "not-enough-data": "Not enough data",
};

/** `comparisons` is how many arms are compared with the first, this one included. */
export function compare(
  against: string,
  arm: string,
  pairs: readonly Pair[],
  margin: number,
  comparisons = 1,
): ArmComparison {
  const sample = sampleOf(pairs);
  const { changes, costRatios } = sample;
  const [gains, losses] = [changes.filter((each) => each > 0), changes.filter((each) => each < 0)];
  const reviews = pairs.map(([a, b]) => b.reviews - a.reviews);
  const times = ratiosOf(pairs, ({ seconds }) => seconds);
  const figures = {
    arm,
    against,
    pairs: pairs.length,
    cost: {
      ratio: ratioInterval(costRatios),
      anytime: anytimeRatio(costRatios, comparisons),
      bootstrap: bootstrapInterval(costRatios),
      ratio_of_totals: sample.totals,
      one_sided: sample.oneSided,
    },
    pass_rate: {
      // With repeats, a task counts by how much its pass rate changed, which can only widen the interval.
      difference: pairs.length > 0 ? tangoInterval(sum(gains), -sum(losses), pairs.length) : null,
      anytime: anytimeRate(changes, comparisons),
      gains: gains.length,
      losses: losses.length,
      p: mcNemar(gains.length, losses.length),
    },
    reviews: { difference: meanInterval(reviews), anytime: anytimeMean(reviews, comparisons) },
    time: { ratio: ratioInterval(times), anytime: anytimeRatio(times, comparisons) },
  };
  const { cost, quality } = findingsOf(sample, { margin, comparisons });
  if (cost === "not-enough-data") {
    const text = `There ${pairs.length === 1 ? "is" : "are"} ${count(pairs.length, "pair")}, and a verdict needs ${MIN_PAIRS} or more.`;
    return { ...figures, verdict: { cost, quality, headline: COST_HEADLINES[cost], text } };
  }
  const headline = `${COST_HEADLINES[cost]}, ${quality === "unclear" ? "quality unclear" : quality}`;
  const ofQuality = sample.anyPassed
    ? qualityText(figures, quality, margin)
    : "No trial of either arm passed, so quality cannot be compared.";
  return {
    ...figures,
    verdict: { cost, quality, headline, text: `${costText(figures, sample)} ${ofQuality}` },
  };
}

type Figures = Omit<ArmComparison, "verdict">;

function costText({ arm, against, cost: { anytime: ratio } }: Figures, sample: Sample): string {
  if (!sample.priced) return "Some turns have no price, so cost cannot be compared.";
  if (!ratio) return "Too few pairs spent money in both arms for cost to be compared.";
  const shown = costShownBy(ratio);
  if (shown === "unclear")
    return `No difference in cost was shown: ${arm} costs ${timesText(ratio.low)} to ${timesText(ratio.high)} times ${against}.`;

  const by = (value: number): string => formatShare(Math.abs(value - 1));
  const [way, least, most] =
    shown === "cheaper" ? ["lower", ratio.high, ratio.low] : ["higher", ratio.low, ratio.high];
  const claim = `With ${arm}, cost is ${by(ratio.estimate)} ${way} than with ${against} (between ${by(least)} and ${by(most)})`;
  if (!isReversed(sample, shown)) return `${claim}.`;
  const where = sample.oneSided > 0 ? "where both spent money" : "on a typical task";
  return `${claim} ${where}, but in total it cost ${sample.totals?.toFixed(2)} times as much.`;
}

/** On few pairs, an interval can run to billions. */
export const timesText = (ratio: number): string => (ratio > 1000 ? ">1000" : ratio.toFixed(2));

/**
 * An end of a pass rate's interval, in points. It has the decimals that keep it from being read as no
 * difference or as the margin, since the verdict turns on which side of those it is.
 */
export function pointsOf(share: number, margin: number): number {
  const rounded = [0, 1, 2, 3].map((digits) => Number((share * 100).toFixed(digits)));
  const isClear = (points: number): boolean =>
    points !== 0 && Math.abs(Math.abs(points) - margin * 100) > 1e-9;
  return rounded.find(isClear) ?? Math.round(share * 100);
}

function qualityText({ pass_rate, pairs }: Figures, quality: Findings["quality"], margin: number): string {
  const { gains, losses, anytime } = pass_rate;
  const tally = `It did worse on ${losses} of ${count(pairs, "task")} and better on ${gains}`;
  if (quality === "non-inferior")
    return `${tally}, and any loss in pass rate is within the margin of ${pointsText(margin)}.`;
  if (quality !== "unclear") return `${tally}, and the difference in pass rate is unlikely to be chance.`;
  const chance = gains + losses > 0 ? ", which could be chance" : "";
  return `${tally}${chance}. Its pass rate may be up to ${count(-pointsOf(anytime?.low ?? -1, margin), "point")} lower.`;
}
