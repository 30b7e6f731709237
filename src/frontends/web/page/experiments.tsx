/** Each experiment: the verdict, and every measure as an estimate with its interval. */
import type { VNode } from "preact";
import type { ArmComparison } from "../../../experiment/core/compare.ts";
import type { ExperimentReport } from "../../../experiment/core/report.ts";
import type { Interval } from "../../../experiment/core/statistics.ts";
import { footnotesOf, scopeText, tableOf, taskTableOf } from "../../../experiment/core/wording.ts";
import { formatUsage, roundedUp } from "./parts/figures.ts";
import { Tag, type Tone } from "./parts/glyphs.tsx";
import { Empty, Loaded, Notice, Prose, Section, Table } from "./parts/layout.tsx";
import { When } from "./parts/when.tsx";
import { useAnswer } from "./source.ts";

export function ExperimentsPage(): VNode {
  return (
    <Loaded asked={useAnswer("experiments", {})}>
      {({ experiments, faults }) => (
        <>
          <div class="heading">
            <h1>Experiments</h1>
            {experiments.length > 0 && (
              <p>
                A dot is an estimate, and its line the 95% interval. The shaded loss in pass rate is
                acceptable.
              </p>
            )}
          </div>
          {faults.map((text) => (
            <Notice tone="bad" text={text} />
          ))}
          {experiments.map(({ id, startedAt, report }) => (
            <Section
              title={`${id}. ${report.question ?? report.vary}`}
              aside={
                <span class="legend faint">
                  <When at={startedAt} /> <span>{formatUsage(report.usage)}</span>
                </span>
              }
            >
              <Experiment report={report} />
            </Section>
          ))}
          {experiments.length === 0 && (
            <Empty
              title="No experiment has been run here."
              advice="Test one policy against another, on the same tasks: `lineage experiment --vary land.memory=fresh,resume`"
            />
          )}
        </>
      )}
    </Loaded>
  );
}

const CAVEAT_TONES = {
  unfinished: "paused",
  "fell-back": "warning",
  "never-escalated": "warning",
  unjudged: "warning",
} as const;

/** A longer list of tasks starts closed. */
const OPEN_TASKS = 12;

function Experiment({ report }: { report: ExperimentReport }): VNode {
  const [, ...rows] = tableOf(report);
  const [head = [], ...tasks] = taskTableOf(report);
  const { advice } = report;
  return (
    <div class="panel">
      {report.comparisons.map((comparison, index) => {
        const { arm, against, verdict } = comparison;
        const plots = plotsOf(comparison, report.margin);
        return (
          <div class="comparison">
            <div>
              <p class="faint">
                {arm} against {against}
              </p>
              <h3>
                {verdict.caveat ? (
                  <Tag tone={CAVEAT_TONES[verdict.caveat]} text={verdict.headline} />
                ) : (
                  verdict.headline
                )}
              </h3>
              <p>{verdict.text}</p>
            </div>
            {report.pairs > 0 && (
              <div class="measures">
                <div class="faint">
                  <span />
                  <span class="number title">{against}</span>
                  <span class="number title">{arm}</span>
                  <span class="interval axis">
                    <span class="axis-name">no difference</span>
                    <span>95% interval</span>
                  </span>
                </div>
                {rows.map(([name = "", ...cells]) => (
                  <div>
                    <strong>{name}</strong>
                    <span class="number">{cells[0]}</span>
                    <span class="number">{cells[index + 1]}</span>
                    {plots[name] && (
                      <IntervalPlot {...plots[name]} text={cells[report.arms.length + index] ?? ""} />
                    )}
                  </div>
                ))}
              </div>
            )}
          </div>
        );
      })}
      <ul class="footnote">
        {[scopeText(report), ...footnotesOf(report)].map((text) => (
          <li>
            <Prose text={text} />
          </li>
        ))}
      </ul>
      {report.trials.length > 0 && (
        <details class="task-results" open={tasks.length <= OPEN_TASKS}>
          <summary>Each task ({tasks.length})</summary>
          <div class="padded">
            <Table
              head={head}
              rows={tasks.map(([id, title, ...cells]) => [id, <bdi title={title}>{title}</bdi>, ...cells])}
            />
          </div>
        </details>
      )}
      <div class="advice">
        <h3>{advice.headline}</h3>
        <p>
          <Prose text={advice.text} />
        </p>
        {advice.change && <pre>{advice.change}</pre>}
      </div>
    </div>
  );
}

interface Plot {
  interval: Interval | null;
  /** A ratio is drawn by its logarithm, so that half and double are equally far from no difference. */
  scale: (value: number) => number;
  /** The minimum extent of each half of the axis, on that scale. */
  reach: number;
  ends: [string, string];
  tone: Tone;
  /** The loss that is still acceptable. */
  margin?: number;
}

const TONES: Partial<Record<string, Tone>> = { cheaper: "good", better: "good", dearer: "bad", worse: "bad" };

/** The plots, by the name of the report's row. A plot is coloured only if the verdict claims a difference. */
function plotsOf(comparison: ArmComparison, margin: number): Partial<Record<string, Plot>> {
  const { verdict, pass_rate, reviews, time } = comparison;
  const toneOf = (claim: string): Tone => (verdict.caveat ? undefined : TONES[claim]) ?? "idle";
  const ratio = { scale: Math.log2, reach: 1, tone: "idle" } as const;
  const difference = { scale: Number, reach: 1, tone: "idle" } as const;
  return {
    Cost: {
      ...ratio,
      interval: comparison.cost.anytime,
      ends: ["cheaper", "dearer"],
      tone: toneOf(verdict.cost),
    },
    "Pass rate": {
      ...difference,
      interval: pass_rate.anytime,
      reach: 0.4,
      margin,
      ends: ["worse", "better"],
      tone: toneOf(verdict.quality),
    },
    "Review rounds": { ...difference, interval: reviews.anytime, ends: ["fewer", "more"] },
    Time: { ...ratio, interval: time.anytime, ends: ["faster", "slower"] },
  };
}

function IntervalPlot({ interval, scale, reach, ends, tone, margin, text }: Plot & { text: string }): VNode {
  if (!interval) return <span class="interval faint">No interval can be given.</span>;
  const { low, estimate, high } = interval;
  const half = roundedUp(Math.max(reach, margin ?? 0, ...[low, high].map((value) => Math.abs(scale(value)))));
  const x = (value: number): string => `${50 + (48 * scale(value)) / half}%`;
  return (
    <span class={`interval ${tone}`}>
      <svg width="100%" height="44" role="img" aria-label={text}>
        {margin !== undefined && (
          <rect class="margin" x={x(-margin)} y="8" width={`${(48 * margin) / half}%`} height="20">
            <title>The loss that is still acceptable</title>
          </rect>
        )}
        <line class="rule" x2="100%" y1="18" y2="18" />
        <line class="level" x1="50%" x2="50%" y2="44" />
        <line class="whisker" x1={x(low)} x2={x(high)} y1="18" y2="18" />
        <circle cx={x(estimate)} cy="18" r="5.5" />
        <text y="36">{ends[0]}</text>
        <text x="100%" y="36" text-anchor="end">
          {ends[1]}
        </text>
      </svg>
      <span aria-hidden="true">{text}</span>
    </span>
  );
}
