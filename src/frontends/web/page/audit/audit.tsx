/** What the prompt cache has cost in this project's transcripts. */
import type { VNode } from "preact";
import { count, formatSeconds, formatShare, formatTokens, formatUsd } from "../../../../core/text.ts";
import { totalTokens } from "../../../../core/usage.ts";
import { type ExpiredResume, TOKEN_KINDS } from "../../../../cost/core/audit/result.ts";
import {
  formatCost,
  formatReadRatio,
  formatSpending,
  KIND_NAMES,
  periodText,
  SAVINGS_CAVEAT,
  shortId,
} from "../../../../cost/core/audit/wording.ts";
import type { AuditFindings, AuditView } from "../../views/audit.ts";
import { formatUsage } from "../parts/figures.ts";
import { Shape } from "../parts/glyphs.tsx";
import { Empty, Loaded, Notice, Prose, Section, ShareBar, Table } from "../parts/layout.tsx";
import { When } from "../parts/when.tsx";
import { useAnswer } from "../source.ts";
import { Days } from "./days.tsx";

export function AuditPage(): VNode {
  return (
    <Loaded asked={useAnswer("audit", {})}>
      {(view) => (
        <>
          <div class="heading">
            <h1>Audit</h1>
            {view.kind === "made" && (
              <p>
                This project's transcripts, as they were at <When at={view.at} />
              </p>
            )}
          </div>
          <Result view={view} />
        </>
      )}
    </Loaded>
  );
}

function Result({ view }: { view: AuditView }): VNode {
  if (view.kind === "failed") return <Notice tone="bad" text={view.cause} />;
  if (view.kind === "left-out")
    return (
      <Empty
        title="This export has no audit."
        advice="It covers sessions made by hand too, so it is shared only with `--audit`."
      />
    );
  const { findings } = view;
  if (findings.requests === 0) {
    return (
      <Empty
        title="No Claude Code or Codex session was found for this project."
        advice="`lineage audit --all` reads every project's. Start `lineage ui` again to take in new ones."
      />
    );
  }
  return (
    <>
      {findings.cautions.map((text) => (
        <Notice tone="warning" text={text} />
      ))}
      <Totals audit={findings} />
      <div class="halves spaced">
        <Changes audit={findings} />
        <Resumes resumes={findings.resumes.slice(0, 5)} />
      </div>
      <Sessions audit={findings} />
    </>
  );
}

function Totals({ audit }: { audit: AuditFindings }): VNode {
  const { parts, usage, rewrites, sessionCount, requests, days } = audit;
  const priced = audit.priced_usd > 0;
  const most = Math.max(...TOKEN_KINDS.map((kind) => parts[kind].share));
  return (
    <div class="panel thirds two">
      <div>
        <p class="big">
          {priced ? formatSpending(audit) : formatUsage(usage)}{" "}
          <small>{priced ? "at API prices" : "unpriced"}</small>
        </p>
        <p class="faint">
          {periodText(days[0]?.day, days.at(-1)?.day)}
          <br />
          {count(sessionCount, "session")} · {count(requests, "request")} · reads to output{" "}
          {formatReadRatio(audit)}
        </p>
        <Table
          head={["Where it went", "", "Tokens", "Cost"]}
          rows={TOKEN_KINDS.map((kind) => [
            KIND_NAMES[kind],
            <ShareBar tint="resume" share={parts[kind].share / most} />,
            formatTokens(usage[kind]),
            formatCost(parts[kind]),
          ])}
        />
      </div>
      <div>
        <p class="big">
          {rewrites.priced_usd > 0 ? formatCost(rewrites) : `${formatTokens(rewrites.tokens)} tokens`}{" "}
          <small>went to rewriting expired caches</small>
        </p>
        <p class="faint">
          {count(rewrites.count, "time")} · {formatShare(rewrites.share)} of input cost
        </p>
        <Days audit={audit} />
      </div>
    </div>
  );
}

function Changes({ audit: { changes } }: { audit: AuditFindings }): VNode {
  return (
    <Section title="What would save most" aside={<span class="legend faint">{SAVINGS_CAVEAT}</span>}>
      <div class="panel">
        <ul class="rows">
          {changes.map(({ what, why, saving_estimate: saving }) => (
            <li class="item">
              <span>
                <strong>~{saving.priced_usd > 0 ? formatCost(saving) : formatShare(saving.share)}</strong>
                {saving.priced_usd > 0 && <p class="faint">{formatShare(saving.share)} of all</p>}
              </span>
              <div>
                <Prose text={what} />
                <p class="faint">{why}</p>
              </div>
            </li>
          ))}
        </ul>
        {changes.length === 0 && <Empty title="No change would have saved 1%." />}
      </div>
    </Section>
  );
}

/** Draws each resume as a range, from what it cost to what a brief would have cost by estimate. */
function Resumes({ resumes }: { resumes: readonly ExpiredResume[] }): VNode {
  const priced = resumes.every(({ usd }) => usd !== null);
  const sizeOf = ({ usd }: ExpiredResume): number => (priced ? (usd ?? 0) : 1);
  const most = Math.max(...resumes.map((each) => sizeOf(each) * Math.max(1, each.brief_estimate.ratio))) || 1;
  const rows = resumes.map((resume) => {
    const { usd, idle_seconds, context_tokens, brief_estimate: brief } = resume;
    const [paid, instead] = [1, brief.ratio].map((times) => `${4 + (92 * sizeOf(resume) * times) / most}%`);
    return [
      `${formatTokens(context_tokens)}, idle ${formatSeconds(idle_seconds)}`,
      <svg class="range" width="100%" height="22" aria-hidden="true">
        <line class="rule" x2="100%" y1="11" y2="11" />
        <line class="whisker none" x1={paid} x2={instead} y1="11" y2="11" />
        <svg x={instead} y="11">
          <Shape mode="brief" />
        </svg>
        <svg x={paid} y="11">
          <Shape mode="resume" />
        </svg>
      </svg>,
      usd === null ? "unpriced" : formatUsd(usd),
      `~${brief.usd === null ? formatShare(brief.ratio) : formatUsd(brief.usd)}`,
    ];
  });
  return (
    <Section
      title="Dearest resumes"
      aside={<span class="legend faint">up to the next break; ~ is an estimate, at equal quality</span>}
    >
      <div class="panel padded">
        {rows.length > 0 ? (
          <Table head={["Context", "", "Resumed", "A brief"]} rows={rows} />
        ) : (
          <Empty title="No session was resumed after its cache had expired." />
        )}
      </div>
    </Section>
  );
}

function Sessions({ audit: { sessions, sessionCount } }: { audit: AuditFindings }): VNode {
  const priced = sessions.some(({ priced_usd }) => priced_usd > 0);
  const sizes = sessions.map(({ priced_usd, usage }) => (priced ? priced_usd : totalTokens(usage)));
  const most = Math.max(...sizes) || 1;
  const more = sessionCount > sessions.length && (
    <span class="legend faint">
      <Prose text={`\`lineage audit --csv\` lists all ${sessionCount}.`} />
    </span>
  );
  return (
    <Section title="Dearest sessions" aside={more}>
      <div class="panel padded" tabIndex={0}>
        <Table
          head={["Session", "", "Agent", "Began", "Tokens", "Read:out", "Rewrites", "Cost"]}
          rows={sessions.map((session, index) => [
            <span class="session">
              {session.title && <bdi title={session.title}>{session.title}</bdi>}
              <code>{shortId(session.id)}</code>
            </span>,
            <ShareBar tint="resume" share={(sizes[index] ?? 0) / most} />,
            session.agent,
            <When at={session.started} />,
            formatTokens(totalTokens(session.usage)),
            `${session.output_under_recorded ? "*" : ""}${formatReadRatio(session)}`,
            session.rewrites.count > 0 ? formatCost(session.rewrites) : "–",
            formatSpending(session),
          ])}
        />
      </div>
    </Section>
  );
}
