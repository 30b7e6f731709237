/** What a number of pairs can and cannot show, by the very rules that give the verdict. */
import { count, formatShare } from "../../core/text.ts";
import { MIN_PAIRS, meanReach, rateBounds } from "./anytime.ts";

/** More pairs than this are out of a user's reach. */
export const MAX_PAIRS = 500;

/** An assumed standard deviation of the tasks' log cost ratios, as a factor. */
const ASSUMED_SPREAD = 1.5;

export const pointsText = (share: number): string => count(Number((share * 100).toFixed(1)), "point");

/** The fewest pairs, from `least` on, that are enough. Null when no practical number is. */
export function fewestPairs(least: number, isEnough: (pairs: number) => boolean): number | null {
  for (let pairs = Math.max(least, MIN_PAIRS); pairs <= MAX_PAIRS; pairs++) if (isEnough(pairs)) return pairs;
  return null;
}

/** The pairs that show an arm to be non-inferior when the arms never disagree. */
export function pairsForMargin(margin: number, arms: number): number | null {
  return fewestPairs(0, (pairs) => rateBounds([0], arms - 1, pairs).isAbove(-margin));
}

/** `arms` counts the first too. */
export function reachText(pairs: number, margin: number, arms: number): string {
  const needed = pairsForMargin(margin, arms);
  const within = `that any loss is within the margin of ${pointsText(margin)}`;
  const takes = `${needed ?? `over ${MAX_PAIRS}`} pairs`;
  const reach = meanReach(pairs, arms - 1);
  const losses = fewestPairs(0, (lost) => rateBounds([-1], arms - 1, lost).isBelow(0)) ?? MAX_PAIRS;
  if (pairs < MIN_PAIRS)
    return `${count(pairs, "pair")} can give no verdict, which needs ${MIN_PAIRS} or more. To show ${within} takes ${takes}, even if the arms never disagree.`;
  return [
    Number.isFinite(reach)
      ? `${pairs} pairs have an even chance of showing a saving of ${formatShare(1 - ASSUMED_SPREAD ** -reach)}, if the tasks' cost ratios spread by a factor of ${ASSUMED_SPREAD}.`
      : `${pairs} pairs can show no difference in cost among ${arms} arms.`,
    losses <= pairs
      ? `The smallest loss in pass rate that they can show is ${pointsText(Math.round((losses / pairs) * 100) / 100)}: ${losses} tasks lost and none gained.`
      : "They can show no loss in pass rate.",
    needed !== null && needed <= pairs
      ? `They can show ${within}, which takes ${takes} if the arms never disagree, and more if they do.`
      : `Unless an arm passes more tasks, they cannot show ${within}: that takes ${takes} if the arms never disagree.`,
  ].join(" ");
}
