/** An experiment's report in words, the same wherever it is shown. */
import { count, formatSeconds, formatShare, formatUsd, listed, oneLine, sentence } from "../../core/text.ts";
import { variesEscalation } from "./caveats.ts";
import { type ArmComparison, pointsOf, timesText } from "./compare.ts";
import type { ArmReport, ExperimentReport, TaskReport } from "./report.ts";
import { sealText } from "./seal.ts";
import type { Split } from "./split.ts";
import type { Interval } from "./statistics.ts";

const NONE = "–";
const THIN = "†";
const MAX_LABEL = 24;

const signed = (value: number, digits: number): string =>
  `${Number(value.toFixed(digits)) > 0 ? "+" : ""}${Number(value.toFixed(digits))}`;

function ranged(interval: Interval | null, format: (value: number) => string, unit = ""): string {
  return interval
    ? `${format(interval.estimate)}${unit} (${format(interval.low)} to ${format(interval.high)})`
    : NONE;
}

const ratioText = (interval: Interval | null): string => ranged(interval, timesText, "×");

function rateText(interval: Interval | null, margin: number): string {
  if (!interval) return NONE;
  const [low, high] = [interval.low, interval.high].map((end) => signed(pointsOf(end, margin), 3));
  return `${signed(interval.estimate * 100, 0)} points (${low} to ${high})`;
}

export function splitText({ step, sentBack }: Split): string {
  return sentBack ? `the first failure of "${step}"` : `"${step}"`;
}

const split = ({ step, sent_back: sentBack }: ExperimentReport): string => splitText({ step, sentBack });

/** The first row is the heading. */
export function tableOf({ arms, comparisons, margin }: ExperimentReport): string[][] {
  const short = (label: string): string => oneLine(label, MAX_LABEL);
  const row = (
    name: string,
    figure: (arm: ArmReport) => number | null,
    format: (value: number) => string,
    compared: (comparison: ArmComparison) => string,
  ): string[] => [
    name,
    ...arms.map(figure).map((value) => (value === null ? NONE : format(value))),
    ...comparisons.map(compared),
  ];
  const rows = [
    [
      "",
      ...arms.map(({ label }) => short(label)),
      ...comparisons.map(({ arm }) => `${short(arm)} compared (95% interval)`),
    ],
    row(
      "Cost",
      (arm) => arm.usd,
      formatUsd,
      ({ cost }) => ratioText(cost.anytime),
    ),
    row(
      "Pass rate",
      (arm) => arm.pass_rate,
      formatShare,
      ({ pass_rate }) => rateText(pass_rate.anytime, margin),
    ),
    row(
      "Review rounds",
      (arm) => arm.reviews,
      (value) => value.toFixed(1),
      ({ reviews }) => ranged(reviews.anytime, (value) => signed(value, 1)),
    ),
    row(
      "Time",
      (arm) => arm.seconds,
      formatSeconds,
      ({ time }) => ratioText(time.anytime),
    ),
  ];
  const cached = row(
    "Cached at start",
    (arm) => arm.first_cache_read,
    formatShare,
    () => "",
  );
  return arms.some((arm) => arm.first_cache_read !== null) ? [...rows, cached] : rows;
}

function resultText({ trials, passed, usd }: TaskReport["results"][number]): string {
  if (trials === 0) return NONE;
  const outcome = trials > 1 ? `${passed}/${trials}` : passed > 0 ? "pass" : "fail";
  return usd === null ? outcome : `${outcome} ${formatUsd(usd)}`;
}

/** A row for each task, after the heading. The title is always the second column, and the arms come last. */
export function taskTableOf({ tasks, arms, history }: ExperimentReport): string[][] {
  return [
    ["Task", "Title", ...(history ? ["Commit"] : []), ...arms.map(({ label }) => oneLine(label, MAX_LABEL))],
    ...tasks.map(({ id, title, commit, thin, results }) => [
      id,
      title ?? "",
      ...(history ? [`${commit?.slice(0, 7) ?? NONE}${thin ? THIN : ""}`] : []),
      ...results.map(resultText),
    ]),
  ];
}

export function scopeText(report: ExperimentReport): string {
  const { pairs, progress, repeat, commit, finished, lead_in, history } = report;
  const tasks = `${count(progress.total / repeat, history ? "past task" : "task")}${repeat > 1 ? `, ${repeat} times each,` : ""}`;
  const whole = lead_in === "none" || report.whole_task;
  return [
    `${count(pairs, "pair")} from ${tasks} ${history ? `in the last ${count(history.commits, "commit")}` : `at ${commit.slice(0, 7)}`}.`,
    history &&
      (history.built_earlier > 0
        ? `Each landed on its own commit's parent, and ${history.built_earlier} of them started from an earlier commit.`
        : "Each started from its own commit's parent."),
    report.question !== null && `It varies ${oneLine(report.vary)}.`,
    !finished && `It is unfinished: ${progress.done} of ${progress.total} have run.`,
    report.upgraded && "Lineage was upgraded on the way, so the later trials had other prompts.",
    pairs > 0 &&
      `Figures are means for a task${whole ? "" : `; cost and time are from ${split(report)} on`}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function armNotes({
  label,
  trials,
  fallbacks,
  paused,
  cooled,
  usd,
  lost_costs: lost,
  modes,
  untold_turns: untold,
}: ArmReport): string[] {
  const used = Object.entries(modes).map(([mode, visits]) => `${mode} in ${count(visits, "visit")}`);
  return [
    ...fallbacks.map(
      ({ step, asked, used: instead, why, trials: some }) =>
        `Arm ${label} fell back from ${asked} to ${instead} at "${step}" in ${some} of ${count(trials, "trial")}: ${sentence(oneLine(why, 200))}`,
    ),
    ...(used.length > 1 ? [`Arm ${label} used ${used.join(", and ")}.`] : []),
    ...(paused > 0
      ? [`Arm ${label} was paused in ${count(paused, "trial")}, which may have cooled its cache.`]
      : []),
    ...(lost > 0 && usd !== null
      ? [`The cost of arm ${label} leaves out ${count(lost, "task")} in which a stopped turn has no price.`]
      : []),
    ...(cooled > 0
      ? [
          `Arm ${label} began ${count(cooled, "trial")} after its session's cache had expired, so it may look dearer than in a run. A quicker \`setup\` helps.`,
        ]
      : []),
    ...(untold > 0
      ? [`Arm ${label} had ${count(untold, "turn")} that told no usage, so its cost is understated.`]
      : []),
  ];
}

export function footnotesOf(report: ExperimentReport): string[] {
  const { arms, comparisons, unreached, trials, lead_in_usd: leadIn } = report;
  const failures = trials.filter(({ passed }) => passed === false);
  // A past task's id is a bare number, which would read as a count.
  const named = (parts: readonly { task: string }[]): string =>
    listed(
      report.tasks.flatMap(({ id }) =>
        parts.some(({ task }) => task === id) ? (report.history ? `task ${id}` : id) : [],
      ),
      6,
    );
  const reasons = [...new Set(unreached.map(({ why }) => why))];
  return [
    ...comparisons.flatMap(({ arm, against, cost: { ratio_of_totals: ratio, one_sided: oneSided } }) => [
      ratio !== null && `In total, ${arm} cost ${ratio.toFixed(2)} times ${against}.`,
      oneSided > 0 &&
        `The cost interval of ${arm} leaves out ${count(oneSided, "pair")} in which only one arm has a cost.`,
    ]),
    leadIn !== null &&
      `The steps up to ${split(report)} cost ${formatUsd(leadIn)} a task more, which is in no arm's figure.`,
    ...arms.flatMap(armNotes),
    report.pairs > 0 &&
      (variesEscalation(report) || arms.some(({ escalated }) => escalated > 0)) &&
      `A stronger model took over ${arms.map((arm) => `in ${arm.escalated} of ${count(arm.trials, "trial")} of arm ${arm.label}`).join(", and ")}.`,
    ...reasons
      .slice(0, 5)
      .map(
        (reason) =>
          `No pair from ${named(unreached.filter(({ why }) => why === reason))}: ${oneLine(reason, 200)}`,
      ),
    ...arms.map(({ label }) => {
      const own = failures.filter(({ arm }) => arm === label);
      return (
        own[0] !== undefined &&
        `Arm ${label} failed ${named(own)}. ${own.length > 1 ? "One reason: " : ""}${oneLine(own[0].reason ?? "", 200)}`
      );
    }),
    report.pairs > 0 &&
      `The intervals hold however often you look${comparisons.length > 1 ? `, and are widened for ${comparisons.length} comparisons` : ""}.`,
    ...judgeNotes(report),
  ].filter((note) => note !== false);
}

function judgeNotes({ judge, history, tasks }: ExperimentReport): string[] {
  if (!history)
    return [
      `A trial passes when it lands${judge === null ? ". There was no judge" : " and the judge agrees"}.`,
    ];
  const thin = `${history.thin} of ${count(tasks.length, "task")} had a thin text (${THIN}), which may say too little for those tests to be fair.`;
  return [
    `The commit's own tests are the judge: a trial passes when it lands and they pass. ${history.thin > 0 ? thin : "No task had a thin text."}`,
    sealText(history.seal),
  ];
}
