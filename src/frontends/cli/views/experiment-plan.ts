/** What an experiment is going to run, and where it has got to. */

import { waitsForPerson } from "../../../core/steps/kinds.ts";
import { count, formatUsd, listed, oneLine, quoted } from "../../../core/text.ts";
import { usageText } from "../../../core/usage.ts";
import { ASSUMED_USD } from "../../../experiment/core/estimate.ts";
import type { DuePart } from "../../../experiment/core/next.ts";
import type { ExperimentPart, ExperimentPlan } from "../../../experiment/core/plan.ts";
import { splitText } from "../../../experiment/core/wording.ts";
import type { Design } from "../../../experiment/design.ts";
import { type ExperimentRequest, reportOn } from "../../../experiment/store.ts";
import { wrapped } from "../terminal.ts";

const INDENT = " ".repeat(8);

export function planText({ experiment, variation, estimate, begun }: Design): string {
  const { id, plan } = experiment;
  const { tasks, repeat, judge, judgeFiles } = plan;
  const before = `the steps up to ${splitText(plan)}`;
  const trials = `up to ${count(estimate.trials, "trial")}`;
  const runs = {
    none: `${count(estimate.trials, "trial")} of the whole line`,
    shared: `${before} once for each task, then ${trials} that branch from there`,
    own: `${before} again for each arm, since a fork by their agent does not keep its cache, and ${trials}`,
  };
  const assumed = `${formatUsd(ASSUMED_USD)} a session is assumed for ${estimate.assumed.join(", ")}`;
  const basis =
    estimate.assumed.length > 0
      ? `${assumed}, which the journal has no cost for`
      : "by this repository's past runs";
  const approves = variation.arms[0].config.line.some(({ kind }) => waitsForPerson(kind));
  const spent = usageText(reportOn(experiment).usage);
  const rows = {
    Arms: plan.arms.map(({ label }) => label).join(", "),
    Tasks: `${listed(
      tasks.map((task) => task.id),
      12,
    )}${repeat > 1 ? `, ${repeat} times each` : ""}, from ${plan.commit.slice(0, 7)}`,
    Runs: `${runs[plan.leadIn]}, on scratch branches${approves ? ", with approval taken as given" : ""}`,
    Judge:
      judge === null
        ? "none: a trial passes when it lands"
        : `${judge}${judgeFiles.length > 0 ? `, with your ${listed(judgeFiles)}` : ""}`,
    Cost: `roughly ${formatUsd(estimate.usd)} in all, if every task gives a pair; ${basis}`,
  };
  return [
    `Experiment ${id}: ${oneLine(plan.vary)}${begun ? ` (carrying on${spent && `, after ${spent}`})` : ""}`,
    ...Object.entries(rows).map(
      ([name, text]) => `${name}:`.padEnd(INDENT.length) + wrapped(oneLine(text), INDENT).trimStart(),
    ),
  ].join("\n");
}

export function dueText({ kind, task, round, arm }: DuePart, plan: ExperimentPlan): string {
  const { arms, repeat } = plan;
  const what = kind === "trial" ? `arm ${arms[arm]?.label}` : `up to ${splitText(plan)}`;
  return oneLine(`${task}${repeat > 1 ? `, round ${round}` : ""}: ${what}`);
}

export function partText(part: ExperimentPart, plan: ExperimentPlan): string {
  const result =
    part.kind === "trial"
      ? (part.passed && "passed") || `failed: ${oneLine(part.reason ?? "", 200)}`
      : (part.reached && `reached ${splitText(plan)}`) || "no pair";
  const cost = usageText(part.usage);
  return `  → ${result}${cost && ` (${cost})`}`;
}

export function experimentCommand(
  asked: ExperimentRequest & { budget?: number; "budget-tokens"?: number },
): string {
  const flags = Object.entries(asked).flatMap(([name, value]) =>
    value === undefined
      ? []
      : `--${name} ${/^[\w.=,]+$/.test(String(value)) ? value : quoted(String(value))}`,
  );
  return `lineage experiment ${flags.join(" ")}`;
}
