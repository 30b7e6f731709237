/** What an experiment is going to run, and where it has got to. */

import { waitsForPerson } from "../../../core/steps/kinds.ts";
import { count, formatSeconds, formatUsd, listed, oneLine, quoted } from "../../../core/text.ts";
import { usageText } from "../../../core/usage.ts";
import type { ExperimentEstimate } from "../../../experiment/core/estimate.ts";
import type { DuePart } from "../../../experiment/core/next.ts";
import type { ExperimentPart, ExperimentPlan } from "../../../experiment/core/plan.ts";
import { sealText } from "../../../experiment/core/seal.ts";
import type { Interval } from "../../../experiment/core/statistics.ts";
import { splitText } from "../../../experiment/core/wording.ts";
import type { Design } from "../../../experiment/design.ts";
import { type ExperimentRequest, reportOn } from "../../../experiment/store.ts";
import { wrapped } from "../terminal.ts";

const INDENT = " ".repeat(8);

export function planText({ experiment, variation, estimate, begun }: Design): string {
  const { id, plan } = experiment;
  const { likely, jobs } = estimate;
  const approves = variation.arms.some(({ config }) => config.line.some(({ kind }) => waitsForPerson(kind)));
  const spent = usageText(reportOn(experiment).usage);
  const rows = {
    Asks: plan.question,
    Arms: plan.arms.map(({ label, change }) => (change === null ? `${label} (as now)` : label)).join(", "),
    Tasks: tasksText(plan),
    Runs: `${runsText(plan, estimate)}${approves ? ", with approval taken as given" : ""}`,
    Judge: judgeText(plan),
    Seal: plan.history && sealText(plan.history.seal),
    Cost: `roughly ${rangeText(likely.usd, formatUsd)} ${begun ? "more" : "in all"}${plan.bypass === undefined ? "" : "; arms are compared on the whole task's cost"}`,
    Time: `roughly ${rangeText(likely.seconds, formatSeconds)}, with ${count(jobs, "task")} at a time`,
    Pairs: `likely ${rangeText(likely.pairs, String)}, of at most ${estimate.pairs}. ${estimate.reach}`,
    Basis: estimate.assumptions.join(" "),
  };
  return [
    `Experiment ${id}: ${oneLine(plan.vary)}${begun ? ` (carrying on${spent && `, after ${spent}`})` : ""}`,
    ...Object.entries(rows).flatMap(([name, text]) =>
      text ? `${name}:`.padEnd(INDENT.length) + wrapped(oneLine(text), INDENT).trimStart() : [],
    ),
  ].join("\n");
}

function rangeText({ estimate, low, high }: Interval, format: (value: number) => string): string {
  return `${format(estimate)}${format(low) === format(high) ? "" : ` (${format(low)} to ${format(high)})`}`;
}

function tasksText({ tasks, repeat, history, commit, stacked }: ExperimentPlan): string {
  const repeats = repeat > 1 ? `, ${repeat} times each` : "";
  const ids = tasks.map(({ id }) => id);
  if (!history) return `${listed(ids, 12)}${repeats}, from ${commit.slice(0, 7)}`;
  const thin = ids.filter((id) => history.tasks[id]?.thin).length;
  return [
    `${count(tasks.length, "past task")} from the last ${count(history.commits, "commit")}${repeats}.`,
    `Each is built from ${stacked ? "an earlier commit, and landed on " : ""}its own parent, in a repository of its own.`,
    thin > 0
      ? `${thin} ${thin === 1 ? "has" : "have"} a thin text; \`lineage history --describe\` writes better ones.`
      : "None has a thin text.",
  ].join(" ");
}

function runsText(plan: ExperimentPlan, estimate: ExperimentEstimate): string {
  const before = `the steps up to ${splitText(plan)}`;
  const trials = `up to ${count(estimate.trials, "trial")}`;
  const runs = {
    none: `${count(estimate.trials, "trial")} of the whole line`,
    shared: `${before} once for each task, then ${trials} that branch from there`,
    own: `${before} again for each arm, since a fork by their agent does not keep its cache, and ${trials}`,
  };
  return `${runs[plan.leadIn]}${plan.history ? "" : ", on scratch branches"}`;
}

function judgeText({ judge, judgeFiles, history }: ExperimentPlan): string {
  const judges = [
    history && "the commit's own tests, which no agent sees",
    judge !== null && `${judge}${judgeFiles.length > 0 ? `, with your ${listed(judgeFiles)}` : ""}`,
  ];
  return judges.filter(Boolean).join(", and ") || "none: a trial passes when it lands";
}

export function dueText(
  { kind, task, round, arm = 0 }: Pick<DuePart, "kind" | "task" | "round"> & { arm?: number },
  plan: ExperimentPlan,
): string {
  const { arms, repeat } = plan;
  const what = kind === "trial" ? `arm ${arms[arm]?.label}` : `up to ${splitText(plan)}`;
  const title = plan.history && plan.tasks.find(({ id }) => id === task)?.title;
  return oneLine(
    `${task}${title ? ` (${oneLine(title, 40)})` : ""}${repeat > 1 ? `, round ${round}` : ""}: ${what}`,
  );
}

export function partText(part: ExperimentPart, plan: ExperimentPlan): string {
  const result =
    part.kind === "trial"
      ? (part.passed && "passed") || `failed: ${oneLine(part.reason ?? "", 200)}`
      : (part.reached && `reached ${splitText(plan)}`) || "no pair";
  const cost = usageText(part.spent ?? part.usage);
  return `  → ${result}${cost && ` (${cost})`}`;
}

/** The command as it is typed: `closeNetwork: true` is `--close-network`. */
export function experimentCommand(
  asked: ExperimentRequest & { jobs?: number; budget?: number; "budget-tokens"?: number },
): string {
  const flags = Object.entries(asked).flatMap(([name, value]) => {
    if (value === undefined || value === false) return [];
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    const text = String(value);
    return value === true ? flag : `${flag} ${/^[\w.=,+]+$/.test(text) ? text : quoted(text)}`;
  });
  return `lineage experiment ${flags.join(" ")}`;
}
