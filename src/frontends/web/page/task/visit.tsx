/** One visit: why it had the memory that it had, and all that it was told and did. */
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { formatShare, formatTokens } from "../../../../core/text.ts";
import { totalTokens } from "../../../../core/usage.ts";
import type { VisitView } from "../../views/task.ts";
import { Evidence } from "../parts/evidence.tsx";
import { formatDuration, formatSpend, formatTime } from "../parts/figures.ts";
import { MODE_MEANINGS, ModeName, toneOf } from "../parts/glyphs.tsx";
import { Empty, Notice, Prose } from "../parts/layout.tsx";
import { Findings, ReportView } from "../parts/report.tsx";
import { linkTo, type PageRoute } from "../route.ts";
import { Diff } from "./diff.tsx";
import { LongText } from "./long-text.tsx";
import { NO_REPORT_REASONS, visitName } from "./visit-labels.ts";

const TABS = {
  plan: "Plan",
  report: "Report",
  findings: "Findings",
  gate: "Gate",
  prompt: "Prompt",
  diff: "Diff",
  output: "Output",
};
type Tab = keyof typeof TABS;

interface Props {
  task: string;
  journey: string;
  visit: VisitView;
  live: boolean;
  fields: PageRoute["fields"];
}

function firstTab({ turns, submission, byHand, to }: VisitView): Tab {
  if (submission) return submission.plan === null ? "diff" : "plan";
  if (turns.length === 0) return byHand ? "report" : "gate";
  return to === null && turns.at(-1)?.to === null ? "output" : "report";
}

export function VisitDetail(props: Props): VNode {
  const { visit, fields } = props;
  const has: Partial<Record<Tab, boolean>> = {
    prompt: visit.turns.length > 0,
    plan: firstTab(visit) === "plan",
  };
  const tabs = (Object.keys(TABS) as Tab[]).filter((each) => has[each] ?? true);
  const tab = tabs.find((each) => each === fields.tab) ?? firstTab(visit);
  const counts: Partial<Record<Tab, number>> = {
    findings: visit.findings.length,
    gate: visit.gates.flatMap(({ problems }) => problems).length,
  };
  const facts = [
    formatTime(visit.from),
    visit.to !== null && formatDuration(visit.to - visit.from),
    visit.model ?? visit.agent,
    visit.usage.pricedUsd !== null && `${formatTokens(totalTokens(visit.usage))} tokens`,
    formatSpend(visit.usage),
    typeof visit.race?.score === "number" && `score ${visit.race.score}`,
  ];
  return (
    <article class="detail" aria-label={`Visit ${visit.visit}`}>
      <header>
        <h3>
          {visit.visit}. {visitName(visit)}
        </h3>
        <p class="faint">{facts.filter(Boolean).join(" · ")}</p>
      </header>
      <MemoryChoice visit={visit} />
      {visit.reason && visit.outcome && (
        <p class={`notice ${visit.cutShort ? "idle" : toneOf(visit.outcome)}`}>
          <Prose text={visit.reason} />
        </p>
      )}
      <nav class="tabs" aria-label="Parts of the visit">
        {tabs.map((each) => (
          <a
            key={each}
            href={linkTo("task", { ...fields, visit: visit.visit, tab: each })}
            aria-current={each === tab}
          >
            {TABS[each]} {Boolean(counts[each]) && <span class="count">{counts[each]}</span>}
          </a>
        ))}
      </nav>
      <div class="detail-body">
        <TabContent key={tab} {...props} tab={tab} />
      </div>
    </article>
  );
}

function MemoryChoice({ visit: { memory, cache, sealed } }: { visit: VisitView }): VNode | null {
  if (!memory) return null;
  const observed = typeof cache?.observed === "number" ? formatShare(cache.observed) : "unknown";
  return (
    <div class={`choice ${memory.used}`}>
      <p>
        <ModeName mode={memory.used} /> {MODE_MEANINGS[memory.used]}
        {sealed && `, in its ${sealed}`}
        {memory.asked !== memory.used && <span class="faint"> · asked: {memory.asked}</span>}
      </p>
      {memory.reasons.map(({ code, text }) => (
        <p>
          <code>{code}</code> <Prose text={text} />
        </p>
      ))}
      {cache && (
        <p class="faint">
          Inherited context from the cache: predicted {formatShare(cache.predicted)}, observed {observed}
        </p>
      )}
    </div>
  );
}

function TabContent({ task, journey, visit, live, tab }: Props & { tab: Tab }): VNode {
  const [picked, pick] = useState<number | "commands">();
  const visitQuery = { task, journey, visit: visit.visit };
  if (tab === "report") return <Reports visit={visit} />;
  if (tab === "gate") return <Evidence visit={visit} />;
  if (tab === "plan") return <Prose text={visit.submission?.plan ?? ""} />;
  if (tab === "diff")
    return (
      <>
        {visit.superseded && (
          <Notice tone="warning" text="This is earlier work. A later visit has changed it." />
        )}
        <Diff query={{ ...visitQuery, part: "diff" }} />
      </>
    );
  if (tab === "findings")
    return visit.findings.length > 0 ? (
      <Findings findings={visit.findings} />
    ) : (
      <Empty title="This visit has no findings." />
    );

  const growing = tab === "output" && live && visit.to === null;
  const turn = picked ?? (visit.turns.length === 0 ? "commands" : growing ? visit.turns.length : 1);
  const choices = [
    ...visit.turns.map(({ purpose }, index) => [index + 1, `Turn ${index + 1}: ${purpose}`] as const),
    ...(tab === "output" ? [["commands", "Lineage's commands"] as const] : []),
  ];
  return (
    <LongText
      key={turn}
      query={turn === "commands" ? { ...visitQuery, part: "commands" } : { ...visitQuery, part: tab, turn }}
      growing={growing}
    >
      {choices.length > 1 && (
        <div class="choices" role="group" aria-label="Turn">
          {choices.map(([value, label]) => (
            <button type="button" aria-pressed={value === turn} onClick={() => pick(value)}>
              {label}
            </button>
          ))}
        </div>
      )}
    </LongText>
  );
}

function Reports({ visit: { turns, written, byHand } }: { visit: VisitView }): VNode {
  if (turns.length === 0 && !written)
    return <Empty title="No agent ran in this visit." advice="What Lineage did itself is under Gate." />;
  return (
    <>
      {turns.map(({ report, end, purpose }, index) => {
        const source = turns.length > 1 ? `Turn ${index + 1} (${purpose})` : "The agent";
        if (report) return <ReportView report={report} source={`${source} claims`} />;
        return (
          <p class="faint">
            {end ? `${source} gave no report: ${NO_REPORT_REASONS[end]}.` : `${source} has not ended.`}
          </p>
        );
      })}
      {written && <ReportView report={written} source={byHand ? "Submitted by hand" : "Lineage wrote"} />}
    </>
  );
}
